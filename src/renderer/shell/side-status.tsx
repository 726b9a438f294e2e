import type { JSX } from 'preact';
import type { SyncStatus } from '../../shared/control/sync.ts';
import { useDesktop, useLive, useText } from '../kit/index.ts';
import { lookOf, useHeadline } from './status-look.ts';

function Line({ status }: { status?: SyncStatus }): JSX.Element {
  const t = useText();
  const words = t(useHeadline(status));
  const { icon: Icon, tone } = lookOf(status);
  return (
    <p class={`side-status inline small muted numbers tone-${tone}`}>
      <Icon />
      <span>{words}</span>
    </p>
  );
}

function LiveLine(): JSX.Element | null {
  const { data } = useLive('sync.status');
  return data ? <Line status={data} /> : null;
}

/** How syncing goes, whichever tab is open. */
export function SideStatus(): JSX.Element | null {
  const { phase } = useDesktop().engine;
  if (phase === 'starting') return null;
  return phase === 'running' ? <LiveLine /> : <Line />;
}
