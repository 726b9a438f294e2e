import type { JSX } from 'preact';
import type { Booking } from '../../shared/control/recorder.ts';
import { Button, call, Note, useText } from '../kit/index.ts';

const WARNINGS_SHOWN = 3;

export function BookingNote({ booking, onUndone }: { booking?: Booking; onUndone(): void }): JSX.Element | null {
  const t = useText();
  if (!booking) return null;
  const { answer, undo } = booking;
  const warnings = booking.warnings.slice(0, WARNINGS_SHOWN).map((warning) => <p>{t(warning).replaceAll('`', '')}</p>);
  const more = booking.warnings.length - warnings.length;
  if (more > 0) warnings.push(<p>{t(`And ${more} more.`, `ほか ${more} 件。`)}</p>);
  return (
    <Note tone={warnings.length > 0 ? 'warning' : 'good'} title={t(answer)} detail={warnings.length > 0 && warnings}>
      {undo && <Button onClick={() => call('recorder.undo', undo).then(onUndone)}>{t('Undo', '元に戻す')}</Button>}
    </Note>
  );
}
