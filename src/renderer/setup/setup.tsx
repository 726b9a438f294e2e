import './setup.css';
import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { SyncStatus } from '../../shared/control/sync.ts';
import { previewSummary } from '../../shared/texts/sync-preview.ts';
import { Button, call, showTab, useSettings, useText } from '../kit/index.ts';
import { useStore } from '../kit/store.ts';
import { route } from '../kit/tab.ts';
import { Logo } from '../shell/logo.tsx';
import { LoginHelp } from './login-help.tsx';
import { closeDraft, useOpenDraft } from './open-draft.ts';
import { OtherKeys } from './other-keys.tsx';
import { ReviewStep } from './review-step.tsx';
import { ServerStep } from './server-step.tsx';

/** The first run, and any later change of server or folder: connect, solve what stands in the way, review. */
export function Setup({ onDone }: { onDone(status: SyncStatus): void }): JSX.Element {
  const t = useText();
  const [firstRun] = useState(useSettings()['sync.server'] === '');
  const [draft] = useState(useOpenDraft());
  const state = useStore(draft.state);
  const { request, preview, obstacle } = state;

  const finish = async (startAtLogin: boolean): Promise<void> => {
    if (firstRun) await call('desktop.setPreferences', { startAtLogin });
    await call('sync.init', request);
    await call('sync.resume', {});
    closeDraft();
    onDone(await call('sync.status', {}));
    // The user may have gone to another tab meanwhile.
    if (route.value === 'activity/setup') showTab('activity');
  };
  const leave = (): void => {
    closeDraft();
    showTab('settings/sync');
  };

  const back = (
    <Button kind="quiet" onClick={() => draft.back()}>
      {t('Back', '戻る')}
    </Button>
  );
  const cancel = (state.busy || !firstRun) && (
    <Button kind="quiet" onClick={state.busy ? () => draft.back() : leave}>
      {state.busy ? t('Stop', '中止') : t('Cancel', 'キャンセル')}
    </Button>
  );
  const heading = preview
    ? [t('Ready to sync', '同期の準備ができました'), t(previewSummary(preview))]
    : [
        firstRun ? t('Welcome to SYNCBOX', 'SYNCBOX へようこそ') : t('Server and folder', 'サーバーとフォルダー'),
        t(
          'One folder on all your computers, through a server you already have.',
          'お手持ちのサーバーで、どのコンピューターにも同じフォルダーを。',
        ),
      ];
  return (
    <div class="setup">
      <div class="stack">
        <header class="inline">
          <Logo size={48} />
          <div>
            <h1>{heading[0]}</h1>
            <p class="muted">{heading[1]}</p>
          </div>
        </header>
        {preview ? (
          <ReviewStep
            {...{ request, preview, state, firstRun }}
            onBack={() => draft.back()}
            onName={(device) => draft.adjust({ device })}
            onDeletions={(mode) => draft.chooseDeletions(mode)}
            onFinish={(startAtLogin) => draft.save(() => finish(startAtLogin))}
          />
        ) : obstacle ? (
          <LoginHelp
            key={obstacle.code}
            {...{ request, state, back }}
            problem={obstacle}
            onSolve={(solution) => draft.connect(solution)}
          >
            <OtherKeys draft={draft} problem={obstacle} />
          </LoginHelp>
        ) : (
          <ServerStep draft={draft} cancel={cancel} />
        )}
      </div>
    </div>
  );
}
