import { getHeapStatistics, setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';

const HEADROOM_BYTES = 64 * 1024 * 1024;
/** Left to itself, V8 lets garbage grow to several times the live heap. */
const USUAL_GROWTH = 0.3;
const WORTH_RELEASING_BYTES = 15 * 1024 * 1024;

let collect: (() => void) | undefined;
let sizeAfterRelease = 0;

function limitGrowth(share: number): void {
  setFlagsFromString(`--heap-growing-percent=${Math.ceil(share * 100)}`);
}

/**
 * V8 counts buffers against a limit just above a small heap, so a stream of them would bring on a full collection
 * every few megabytes. This raises the limit until `releaseMemory`.
 */
export function makeRoomForBuffers(): void {
  limitGrowth(Math.max(USUAL_GROWTH, HEADROOM_BYTES / getHeapStatistics().used_heap_size));
}

/** For a process that idles all day: V8's young generation would grow by 30 MB, for no speed that shows here. */
export function keepHeapSmall(): void {
  setFlagsFromString('--semi-space-growth-factor=1');
  limitGrowth(USUAL_GROWTH);
}

/** Hands back what a large job left behind. It does nothing, and so costs nothing, after a small one. */
export function releaseMemory(): void {
  limitGrowth(USUAL_GROWTH);
  if (process.memoryUsage.rss() < sizeAfterRelease + WORTH_RELEASING_BYTES) return;
  if (!collect) setFlagsFromString('--expose-gc');
  collect ??= runInNewContext('gc') as () => void;
  // With this flag a collection also compacts the heap and returns its pages.
  setFlagsFromString('--optimize-for-size');
  for (let pass = 0; pass < 2; pass++) collect();
  setFlagsFromString('--no-optimize-for-size');
  sizeAfterRelease = process.memoryUsage.rss();
}
