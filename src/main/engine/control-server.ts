import { once } from 'node:events';
import { chmodSync, rmSync } from 'node:fs';
import { createServer, type Socket } from 'node:net';
import { JSONRPCErrorException } from 'json-rpc-2.0';
import { type Control, type Events, type MethodName, methods } from '../../shared/control/index.ts';
import { messageOf, problemOf } from '../../shared/problem.ts';
import type { Home } from '../platform/home.ts';
import { PROBLEM_CODE, rpcOver, socketPath } from './control-wire.ts';

/** A client that stopped reading (a suspended `log --follow`) is dropped before it fills our memory. */
const MAX_UNREAD_BYTES = 64_000_000;

function serveClient(socket: Socket, engine: Control): void {
  const rpc = rpcOver(socket);
  for (const name of Object.keys(methods) as MethodName[]) {
    rpc.addMethod(name, (params) =>
      engine.call(name, params).catch((error: unknown) => {
        throw new JSONRPCErrorException(messageOf(error), PROBLEM_CODE, problemOf(error));
      }),
    );
  }
  rpc.addMethod('subscribe', ({ name }: { name: keyof Events }) => {
    const unsubscribe = engine.on(name, (payload) => {
      if (socket.writableLength > MAX_UNREAD_BYTES) socket.destroy();
      else rpc.notify('event', { name, payload });
    });
    socket.once('close', unsubscribe);
  });
}

/** Offers the engine on its socket. The caller holds the engine's lock. Returns the function that stops serving. */
export async function serveControl(home: Home, engine: Control): Promise<() => void> {
  const path = socketPath(home);
  const clients = new Set<Socket>();
  rmSync(path, { force: true });
  const server = createServer((socket) => {
    clients.add(socket.setMaxListeners(0).once('close', () => clients.delete(socket)));
    serveClient(socket, engine);
  });
  await once(server.listen(path), 'listening');
  chmodSync(path, 0o600);
  return () => {
    server.close();
    for (const socket of clients) socket.destroy();
  };
}
