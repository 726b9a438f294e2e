import { randomBytes } from 'node:crypto';
import * as fs from 'node:fs';
import { dirname, join, relative } from 'node:path';
import type { Entry } from '../plan/tree.ts';
import { statOf } from './disk.ts';
import { hashAnySize } from './hashing.ts';
import { openAmong } from './open-files.ts';
import { addName } from './renaming.ts';

/** A program of another user, which we cannot see, gets this long; within these limits. */
const UNSEEN_HOLDER = { ms: 3600_000, files: 1000, bytes: 256 * 1024 * 1024 };

/** A file that has lost its name in the folder. */
export interface Spare {
  /** Where it lies, and where in history it belongs; both relative to the work folder. */
  file: string;
  keptAs?: string;
  /** The name that it lost. */
  path: string;
  /** What it was taken to be. Without this, it is a conflict's other version. */
  expected?: Pick<Entry, 'kind' | 'size' | 'mtime' | 'hash'>;
  /** The inode of the file that takes its name, which lies here until the swap. */
  incoming?: number;
  at: number;
}

/**
 * Watches over files that were replaced or removed. A save may have landed on the name just before, and a program
 * that has the file open writes on into it. Whatever differs from what was expected goes back into the folder.
 * Each is written in a ledger before it is touched, so a kill loses none.
 */
export class Spares {
  private readonly all = new Set<Spare>();
  /** Found closed, and with the expected content. */
  private readonly verified = new WeakSet<Spare>();
  private readonly ledger: string;
  private reviewing: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly workFolder: string,
    /** Moves `file` into the folder as a conflict copy of `path`. */
    private readonly bringBack: (file: string, path: string) => void,
  ) {
    this.ledger = join(workFolder, 'spares.jsonl');
    fs.mkdirSync(join(workFolder, 'spares'), { recursive: true, mode: 0o700 });
    for (const line of statOf(this.ledger) ? fs.readFileSync(this.ledger, 'utf8').split('\n') : []) {
      // A line torn by a kill or a full disk is of a file that was never touched.
      if (line.endsWith('}\t')) this.all.add(JSON.parse(line) as Spare);
    }
  }

  /** Announces a file that is about to lose its name, and returns where it is to be put. */
  announce(what: Pick<Spare, 'path' | 'expected' | 'incoming'>, keptAs?: string): Spare {
    const file = `spares/${randomBytes(8).toString('hex')}`;
    const spare = { ...what, file, keptAs: keptAs && relative(this.workFolder, keptAs), at: Date.now() };
    fs.appendFileSync(this.ledger, lineFor(spare), { mode: 0o600 });
    this.all.add(spare);
    return spare;
  }

  fileOf({ file }: Spare): string {
    return join(this.workFolder, file);
  }

  /** Sees by its stat whether a spare has been written to, and moves it where it belongs. Returns where it lies. */
  check(spare: Spare): string | undefined {
    const [first, kept] = [this.fileOf(spare), spare.keptAs && join(this.workFolder, spare.keptAs)];
    const file = kept && !statOf(first) ? kept : first;
    const [stats, { expected }] = [statOf(file), spare];
    if (stats && stats.ino === spare.incoming) fs.unlinkSync(file);
    else if (stats && expected?.size === stats.size && expected.mtime === stats.mtimeMs) return this.keep(file, kept);
    else if (stats) this.bringBack(file, spare.path);
    this.all.delete(spare);
    return undefined;
  }

  /** The quick look, for spares that a program may well be writing to. */
  checkUnverified(): void {
    for (const spare of this.all) if (!this.verified.has(spare)) this.check(spare);
  }

  /** Looks at all in full, and lets go of those that nobody can still write to. `now` waits for no unseen program. */
  review(now = false): Promise<void> {
    const review = this.reviewing.then(() => this.reviewNow(now));
    this.reviewing = review.catch(() => {});
    return review;
  }

  private keep(file: string, kept: string | undefined): string {
    if (!kept || kept === file) return file;
    fs.mkdirSync(dirname(kept), { recursive: true });
    fs.renameSync(file, kept);
    return kept;
  }

  private async reviewNow(now: boolean): Promise<void> {
    if (this.all.size === 0 && !statOf(this.ledger)) return;
    const lying = [...this.all].reverse().flatMap((spare) => {
      const file = this.check(spare);
      return file ? [{ spare, file }] : [];
    });
    let bytes = 0;
    const withDue = lying.map((each, newer) => {
      const { keptAs, expected, at } = each.spare;
      bytes += keptAs ? 0 : (expected?.size ?? 0);
      const isOld = Math.abs(Date.now() - at) > UNSEEN_HOLDER.ms;
      return { ...each, isDue: now || isOld || newer >= UNSEEN_HOLDER.files || bytes > UNSEEN_HOLDER.bytes };
    });
    const doubtful = withDue.filter(({ spare, isDue }) => isDue || !this.verified.has(spare));
    const open = await openAmong(
      doubtful.map(({ file }) => file),
      this.workFolder,
    );
    for (const { spare, file, isDue } of doubtful) {
      if (open.has(file)) {
        this.takeOutOfHistorysReach(spare, file);
        continue;
      }
      const { expected } = spare;
      // A write through a memory map need not show in the file's times.
      const hash = expected?.hash && (await hashAnySize(file, expected).catch(() => undefined));
      if (this.check(spare) !== file) continue;
      const isAsExpected = hash === expected?.hash;
      if (!isAsExpected) this.bringBack(file, spare.path);
      else if (isDue && !spare.keptAs) fs.unlinkSync(file);
      if (isDue || !isAsExpected) this.all.delete(spare);
      else this.verified.add(spare);
    }
    this.rewriteLedger();
  }

  /** History may be thinned or emptied while a program still has the file open. */
  private takeOutOfHistorysReach(spare: Spare, file: string): void {
    if (spare.keptAs && statOf(file) && addName(file, this.fileOf(spare))) spare.keptAs = undefined;
  }

  private rewriteLedger(): void {
    if (this.all.size === 0) return fs.rmSync(this.ledger, { force: true });
    fs.writeFileSync(`${this.ledger}.new`, [...this.all].map(lineFor).join(''), { mode: 0o600 });
    fs.renameSync(`${this.ledger}.new`, this.ledger);
  }
}

function lineFor(spare: Spare): string {
  return `\n${JSON.stringify(spare)}\t\n`;
}
