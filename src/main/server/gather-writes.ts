import type { Writable } from 'node:stream';

/**
 * Sends all that is written in one turn of the event loop with one system call. ssh2 writes each packet in three
 * pieces, which with Nagle's algorithm off would be three TCP segments.
 */
export function gatherWrites<Stream extends Writable>(stream: Stream): Stream {
  const write = stream.write.bind(stream) as (...args: unknown[]) => boolean;
  stream.write = (...args: unknown[]): boolean => {
    if (stream.writableCorked === 0) {
      stream.cork();
      setImmediate(() => stream.uncork());
    }
    return write(...args);
  };
  return stream;
}
