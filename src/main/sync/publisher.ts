import type { SyncStatus } from '../../shared/control/sync.ts';
import type { Problem } from '../../shared/problem.ts';
import type { FeatureContext } from '../platform/feature.ts';
import { expectWork, releaseMemory } from '../platform/memory.ts';

const STATUS_EVERY_MS = 100;
const IDLE_AFTER_MS = 2000;
/** Each `sync.changed` has an open list read the server's history again. */
const CHANGED_WHILE_SYNCING_MS = 2000;

export interface Snapshot {
  status: SyncStatus;
  /** Differs once files or versions have changed. Absent while the folder is not open. */
  revision?: string;
}

/** Tells clients of the status when it has changed, at most ten times a second. */
export class Publisher {
  private timer?: NodeJS.Timeout;
  private idleTimer?: NodeJS.Timeout;
  private published = '';
  private firstProblem?: Problem;
  private changed = { revision: '', at: -Infinity };
  private isClosed = false;

  constructor(
    private readonly context: FeatureContext,
    private readonly takeSnapshot: () => Snapshot,
  ) {}

  /** Whether the last status was headed by this problem. */
  hasShown(problem: Problem): boolean {
    return this.firstProblem === problem;
  }

  soon(): void {
    if (!this.isClosed) this.timer ??= setTimeout(() => this.now(), STATUS_EVERY_MS);
  }

  now(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    const { status, revision = this.changed.revision } = this.takeSnapshot();
    this.releaseMemoryWhenIdle(status);
    this.firstProblem = status.problems[0];
    const json = JSON.stringify(status);
    if (json !== this.published) this.context.emit('sync.status', status);
    this.published = json;
    const mustWait = status.state === 'syncing' && performance.now() - this.changed.at < CHANGED_WHILE_SYNCING_MS;
    if (revision === this.changed.revision || mustWait) return;
    this.changed = { revision, at: performance.now() };
    this.context.emit('sync.changed', null);
  }

  close(): void {
    this.isClosed = true;
    clearTimeout(this.timer);
  }

  /** What the start left behind goes at once; later work is often followed by more. */
  private releaseMemoryWhenIdle({ state }: SyncStatus): void {
    clearTimeout(this.idleTimer);
    if (state === 'syncing' || !this.context.resident) return expectWork();
    this.idleTimer = setTimeout(releaseMemory, this.idleTimer ? IDLE_AFTER_MS : 0).unref();
  }
}
