import { Writable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';

const TELLING_BYTES = 1 << 20;

/** One direction's bandwidth limit, shared by all transfers and changeable while they run. */
export class Throttle {
  private busyUntil = 0;
  private lastRate = 0;

  constructor(private readonly bytesPerSecond: () => number) {}

  get isOn(): boolean {
    return this.bytesPerSecond() > 0;
  }

  /** Bytes a second, by the last transfer that was long enough to tell; 0 before that. */
  get expectedRate(): number {
    return Math.min(this.lastRate, this.bytesPerSecond() || Infinity);
  }

  /**
   * A stream that passes bytes on to `sink` at the allowed rate, and counts them. It takes a chunk only once the last
   * has been written, so few buffers live long enough to need a full collection.
   */
  meter(sink: Writable, onBytes: (count: number) => void): Writable {
    const startedAt = performance.now();
    let total = 0;
    const count = (bytes: number): void => {
      total += bytes;
      onBytes(bytes);
    };
    const passSlowly = async (bytes: Buffer): Promise<void> => {
      for (let rest = bytes; rest.length > 0 && !meter.destroyed;) {
        const rate = this.bytesPerSecond() || Infinity;
        // Small pieces keep a very low limit from looking like a silent link.
        const piece = rest.subarray(0, Math.ceil(rate / 5));
        this.busyUntil = Math.max(this.busyUntil, performance.now() - 20) + (piece.length / rate) * 1000;
        if (this.busyUntil > performance.now()) await sleep(this.busyUntil - performance.now());
        count(piece.length);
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
          count(chunk.length);
          // A sink that fails has lost its reader, which ends the transfer by itself.
          sink.write(chunk, chunk === chunks.at(-1) ? () => done() : undefined);
        }
        sink.uncork();
      },
      final: (done) => void sink.end(() => done()),
    });
    return meter.once('close', () => {
      if (total >= TELLING_BYTES) this.lastRate = (total * 1000) / (performance.now() - startedAt);
    });
  }
}
