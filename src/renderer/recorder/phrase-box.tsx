import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { Booking } from '../../shared/control/recorder.ts';
import { stateNames, whenOf } from '../../shared/texts/recorder.ts';
import {
  Badge,
  Button,
  call,
  List,
  ProblemNote,
  Row,
  SearchField,
  Section,
  useAction,
  useQuery,
  useText,
} from '../kit/index.ts';
import { BookingNote } from './booking-note.tsx';

const MATCHES_SHOWN = 6;

function Matches({ phrase, onPick }: { phrase: string; onPick(id: string): unknown }): JSX.Element | null {
  const t = useText();
  const { data: matches, problem } = useQuery('recorder.search', { phrase, limit: MATCHES_SHOWN }, [
    'recorder.changed',
  ]);
  if (!matches) return <ProblemNote problem={problem} />;
  return (
    <Section title={t('Matches', '一致する番組')} padded={matches.length === 0}>
      {matches.length === 0 && (
        <p class="muted">{t('No upcoming programme matches.', '一致する今後の番組はありません。')}</p>
      )}
      {matches.length > 0 && (
        <List>
          {matches.map(({ id, title, channel, reservation, ...times }) => (
            <Row key={id} title={title} detail={`${t(whenOf(times))} · ${channel}`}>
              {reservation ? (
                <Badge tone="accent">{t('Booked', stateNames.waiting.ja)}</Badge>
              ) : (
                <Button label={t(`Book ${title}`, `${title} を予約`)} onClick={() => onPick(id)}>
                  {t('Book', '予約')}
                </Button>
              )}
            </Row>
          ))}
        </List>
      )}
    </Section>
  );
}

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
      <BookingNote booking={booking} />
      <ProblemNote problem={problem} />
      {phrase.trim() && (
        <Matches phrase={phrase} onPick={(id) => book(() => call('recorder.reserveProgramme', { id }))} />
      )}
    </>
  );
}
