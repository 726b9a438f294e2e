import { useCallback, useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Bridge, CallName, CallParams, CallResult, Reply, WindowEvents } from '../../shared/desktop.ts';
import { type Problem, ProblemError, problemOf } from '../../shared/problem.ts';

type EventName = keyof WindowEvents;

const bridge = (window as unknown as { syncbox: Bridge }).syncbox;
const listeners = new Map<EventName, Set<(payload: never) => void>>();

bridge.onEvents((events) => {
  for (const [name, payload] of events) listeners.get(name)?.forEach((listener) => listener(payload as never));
});

/** Calls the engine or the desktop. A failure rejects with a `ProblemError`. */
export async function call<Name extends CallName>(name: Name, params: CallParams<Name>): Promise<CallResult<Name>> {
  const reply: Reply = JSON.parse(await bridge.call(name, params));
  if ('problem' in reply) throw new ProblemError(reply.problem);
  return reply.result as CallResult<Name>;
}

export function on<Name extends EventName>(name: Name, listener: (payload: WindowEvents[Name]) => void): () => void {
  if (!listeners.has(name)) bridge.subscribe(name);
  const named = listeners.get(name) ?? new Set();
  listeners.set(name, named.add(listener));
  return () => named.delete(listener);
}

export function useEvent<Name extends EventName>(name: Name, listener: (payload: WindowEvents[Name]) => void): void {
  const latest = useRef(listener);
  latest.current = listener;
  useLayoutEffect(() => on(name, (payload) => latest.current(payload)), [name]);
}

/** With neither `data` nor `problem`, the first answer is still on its way. Old data stays while new data loads. */
export interface Query<T> {
  data?: T;
  problem?: Problem;
  reload(): void;
  /** Replaces the data, as when an event brings newer. */
  set(data: T): void;
}

/** Makes a call now, and again when its parameters change or one of the events `reloadOn` comes. */
export function useQuery<Name extends CallName>(
  name: Name,
  params: CallParams<Name>,
  reloadOn: EventName[] = [],
): Query<CallResult<Name>> {
  const [answer, setAnswer] = useState<{ data?: CallResult<Name>; problem?: Problem }>({});
  const reload = useRef(() => {});
  useLayoutEffect(() => {
    let wanted = true;
    let requests = 0;
    // Requests that come during a call are met by one more call, so a burst of events cannot pile calls up.
    const load = async (): Promise<void> => {
      if (++requests > 1) return;
      while (wanted && requests > 0) {
        requests = 1;
        const next = await call(name, params).then(
          (data) => ({ data }),
          (error: unknown) => ({ problem: problemOf(error) }),
        );
        if (wanted) setAnswer(next);
        requests--;
      }
    };
    reload.current = () => void load();
    const subscriptions = reloadOn.map((event) => on(event, () => reload.current()));
    reload.current();
    return () => {
      wanted = false;
      for (const unsubscribe of subscriptions) unsubscribe();
    };
  }, [name, JSON.stringify(params)]);
  return { ...answer, reload: useCallback(() => reload.current(), []), set: (data) => setAnswer({ data }) };
}

/** For a call without parameters whose event, of the same name, brings each newer answer. */
export function useLive<Name extends CallName & EventName>(name: Name): Query<CallResult<Name>> {
  const query = useQuery(name, {} as CallParams<Name>);
  useEvent(name, (data) => query.set(data as CallResult<Name>));
  return query;
}

export interface Action {
  busy: boolean;
  problem?: Problem;
  /** Never rejects; says whether the work succeeded. */
  run(work: () => unknown): Promise<boolean>;
  clear(): void;
}

/** For work whose failure belongs beside its form: `action.run(() => call(…))`, `<ProblemNote problem=… />`. */
export function useAction(): Action {
  const [state, setState] = useState<Pick<Action, 'busy' | 'problem'>>({ busy: false });
  const run = async (work: () => unknown): Promise<boolean> => {
    setState({ busy: true });
    try {
      await work();
      setState({ busy: false });
      return true;
    } catch (error) {
      setState({ busy: false, problem: problemOf(error) });
      return false;
    }
  };
  return { ...state, run, clear: () => setState({ busy: false }) };
}
