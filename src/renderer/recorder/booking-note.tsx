import type { JSX } from 'preact';
import type { Booking } from '../../shared/control/recorder.ts';
import { Note, useText } from '../kit/index.ts';

const WARNINGS_SHOWN = 3;

export function BookingNote({ booking }: { booking?: Booking }): JSX.Element | null {
  const t = useText();
  if (!booking) return null;
  const warnings = booking.warnings.slice(0, WARNINGS_SHOWN).map((warning) => <p>{t(warning).replaceAll('`', '')}</p>);
  return (
    <Note
      tone={warnings.length > 0 ? 'warning' : 'good'}
      title={t(booking.answer)}
      detail={warnings.length > 0 && warnings}
    />
  );
}
