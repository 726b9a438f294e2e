import type { Item } from '../plan/tree.ts';

const SHORTEST_WAIT_MS = 10_000;
const BYTES_PER_MS = 1000;
const REST_MS = 1000;
/** A command has files up to this size copied at once. A larger one gets a moment to come to rest. */
const HURRIED_BYTES = 64e6;
const MOMENT_MS = 3000;

/**
 * Files that cannot be sent from where they lie: a database with a journal, or a file that grew while it was sent.
 * Each goes out when it rests or, as a frozen copy, now and then. A copy costs a read and a version in history, so
 * large files wait longer.
 */
export class Restless {
  private readonly files = new Map<Item, { foundAt: number; unsentSince: number; frozenAt: number }>();
  private askedAt = -Infinity;
  private askedFor: (item: Item) => boolean = () => false;

  keys(): Iterable<Item> {
    return this.files.keys();
  }

  add(item: Item): void {
    const now = performance.now();
    if (!this.files.has(item))
      this.files.set(item, { foundAt: now, unsentSince: item.churn?.first ?? now, frozenAt: -Infinity });
  }

  delete(item: Item): void {
    this.files.delete(item);
  }

  noteFrozen(item: Item): void {
    const file = this.files.get(item);
    if (file) file.unsentSince = file.frozenAt = performance.now();
  }

  /** The user has asked for these to be synced. */
  hurry(scope: (item: Item) => boolean): void {
    [this.askedAt, this.askedFor] = [performance.now(), scope];
  }

  /** When it will have rested, and when a frozen copy is due if it does not. Nothing, for any other file. */
  timesOf(item: Item): { restsAt: number; freezeAt: number } | undefined {
    const file = this.files.get(item);
    if (!file) return undefined;
    const wait = Math.max(SHORTEST_WAIT_MS, (item.local?.size ?? 0) / BYTES_PER_MS);
    const restsAt = (item.churn?.last ?? -Infinity) + REST_MS;
    return { restsAt, freezeAt: this.isHurried(item) ? 0 : file.unsentSince + wait };
  }

  /** Whether a command should wait for it. It would otherwise wait for as long as the file is written to. */
  isAwaited(item: Item): boolean {
    const file = this.files.get(item);
    return !file || this.isHurried(item) || performance.now() < Math.max(file.foundAt, this.askedAt) + MOMENT_MS;
  }

  private isHurried(item: Item): boolean {
    return (
      (this.files.get(item)?.frozenAt ?? Infinity) < this.askedAt &&
      this.askedFor(item) &&
      (item.local?.size ?? 0) <= HURRIED_BYTES
    );
  }
}
