import { EventEmitter, once } from 'node:events';
import { connect } from 'node:net';
import type { JSONRPCErrorException } from 'json-rpc-2.0';
import type { Control } from '../../shared/control/index.ts';
import { ProblemError } from '../../shared/problem.ts';
import { verbatim } from '../../shared/text.ts';
import { badCall, engineGone } from '../../shared/texts/engine.ts';
import type { Home } from '../platform/home.ts';
import { PROBLEM_CODE, rpcOver, socketPath } from './control-wire.ts';

export interface EngineConnection extends Control {
  /** Settles when either end hangs up. */
  closed: Promise<void>;
  close(): void;
}

/** Connects to the running engine, or returns nothing if there is none. */
export async function connectToEngine(home: Home): Promise<EngineConnection | undefined> {
  const socket = connect(socketPath(home));
  try {
    await once(socket, 'connect');
  } catch (error) {
    if (['ENOENT', 'ECONNREFUSED'].includes((error as NodeJS.ErrnoException).code ?? '')) return undefined;
    throw error;
  }
  const rpc = rpcOver(socket);
  const events = new EventEmitter().setMaxListeners(0);
  const subscribed = new Set<string>();
  rpc.addMethod('event', ({ name, payload }) => void events.emit(name, payload));
  const closed = new Promise<void>((resolve) => socket.once('close', () => resolve()));
  void closed.then(() => rpc.rejectAllPendingRequests('closed'));
  return {
    closed,
    close: () => void socket.destroy(),
    async call(name, params) {
      if (socket.destroyed) throw new ProblemError(engineGone());
      try {
        return await rpc.request(name, params);
      } catch (error) {
        const { code, data, message } = error as JSONRPCErrorException;
        if (code === PROBLEM_CODE) throw new ProblemError(data);
        throw new ProblemError(socket.destroyed ? engineGone() : badCall(name, verbatim(message)));
      }
    },
    on(name, listener) {
      if (!subscribed.has(name)) rpc.notify('subscribe', { name });
      subscribed.add(name);
      events.on(name, listener);
      return () => void events.off(name, listener);
    },
  };
}
