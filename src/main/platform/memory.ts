import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';

/** Well above what is in flight at once, which would otherwise survive into the old generation. */
const BYTES_BETWEEN_SWEEPS = 6 * 1024 * 1024;
const WORTH_RELEASING_BYTES = 15 * 1024 * 1024;

let collect: ((options?: { type: 'minor' }) => void) | undefined;
let bytesSinceSweep = 0;
let sizeAfterRelease = 0;

function collector(): NonNullable<typeof collect> {
  if (!collect) setFlagsFromString('--expose-gc');
  return (collect ??= runInNewContext('gc'));
}

/**
 * Buffers live outside V8's heap, so a stream of them brings on full collections, not the cheap young ones.
 * Code that relays a lot reports it here, and has the young ones run in time.
 */
export function noteBuffers(bytes: number): void {
  if ((bytesSinceSweep += bytes) < BYTES_BETWEEN_SWEEPS) return;
  bytesSinceSweep = 0;
  collector()({ type: 'minor' });
}

/** For a process that idles all day: V8's young generation would grow by 30 MB, for no speed that shows here. */
export function keepHeapSmall(): void {
  setFlagsFromString('--semi-space-growth-factor=1');
}

/** Hands back what a large job left behind. It does nothing, and so costs nothing, after a small one. */
export function releaseMemory(): void {
  if (process.memoryUsage.rss() < sizeAfterRelease + WORTH_RELEASING_BYTES) return;
  // With this flag a collection also compacts the heap and returns its pages.
  setFlagsFromString('--optimize-for-size');
  for (let pass = 0; pass < 2; pass++) collector()();
  setFlagsFromString('--no-optimize-for-size');
  sizeAfterRelease = process.memoryUsage.rss();
}
