import type { Writable } from 'node:stream';
import { messageOf, ProblemError } from '../../shared/problem.ts';
import { outputClosed, outputFailed } from '../../shared/texts/harvest-problems.ts';

/** Gives values to a stream such as stdout, one batch after another, no faster than it takes them. */
export class Outlet {
  private last: Promise<unknown> = Promise.resolve();

  constructor(private readonly stream: Writable) {}

  /** Returns the number of bytes. After a failure, nothing more is written. */
  write(pieces: () => Iterable<Buffer>): Promise<number> {
    const writing = this.last.then(async () => {
      let bytes = 0;
      for (const piece of pieces()) {
        await this.put(piece);
        bytes += piece.length;
      }
      return bytes;
    });
    this.last = writing;
    return writing;
  }

  private put(piece: Buffer): Promise<void> {
    return new Promise((done, failed) =>
      this.stream.write(piece, (error) => {
        if (!error) return done();
        const isClosed = (error as NodeJS.ErrnoException).code === 'EPIPE';
        failed(new ProblemError(isClosed ? outputClosed() : outputFailed(messageOf(error))));
      }),
    );
  }
}
