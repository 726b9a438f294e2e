import { AsyncLocalStorage } from 'node:async_hooks';
import { ProblemError } from '../../shared/problem.ts';
import { cancelled } from '../../shared/texts/engine.ts';

const signals = new AsyncLocalStorage<AbortSignal>();
const underWay = new Set<AbortController>();

/** Runs work that `cancelAll` can stop. It must start nothing that outlives it, as that would be stopped too. */
export async function cancellable<T>(work: () => Promise<T>): Promise<T> {
  const control = new AbortController();
  underWay.add(control);
  try {
    return await signals.run(control.signal, work);
  } catch (error) {
    throw control.signal.reason ?? error;
  } finally {
    underWay.delete(control);
    // While it is on, every promise in the process costs more.
    if (underWay.size === 0) signals.disable();
  }
}

/** The signal of the cancellable work that led to this call, if any did. */
export function cancelSignal(): AbortSignal | undefined {
  return signals.getStore();
}

export function cancelAll(): void {
  for (const control of underWay) control.abort(new ProblemError(cancelled()));
}
