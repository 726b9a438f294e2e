import type { IpcMainEvent, IpcMainInvokeEvent, WebContents } from 'electron';
import type { Control, MethodName } from '../../shared/control/index.ts';
import type { Handlers } from '../../shared/control/method.ts';
import { desktopMethods, type Reply, type WindowEvents } from '../../shared/desktop.ts';
import { ProblemError, problemOf } from '../../shared/problem.ts';
import { text } from '../../shared/text.ts';
import { badCall } from '../../shared/texts/engine.ts';
import { badParams } from '../../shared/texts/params.ts';
import { CHANNELS } from './channels.ts';
import { isOurPage } from './page.ts';

/** A flood of events (a first sync's log) costs the page one message, and so one render, in this time. */
const BATCH_MS = 30;

export interface WindowServices {
  engine: Control;
  handlers: Handlers<typeof desktopMethods>;
  /** Something failed outside the engine, which logs only its own failures. */
  onFailure(error: unknown): void;
}

export type SendEvent = <Name extends keyof WindowEvents>(name: Name, payload: WindowEvents[Name]) => void;

async function dispatch(
  { engine, handlers, onFailure }: WindowServices,
  name: string,
  params: unknown,
): Promise<unknown> {
  // The engine checks the names and parameters of its own calls.
  if (!Object.hasOwn(desktopMethods, name)) return engine.call(name as MethodName, params as never);
  const own = name as keyof typeof desktopMethods;
  const parsed = desktopMethods[own].params.safeParse(params);
  if (!parsed.success) throw new ProblemError(badParams(name, desktopMethods[own].params, parsed.error));
  try {
    return await handlers[own](parsed.data as never);
  } catch (error) {
    onFailure(error);
    throw error;
  }
}

/** Answers one window's calls and feeds it events until it closes. This is the only place that takes IPC messages. */
export function serveWindow(contents: WebContents, services: WindowServices): SendEvent {
  const trusted = ({ senderFrame }: IpcMainEvent | IpcMainInvokeEvent): boolean =>
    senderFrame === contents.mainFrame && isOurPage(senderFrame?.url);
  const subscriptions = new Map<string, () => void>();
  const waiting: [string, unknown][] = [];
  const flush = (): void => {
    if (waiting.length > 0 && !contents.isDestroyed()) contents.send(CHANNELS.events, waiting.splice(0));
  };
  const send = (name: string, payload: unknown): void => {
    if (waiting.push([name, payload]) === 1) setTimeout(flush, BATCH_MS);
  };

  contents.ipc.handle(CHANNELS.call, async (event, name: unknown, params: unknown) => {
    const reply: Reply = trusted(event)
      ? await dispatch(services, String(name), params).then(
          (result) => ({ result }),
          (error: unknown) => ({ problem: problemOf(error) }),
        )
      : { problem: badCall(String(name), text('unknown sender', '送信元が不明です')) };
    // Events that came before this answer must not arrive after it, and undo it.
    flush();
    return JSON.stringify(reply);
  });
  contents.ipc.on(CHANNELS.subscribe, (event, name: unknown) => {
    if (!trusted(event) || typeof name !== 'string' || name.startsWith('desktop.') || subscriptions.has(name)) return;
    const unsubscribe = services.engine.on(name as never, (payload) => send(name, payload));
    subscriptions.set(name, unsubscribe);
  });
  contents.once('destroyed', () => subscriptions.forEach((unsubscribe) => unsubscribe()));
  return send;
}
