import { setTimeout as sleep } from 'node:timers/promises';
import { HARVEST_DEFAULTS, type HarvestRequest } from '../../shared/harvest.ts';

/** A failing batch is cut into this many. Each try may cost a whole timeout, so halving would be too slow. */
export const SPLIT_WAYS = 20;

const FIRST_BATCH = 16;
/** With all types each key takes commands of its own, and a larger batch only takes more memory. */
const MOST_TYPED_KEYS = 250;
const MOST_CONTROLS = 1000;
const BATCH_BYTES = 8 * 2 ** 20;
const BATCHES_PER_SECOND_AT_A_RATE = 5;

/** How many keys to ask for at once, and when. */
export class Pace {
  readonly most: number;
  /** Lowered when nothing gets through. */
  private ceiling: number;
  /** As many as make a reply of modest size. It starts small, as the values may be huge. */
  private fitting = FIRST_BATCH;
  private freeAt = 0;

  constructor(
    private readonly request: Pick<HarvestRequest, 'batch' | 'rate'>,
    private readonly signal: AbortSignal,
  ) {
    const { batch = HARVEST_DEFAULTS.batch, rate = Infinity } = request;
    this.most = Math.min(batch, Math.ceil(rate / BATCHES_PER_SECOND_AT_A_RATE));
    this.ceiling = this.most;
  }

  /** How many controls a batch of suspects takes along. */
  get controls(): number {
    return Math.min(MOST_CONTROLS, Math.ceil(this.ceiling / 2));
  }

  size(withControls: boolean, allTypes: boolean): number {
    const room = this.ceiling - (withControls ? this.controls : 0);
    return Math.max(1, Math.min(this.fitting, room, allTypes ? MOST_TYPED_KEYS : Infinity));
  }

  /** Waits until the rate allows `keys` more. */
  async wait(keys: number): Promise<void> {
    if (!this.request.rate) return;
    const now = performance.now();
    const start = Math.max(now, this.freeAt);
    this.freeAt = start + (keys * 1000) / this.request.rate;
    await sleep(start - now, undefined, { signal: this.signal }).catch(() => {});
  }

  answered(keys: number, bytes: number): void {
    // A small batch says little about a large one, so sizes grow in steps.
    const step = keys * SPLIT_WAYS;
    this.fitting = Math.min(Math.ceil((keys * BATCH_BYTES) / Math.max(bytes, 1)), Math.max(this.fitting, step));
    this.ceiling = Math.min(this.most, this.ceiling * 2);
  }

  shrink(): void {
    this.ceiling = Math.ceil(Math.min(this.ceiling, this.fitting) / SPLIT_WAYS);
  }
}

const FIRST_PAUSE_MS = 100;
const LONGEST_PAUSE_MS = { answering: 1500, silent: 5000 };
/** A server that never once answered is more likely a wrong address than an outage. */
const PATIENCE_WITH_A_STRANGER_SECONDS = 10;

/** How long to pause between rounds, and when to give up. */
export class Backoff {
  private pause?: number;
  private advancedAt: number;
  private everAnswered = false;

  constructor(
    private readonly request: Pick<HarvestRequest, 'rounds' | 'patienceSeconds'>,
    private readonly now: () => number = () => performance.now(),
  ) {
    this.advancedAt = now();
  }

  /** Milliseconds, or nothing once patience has run out. */
  next({ advanced, answered }: { advanced: boolean; answered: boolean }): number | undefined {
    this.everAnswered ||= answered;
    if (advanced) this.advancedAt = this.now();
    else if (this.now() - this.advancedAt >= this.patienceSeconds * 1000) return undefined;
    const longest = answered ? LONGEST_PAUSE_MS.answering : LONGEST_PAUSE_MS.silent;
    this.pause = this.pause === undefined ? FIRST_PAUSE_MS : Math.min(longest, this.pause * (advanced ? 1.1 : 2));
    return this.pause;
  }

  /** Time spent waiting for the user says nothing about the server. */
  excuse(milliseconds: number): void {
    this.advancedAt += milliseconds;
  }

  private get patienceSeconds(): number {
    if (this.request.patienceSeconds) return this.request.patienceSeconds;
    if (this.request.rounds) return Infinity;
    return this.everAnswered ? HARVEST_DEFAULTS.patienceSeconds : PATIENCE_WITH_A_STRANGER_SECONDS;
  }
}
