import * as logged from '../../../shared/texts/recorder-log.ts';
import * as texts from '../../../shared/texts/recorder.ts';
import type { Core } from '../core.ts';
import { isOpen, type ReservationRow, type SourceRow } from '../store.ts';
import { coverOf } from './episode.ts';
import { type Claim, planWindows, rivalsOf, type Window } from './plan.ts';

export interface Planned {
  row: ReservationRow;
  /** None while it is in conflict. */
  window?: Window;
}

const RIGHTS = ['recording', 'waiting', 'conflict'];

export function slotOf({ start, stop, shift }: ReservationRow): { start: number; stop: number } {
  return { start: start + shift, stop: stop + shift };
}

function claimOf({ guide, context }: Core, row: ReservationRow, source: SourceRow | undefined): Claim {
  const served = source?.kind === 'mirakurun' && !context.settings.current['recorder.command'];
  const tuners = (served && guide.fileOf(source)?.tuners) || [];
  const { type: band, physical, key } = row.channel;
  // A band that no tuner lists comes by a way that we cannot count.
  const known = tuners.some((bands) => bands.includes(band));
  const tuning = known ? { server: row.source, tuners, band, frequency: physical ?? key } : undefined;
  return { id: row.id, ...slotOf(row), tuning };
}

function expire(core: Core, row: ReservationRow): ReservationRow {
  const missed = row.state === 'conflict' ? texts.tunersHeld(row.heldBy) : texts.reasons.notRunning;
  const state = row.failure ? 'failed' : 'missed';
  const reason = row.failure ?? missed;
  core.context.log.warn(logged.notRecorded(row.title, reason));
  core.rulesAreDue(); // The episode may have a rerun.
  return core.store.update('reservations', row.id, { state, reason, untold: true });
}

/** What rules booked in place of an earlier airing that was in conflict, and now has its tuner after all. */
function needlessReruns(rows: ReservationRow[], now: number): ReservationRow[] {
  const assured = new Map<string, ReservationRow[]>();
  return rows.filter((row) => {
    if (!row.episode) return false;
    const earlier = assured.get(row.episode) ?? [];
    if (row.rule && !row.parts && coverOf(row, earlier)) return true;
    if (row.state === 'waiting' && slotOf(row).start > now) assured.set(row.episode, [...earlier, row]);
    return false;
  });
}

/** `heldBy` is nothing if it has a tuner. */
function withOutcome(core: Core, row: ReservationRow, heldBy: ReservationRow['heldBy']): ReservationRow {
  const state = heldBy ? 'conflict' : 'waiting';
  const unchanged = row.state === state && JSON.stringify(row.heldBy) === JSON.stringify(heldBy);
  if (row.state === 'recording' || unchanged) return row;
  if (row.state === 'waiting' && heldBy) core.rulesAreDue();
  core.changed('reservations');
  return core.store.update('reservations', row.id, { state, heldBy, reason: heldBy && texts.tunersHeld(heldBy) });
}

/** Brings every open reservation's state up to date, and returns those that are still open, earliest first. */
export function replan(core: Core, now: number): Planned[] {
  const { store, guide, context } = core;
  const { 'recorder.marginSeconds': margin, 'recorder.tuners': limit } = context.settings.current;
  return store.exclusively(() => {
    const sources = new Map(store.sources().map((source) => [source.id, source]));
    const rows = store
      .open()
      .map((row) => {
        const shift = guide.shiftOf(row);
        return shift === row.shift ? row : store.update('reservations', row.id, { shift });
      })
      .map((row) => (slotOf(row).stop <= now && !row.parts ? expire(core, row) : row))
      .filter(isOpen);
    const claims = rows
      .toSorted((a, b) => RIGHTS.indexOf(a.state) - RIGHTS.indexOf(b.state) || a.id - b.id)
      .map((row) => claimOf(core, row, sources.get(row.source)));
    const windows = planWindows(claims, now, margin * 1000, limit);
    const granted = claims.filter(({ id }) => windows.has(id));
    const holdersFor = (row: ReservationRow): ReservationRow['heldBy'] => {
      const rivals = rivalsOf(
        claims.find(({ id }) => id === row.id)!,
        granted,
        limit,
      );
      return rows.filter(({ id }) => rivals.includes(id)).map(({ id, title }) => ({ id, title }));
    };
    const planned = rows.map((row) => {
      const window = windows.get(row.id);
      return { row: withOutcome(core, row, window ? undefined : holdersFor(row)), window };
    });
    const needless = needlessReruns(
      planned.map(({ row }) => row),
      now,
    );
    if (needless.length === 0) return planned;
    for (const { id } of needless) store.remove('reservations', id);
    core.rulesAreDue();
    return replan(core, now);
  });
}

/** For whoever has changed reservations. */
export function settle(core: Core, now: number): void {
  replan(core, now);
  core.changed('reservations');
}
