import type { Problem } from '../../../shared/problem.ts';
import type { Step } from '../plan/planner.ts';
import type { Item } from '../plan/tree.ts';
import { type Lane, LANES } from './lanes.ts';

/** These are checked before any transfer, so a retry costs little. Other problems wait up to five minutes. */
const LONGEST_BACKOFF_MS: Record<string, number> = { 'disk-full': 20_000, 'database-in-use': 8000 };
/** Trouble that usually passes by itself is shown only once it has persisted. */
const TRANSIENT_CODES = ['keeps-changing', 'stuck'];
const TRANSIENT_TRIES = 3;

export interface Failure {
  problem: Problem;
  count: number;
  retryAt: number;
}

export type Queue = Map<Item, Step>;

/** Where each unfinished item is: waiting for its time, queued, held for the user, or in a job. */
export class Agenda {
  /** Every item with something left to do. */
  readonly pending = new Set<Item>();
  readonly busy = new Set<Item>();
  readonly queues = new Map<Lane, Queue>(Object.values(LANES).map((lane) => [lane, new Map()]));
  /** Deletions that the gate has not judged yet. */
  readonly unreviewed: Queue = new Map();
  /** Removals that wait until no look at the server is under way. */
  readonly untilLooked = new Set<Item>();
  readonly failures = new Map<Item, Failure>();
  /** Items that wait for others although nothing else is left to do. That is a fault of ours, and must show. */
  stalled: Problem[] = [];
  private readonly queueOf = new Map<Item, Queue>();
  /** Items that wait for quiet, as opposed to waiting after a failure. */
  private readonly settling = new Set<Item>();
  private readonly alarms = new Map<number, { timer: NodeJS.Timeout; items: Set<Item> }>();

  constructor(private readonly onDue: (items: Iterable<Item>) => void) {}

  /** Whether anything will happen without the user, failures that are due for a retry aside. */
  get hasWork(): boolean {
    return this.busy.size + this.settling.size + this.untilLooked.size + this.queueOf.size > 0;
  }

  hasWorkIn(scope: (item: Item) => boolean): boolean {
    for (const items of [this.busy, this.settling, this.untilLooked, this.queueOf.keys()]) {
      for (const item of items) if (scope(item)) return true;
    }
    return false;
  }

  get problems(): Problem[] {
    return [...this.failures.values()]
      .filter(isWorthShowing)
      .map(({ problem }) => problem)
      .concat(this.stalled);
  }

  withdraw(item: Item): void {
    this.queueOf.get(item)?.delete(item);
    this.queueOf.delete(item);
    this.settling.delete(item);
    this.untilLooked.delete(item);
  }

  finish(item: Item): void {
    this.pending.delete(item);
    this.failures.delete(item);
  }

  enqueue(item: Item, step: Step, queue: Queue | undefined): void {
    this.withdraw(item);
    if (queue) this.queueOf.set(item, queue.set(item, step));
  }

  postpone(item: Item, until: number): void {
    const failure = this.failures.get(item);
    if (!failure || !isWorthShowing(failure)) this.settling.add(item);
    // Longer waits share their timers.
    const at = until - performance.now() > 50 ? Math.ceil(until / 25) * 25 : Math.ceil(until);
    let alarm = this.alarms.get(at);
    if (!alarm) {
      const items = new Set<Item>();
      const ring = (): void => {
        this.alarms.delete(at);
        this.onDue(items);
      };
      this.alarms.set(at, (alarm = { items, timer: setTimeout(ring, at - performance.now() + 1) }));
    }
    alarm.items.add(item);
  }

  fail(item: Item, problem: Problem): Failure {
    const count = (this.failures.get(item)?.count ?? 0) + 1;
    const longest = LONGEST_BACKOFF_MS[problem.code] ?? 300_000;
    const failure = { problem, count, retryAt: performance.now() + Math.min(250 * 2 ** count, longest) };
    this.failures.set(item, failure);
    return failure;
  }

  retryAll(): void {
    for (const failure of this.failures.values()) failure.retryAt = 0;
    this.onDue(this.failures.keys());
  }

  close(): void {
    for (const { timer } of this.alarms.values()) clearTimeout(timer);
  }
}

export function isWorthShowing({ problem, count }: Failure): boolean {
  return count >= TRANSIENT_TRIES || !TRANSIENT_CODES.includes(problem.code);
}
