import { SingleBar } from 'cli-progress';
import type { Text } from '../../shared/text.ts';
import { printable, translate } from './terminal.ts';

const BAR_CELLS = 12;
const PLAIN_LINE_EVERY_MS = 5000;

/** Progress on stderr: a bar on a terminal; elsewhere a plain line now and then, which suits a log. */
export class ProgressBar {
  private bar?: SingleBar;
  private lastLineAt = performance.now();

  constructor(private readonly output: NodeJS.WriteStream = process.stderr) {}

  /** Whether a bar is drawn, and its words had better fit in 66 columns. */
  get isLive(): boolean {
    return Boolean(this.output.isTTY) && process.env.TERM !== 'dumb';
  }

  /** `share` runs from 0 to 1. Cheap enough to call on every change. */
  update(share: number, words: Text): void {
    const line = printable(translate(words)).replace(/[\n\t]/g, ' ');
    if (this.isLive) this.draw(share, line);
    else if (performance.now() - this.lastLineAt >= PLAIN_LINE_EVERY_MS) this.print(words);
  }

  /** Writes a line that stays. The next update draws the bar below it. */
  print(words: Text): void {
    this.clear();
    this.lastLineAt = performance.now();
    this.output.write(`${printable(translate(words))}\n`);
  }

  /** Call this at the end, and before anything else writes to the terminal. */
  clear(): void {
    this.bar?.stop();
    this.bar = undefined;
  }

  private draw(share: number, line: string): void {
    if (this.bar) return this.bar.update(share, { line });
    this.bar = new SingleBar({
      stream: this.output,
      clearOnComplete: true,
      // The library switches line wrapping off until it stops; done line by line, a kill cannot leave it so.
      format: (_options, { progress }, payload: { line: string }) =>
        `\x1b[?7l${'█'.repeat(Math.round(progress * BAR_CELLS)).padEnd(BAR_CELLS, '░')} ${payload.line}\x1b[?7h`,
    });
    this.bar.start(1, share, { line });
  }
}
