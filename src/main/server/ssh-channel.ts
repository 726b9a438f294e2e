import type { Client } from 'ssh2';
import { ProblemError } from '../../shared/problem.ts';
import * as texts from '../../shared/texts/connection.ts';
import type { Channel } from './link.ts';

const OPENSSH_WINDOW_BYTES = 2 * 1024 * 1024;

export function openChannel(client: Client, host: string): Promise<Channel> {
  return new Promise((resolve, reject) => {
    // The login shell may be fish or tcsh; this much they all understand.
    client.exec('exec sh', (error, stream) => {
      if (error) return reject(new ProblemError(texts.channelRefused(host, error.message)));
      stream.on('error', () => {});
      // The window already lets 2 MB pile up for a slow reader; ssh2 would add as much again.
      Object.assign(Reflect.get(stream, '_readableState'), { highWaterMark: 128 * 1024 });
      const close = (): void => {
        stream.unpipe().resume().end();
        stream.close();
      };
      const sendLessAhead = (): void => {
        const outgoing = stream.outgoing as { window: number };
        // Just over half is left, as a server may wait for half to be used before it allows more.
        if (outgoing.window > 0.95 * OPENSSH_WINDOW_BYTES) outgoing.window -= Math.floor(0.45 * OPENSSH_WINDOW_BYTES);
      };
      resolve({ input: stream, output: stream, errors: stream.stderr, close, sendLessAhead });
    });
  });
}
