import { setImmediate as nextTurn } from 'node:timers/promises';
import { fitYoungGeneration } from '../platform/memory.ts';

const SLICE_MS = 8;

/**
 * Synchronous file calls are several times faster than asynchronous ones. A long loop of them calls the returned
 * function as it goes, and awaits whatever that returns, so that the engine keeps answering.
 */
export function timeSlices(): () => Promise<void> | undefined {
  let sliceEnd = performance.now() + SLICE_MS;
  const pause = async (): Promise<void> => {
    // Such loops are where the heap grows.
    fitYoungGeneration();
    await nextTurn();
    sliceEnd = performance.now() + SLICE_MS;
  };
  return () => (performance.now() < sliceEnd ? undefined : pause());
}

export async function forEachInSlices<T>(values: Iterable<T>, visit: (value: T) => void): Promise<void> {
  const breathe = timeSlices();
  for (const value of values) {
    visit(value);
    const pause = breathe();
    if (pause) await pause;
  }
}
