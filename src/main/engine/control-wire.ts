import { lstatSync, mkdirSync } from 'node:fs';
import type { Socket } from 'node:net';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { JSONRPCClient, JSONRPCServer, JSONRPCServerAndClient } from 'json-rpc-2.0';
import { ProblemError } from '../../shared/problem.ts';
import { unsafeSocketFolder } from '../../shared/texts/engine.ts';
import type { Home } from '../platform/home.ts';

/** The JSON-RPC error code whose `data` is a `Problem`. */
export const PROBLEM_CODE = -32000;
/** macOS allows 104 bytes in a socket's path, Linux 108. */
const MAX_SOCKET_PATH = 100;

export function socketPath(home: Home): string {
  const usual = join(home.run, 'engine.sock');
  if (Buffer.byteLength(usual) <= MAX_SOCKET_PATH) return usual;
  const folder = `/tmp/syncbox-${process.getuid?.()}`;
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const found = lstatSync(folder);
  if (found.uid !== process.getuid?.() || found.mode & 0o077) throw new ProblemError(unsafeSocketFolder(folder));
  const { createHash } = process.getBuiltinModule('node:crypto'); // Too slow to load for every command.
  return join(folder, `${createHash('sha256').update(home.root).digest('hex').slice(0, 32)}.sock`);
}

/** JSON-RPC 2.0 in both directions, one message a line. */
export function rpcOver(socket: Socket): JSONRPCServerAndClient {
  const quiet = { errorListener: () => {} };
  const send = (message: unknown): void => void socket.write(`${JSON.stringify(message)}\n`);
  const rpc = new JSONRPCServerAndClient(new JSONRPCServer(quiet), new JSONRPCClient(send), quiet);
  const receive = async (line: string): Promise<void> => rpc.receiveAndSend(JSON.parse(line));
  createInterface({ input: socket })
    .on('line', (line) => void receive(line).catch(() => socket.destroy()))
    .on('error', () => socket.destroy());
  socket.on('error', () => socket.destroy());
  return rpc;
}
