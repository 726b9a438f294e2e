import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { Booking } from '../../shared/control/recorder.ts';
import { Button, call, ProblemNote, SearchField, useAction, useText } from '../kit/index.ts';
import { BookingNote } from './booking-note.tsx';
import { Matches } from './matches.tsx';

/** The phrase stays after booking, since asking again books the next match. */
export function PhraseBox(): JSX.Element {
  const t = useText();
  const [phrase, setPhrase] = useState('');
  const [booking, setBooking] = useState<Booking>();
  const { run, busy, problem, clear } = useAction();
  const book = (request: () => Promise<Booking>): Promise<boolean> => {
    setBooking(undefined);
    return run(async () => setBooking(await request()));
  };
  const submit = (event: Event): void => {
    event.preventDefault();
    if (!busy) void book(() => call('recorder.reserve', { phrase }));
  };
  const type = (typed: string): void => {
    setPhrase(typed);
    setBooking(undefined);
    clear();
  };
  return (
    <>
      <form class="inline phrase-box" onSubmit={submit}>
        <SearchField
          label={t('What to record', '録画したい番組')}
          placeholder={t(
            'record The Sky at Night, or: record every Gardeners World',
            'うぽって録画して　／　毎週うぽって録画して',
          )}
          value={phrase}
          onChange={type}
          autoFocus
        />
        <Button kind="primary" submit busy={busy} disabled={!phrase.trim()}>
          {t('Record', '録画する')}
        </Button>
      </form>
      <BookingNote booking={booking} onUndone={() => setBooking(undefined)} />
      <ProblemNote problem={problem} />
      {phrase.trim() && (
        <Matches phrase={phrase} onPick={(id) => book(() => call('recorder.reserveProgramme', { id }))} />
      )}
    </>
  );
}
