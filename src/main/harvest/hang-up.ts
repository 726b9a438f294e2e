import type { Endpoint } from './address.ts';
import { asFailure, Connection, Failure } from './connection.ts';
import type { Key } from './key.ts';
import type { Login } from './login.ts';

/** Enough that a server which merely drops connections is not taken for such a proxy. */
const HANG_UPS = 10;

/**
 * A proxy such as twemproxy answers a command that it does not know by closing the connection. That is told from a
 * flaky server by its answering PING every time, and this command never.
 */
export async function hangsUpOn(endpoint: Endpoint, login: Login, command: Key[]): Promise<boolean> {
  for (let count = 0; count < HANG_UPS; count++) {
    const connection = await Connection.open(endpoint, login).catch(asFailure);
    if (connection instanceof Failure) return false;
    const breaks = async (question: Key[]): Promise<boolean> => {
      const reply = await connection.send(question).catch(asFailure);
      return reply instanceof Failure && reply.kind === 'broken';
    };
    try {
      if ((await breaks(['PING'])) || !connection.isOpen || !(await breaks(command))) return false;
    } finally {
      connection.close();
    }
  }
  return true;
}
