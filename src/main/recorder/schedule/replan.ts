import * as texts from '../../../shared/texts/recorder.ts';
import type { Core } from '../core.ts';
import { isOpen, type ReservationRow, type SourceRow } from '../store.ts';
import { reservationView } from '../views.ts';
import { type Claim, planWindows, type Window } from './plan.ts';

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
  const missed = row.state === 'conflict' ? texts.reasons.noTuner : texts.reasons.notRunning;
  const state = row.failure ? 'failed' : 'missed';
  const reason = row.failure ?? missed;
  core.context.log.warn(`Did not record "${row.title}": ${reason.en}`);
  core.notify('problem', `recording-${row.id}`, texts.outcomeTitle(state, row.title), reason);
  core.changed('reservations');
  return core.store.update('reservations', row.id, { state, reason });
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
        const shift = row.event ? 0 : (guide.streamsOf(row.channel)[0]?.shift ?? 0);
        return shift === row.shift ? row : store.update('reservations', row.id, { shift });
      })
      .map((row) => (slotOf(row).stop <= now && !row.parts ? expire(core, row) : row))
      .filter(isOpen);
    const claims = rows
      .toSorted((a, b) => RIGHTS.indexOf(a.state) - RIGHTS.indexOf(b.state) || a.id - b.id)
      .map((row) => claimOf(core, row, sources.get(row.source)));
    const windows = planWindows(claims, now, margin * 1000, limit);
    return rows.map((row) => {
      const window = windows.get(row.id);
      if (row.state === 'recording' || row.state === (window ? 'waiting' : 'conflict')) return { row, window };
      if (!window) {
        core.notify('problem', `recording-${row.id}`, texts.conflictTitle, texts.conflictWarning(reservationView(row)));
      }
      core.changed('reservations');
      const changes = window ? { state: 'waiting' as const } : { state: 'conflict' as const };
      const reason = window ? undefined : texts.reasons.noTuner;
      return { row: store.update('reservations', row.id, { ...changes, reason }), window };
    });
  });
}
