import { setMaxListeners } from 'node:events';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  HARVEST_DEFAULTS,
  type HarvestProgress,
  type HarvestRequest,
  type HarvestResult,
} from '../../shared/harvest.ts';
import { messageOf, type Problem, ProblemError } from '../../shared/problem.ts';
import * as problems from '../../shared/texts/harvest-problems.ts';
import { parseAddress, type RedisAddress } from './address.ts';
import { type JobFolder, OWN_FOLDER } from './job-folder.ts';
import { keysFromFile } from './key-input.ts';
import { keysMatching } from './key-scan.ts';
import { loginFor } from './login.ts';
import { lockFolder, openFolder } from './open-folder.ts';
import { Backoff, Pace } from './pace.ts';
import { isPublished, publish } from './publish.ts';
import { Round } from './round.ts';
import { Topology } from './topology.ts';

const REPORT_EVERY_MS = 100;
const NO_COUNTS = { total: 0, found: 0, absent: 0, wrongType: 0, unresolved: 0, rounds: 0 };
const NO_ROUND = { planned: 0, read: 0, withValue: 0, keysPerSecond: 0 };

export interface HarvestHooks {
  /** Stops the job with its progress saved. While keys are still being listed, the job rejects instead. */
  signal: AbortSignal;
  onProgress(progress: HarvestProgress): void;
  /** Each round's last word. */
  onRoundEnd?(progress: HarvestProgress): void;
  mayBeginRound?(round: number, keys: number): Promise<boolean>;
}

class Harvest {
  private readonly address: RedisAddress;
  private readonly topology: Topology;
  private readonly pace: Pace;
  private round?: Round;
  private reportedAt = -Infinity;

  constructor(
    private readonly request: HarvestRequest,
    private readonly hooks: HarvestHooks,
  ) {
    if (request.keysFile && request.match) throw new ProblemError(problems.oneKeySource());
    // Every open connection listens.
    setMaxListeners(0, hooks.signal);
    this.address = parseAddress(request.redis);
    this.topology = new Topology(this.address, loginFor(request, this.address, hooks.signal), request.sentinelPassword);
    this.pace = new Pace(request, hooks.signal);
  }

  async run(): Promise<HarvestResult> {
    const { request, address } = this;
    const lock = lockFolder(request.out);
    let folder: JobFolder | undefined;
    try {
      folder = await openFolder({ request, address, keys: this.keys(), onListed: this.onListed });
      if (folder.counts.unresolved === 0 && isPublished(folder)) return this.result(folder, 'already-finished');
      folder.recover();
      const ending = await this.runRounds(folder);
      const { refused, counts } = folder.ledger;
      if (refused > 0 && refused === counts.total) throw new ProblemError(problems.notPermitted('NOPERM'));
      this.hooks.onProgress(this.progress(folder, 'writing'));
      return this.result(folder, ending, (await publish(folder)).oddAbsentKeys);
    } finally {
      await folder?.close();
      lock.release();
    }
  }

  private keys(): AsyncIterable<string> | undefined {
    const { keysFile, match, out, patienceSeconds } = this.request;
    if (keysFile) return keysFromFile(keysFile, this.hooks.signal);
    if (!match) return undefined;
    const { topology, pace, onListed: onProgress } = this;
    return keysMatching(match, join(out, OWN_FOLDER, 'scan'), {
      topology,
      pace,
      onProgress,
      backoff: new Backoff({ patienceSeconds }),
    });
  }

  private async runRounds(folder: JobFolder): Promise<HarvestResult['ending']> {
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
    const { topology, pace, hooks } = this;
    const onProgress = (): void => {
      folder.saveIfDue();
      if (this.isReportDue()) hooks.onProgress(this.progress(folder, 'reading'));
    };
    const parallel = this.request.parallel ?? HARVEST_DEFAULTS.parallel;
    const round = (this.round = new Round(
      { folder, topology, pace, parallel, onProgress },
      this.round?.nextStartId ?? 0,
    ));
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

  private readonly onListed = (total: number): void => {
    if (!this.isReportDue()) return;
    this.hooks.onProgress({
      ...NO_ROUND,
      phase: 'listing',
      counts: { ...NO_COUNTS, total, unresolved: total },
      leftByRound: [],
    });
  };

  private progress({ counts, leftByRound }: JobFolder, phase: HarvestProgress['phase']): HarvestProgress {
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

  private result(folder: JobFolder, ending: HarvestResult['ending'], oddAbsentKeys = 0): HarvestResult {
    const { counts, leftByRound, ledger } = folder;
    const advice: Problem[] = [];
    const searched = counts.absent > 0 || (counts.total === 0 && folder.record.match);
    if (counts.found + counts.wrongType === 0 && searched) advice.push(problems.nothingFound(this.address.database));
    if (oddAbsentKeys > 0 && !folder.record.match) advice.push(problems.oddAbsentKeys(oddAbsentKeys));
    if (ledger.refused > 0) advice.push(problems.keysRefused(ledger.refused));
    if (ending === 'gave-up' && ledger.open > 0) {
      const failure = this.round?.failure;
      advice.push(failure ? problems.serverTrouble(failure.message) : problems.nilsInDoubt());
    }
    return { ending, counts, leftByRound, advice, file: folder.finalFile };
  }
}

/** Runs a job in this process, and keeps its thread busy. */
export async function runHarvest(request: HarvestRequest, hooks: HarvestHooks): Promise<HarvestResult> {
  const out = resolve(request.out);
  try {
    return await new Harvest({ ...request, out }, hooks).run();
  } catch (error) {
    // Network errors never get this far, so what the system or SQLite reports is about the folder.
    const { code = '', syscall } = error as NodeJS.ErrnoException;
    if (['ENOSPC', 'EDQUOT', 'EFBIG'].includes(code)) throw new ProblemError(problems.diskFull(out));
    if (syscall || String(code).includes('SQLITE'))
      throw new ProblemError(problems.unusableFolder(out, messageOf(error)));
    throw error;
  }
}
