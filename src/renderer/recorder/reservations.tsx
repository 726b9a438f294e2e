import { Tv } from 'lucide-preact';
import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { Reservation } from '../../shared/control/recorder.ts';
import { Button, Card, Empty, List, Loaded, Section, useQuery, useText } from '../kit/index.ts';
import { NoGuide } from './no-guide.tsx';
import { PairDialog } from './pair-dialog.tsx';
import { isOnAir, isUpcoming, ReservationRow } from './reservation-row.tsx';

const PAGE = 30;
/** Nothing tells the engine when a file is deleted by hand. */
const LOOK_AGAIN_MS = 5000;

function Group(props: { title: string; items: Reservation[]; shown: number; onMore?(): void }): JSX.Element | null {
  const t = useText();
  const { title, items, shown, onMore } = props;
  const [pairing, setPairing] = useState<string>();
  if (items.length === 0) return null;
  const more = items.length > shown && (
    <Button kind="quiet" onClick={onMore}>
      {t('Show more', 'さらに表示')}
    </Button>
  );
  return (
    <Section title={title}>
      <List>
        {items.slice(0, shown).map((reservation) => (
          <ReservationRow key={reservation.id} reservation={reservation} onPair={setPairing} />
        ))}
      </List>
      {more && <div class="recorder-more">{more}</div>}
      {pairing !== undefined && <PairDialog channel={pairing} onClose={() => setPairing(undefined)} />}
    </Section>
  );
}

function NothingBooked(): JSX.Element {
  const t = useText();
  const sources = useQuery('recorder.sources', {}, ['recorder.changed']);
  const ready = (
    <Empty
      icon={Tv}
      title={t('Nothing is booked', '予約はありません')}
      detail={t('Say what you want in the box above.', '上の欄に録画したい番組を書いてください。')}
    />
  );
  return (
    <Card>
      <Loaded query={sources}>{(all) => (all.some(({ kind }) => kind !== 'm3u') ? ready : <NoGuide />)}</Loaded>
    </Card>
  );
}

export function Reservations(): JSX.Element {
  const t = useText();
  const [upcoming, setUpcoming] = useState(PAGE);
  const [finished, setFinished] = useState(PAGE);
  const query = useQuery('recorder.reservations', { finished: finished + 1 }, ['recorder.changed']);
  const hasFiles = query.data?.some(({ file }) => file);
  useEffect(() => {
    const timer = hasFiles ? setInterval(() => document.hidden || query.reload(), LOOK_AGAIN_MS) : undefined;
    return () => clearInterval(timer);
  }, [hasFiles]);
  return (
    <Loaded query={query}>
      {(all) => (
        <>
          {all.length === 0 && <NothingBooked />}
          <Group title={t('Recording now', '録画中')} items={all.filter(isOnAir)} shown={Infinity} />
          <Group
            title={t('Upcoming', '今後の予約')}
            items={all.filter(isUpcoming)}
            shown={upcoming}
            onMore={() => setUpcoming(upcoming * 3)}
          />
          <Group
            title={t('Finished', '終了')}
            items={all.filter((one) => !isUpcoming(one) && !isOnAir(one)).reverse()}
            shown={finished}
            onMore={() => setFinished(finished * 3)}
          />
        </>
      )}
    </Loaded>
  );
}
