import * as logged from '../../../shared/texts/recorder-log.ts';
import { HEAD_START } from '../capture/job.ts';
import { KeepAwake } from '../capture/keep-awake.ts';
import { Recordings } from '../capture/recordings.ts';
import type { Core } from '../core.ts';
import { NEAR, Refresher } from '../guide/refresher.ts';
import type { Sources } from '../guide/sources.ts';
import { MINUTE, SECOND } from '../time.ts';
import type { Alerts } from './alerts.ts';
import { EventWatch } from './event-watch.ts';
import { type Planned, replan, slotOf } from './replan.ts';

/** Timers stand still during sleep and ignore the clock being set, so a wait looks at the clock this often. */
const CLOCK_CHECK = 5 * SECOND;
const LONGEST_WAIT = MINUTE;
const AWAKE_AHEAD = 10 * MINUTE;

/** The next time after `now` at which something is to be done. */
export function nextMoment(planned: Planned[], now: number): number {
  const moments = planned.flatMap(({ row, window }) => [
    slotOf(row).stop,
    ...(window ? [window.from - AWAKE_AHEAD, window.from - NEAR, window.from - HEAD_START] : []),
  ]);
  return moments.reduce((first, time) => (time > now && time < first ? time : first), now + LONGEST_WAIT);
}

/** Sleeps until something is due or has changed, then acts. */
export class Scheduler {
  private readonly recordings: Recordings;
  private readonly refresher: Refresher;
  private readonly events: EventWatch;
  private readonly keepAwake: KeepAwake;
  private timer?: NodeJS.Timeout;

  constructor(
    private readonly core: Core,
    sources: Sources,
    private readonly alerts: Alerts,
  ) {
    this.recordings = new Recordings(core);
    this.refresher = new Refresher(core, sources);
    this.events = new EventWatch(core, sources);
    this.keepAwake = new KeepAwake(core.context.log);
  }

  tick(): void {
    clearTimeout(this.timer);
    if (this.core.stopping.aborted) return;
    const now = Date.now();
    let wakeAt = now + CLOCK_CHECK;
    try {
      wakeAt = this.act(now);
    } catch (error) {
      this.core.context.log.error(logged.schedulerFailed(error));
    }
    this.sleep(now, wakeAt);
  }

  async stop(): Promise<void> {
    clearTimeout(this.timer);
    await Promise.all([this.recordings.stop(), this.refresher.stop()]);
    this.keepAwake.set(false);
  }

  private act(now: number): number {
    const planned = replan(this.core, now);
    this.recordings.follow(planned, now);
    const waits = planned.flatMap(({ window }) => (window ? window.from - now : []));
    this.recordings.standBy(waits.filter((wait) => wait > HEAD_START && wait <= NEAR).length);
    const quietFor = waits.reduce((a, b) => Math.min(a, b), this.recordings.busy ? 0 : Infinity);
    this.keepAwake.set(quietFor <= AWAKE_AHEAD && this.core.context.settings.current['recorder.keepAwake']);
    this.refresher.tick(now, quietFor);
    this.alerts.tick(planned.map(({ row }) => row));
    if (planned.length === 0 && this.core.store.sources().length === 0) return Infinity;
    return Math.min(nextMoment(planned, now), this.events.tick(planned, now));
  }

  private sleep(since: number, wakeAt: number): void {
    if (wakeAt === Infinity) return;
    const look = (): void => (Date.now() >= wakeAt || Date.now() < since ? this.tick() : this.sleep(since, wakeAt));
    this.timer = setTimeout(look, Math.max(0, Math.min(wakeAt - Date.now(), CLOCK_CHECK)));
  }
}
