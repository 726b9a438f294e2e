import { Check, CloudOff, type LucideIcon, Pause, PowerOff, RefreshCw, TriangleAlert } from 'lucide-preact';
import type { SyncState, SyncStatus } from '../../shared/control/sync.ts';
import { statusLine } from '../../shared/status.ts';
import { type Text, text } from '../../shared/text.ts';
import { type Tone, useNow } from '../kit/index.ts';

interface Look {
  icon: LucideIcon;
  tone: Tone;
}

const LOOKS: Record<SyncState, Look> = {
  idle: { icon: Check, tone: 'accent' },
  syncing: { icon: RefreshCw, tone: 'accent' },
  paused: { icon: Pause, tone: 'neutral' },
  offline: { icon: CloudOff, tone: 'neutral' },
  attention: { icon: TriangleAlert, tone: 'warning' },
  stopped: { icon: PowerOff, tone: 'neutral' },
};

export function lookOf(status: SyncStatus | undefined): Look {
  if (!status?.configured) return LOOKS.stopped;
  return LOOKS[status.state === 'idle' && status.conflicts.length > 0 ? 'attention' : status.state];
}

/** The status in a few words, kept current. In the window a problem's own words have their place in Activity. */
export function useHeadline(status: SyncStatus | undefined): Text {
  const now = useNow(status?.state === 'offline' ? 1000 : 60_000);
  if (status?.configured && status.state === 'attention') return text('Needs attention', '対応が必要です');
  return statusLine(status, now);
}
