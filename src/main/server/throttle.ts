import { Transform } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';

/** One direction's bandwidth limit, shared by all transfers and changeable while they run. */
export class Throttle {
  private busyUntil = 0;

  constructor(private readonly bytesPerSecond: () => number) {}

  get isOn(): boolean {
    return this.bytesPerSecond() > 0;
  }

  /** A stream that passes bytes on at the allowed rate, and counts them. */
  meter(onBytes: (count: number) => void): Transform {
    const pass = async (stream: Transform, chunk: Buffer): Promise<void> => {
      for (let rest = chunk; rest.length > 0 && !stream.destroyed;) {
        const rate = this.bytesPerSecond() || Infinity;
        // Small pieces keep a very low limit from looking like a silent link.
        const piece = rest.subarray(0, Math.ceil(rate / 5));
        this.busyUntil = Math.max(this.busyUntil, performance.now() - 20) + (piece.length / rate) * 1000;
        if (this.busyUntil > performance.now()) await sleep(this.busyUntil - performance.now());
        onBytes(piece.length);
        stream.push(piece);
        rest = rest.subarray(piece.length);
      }
    };
    const isOn = (): boolean => this.isOn;
    return new Transform({
      highWaterMark: 1 << 18,
      transform(chunk: Buffer, _encoding, done) {
        if (isOn()) return void pass(this, chunk).then(() => done(), done);
        onBytes(chunk.length);
        done(null, chunk);
      },
    });
  }
}
