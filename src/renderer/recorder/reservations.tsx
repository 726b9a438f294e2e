import {
  Ban,
  CircleAlert,
  CircleCheck,
  CircleDot,
  Clock,
  FolderOpen,
  type LucideIcon,
  Repeat,
  TriangleAlert,
  Tv,
  X,
} from 'lucide-preact';
import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { Reservation, ReservationState } from '../../shared/control/recorder.ts';
import { stateNames, whenOf } from '../../shared/texts/recorder.ts';
import {
  Badge,
  Button,
  call,
  Card,
  confirm,
  Empty,
  IconButton,
  List,
  Loaded,
  Progress,
  reveal,
  Row,
  Section,
  type Tone,
  useNow,
  useQuery,
  useText,
} from '../kit/index.ts';
import { NoGuide } from './no-guide.tsx';

const PAGE = 30;

const LOOKS: Record<ReservationState, { icon: LucideIcon; tone: Tone }> = {
  waiting: { icon: Clock, tone: 'accent' },
  conflict: { icon: TriangleAlert, tone: 'warning' },
  recording: { icon: CircleDot, tone: 'danger' },
  recorded: { icon: CircleCheck, tone: 'good' },
  partial: { icon: TriangleAlert, tone: 'warning' },
  failed: { icon: CircleAlert, tone: 'danger' },
  missed: { icon: CircleAlert, tone: 'warning' },
  cancelled: { icon: Ban, tone: 'neutral' },
};

const isUpcoming = ({ state }: Reservation): boolean => state === 'waiting' || state === 'conflict';
const isOnAir = ({ state }: Reservation): boolean => state === 'recording';

function Elapsed({ start, stop, title }: Reservation): JSX.Element {
  const [from, now] = [Date.parse(start), useNow(2000)];
  return (
    <span class="recording-progress">
      <Progress value={Math.max(0, now - from)} max={Date.parse(stop) - from} label={title} />
    </span>
  );
}

function ReservationRow({ reservation }: { reservation: Reservation }): JSX.Element {
  const t = useText();
  const { id, title, channel, state, reason, file, rule } = reservation;
  const { icon, tone } = LOOKS[state];
  const cancel = async (): Promise<unknown> => {
    const question = {
      title: t(`Stop recording ${title}?`, `「${title}」の録画を止めますか？`),
      detail: t('What has been recorded so far is kept.', 'ここまでの録画は残ります。'),
      action: t('Stop recording', '録画を止める'),
    };
    return (!isOnAir(reservation) || (await confirm(question))) && call('recorder.cancel', { id });
  };
  const detail = (
    <>
      {t(whenOf(reservation))} · {channel}
      {reason && <span class="row-detail">{t(reason).replaceAll('`', '')}</span>}
    </>
  );
  return (
    <Row icon={state === 'waiting' && rule ? Repeat : icon} tone={tone} title={title} detail={detail}>
      {isOnAir(reservation) && <Elapsed {...reservation} />}
      {!['waiting', 'recording'].includes(state) && <Badge tone={tone}>{t(stateNames[state])}</Badge>}
      {file && (
        <IconButton
          icon={FolderOpen}
          label={t(`Show ${title} in its folder`, `${title} をフォルダーで表示`)}
          onClick={() => reveal(file)}
        />
      )}
      {(isUpcoming(reservation) || isOnAir(reservation)) && (
        <IconButton icon={X} label={t(`Cancel ${title}`, `${title} を取り消す`)} onClick={cancel} />
      )}
    </Row>
  );
}

function Group(props: { title: string; items: Reservation[]; shown: number; onMore?(): void }): JSX.Element | null {
  const t = useText();
  const { title, items, shown, onMore } = props;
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
          <ReservationRow key={reservation.id} reservation={reservation} />
        ))}
      </List>
      {more && <div class="recorder-more">{more}</div>}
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
