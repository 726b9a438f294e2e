import { messageOf } from '../../../shared/problem.ts';
import { choreFailed } from '../../../shared/texts/sync-log.ts';
import type { Log } from '../../platform/feature.ts';
import type { Replica } from '../replica.ts';
import { sweep } from './sweep.ts';

const TICK_MS = 3000;
const REVIEW_MS = 30_000;
const SWEEP = { shortestMs: 30_000, longestMs: 3600_000, shareOfCore: 0.001 };
/** Without watches, sweeps are all there is. */
const UNWATCHED_SWEEP = { ...SWEEP, shortestMs: 12_000, shareOfCore: 0.05 };

/** Looks after what no event announces on this computer. It runs while offline or paused too. */
export class Chores {
  private readonly timer = setInterval(() => void (this.running ??= this.tick()), TICK_MS);
  private readonly last = { review: performance.now(), sweep: performance.now(), sweepCostMs: 0 };
  private running?: Promise<void>;

  constructor(
    private readonly replica: Replica,
    private readonly log: Log,
    private readonly signal: AbortSignal,
  ) {}

  async stop(): Promise<void> {
    clearInterval(this.timer);
    await this.running;
  }

  private async tick(): Promise<void> {
    const { replica, last } = this;
    const { editor, scanner, watcher } = replica;
    const pace = watcher?.problem ? UNWATCHED_SWEEP : SWEEP;
    const interval = Math.min(Math.max(pace.shortestMs, last.sweepCostMs / pace.shareOfCore), pace.longestMs);
    try {
      await Promise.resolve();
      if (!scanner.hasScanned) return;
      editor.spares.checkUnverified();
      if (performance.now() - last.review > REVIEW_MS) {
        last.review = performance.now();
        await replica.lookForUnseenWrites(false);
      }
      if (performance.now() - last.sweep > interval) await this.sweep();
    } catch (error) {
      this.log.warn(choreFailed(messageOf(error)));
    } finally {
      this.running = undefined;
    }
  }

  private async sweep(): Promise<void> {
    const { replica, last } = this;
    const { paths, busyMs } = await sweep(replica.root, replica, this.signal);
    [last.sweep, last.sweepCostMs] = [performance.now(), busyMs];
    for (const path of paths) replica.scanner.hint(path);
    if (replica.root.seal?.isIntact === false) replica.scanner.hint('');
  }
}
