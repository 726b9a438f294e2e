import { PowerOff } from 'lucide-preact';
import type { ComponentChildren, JSX } from 'preact';
import { useLayoutEffect, useState } from 'preact/hooks';
import { Button, call, Empty, Loading, Page, ProblemNote, useAction, useDesktop, useText } from '../kit/index.ts';
import { loadSettings } from '../kit/settings.tsx';

function WithSettings({ children }: { children: ComponentChildren }): JSX.Element {
  const [loaded, setLoaded] = useState(false);
  const { run, problem } = useAction();
  useLayoutEffect(() => void run(loadSettings).then(setLoaded), []);
  if (problem) return <ProblemNote problem={problem} />;
  return loaded ? <>{children}</> : <Loading />;
}

/** Shows its children only while the engine runs, so that nothing stale is taken for current. */
export function EngineGate({ children }: { children: ComponentChildren }): JSX.Element {
  const t = useText();
  const { phase, problem } = useDesktop().engine;
  if (phase === 'running') return <WithSettings>{children}</WithSettings>;
  const start = (
    <Button kind="primary" onClick={() => call('desktop.startEngine', {})}>
      {t('Start now', '今すぐ開始')}
    </Button>
  );
  return (
    <Page title="SYNCBOX" fill>
      <div class="grow">
        {phase === 'starting' && <Loading label={t('Starting…', '起動中…')} />}
        {phase === 'failed' && <ProblemNote problem={problem}>{start}</ProblemNote>}
        {phase === 'stopped' && (
          <Empty
            icon={PowerOff}
            title={t('SYNCBOX is not running', 'SYNCBOX は停止しています')}
            detail={t(
              'Nothing is synced or recorded until it starts again.',
              '再び開始するまで、同期も録画も行われません。',
            )}
          >
            {start}
          </Empty>
        )}
      </div>
    </Page>
  );
}
