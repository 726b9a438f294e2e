import { join } from 'node:path';
import type { Activity, SyncStatus, Transfer } from '../../shared/control/sync.ts';
import type { Notice } from '../../shared/notice.ts';
import * as notices from '../../shared/texts/sync-notices.ts';
import type { FeatureContext } from '../platform/feature.ts';
import type { Happening, Reporter } from './work/context.ts';

const BATCH_QUIET_MS = 700;
const LONG_TRANSFER_MS = 5000;
const BRIEF_OUTAGE_MS = 60_000;
const LOGGED_PER_BATCH = 20;
const VERBS = { up: 'Sent', down: 'Received' };

/** One direction's work, from its first file until things are quiet again. */
interface Burst {
  startedAt: number;
  files: number;
  last?: Happening;
  isLong: boolean;
  timer?: NodeJS.Timeout;
}

/** Turns what jobs report into activity, log lines, progress and batched notices. */
export class Reporting implements Reporter {
  /** Changes carried so far. */
  readonly totals = { up: 0, down: 0 };
  private readonly active = new Set<Transfer>();
  private readonly bursts = new Map<Transfer['direction'], Burst>();
  private readonly announced = new Set<string>();
  private offlineSince?: number;
  private isSyncing = false;

  constructor(
    private readonly context: FeatureContext,
    private readonly listener: { onActivity(oldestFirst: Activity[]): void; onProgress(): void },
  ) {}

  get transfers(): Transfer[] {
    return [...this.active].map((transfer) => ({ ...transfer }));
  }

  done(happenings: Happening[]): void {
    const last = happenings.at(-1);
    if (!last) return;
    this.totals[last.direction] += happenings.length;
    const time = new Date().toISOString();
    const activity = happenings.slice(-1000).map((happening) => ({ time, ...happening }));
    this.listener.onActivity(activity);
    this.context.emit('sync.activity', activity.slice(-50).reverse());
    if (happenings.length > LOGGED_PER_BATCH)
      this.context.log.info(
        `${VERBS[last.direction]} ${happenings.length} changes, the last to ${JSON.stringify(last.path)}.`,
      );
    else
      for (const { direction, change, path } of happenings)
        this.context.log.info(`${VERBS[direction]} ${JSON.stringify(path)} (${change}).`);
    const burst = this.burst(last.direction, last.path);
    burst.files += happenings.length;
    burst.last = last;
    this.endBurstSoon(last.direction, burst);
  }

  conflict(path: string, copy: string): void {
    this.context.log.warn(`Conflict on ${JSON.stringify(path)}; the other version is ${JSON.stringify(copy)}.`);
  }

  async transfer<T>(
    what: Parameters<Reporter['transfer']>[0],
    work: (onBytes: (count: number) => void) => Promise<T>,
  ): Promise<T> {
    const transfer: Transfer = { ...what, bytes: 0, bytesPerSecond: 0 };
    const burst = this.burst(what.direction, what.path);
    const startedAt = performance.now();
    this.active.add(transfer);
    try {
      return await work((count) => {
        transfer.bytes = Math.min(transfer.bytes + count, transfer.totalBytes);
        transfer.bytesPerSecond = Math.round((transfer.bytes * 1000) / Math.max(performance.now() - startedAt, 100));
        if (!burst.isLong && performance.now() - burst.startedAt > LONG_TRANSFER_MS) {
          burst.isLong = true;
          this.notify({ level: 'normal', ...notices.started(what.direction, what.path) });
        }
        this.listener.onProgress();
      });
    } finally {
      this.active.delete(transfer);
      this.endBurstSoon(what.direction, burst);
    }
  }

  /** The session ended. Only work that it cut short is worth a notice. */
  interrupted(reason: SyncStatus['problems'][number] | undefined, unfinished: number): void {
    for (const [direction, burst] of this.bursts) {
      clearTimeout(burst.timer);
      if (reason && unfinished > 0) this.notify({ level: 'normal', ...notices.interrupted(direction, reason) });
      else this.announceEnd(direction, burst);
    }
    this.bursts.clear();
  }

  tell(wording: Omit<Notice, 'level'>): void {
    this.context.log.info(wording.body.en);
    this.notify({ level: 'normal', ...wording });
  }

  /** Announces each new problem and conflict once. */
  onStatus({ state, problems, conflicts, configured }: SyncStatus): void {
    this.isSyncing = state === 'syncing';
    this.offlineSince =
      state === 'offline'
        ? (this.offlineSince ?? performance.now())
        : state === 'syncing'
          ? this.offlineSince
          : undefined;
    const isBriefOutage = state === 'offline' && performance.now() - (this.offlineSince ?? 0) < BRIEF_OUTAGE_MS;
    const current = new Map<string, Notice>();
    for (const problem of configured && !isBriefOutage ? problems : []) {
      if (!current.has(problem.code))
        current.set(problem.code, { level: state === 'offline' ? 'normal' : 'problem', ...notices.trouble(problem) });
    }
    for (const { path, copy } of conflicts)
      current.set(`conflict ${copy}`, { level: 'problem', ...notices.conflict(path, conflicts.length) });
    const fresh = [...current].filter(([key]) => !this.announced.has(key));
    for (const notice of new Map(fresh.map(([, each]) => [each.category, each])).values()) this.notify(notice);
    if (state === 'idle') this.announced.clear();
    for (const key of current.keys()) this.announced.add(key);
  }

  private burst(direction: Transfer['direction'], path: string): Burst {
    let burst = this.bursts.get(direction);
    if (!burst) {
      this.bursts.set(direction, (burst = { startedAt: performance.now(), files: 0, isLong: false }));
      this.notify({ level: 'verbose', ...notices.started(direction, path) });
    }
    return burst;
  }

  private endBurstSoon(direction: Transfer['direction'], burst: Burst): void {
    clearTimeout(burst.timer);
    if (this.bursts.get(direction) !== burst) return;
    burst.timer = setTimeout(() => {
      const isMoving = [...this.active].some((transfer) => transfer.direction === direction);
      const mayGoOn = this.isSyncing && burst.files > 1 && performance.now() - burst.startedAt < 2 * LONG_TRANSFER_MS;
      if (isMoving || mayGoOn) return this.endBurstSoon(direction, burst);
      this.bursts.delete(direction);
      this.announceEnd(direction, burst);
    }, BATCH_QUIET_MS).unref();
  }

  private announceEnd(direction: Transfer['direction'], { last, files, isLong }: Burst): void {
    if (!last) return;
    const file = join(this.context.settings.current['sync.folder'], last.path);
    const target = files === 1 && last.change !== 'removed' ? { target: { file } } : {};
    this.notify({
      level: direction === 'down' || isLong ? 'normal' : 'verbose',
      ...notices.finished(last, files),
      ...target,
    });
  }

  private notify(notice: Notice): void {
    this.context.emit('notice', notice);
  }
}
