import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { Booking, Programme } from '../../shared/control/recorder.ts';
import { whenOf } from '../../shared/texts/recorder.ts';
import { Button, call, Dialog, useText } from '../kit/index.ts';
import { BookingNote } from './booking-note.tsx';

export function ProgrammeDialog({ programme, onClose }: { programme: Programme; onClose(): void }): JSX.Element {
  const t = useText();
  const [booking, setBooking] = useState<Booking>();
  const { id, title, channel, description, stop } = programme;
  const reservation = booking?.reservations[0]?.id ?? programme.reservation;
  const action = reservation ? (
    <Button onClick={() => call('recorder.cancel', { id: reservation }).then(onClose)}>
      {t('Cancel booking', '予約を取り消す')}
    </Button>
  ) : (
    <Button
      kind="primary"
      disabled={Date.parse(stop) <= Date.now()}
      onClick={() => call('recorder.reserveProgramme', { id }).then(setBooking)}
    >
      {t('Record', '録画する')}
    </Button>
  );
  return (
    <Dialog title={title} onClose={onClose} actions={action}>
      <p class="muted">
        {t(whenOf(programme))} · {channel}
      </p>
      {description && <p class="programme-description">{description}</p>}
      <BookingNote booking={booking} />
    </Dialog>
  );
}
