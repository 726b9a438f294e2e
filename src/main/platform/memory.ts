import { getHeapSpaceStatistics, getHeapStatistics, setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';

const MB = 1024 * 1024;
/** Left to itself, V8 lets garbage grow to several times the live heap. */
const USUAL_GROWTH = 0.3;
const YOUNG_SHARE = 0.05;
const HEADROOM_BYTES = 16 * MB;
const SPENT_BYTES_PER_COLLECTION = 2 * MB;
const WORTH_RELEASING_BYTES = 4 * MB;
/** Collecting more in one go would hold up a save. V8 does it by itself, in steps, once a process is idle. */
const SMALL_HEAP_BYTES = 64 * MB;

let collector: ((options?: { type: 'minor' }) => void) | undefined;
let spentBytes = 0;
let sizeAfterRelease = 0;
let isResting = false;
let isTuned = false;
let youngMayGrow: boolean | undefined;

function collect(...options: [{ type: 'minor' }] | []): void {
  if (!collector) setFlagsFromString('--expose-gc');
  collector ??= runInNewContext('gc') as () => void;
  collector(...options);
}

function limitGrowth(share: number): void {
  setFlagsFromString(`--heap-growing-percent=${Math.ceil(share * 100)}`);
}

/**
 * Keeps the young generation in proportion. V8 would soon give it 32 MB, which gains nothing beside a small heap;
 * but each collection of it takes longer the larger the heap is, so a large heap needs fewer.
 */
export function fitYoungGeneration(): void {
  if (!isTuned) return;
  const sizeOf = (name: string): number => spaces.find(({ space_name }) => space_name === name)?.space_size ?? 0;
  const spaces = getHeapSpaceStatistics();
  const mayGrow = sizeOf('new_space') < sizeOf('old_space') * YOUNG_SHARE;
  if (mayGrow !== youngMayGrow) setFlagsFromString(`--semi-space-growth-factor=${mayGrow ? 2 : 1}`);
  youngMayGrow = mayGrow;
}

/** For a process that idles all day, and whose work is mostly system calls. */
export function tuneForEngine(): void {
  isTuned = true;
  fitYoungGeneration();
  // Inlining doubles the compiler's time, which is more than it saves.
  setFlagsFromString('--no-turbo-inlining');
  limitGrowth(USUAL_GROWTH);
}

/** Ends the rest that `releaseMemory` began. */
export function expectWork(): void {
  if (isResting) setFlagsFromString('--incremental-marking');
  isResting = false;
}

/**
 * V8 counts buffers against a limit just above a small heap, so a stream of them would bring on a full collection
 * every few megabytes. This raises the limit until `releaseMemory`.
 */
export function makeRoomForBuffers(): void {
  expectWork();
  limitGrowth(Math.max(USUAL_GROWTH, HEADROOM_BYTES / getHeapStatistics().used_heap_size));
}

/**
 * Frees a stream's buffers every few megabytes, so that the next ones reuse their memory. V8 would let tens of
 * megabytes pile up, which the C library then never hands back.
 */
export function noteSpentBuffers(bytes: number): void {
  if ((spentBytes += bytes) < SPENT_BYTES_PER_COLLECTION) return;
  spentBytes = 0;
  collect({ type: 'minor' });
}

/** Hands back what a large job left behind. It does nothing, and so costs nothing, after a small one. */
export function releaseMemory(): void {
  limitGrowth(USUAL_GROWTH);
  if (getHeapStatistics().used_heap_size > SMALL_HEAP_BYTES) return expectWork();
  if (process.memoryUsage.rss() < sizeAfterRelease + WORTH_RELEASING_BYTES) return;
  // With this flag a collection also compacts the heap and returns its pages.
  setFlagsFromString('--optimize-for-size');
  for (let pass = 0; pass < 2; pass++) collect();
  setFlagsFromString('--no-optimize-for-size');
  sizeAfterRelease = process.memoryUsage.rss();
  // V8 would do the same again a few seconds later, in steps. A full heap is still collected without them.
  setFlagsFromString('--no-incremental-marking');
  isResting = true;
}
