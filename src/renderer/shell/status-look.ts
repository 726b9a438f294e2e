import { Check, CloudOff, type LucideIcon, Pause, PowerOff, RefreshCw, TriangleAlert } from 'lucide-preact';
import type { SyncState } from '../../shared/control/sync.ts';
import type { Tone } from '../kit/index.ts';

export const STATUS_LOOK: Record<SyncState, { icon: LucideIcon; tone: Tone }> = {
  idle: { icon: Check, tone: 'accent' },
  syncing: { icon: RefreshCw, tone: 'accent' },
  paused: { icon: Pause, tone: 'neutral' },
  offline: { icon: CloudOff, tone: 'neutral' },
  attention: { icon: TriangleAlert, tone: 'warning' },
  stopped: { icon: PowerOff, tone: 'neutral' },
};
