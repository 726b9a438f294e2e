import { messageOf } from '../../../shared/problem.ts';
import type { Core } from '../core.ts';
import { airingOf } from '../guide/guide.ts';
import { eventTimes } from '../guide/mirakurun-event.ts';
import type { Sources } from '../guide/sources.ts';
import { HttpError, request, under, within } from '../http.ts';
import { isOpen, type ReservationRow } from '../store.ts';
import { MINUTE, SECOND } from '../time.ts';
import type { Planned } from './replan.ts';

const WATCH_AHEAD = 3 * MINUTE;
const INTERVAL = 10 * SECOND;
const OVERRUN_STEP = 5 * MINUTE;

/** Asks a tuner server about each programme that is near or on air, as broadcasts move and run over at short notice. */
export class EventWatch {
  private readonly askedAt = new Map<number, number>();
  private readonly vanished = new Set<number>();

  constructor(
    private readonly core: Core,
    private readonly sources: Sources,
  ) {}

  /** Returns when to be called again. */
  tick(planned: Planned[], now: number): number {
    const near = planned.filter(({ row }) => row.event && row.start - now < WATCH_AHEAD);
    if (near.length === 0) this.askedAt.clear();
    for (const { row } of near) {
      if (Math.abs(now - (this.askedAt.get(row.id) ?? 0)) < INTERVAL) continue;
      this.askedAt.set(row.id, now);
      this.ask(row).catch((error: unknown) => this.core.context.log.debug(`No news of an event: ${messageOf(error)}`));
    }
    return Math.min(...near.map(({ row }) => this.askedAt.get(row.id)! + INTERVAL));
  }

  private async ask({ id, source: sourceId, event }: ReservationRow): Promise<void> {
    const { store, stopping } = this.core;
    const source = store.get('sources', sourceId);
    if (!source) return;
    try {
      const signal = within(INTERVAL, stopping);
      const response = await request(under(source.location, `/api/programs/${event}`), { signal });
      const { startAt: start, duration } = eventTimes.parse(await response.json());
      const row = store.get('reservations', id);
      if (!start || !row || !isOpen(row) || row.event !== event) return;
      const stop = duration ? start + duration : Math.max(row.stop, Math.max(start, Date.now()) + OVERRUN_STEP);
      if (start === row.start && stop === row.stop) return;
      store.update('reservations', id, { start, stop, airing: airingOf({ ...row, start }) });
      this.core.changed('reservations');
    } catch (error) {
      if (!(error instanceof HttpError) || error.response.status !== 404 || this.vanished.has(event!)) throw error;
      this.vanished.add(event!);
      await this.sources.refresh(source, stopping); // It may be there under a new id.
    }
  }
}
