import { ChevronDown, ChevronLeft, ChevronRight, ChevronUp } from 'lucide-preact';
import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { GridPage, Programme } from '../../shared/control/recorder.ts';
import { clockTime, dayOf, whenOf } from '../../shared/texts/recorder.ts';
import { Button, IconButton, Loaded, SearchField, Select, useNow, useQuery, useText } from '../kit/index.ts';
import { markOf } from './looks.ts';
import { NoGuide } from './no-guide.tsx';
import { ProgrammeDialog } from './programme-dialog.tsx';

const STEP = 30 * 60_000;
const STEPS = 6;
const SPAN = STEPS * STEP;
const DAYS = 15;
const CHANNELS = 40;

const thisStep = (): number => Date.now() - (Date.now() % STEP);
const daysLater = (time: number, days: number): number => new Date(time).setDate(new Date(time).getDate() + days);

function Grid({
  page,
  from,
  onOpen,
}: {
  page: GridPage;
  from: number;
  onOpen(programme: Programme): void;
}): JSX.Element {
  const t = useText();
  const now = useNow();
  const share = (time: number): number => Math.min(1, Math.max(0, (time - from) / SPAN)) * 100;
  const cell = (programme: Programme): JSX.Element => {
    const [start, stop] = [Date.parse(programme.start), Date.parse(programme.stop)];
    const mark = markOf(programme);
    return (
      <button
        key={programme.id}
        class={`guide-cell ${mark ? `booked tone-${mark.tone}` : ''} ${stop <= now ? 'muted' : ''}`}
        style={{ left: `${share(start)}%`, width: `${share(stop) - share(start)}%` }}
        title={`${programme.title}\n${t(whenOf(programme))}`}
        onClick={() => onOpen(programme)}
      >
        <span class="truncate">{programme.title}</span>
        <span class="truncate muted small numbers">
          {mark && `${t(mark.label)} · `}
          {clockTime(start)}
        </span>
      </button>
    );
  };
  return (
    <>
      <div class="guide-row guide-times muted small numbers" aria-hidden>
        <span />
        <div>
          {Array.from({ length: STEPS }, (_, step) => (
            <span>{clockTime(from + step * STEP)}</span>
          ))}
          {now >= from && now < from + SPAN && <i class="guide-now" style={{ left: `${share(now)}%` }} />}
        </div>
      </div>
      {page.channels.map(({ name, programmes }) => (
        <div class="guide-row" role="group" aria-label={name}>
          <strong class="truncate" title={name}>
            {name}
          </strong>
          <div>{programmes.map(cell)}</div>
        </div>
      ))}
    </>
  );
}

export function GuideGrid(): JSX.Element {
  const t = useText();
  const [from, setFrom] = useState(thisStep);
  const [{ channel, offset }, setPlace] = useState({ channel: '', offset: 0 });
  const [opened, setOpened] = useState<Programme>();
  const query = useQuery('recorder.grid', { from, to: from + SPAN, channel, offset, limit: CHANNELS }, [
    'recorder.changed',
  ]);
  const current =
    opened &&
    (query.data?.channels.flatMap(({ programmes }) => programmes).find(({ id }) => id === opened.id) ?? opened);
  const total = query.data?.total ?? 0;
  const midnight = (time: number): number => new Date(time).setHours(0, 0, 0, 0);
  const day = Math.round((midnight(from) - midnight(Date.now())) / 86_400_000);
  const days = Array.from({ length: Math.max(DAYS, day + 1) }, (_, later) => ({
    value: String(later),
    label: t(dayOf(daysLater(Date.now(), later))),
  }));
  const go = (time: number): void => setFrom(Math.max(time, thisStep()));
  return (
    <>
      <div class="inline guide-bar">
        <SearchField
          label={t('Filter channels', 'チャンネルを絞り込む')}
          value={channel}
          onChange={(typed) => setPlace({ channel: typed, offset: 0 })}
        />
        <Select
          label={t('Day', '日付')}
          value={String(day)}
          options={days}
          onChange={(chosen) => go(daysLater(from, Number(chosen) - day))}
        />
        <IconButton
          icon={ChevronLeft}
          repeats
          label={t('Earlier', '前の時間')}
          disabled={from <= thisStep()}
          onClick={() => go(from - SPAN)}
        />
        <Button onClick={() => go(0)}>{t('Now', '現在')}</Button>
        <IconButton icon={ChevronRight} repeats label={t('Later', '後の時間')} onClick={() => go(from + SPAN)} />
      </div>
      <div class="card grow guide" key={offset}>
        <Loaded query={query}>
          {(page) => (page.total === 0 && !channel ? <NoGuide /> : <Grid page={page} from={from} onOpen={setOpened} />)}
        </Loaded>
      </div>
      {total > CHANNELS && (
        <div class="inline">
          <span class="grow muted small numbers">{`${offset + 1}–${Math.min(total, offset + CHANNELS)} / ${total}`}</span>
          <IconButton
            icon={ChevronUp}
            repeats
            label={t('Previous channels', '前のチャンネル')}
            disabled={offset === 0}
            onClick={() => setPlace({ channel, offset: offset - CHANNELS })}
          />
          <IconButton
            icon={ChevronDown}
            repeats
            label={t('Next channels', '次のチャンネル')}
            disabled={offset + CHANNELS >= total}
            onClick={() => setPlace({ channel, offset: offset + CHANNELS })}
          />
        </div>
      )}
      {current && <ProgrammeDialog programme={current} onClose={() => setOpened(undefined)} />}
    </>
  );
}
