import type { ComponentChildren, JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { SetupRequest } from '../../shared/control/sync.ts';
import type { Action } from '../kit/engine.ts';
import { Card, Field, PathField, Segmented, TextField, useText } from '../kit/index.ts';
import { StepForm } from './form.tsx';

const STAND_IN = '~/SYNCBOX-server';

interface ServerStepProps {
  request: SetupRequest;
  probing: Action;
  cancel: ComponentChildren;
  onChange(changes: Partial<SetupRequest>): void;
  onSubmit(): unknown;
}

export function ServerStep({ request, probing, cancel, onChange, onSubmit }: ServerStepProps): JSX.Element {
  const t = useText();
  const [kind, setKind] = useState(/^[/~]/.test(request.server) ? 'local' : 'ssh');
  const [otherServer, setOtherServer] = useState(kind === 'ssh' ? STAND_IN : '');
  // A fingerprint was accepted for one server only.
  const setServer = (server: string): void => onChange({ server, hostKey: undefined });
  const switchKind = (chosen: string): void => {
    setKind(chosen);
    setOtherServer(request.server);
    setServer(otherServer);
    probing.clear();
  };
  return (
    <StepForm
      action={probing}
      submitLabel={t('Connect', '接続')}
      disabled={!request.server.trim()}
      onSubmit={onSubmit}
      back={cancel}
    >
      <Segmented
        label={t('Kind of server', 'サーバーの種類')}
        value={kind}
        onChange={switchKind}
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
          <PathField kind="folder" value={request.folder ?? ''} onChange={(folder) => onChange({ folder })} />
        </Field>
        {kind === 'ssh' && (
          <Field label={t('Key file (optional)', '鍵ファイル（省略可）')}>
            <PathField
              kind="file"
              value={request.identity ?? ''}
              onChange={(identity) => onChange({ identity })}
              placeholder={t('Your usual ssh keys, or a password once', 'いつもの ssh 鍵、または初回のみパスワード')}
            />
          </Field>
        )}
      </Card>
    </StepForm>
  );
}
