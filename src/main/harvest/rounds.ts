import { setTimeout as sleep } from 'node:timers/promises';
import {
  HARVEST_DEFAULTS,
  type HarvestProgress,
  type HarvestRequest,
  type HarvestResult,
  NO_ROUND,
} from '../../shared/harvest.ts';
import type { Failure } from './connection.ts';
import type { JobFolder } from './job-folder.ts';
import { Backoff } from './pace.ts';
import { Round, type RoundTools } from './round.ts';

const REPORT_EVERY_MS = 100;
const NO_COUNTS = { total: 0, found: 0, absent: 0, wrongType: 0, unresolved: 0, rounds: 0 };

export interface HarvestHooks {
  /** Stops the job with its progress saved. While keys are still being listed, the job rejects instead. */
  signal: AbortSignal;
  onProgress(progress: HarvestProgress): void;
  /** Each round's last word. */
  onRoundEnd?(progress: HarvestProgress): void;
  mayBeginRound?(round: number, keys: number): Promise<boolean>;
}

/** Runs one round after another until no key is open or patience ends, and reports the progress. */
export class Rounds {
  private round?: Round;
  private reportedAt = -Infinity;

  constructor(
    private readonly request: HarvestRequest,
    private readonly hooks: HarvestHooks,
    private readonly tools: Pick<RoundTools, 'topology' | 'pace' | 'outlet'>,
  ) {}

  get lastFailure(): Failure | undefined {
    return this.round?.failure;
  }

  async run(folder: JobFolder): Promise<HarvestResult['ending']> {
    const { signal, mayBeginRound } = this.hooks;
    const { ledger } = folder;
    const backoff = new Backoff(this.request);
    for (let roundsLeft = this.request.rounds ?? Infinity; ledger.open > 0;) {
      const askedAt = performance.now();
      if (signal.aborted || (await mayBeginRound?.(folder.counts.rounds + 1, ledger.open)) === false) return 'stopped';
      backoff.excuse(performance.now() - askedAt);
      const before = ledger.advances;
      const { answered } = await this.runRound(folder);
      if (ledger.open === 0) break;
      if (signal.aborted) return 'stopped';
      const pause = backoff.next({ advanced: ledger.advances > before, answered });
      if (--roundsLeft === 0 || pause === undefined) break;
      await sleep(pause, undefined, { signal }).catch(() => {});
    }
    return ledger.counts.unresolved === 0 ? 'finished' : 'gave-up';
  }

  private async runRound(folder: JobFolder): Promise<Round> {
    const { hooks, tools } = this;
    const onProgress = (): void => {
      folder.saveIfDue();
      if (this.isReportDue()) hooks.onProgress(this.progress(folder, 'reading'));
    };
    const parallel = this.request.parallel ?? HARVEST_DEFAULTS.parallel;
    const round = (this.round = new Round({ ...tools, folder, parallel, onProgress }, this.round?.nextStartId ?? 0));
    folder.beginRound();
    hooks.onProgress(this.progress(folder, 'reading'));
    try {
      await round.run();
    } catch (error) {
      // On a full disk this fails too, and the last saved state stands.
      if (round.read > 0) await folder.endRound().catch(() => {});
      throw error;
    }
    folder.ledger.judge();
    const progress = this.progress(folder, 'waiting');
    await folder.endRound();
    progress.leftByRound = folder.leftByRound;
    hooks.onProgress(progress);
    hooks.onRoundEnd?.(progress);
    return round;
  }

  private isReportDue(): boolean {
    if (performance.now() - this.reportedAt < REPORT_EVERY_MS) return false;
    this.reportedAt = performance.now();
    return true;
  }

  readonly onListed = (total: number): void => {
    if (!this.isReportDue()) return;
    this.hooks.onProgress({
      ...NO_ROUND,
      phase: 'listing',
      counts: { ...NO_COUNTS, total, unresolved: total },
      leftByRound: [],
    });
  };

  progress({ counts, leftByRound }: JobFolder, phase: HarvestProgress['phase']): HarvestProgress {
    if (!this.round) return { ...NO_ROUND, phase, counts, leftByRound };
    const { planned, read, withValue, startedAt, failure } = this.round;
    const keysPerSecond = (read * 1000) / Math.max(1, performance.now() - startedAt);
    const secondsToGo = phase === 'reading' && read > 0 ? (planned - read) / keysPerSecond : undefined;
    if (phase === 'reading') leftByRound[leftByRound.length - 1] = counts.unresolved;
    return {
      phase,
      counts,
      leftByRound,
      planned,
      read,
      withValue,
      keysPerSecond,
      secondsToGo,
      trouble: failure?.message,
    };
  }
}
