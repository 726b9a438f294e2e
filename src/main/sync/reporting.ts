import { join } from 'node:path';
import type { Activity, SyncStatus, Transfer } from '../../shared/control/sync.ts';
import type { Notice } from '../../shared/notice.ts';
import * as lines from '../../shared/texts/sync-log.ts';
import * as notices from '../../shared/texts/sync-notices.ts';
import type { FeatureContext } from '../platform/feature.ts';
import { childPath } from './plan/tree.ts';
import { splitPath } from './remote/listing.ts';
import { TransferMeter } from './transfer-meter.ts';
import type { Happening, Reporter } from './work/context.ts';

const BATCH_QUIET_MS = 700;
const LONG_TRANSFER_MS = 5000;
const SPEED_EVERY_MS = 1000;
const LOGGED_PER_BATCH = 20;

/** One direction's work, from its first file until things are quiet again. */
interface Burst {
  startedAt: number;
  files: number;
  last?: Happening;
  /** Who made the changes. */
  devices: Set<string | undefined>;
  isLong: boolean;
  timer?: NodeJS.Timeout;
}

/** Turns what jobs report into activity, log lines, progress and batched notices. */
export class Reporting implements Reporter {
  /** Changes carried so far. */
  readonly totals = { up: 0, down: 0 };
  private readonly active = new Set<TransferMeter>();
  private readonly bursts = new Map<Transfer['direction'], Burst>();
  private readonly ownPaths = new Set<Set<string>>();
  /** Conflict copies that this computer made, until they have travelled. The conflict has a notice of its own. */
  private readonly ownCopies = new Set<string>();
  private isSyncing = false;

  constructor(
    private readonly context: FeatureContext,
    private readonly listener: { onActivity(oldestFirst: Activity[]): void; onProgress(): void },
  ) {}

  get transfers(): Transfer[] {
    return [...this.active].map((transfer) => transfer.read());
  }

  done(happenings: Happening[]): void {
    const last = happenings.at(-1);
    if (!last) return;
    this.totals[last.direction] += happenings.length;
    const time = new Date().toISOString();
    const activity = happenings.slice(-1000).map((happening) => ({ time, ...happening }));
    this.listener.onActivity(activity);
    this.context.emit('sync.activity', activity.slice(-50).reverse());
    if (happenings.length > LOGGED_PER_BATCH) this.context.log.info(lines.carriedMany(happenings.length, last));
    else for (const happening of happenings) this.context.log.info(lines.carried(happening));
    const news = happenings.filter((happening) => !this.ownCopies.delete(happening.path) && this.isNews(happening));
    const newest = news.at(-1);
    if (!newest) return;
    const burst = this.burst(newest.direction, newest.path);
    burst.files += news.length;
    burst.last = newest;
    burst.devices = new Set([...burst.devices, ...news.map(({ device }) => device)]);
    this.endBurstSoon(newest.direction, burst);
  }

  conflict(path: string, copy: string): void {
    this.context.log.warn(lines.conflict(path, copy));
    this.ownCopies.add(childPath(splitPath(path)[0], copy));
  }

  async transfer<T>(
    what: Parameters<Reporter['transfer']>[0],
    work: (onBytes: (count: number) => void) => Promise<T>,
  ): Promise<T> {
    const transfer = new TransferMeter(what);
    const burst = this.burst(what.direction, what.path);
    // When the server falls silent, nothing else would bring the speed down.
    const ticker = setInterval(() => this.listener.onProgress(), SPEED_EVERY_MS).unref();
    this.active.add(transfer);
    try {
      return await work((count) => {
        transfer.add(count);
        if (!burst.isLong && performance.now() - burst.startedAt > LONG_TRANSFER_MS) {
          burst.isLong = true;
          this.notify({ level: 'normal', ...notices.started(what.direction, what.path) });
        }
        this.listener.onProgress();
      });
    } finally {
      clearInterval(ticker);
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
    this.context.log.info(wording.body);
    this.notify({ level: 'normal', ...wording });
  }

  /** What comes down for these paths while `work` runs is the user's own doing, and so is no news. */
  async asOwnDoing<T>(paths: readonly string[], work: () => Promise<T>): Promise<T> {
    const own = new Set(paths);
    this.ownPaths.add(own);
    return work().finally(() => this.ownPaths.delete(own));
  }

  onStatus({ state }: SyncStatus): void {
    this.isSyncing = state === 'syncing';
  }

  private isNews({ direction, path }: Pick<Happening, 'direction' | 'path'>): boolean {
    const isIn = (tops: Set<string>, each: string): boolean =>
      tops.has(each) || (each !== '' && isIn(tops, splitPath(each)[0]));
    return direction === 'up' || ![...this.ownPaths].some((tops) => isIn(tops, path));
  }

  private burst(direction: Transfer['direction'], path: string): Burst {
    let burst = this.bursts.get(direction);
    if (!burst) {
      this.bursts.set(
        direction,
        (burst = { startedAt: performance.now(), files: 0, isLong: false, devices: new Set() }),
      );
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

  private announceEnd(direction: Transfer['direction'], { last, files, isLong, devices }: Burst): void {
    if (!last) return;
    const file = join(this.context.settings.current['sync.folder'], last.path);
    const target = files === 1 && last.change !== 'removed' ? { target: { file } } : {};
    this.notify({
      level: direction === 'down' || isLong ? 'normal' : 'verbose',
      ...notices.finished(devices.size > 1 ? { ...last, device: undefined } : last, files),
      ...target,
    });
  }

  private notify(notice: Notice): void {
    this.context.emit('notice', notice);
  }
}
