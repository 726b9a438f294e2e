import { Writable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';

/** One direction's bandwidth limit, shared by all transfers and changeable while they run. */
export class Throttle {
  private busyUntil = 0;

  constructor(private readonly bytesPerSecond: () => number) {}

  get isOn(): boolean {
    return this.bytesPerSecond() > 0;
  }

  /**
   * A stream that passes bytes on to `sink` at the allowed rate, and counts them. It takes a chunk only once the last
   * has been written, so few buffers live long enough to need a full collection.
   */
  meter(sink: Writable, onBytes: (count: number) => void): Writable {
    const passSlowly = async (bytes: Buffer): Promise<void> => {
      for (let rest = bytes; rest.length > 0 && !meter.destroyed;) {
        const rate = this.bytesPerSecond() || Infinity;
        // Small pieces keep a very low limit from looking like a silent link.
        const piece = rest.subarray(0, Math.ceil(rate / 5));
        this.busyUntil = Math.max(this.busyUntil, performance.now() - 20) + (piece.length / rate) * 1000;
        if (this.busyUntil > performance.now()) await sleep(this.busyUntil - performance.now());
        onBytes(piece.length);
        await new Promise((written) => sink.write(piece, written));
        rest = rest.subarray(piece.length);
      }
    };
    const meter: Writable = new Writable({
      highWaterMark: 1 << 20,
      writev: (writes, done) => {
        const chunks = writes.map(({ chunk }) => chunk as Buffer);
        if (this.isOn) return void passSlowly(Buffer.concat(chunks)).then(() => done());
        sink.cork();
        for (const chunk of chunks) {
          onBytes(chunk.length);
          // A sink that fails has lost its reader, which ends the transfer by itself.
          sink.write(chunk, chunk === chunks.at(-1) ? () => done() : undefined);
        }
        sink.uncork();
      },
      final: (done) => void sink.end(() => done()),
    });
    return meter;
  }
}
