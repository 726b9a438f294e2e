import type { Transfer } from '../../shared/control/sync.ts';

const WINDOW_MS = 3000;
const SAMPLE_MS = 100;

/** Counts one transfer's bytes. Its speed is that of the last seconds, so it falls to 0 when nothing passes. */
export class TransferMeter {
  private readonly startedAt = performance.now();
  private samples: { at: number; bytes: number }[] = [];
  private bytes: number;

  constructor(
    private readonly what: Pick<Transfer, 'direction' | 'path' | 'files' | 'totalBytes'> & { bytes?: number },
  ) {
    this.bytes = what.bytes ?? 0;
  }

  get direction(): Transfer['direction'] {
    return this.what.direction;
  }

  add(bytes: number): void {
    const [at, last] = [performance.now(), this.samples.at(-1)];
    this.bytes += bytes;
    if (last && at - last.at < SAMPLE_MS) last.bytes += bytes;
    else this.samples = [...this.recent(at), { at, bytes }];
  }

  read(): Transfer {
    const now = performance.now();
    const passed = this.recent(now).reduce((sum, { bytes }) => sum + bytes, 0);
    const spanMs = Math.min(Math.max(now - this.startedAt, SAMPLE_MS), WINDOW_MS);
    return {
      ...this.what,
      bytes: Math.min(this.bytes, this.what.totalBytes),
      bytesPerSecond: Math.round((passed * 1000) / spanMs),
    };
  }

  private recent(now: number): TransferMeter['samples'] {
    return this.samples.filter(({ at }) => now - at < WINDOW_MS);
  }
}
