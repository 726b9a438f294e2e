import { closeSync, mkdirSync, openSync, readdirSync, rmSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { HarvestCounts } from '../../shared/harvest.ts';
import { ProblemError } from '../../shared/problem.ts';
import { damagedFolder } from '../../shared/texts/harvest-problems.ts';
import { flush, PRIVATE_FILE, PRIVATE_FOLDER, replaceFile } from './files.ts';
import { FORMATS } from './formats.ts';
import type { Key } from './key.ts';
import { KeyList } from './key-list.ts';
import { Ledger } from './ledger.ts';
import { type JobRecord, packState, type SavedState } from './saved-state.ts';

export const OWN_FOLDER = '.harvest';
const SAVE_EVERY_MS = 250;
/** Saving takes time in proportion to the list, so a long one is saved less often. */
const SAVE_LATER_MS_PER_KEY = 1e-4;

/**
 * A job's progress on disk. Values are appended to the round's step file; now and then the ledger is saved together
 * with that file's length. Whatever lies beyond the saved length is cut off on resuming and read again, so no break
 * can lose a line or double one.
 */
export class JobFolder {
  readonly record: JobRecord;
  readonly ledger: Ledger;
  readonly list: KeyList;
  private step?: number;
  private saving: Promise<void> = Promise.resolve();
  private saveDueAt = 0;
  private saveError?: unknown;

  constructor(
    readonly root: string,
    { record, entries }: SavedState,
  ) {
    this.record = record;
    this.ledger = new Ledger(entries);
    const last = record.index.blocks.at(-1);
    if (sizeOf(this.own('keys')) !== (last ? last.offset + last.bytes : 0))
      throw new ProblemError(damagedFolder(this.own('keys')));
    this.list = new KeyList(this.own('keys'), record.index.blocks);
  }

  get counts(): HarvestCounts {
    return { ...this.ledger.counts, rounds: this.record.steps.length };
  }

  get leftByRound(): number[] {
    return this.record.steps.map(({ left }) => left);
  }

  get finalFile(): string {
    return join(this.root, `final.${FORMATS[this.record.format].extension}`);
  }

  stepFile(round: number): string {
    return join(this.root, 'steps', `step${round}.${FORMATS[this.record.format].extension}`);
  }

  own(name: string): string {
    return join(this.root, OWN_FOLDER, name);
  }

  /** Brings the step files back to the saved state. */
  recover(): void {
    const { steps } = this.record;
    for (const [index, { bytes }] of steps.entries()) {
      const file = this.stepFile(index + 1);
      const size = sizeOf(file) ?? 0;
      // Only the last round can have been cut short.
      if (size < bytes || (size > bytes && index < steps.length - 1)) throw new ProblemError(damagedFolder(file));
      if (size > bytes) truncateSync(file, bytes);
    }
    removeStepsAfter(this.root, steps.length);
  }

  beginRound(): void {
    this.step = openSync(this.stepFile(this.record.steps.length + 1), 'w', PRIVATE_FILE);
    this.record.steps.push({ bytes: 0, left: this.ledger.counts.unresolved });
    this.record.published = false;
    this.planSave();
  }

  /** Returns the number of bytes. The caller marks the keys as found before it next awaits. */
  append(keys: Key[], values: Buffer[]): number {
    if (this.saveError) throw this.saveError;
    let bytes = 0;
    try {
      for (const piece of FORMATS[this.record.format].encode(keys, values)) {
        writeFileSync(this.step!, piece);
        bytes += piece.length;
      }
    } catch (error) {
      // The file now ends in a torn line, and nothing may follow it.
      throw (this.saveError = error);
    }
    this.record.steps.at(-1)!.bytes += bytes;
    return bytes;
  }

  /** Saves in the background, if it is time to. A failure surfaces at the next `append`. */
  saveIfDue(): void {
    if (performance.now() < this.saveDueAt) return;
    this.saveDueAt = Infinity;
    this.save().then(
      () => this.planSave(),
      (error: unknown) => (this.saveError = error),
    );
  }

  async endRound(): Promise<void> {
    closeSync(this.step!);
    this.step = undefined;
    await this.save();
  }

  save(): Promise<void> {
    const write = async (): Promise<void> => {
      const { record, ledger } = this;
      const step = record.steps.at(-1);
      if (step) step.left = ledger.counts.unresolved;
      // The values must be on the disk before the ledger that calls them found.
      const flushes =
        step?.bytes && !record.published ? [this.stepFile(record.steps.length), join(this.root, 'steps')] : [];
      const [packed] = await Promise.all([packState({ record, entries: ledger.entries }), ...flushes.map(flush)]);
      await replaceFile(this.own('state'), this.own('state.draft'), (file) => file.writeFile(packed));
    };
    return (this.saving = this.saving.then(write, write));
  }

  async close(): Promise<void> {
    await this.saving.catch(() => {});
    if (this.step !== undefined) closeSync(this.step);
    this.list.close();
  }

  private planSave(): void {
    this.saveDueAt = performance.now() + SAVE_EVERY_MS + this.ledger.entries.length * SAVE_LATER_MS_PER_KEY;
  }
}

function sizeOf(file: string): number | undefined {
  return statSync(file, { throwIfNoEntry: false })?.size;
}

export function removeStepsAfter(root: string, round: number): void {
  const folder = join(root, 'steps');
  mkdirSync(folder, { recursive: true, mode: PRIVATE_FOLDER });
  for (const name of readdirSync(folder)) {
    if (Number(/^step(\d+)\.(res|jsonl)$/.exec(name)?.[1]) > round) rmSync(join(folder, name));
  }
}
