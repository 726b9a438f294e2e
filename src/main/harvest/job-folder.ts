import { closeSync, mkdirSync, openSync, readdirSync, rmSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { HarvestCounts, HarvestFormat } from '../../shared/harvest.ts';
import { ProblemError } from '../../shared/problem.ts';
import { damagedFolder } from '../../shared/texts/harvest-folder.ts';
import { flush, PRIVATE_FILE, PRIVATE_FOLDER, replaceFile } from './files.ts';
import { finalName, ownFile, stepName } from './folder-names.ts';
import { encode } from './formats/index.ts';
import type { Key } from './key.ts';
import { KeyList } from './key-list.ts';
import { Ledger } from './ledger.ts';
import type { Outlet } from './outlet.ts';
import { type JobRecord, packState, type SavedState } from './saved-state.ts';
import type { Value } from './types/value.ts';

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
    return join(this.root, finalName(this.record.format));
  }

  stepFile(round: number): string {
    return join(this.root, stepName(this.record.format, round));
  }

  own(name: string): string {
    return ownFile(this.root, name);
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
    removeStepsAfter(this.root, this.record.format, steps.length);
  }

  beginRound(): void {
    this.step = openSync(this.stepFile(this.record.steps.length + 1), 'w', PRIVATE_FILE);
    this.record.steps.push({ bytes: 0, left: this.ledger.counts.unresolved, server: this.record.server });
    this.record.published = false;
    this.planSave();
  }

  /** Returns the number of bytes. The caller marks the keys as found before it next awaits. */
  append(keys: Key[], values: Value[]): number {
    if (this.saveError) throw this.saveError;
    let bytes = 0;
    try {
      for (const piece of encode(this.record, keys, values)) {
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

  /** As `append`, for a job whose values go elsewhere and which is never resumed. */
  async pour(outlet: Outlet, keys: Key[], values: Value[]): Promise<number> {
    const bytes = await outlet.write(() => encode(this.record, keys, values));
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

export function removeStepsAfter(root: string, format: HarvestFormat, round: number): void {
  const folder = join(root, 'steps');
  mkdirSync(folder, { recursive: true, mode: PRIVATE_FOLDER });
  for (const name of readdirSync(folder)) {
    const number = Number(/^step(\d+)\./.exec(name)?.[1]);
    if (number > round && join('steps', name) === stepName(format, number)) rmSync(join(folder, name));
  }
}
