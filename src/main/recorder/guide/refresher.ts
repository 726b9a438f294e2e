import { statSync } from 'node:fs';
import { guideIsStale } from '../../../shared/texts/recorder-guide.ts';
import * as logged from '../../../shared/texts/recorder-log.ts';
import type { Core } from '../core.ts';
import { redact } from '../redact.ts';
import type { SourceRow } from '../store.ts';
import { HOUR, MINUTE, SECOND } from '../time.ts';
import type { Sources } from './sources.ts';
import { GUIDE_FORMAT } from './types.ts';

/** A refresh begins only if the next recording is this far off, and is killed when it is this near. */
const FAR_OFF = 2 * MINUTE;
export const NEAR = 5 * SECOND;
const RETRY_AFTER = 10 * MINUTE;
/** A tuner server's guide is near at hand, and changes by the minute. */
const TUNER_SERVER_INTERVAL = 15 * MINUTE;
const INTERVALS_UNTIL_FORCED = 4;

export type Urgency = 'none' | 'due' | 'forced';

export function urgencyOf(source: SourceRow, now: number, usualInterval: number, fileChanged: boolean): Urgency {
  const interval = source.kind === 'mirakurun' ? Math.min(usualInterval, TUNER_SERVER_INTERVAL) : usualInterval;
  // The clock may have been set back.
  const age = Math.abs(now - source.loadedAt);
  if (source.problem && Math.abs(now - source.triedAt) < RETRY_AFTER && !fileChanged) return 'none';
  if (age >= interval * INTERVALS_UNTIL_FORCED) return 'forced';
  return age >= interval || fileChanged || source.problem ? 'due' : 'none';
}

/** Keeps sources fresh, one at a time, in the gaps between recordings. */
export class Refresher {
  private running?: { abort: AbortController; forced: boolean; done: Promise<void> };
  private readonly reportedStale = new Set<number>();

  constructor(
    private readonly core: Core,
    private readonly sources: Sources,
  ) {}

  /** `quietFor` is the time until a recording is due: 0 while one runs. */
  tick(now: number, quietFor: number): void {
    if (this.running) {
      if (quietFor <= NEAR && !this.running.forced) this.running.abort.abort();
      return;
    }
    for (const source of this.core.store.sources()) {
      const urgency = this.urgency(source, now);
      if (urgency === 'forced' || (urgency === 'due' && quietFor > FAR_OFF)) return this.begin(source, urgency);
    }
  }

  async stop(): Promise<void> {
    this.running?.abort.abort();
    await this.running?.done;
  }

  private urgency(source: SourceRow, now: number): Urgency {
    const file = this.core.guide.fileOf(source);
    if (!source.problem && !file && now - source.triedAt > MINUTE) return 'forced';
    let changedAt = 0;
    try {
      if (source.location.startsWith('/')) changedAt = statSync(source.location).ctimeMs;
    } catch {
      // The next refresh says what is wrong with it.
    }
    const interval = this.core.context.settings.current['recorder.refreshHours'] * HOUR;
    const outdated = !source.problem && file !== undefined && file.format < GUIDE_FORMAT;
    return urgencyOf(source, now, interval, outdated || (changedAt > source.triedAt && changedAt <= now));
  }

  private begin(source: SourceRow, urgency: Urgency): void {
    const { log } = this.core.context;
    const abort = new AbortController();
    const done = this.sources
      .refresh(source, abort.signal)
      .then(() => this.reportIfStale(source.id, urgency))
      .catch((error: unknown) => {
        const location = redact(source.location);
        log.info(abort.signal.aborted ? logged.gaveWay(location) : logged.cannotRefresh(location, error));
      })
      .finally(() => (this.running = undefined));
    this.running = { abort, forced: urgency === 'forced', done };
  }

  private reportIfStale(id: number, urgency: Urgency): void {
    const problem = this.core.store.get('sources', id)?.problem;
    if (!problem) return void this.reportedStale.delete(id);
    if (urgency !== 'forced' || this.reportedStale.has(id)) return;
    this.reportedStale.add(id);
    this.core.notify('problem', `source-${id}`, guideIsStale, problem.title);
  }
}
