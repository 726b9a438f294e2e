import { closeSync, constants, openSync, readdirSync, readFileSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';

const PREFIX = '.syncbox-seal-';
/** Always written whole and in place, so that it needs no space on a full disk. */
const SEAL_BYTES = 2048;
const COMMITS_KEPT = 32;

const imprint = z.object({
  /** How often the agreements have been saved. The state holds the same number. */
  count: z.number(),
  /** The ids of the last commits made from this very folder. */
  commits: z.array(z.string()),
  /** The `SYNCBOX_HOME` that syncs it. */
  home: z.string(),
});

export type Imprint = z.infer<typeof imprint>;

function readText(file: string): string | undefined {
  try {
    return readFileSync(file, 'utf8');
  } catch {
    return undefined;
  }
}

function parse(text: string | undefined): Imprint | undefined {
  try {
    return imprint.parse(JSON.parse(text ?? ''));
  } catch {
    return undefined;
  }
}

/** The homes whose seals lie in a folder. */
export function homesSealedIn(folder: string): string[] {
  const seals = readdirSync(folder).filter((name) => name.startsWith(PREFIX));
  return seals.flatMap((name) => parse(readText(join(folder, name)))?.home ?? []);
}

/**
 * A small file in the synced folder that moves on together with the state. If either of them is put back to an
 * earlier time, the two disagree, even though every inode is the same.
 */
export class Seal {
  /** What the folder held when it was opened. */
  readonly found: Imprint | undefined;
  private readonly file: string;
  private current: Imprint;
  private text: string | undefined;

  constructor(folder: string, name: string, home: string) {
    this.file = join(folder, PREFIX + name);
    this.text = readText(this.file);
    this.found = parse(this.text);
    this.current = { count: 0, commits: [], ...this.found, home };
  }

  get isIntact(): boolean {
    return readText(this.file) === this.text;
  }

  hasMade(commit: string): boolean {
    return this.current.commits.includes(commit);
  }

  /** Called before a commit is sent, so that it is known for ours even after a kill. */
  noteCommit(id: string): void {
    if (!this.hasMade(id)) this.write({ commits: [...this.current.commits, id].slice(-COMMITS_KEPT) });
  }

  /** Returns whether the folder now holds the new count. */
  advance(count: number): boolean {
    return this.write({ count });
  }

  private write(changes: Partial<Imprint>): boolean {
    // A seal that was replaced is the evidence, and must stay.
    if (!this.isIntact) return false;
    this.current = { ...this.current, ...changes };
    try {
      const descriptor = openSync(this.file, constants.O_WRONLY | constants.O_CREAT | constants.O_NOFOLLOW, 0o644);
      try {
        const text = JSON.stringify(this.current).padEnd(SEAL_BYTES);
        writeSync(descriptor, text, 0);
        this.text = text;
        return true;
      } finally {
        closeSync(descriptor);
      }
    } catch {
      // A folder that cannot be written to goes without. That shows as a problem once a file is to arrive there.
      this.text = readText(this.file);
      return false;
    }
  }
}
