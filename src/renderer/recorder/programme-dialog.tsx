import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { Booking, Programme } from '../../shared/control/recorder.ts';
import { joined, whenOf } from '../../shared/texts/recorder.ts';
import { Button, call, Dialog, Note, useAction, useText } from '../kit/index.ts';
import { BookingNote } from './booking-note.tsx';
import { useCancel } from './cancel.ts';
import { markOf } from './looks.ts';

/** `programme` must be kept current by the caller. */
export function ProgrammeDialog({ programme, onClose }: { programme: Programme; onClose(): void }): JSX.Element {
  const t = useText();
  const cancel = useCancel();
  const [booking, setBooking] = useState<Booking>();
  const { run, busy, problem } = useAction();
  const {
    id,
    title,
    channel,
    description,
    genres = [],
    stop,
    reservation: reserved,
    state,
    reason,
    warning,
  } = programme;
  const mark = markOf(programme);
  const record = async (): Promise<void> => setBooking(await call('recorder.reserveProgramme', { id }));
  const action = reserved ? (
    <Button busy={busy} onClick={() => run(async () => (await cancel({ id: reserved, title })) && onClose())}>
      {state === 'recording' ? t('Stop recording…', '録画を止める…') : t('Cancel booking', '予約を取り消す')}
    </Button>
  ) : (
    <Button kind="primary" busy={busy} disabled={Date.parse(stop) <= Date.now()} onClick={() => run(record)}>
      {t('Record', '録画する')}
    </Button>
  );
  return (
    <Dialog title={title} onClose={onClose} problem={problem} actions={action}>
      <p class="muted">{[t(whenOf(programme)), channel, ...genres].join(' · ')}</p>
      <BookingNote booking={booking} onUndone={() => setBooking(undefined)} />
      {mark && !booking && (
        <Note
          tone={mark.tone}
          title={t(mark.label)}
          detail={t(joined([reason, warning].filter((one) => one !== undefined)))}
        />
      )}
      {description && <p class="programme-description">{description}</p>}
    </Dialog>
  );
}
