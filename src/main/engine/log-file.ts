import { appendFileSync, existsSync, readFileSync, renameSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { LogLine } from '../../shared/log-line.ts';
import type { Text } from '../../shared/text.ts';
import type { Log } from '../platform/feature.ts';
import type { Home } from '../platform/home.ts';

const ROTATE_AT_BYTES = 16_000_000;

/** JSON Lines in two generations. Each line is one append, so the engine and CLI commands can share the file. */
export class LogFile {
  private readonly newest: string;
  private readonly older: string;

  constructor(
    home: Home,
    private readonly onLine: (line: LogLine) => void,
  ) {
    this.newest = join(home.device, 'log.jsonl');
    this.older = join(home.device, 'log.1.jsonl');
  }

  for(feature: string): Log {
    const at = (level: LogLine['level']) => (words: Text | string) => {
      const wording = typeof words === 'string' ? { message: words } : { message: words.en, ja: words.ja };
      this.write({ time: new Date().toISOString(), level, feature, ...wording });
    };
    const debug = process.env.SYNCBOX_DEBUG ? at('debug') : () => {};
    return { debug, info: at('info'), warn: at('warn'), error: at('error') };
  }

  tail(limit: number): LogLine[] {
    let rows: string[] = [];
    for (const file of [this.newest, this.older]) {
      if (rows.length < limit && existsSync(file))
        rows = [...readFileSync(file, 'utf8').trimEnd().split('\n'), ...rows];
    }
    return rows.slice(-limit).flatMap((row) => {
      try {
        return [JSON.parse(row) as LogLine];
      } catch {
        return []; // Cut short by a full disk.
      }
    });
  }

  private write(line: LogLine): void {
    try {
      appendFileSync(this.newest, `${JSON.stringify(line)}\n`, { mode: 0o600 });
      if (statSync(this.newest).size > ROTATE_AT_BYTES) renameSync(this.newest, this.older);
    } catch {
      // A full disk must not stop the engine; listeners still get the line.
    }
    this.onLine(line);
  }
}
