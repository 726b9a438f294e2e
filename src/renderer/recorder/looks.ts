import { Ban, CircleAlert, CircleCheck, CircleDot, Clock, type LucideIcon, TriangleAlert } from 'lucide-preact';
import type { Programme, ReservationState } from '../../shared/control/recorder.ts';
import { type Text, text } from '../../shared/text.ts';
import { stateNames } from '../../shared/texts/recorder.ts';
import type { Tone } from '../kit/index.ts';

export const LOOKS: Record<ReservationState, { icon: LucideIcon; tone: Tone }> = {
  waiting: { icon: Clock, tone: 'accent' },
  conflict: { icon: TriangleAlert, tone: 'warning' },
  recording: { icon: CircleDot, tone: 'danger' },
  recorded: { icon: CircleCheck, tone: 'good' },
  partial: { icon: TriangleAlert, tone: 'warning' },
  failed: { icon: CircleAlert, tone: 'danger' },
  missed: { icon: CircleAlert, tone: 'warning' },
  cancelled: { icon: Ban, tone: 'neutral' },
};

/** How a programme's reservation stands, if it has one. */
export function markOf({ state, warning }: Programme): { label: Text; tone: Tone } | undefined {
  if (state !== 'waiting') return state && { label: stateNames[state], tone: LOOKS[state].tone };
  return warning
    ? { label: text('At risk', '要確認'), tone: 'warning' }
    : { label: text('Booked', stateNames.waiting.ja), tone: 'accent' };
}
