import './setup.css';
import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { Preview, SetupRequest, SyncStatus } from '../../shared/control/sync.ts';
import { type Problem, problemOf } from '../../shared/problem.ts';
import { Button, call, showTab, useAction, useDesktop, useSettings, useText, useTilde } from '../kit/index.ts';
import { Logo } from '../shell/logo.tsx';
import { LoginHelp, needsHelp } from './login-help.tsx';
import { ReviewStep } from './review-step.tsx';
import { ServerStep } from './server-step.tsx';

/** The first run, and any later change of server or folder: connect, solve what stands in the way, review. */
export function Setup({ onDone }: { onDone(status: SyncStatus): void }): JSX.Element {
  const t = useText();
  const tilde = useTilde();
  const settings = useSettings();
  const { computerName } = useDesktop();
  const [firstRun] = useState(settings['sync.server'] === '');
  const [request, setRequest] = useState<SetupRequest>({
    server: tilde(settings['sync.server']),
    identity: tilde(settings['sync.identity']),
    folder: tilde(settings['sync.folder']) || '~/SYNCBOX',
    device: settings['sync.device'] || computerName,
  });
  const [preview, setPreview] = useState<Preview>();
  /** A problem that has a step of its own, which stays in view while the connection is tried again. */
  const [obstacle, setObstacle] = useState<Problem>();
  const probing = useAction();

  const change = (changes: Partial<SetupRequest>): void => setRequest({ ...request, ...changes });
  const probe = (changes: Partial<SetupRequest> = {}): Promise<boolean> => {
    const next = { ...request, ...changes };
    setRequest(next);
    return probing.run(async () => {
      try {
        setPreview(await call('sync.probe', next));
        setObstacle(undefined);
      } catch (error) {
        const problem = problemOf(error);
        setObstacle(needsHelp(problem) ? problem : undefined);
        if (!needsHelp(problem)) throw error;
      }
    });
  };
  const finish = async (startAtLogin: boolean): Promise<void> => {
    if (firstRun) await call('desktop.setPreferences', { startAtLogin });
    onDone(await call('sync.init', request));
    showTab('activity');
  };

  const back = (
    <Button kind="quiet" onClick={() => (setPreview(undefined), setObstacle(undefined))}>
      {t('Back', '戻る')}
    </Button>
  );
  const cancel = !firstRun && (
    <Button kind="quiet" onClick={() => showTab('settings/sync')}>
      {t('Cancel', 'キャンセル')}
    </Button>
  );
  const heading = preview
    ? [
        t('Ready to sync', '同期の準備ができました'),
        t('Both sides are merged. Nothing is deleted.', '両側の内容を統合します。何も削除されません。'),
      ]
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
          <ReviewStep {...{ request, preview, firstRun, back }} onChange={change} onFinish={finish} />
        ) : obstacle ? (
          <LoginHelp key={obstacle.code} problem={obstacle} request={request} onSolved={probe} back={back} />
        ) : (
          <ServerStep {...{ request, probing, cancel }} onChange={change} onSubmit={() => probe()} />
        )}
      </div>
    </div>
  );
}
