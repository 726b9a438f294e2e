import { Ban, CircleAlert, CircleCheck, CircleDot, Clock, type LucideIcon, TriangleAlert } from 'lucide-preact';
import type { ReservationState } from '../../shared/control/recorder.ts';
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

/** A reservation's state, as it is written beside a programme. */
export function programmeState(state: ReservationState): Text {
  return state === 'waiting' ? text('Booked', stateNames.waiting.ja) : stateNames[state];
}
