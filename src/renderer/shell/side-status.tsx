import type { JSX } from 'preact';
import type { SyncStatus } from '../../shared/control/sync.ts';
import { statusLine } from '../../shared/status.ts';
import { useDesktop, useLive, useNow, useText } from '../kit/index.ts';
import { STATUS_LOOK } from './status-look.ts';

function Line({ status }: { status?: SyncStatus }): JSX.Element {
  const t = useText();
  const words = t(statusLine(status, useNow(status?.state === 'offline' ? 1000 : 60_000)));
  const { icon: Icon, tone } = STATUS_LOOK[status?.configured ? status.state : 'stopped'];
  return (
    <p class={`side-status inline small muted numbers tone-${tone}`} title={words}>
      <Icon />
      <span class="truncate">{words}</span>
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
