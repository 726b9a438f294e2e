import type { ComponentChildren, JSX } from 'preact';
import { Card, Field, PathField, Segmented, TextField, useText } from '../kit/index.ts';
import type { Draft } from './draft.ts';
import { StepForm } from './form.tsx';

export function ServerStep({ draft, cancel }: { draft: Draft; cancel: ComponentChildren }): JSX.Element {
  const t = useText();
  const state = draft.state.value;
  const { request, kind } = state;
  const setServer = (server: string): void => draft.edit({ server });
  return (
    <StepForm
      state={state}
      submitLabel={t('Connect', '接続')}
      disabled={!request.server.trim()}
      onSubmit={() => draft.connect()}
      back={cancel}
    >
      <Segmented
        label={t('Kind of server', 'サーバーの種類')}
        value={kind}
        onChange={(chosen) => draft.switchKind(chosen)}
        options={[
          { value: 'ssh', label: t('SSH server', 'SSH サーバー') },
          { value: 'local', label: t('Try it with a folder on this computer', 'このコンピューターのフォルダーで試す') },
        ]}
      />
      <Card padded>
        {kind === 'ssh' ? (
          <Field
            label={t('Server', 'サーバー')}
            hint={t(
              'An ssh alias, user@host, or ssh://user@host:port/path. It needs only rsync.',
              'ssh のエイリアス、user@host、または ssh://user@host:port/path。必要なのは rsync だけです。',
            )}
          >
            <TextField value={request.server} onChange={setServer} placeholder="me@myserver" autoFocus />
          </Field>
        ) : (
          <Field
            label={t('Folder that stands in for a server', 'サーバーの代わりにするフォルダー')}
            hint={t('A USB disk or a mounted NAS works too.', 'USB ディスクやマウントした NAS も使えます。')}
          >
            <PathField kind="folder" value={request.server} onChange={setServer} />
          </Field>
        )}
        <Field label={t('Folder to sync', '同期するフォルダー')}>
          <PathField kind="folder" value={request.folder ?? ''} onChange={(folder) => draft.edit({ folder })} />
        </Field>
        {kind === 'ssh' && (
          <Field label={t('Key file (optional)', '鍵ファイル（省略可）')}>
            <PathField
              kind="file"
              value={request.identity ?? ''}
              onChange={(identity) => draft.edit({ identity })}
              placeholder={t('Your usual ssh keys, or a password once', 'いつもの ssh 鍵、または初回のみパスワード')}
            />
          </Field>
        )}
      </Card>
    </StepForm>
  );
}
