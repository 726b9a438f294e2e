import { setTimeout as sleep } from 'node:timers/promises';
import type { Activity, Transfer } from '../../../shared/control/sync.ts';
import type { Problem } from '../../../shared/problem.ts';
import type { Server } from '../../server/server.ts';
import type { Throttle } from '../../server/throttle.ts';
import type { GitIndexes } from '../git/indexes.ts';
import type { Editor } from '../local/editor.ts';
import type { LocalRoot } from '../local/root.ts';
import type { Scanner } from '../local/scanner.ts';
import type { Step } from '../plan/planner.ts';
import type { Entry, Item, Tree } from '../plan/tree.ts';
import type { Committer } from '../remote/committer.ts';
import type { ServerView } from '../remote/server-view.ts';
import type { Notes } from '../state.ts';
import type { Room } from './room.ts';

export type StepOf<Kind extends Step['do']> = Extract<Step, { do: Kind }>;

/** A step, with both sides as they were when it was planned. */
export interface Task<S extends Step = Step> {
  readonly item: Item;
  readonly step: S;
  readonly local: Entry | undefined;
  readonly server: Entry | undefined;
  /** Set by the job if the step cannot be done. A task that is merely outdated is planned again. */
  problem?: Problem;
  /** What a large file takes on its disk, which is less than its size if it has holes. */
  bytesOnDisk?: number;
}

export type Happening = Omit<Activity, 'time'>;

/** What a job reports of itself. */
export interface Reporter {
  done(happenings: Happening[]): void;
  conflict(path: string, copy: string): void;
  /** Runs a transfer; `work` reports the bytes as they pass. `bytes` is what an earlier attempt has brought already. */
  transfer<T>(
    what: Pick<Transfer, 'direction' | 'path' | 'files' | 'totalBytes'> & { bytes?: number },
    work: (onBytes: (count: number) => void) => Promise<T>,
  ): Promise<T>;
}

/** What jobs work with. */
export interface Context {
  tree: Tree;
  root: LocalRoot;
  scanner: Scanner;
  editor: Editor;
  server: Server;
  view: ServerView;
  committer: Committer;
  device: string;
  notes: Pick<Notes, 'deviceId'>;
  gitIndexes: GitIndexes;
  room: Room;
  throttles: Record<'up' | 'down', Throttle>;
  reporter: Reporter;
  /** Settles when the last upload of small files that was started is off the wire. */
  lastBatchSent?: Promise<unknown>;
}

export interface JobControl {
  /** Lets the next job of its kind start while this one finishes. */
  releaseLane(): void;
  /** Aborts when the job's work is no longer wanted. It then changes nothing more. */
  cancel: AbortSignal;
}

export type Job<S extends Step> = (context: Context, tasks: Task<S>[], control: JobControl) => Promise<void>;

/** rsync is silent while it reads an old version, and some kinds send no sign of life meanwhile. */
const SLOW_DISK_BYTES_PER_MS = 20_000;

/** What rsync must be told about these files. */
export function transferTraits(files: { task: Task; entry: Entry }[]): { hasHoles: boolean; graceMs: number } {
  const changed = files.filter(({ task }) => task.local && task.server);
  return {
    hasHoles: files.some(({ task, entry }) => (task.bytesOnDisk ?? Infinity) < 0.9 * entry.size),
    graceMs: changed.reduce((sum, { entry }) => sum + entry.size, 0) / SLOW_DISK_BYTES_PER_MS,
  };
}

export function describeTransfer(
  direction: Transfer['direction'],
  files: { item: Item; entry: Entry }[],
): Parameters<Reporter['transfer']>[0] {
  const regular = files.filter(({ entry }) => entry.kind !== 'folder');
  const largest = regular.reduce((a, b) => (b.entry.size > (a?.entry.size ?? -1) ? b : a), regular[0]);
  const totalBytes = regular.reduce((sum, { entry }) => sum + entry.size, 0);
  return { direction, path: largest?.item.path ?? '', files: regular.length, totalBytes };
}

/** Flushes a large file while it arrives, so that little is left to flush once it has. */
export async function flushingMeanwhile<T>(transfer: Promise<T>, flush: () => Promise<unknown>): Promise<T> {
  const ended = new AbortController();
  const keepFlushing = async (): Promise<void> => {
    for (;;) {
      await sleep(250, undefined, { signal: ended.signal });
      await flush();
    }
  };
  const flushing = keepFlushing().catch((error: unknown) =>
    (error as Error).name === 'AbortError' ? undefined : error,
  );
  const result = await transfer.finally(() => ended.abort());
  // The system reports a failed write to one flush only, so this one's failure must count.
  const failure = await flushing;
  if (failure) throw failure;
  return result;
}
