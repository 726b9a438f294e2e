import { existsSync, mkdirSync, readdirSync, readFileSync, realpathSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ProblemError } from '../../../shared/problem.ts';
import { folderPutBack } from '../../../shared/texts/sync-safety.ts';
import * as texts from '../../../shared/texts/sync.ts';
import { IGNORE_FILE } from '../plan/ignore-rules.ts';
import { type Entry, isSameStat, type Item } from '../plan/tree.ts';
import { codeOf, entryOf, statOf } from './disk.ts';
import { hashOf, readAndLook } from './hashing.ts';
import type { Seal } from './seal.ts';

export const MARKER = '.syncbox-folder';
/** The same everywhere, since the classic script copies it about. */
export const MARKER_TEXT = 'This file tells SYNCBOX that the folder is really here. Do not remove it.\n';
const MAX_IGNORE_BYTES = 1_000_000;

export function markFolder(folder: string): void {
  if (existsSync(join(folder, MARKER))) return;
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, MARKER), MARKER_TEXT, { flush: true });
}

export function readIgnoreFile(folder: string): string {
  const file = join(folder, IGNORE_FILE);
  try {
    const stats = statSync(file);
    if (!stats.isFile() || stats.size > MAX_IGNORE_BYTES) throw new Error('it is not a text file of at most 1 MB');
    const patterns = new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(file));
    if (patterns.includes('\0')) throw new Error('it is not UTF-8');
    return patterns;
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return '';
    // Going on without it would upload what the user meant to keep here.
    throw new ProblemError(
      texts.badIgnoreFile(error instanceof TypeError ? 'it is not UTF-8' : (error as Error).message),
    );
  }
}

/** How long a further write could go unseen, because the disk's clock has not ticked yet. */
export function clockTick(entry: Entry): number {
  return entry.ctime % 1000 === 0 ? 2000 : 20;
}

/** The synced folder on this computer, and checked reading from it. */
export class LocalRoot {
  readonly path: string;
  readonly inode: number;
  readonly device: number;
  readonly caseBlind: boolean;
  seal?: Seal;
  /** Spares one uninterrupted run of changes from checking a folder for each of its files. */
  private readonly justChecked = new Set<Item>();

  /** A folder that is only previewed has no marker yet. */
  constructor(
    readonly configuredPath: string,
    private readonly options = { needsMarker: true },
  ) {
    if (!this.isMarked(configuredPath)) throw new ProblemError(texts.localFolderMissing(configuredPath));
    this.path = realpathSync(configuredPath);
    ({ ino: this.inode, dev: this.device } = statSync(this.path));
    this.caseBlind = existsSync(join(this.path, MARKER.toUpperCase()));
  }

  /** Throws if the folder was unmounted, emptied of its marker, swapped for another or put back to an earlier time. */
  verify(): void {
    const stats = this.isMarked(this.path) ? statSync(this.path) : undefined;
    if (stats?.ino !== this.inode || stats.dev !== this.device)
      throw new ProblemError(texts.localFolderMissing(this.configuredPath));
    if (this.seal?.isIntact === false) throw new ProblemError(folderPutBack(this.configuredPath));
  }

  private isMarked(folder: string): boolean {
    return existsSync(this.options.needsMarker ? `${folder}/${MARKER}` : folder);
  }

  fileOf(item: Item): string {
    return item.parent ? `${this.path}/${item.pathOn('local')}` : this.path;
  }

  /** Whether the disk still shows `entry` under the item's name; for no entry, whether the name is free. */
  shows(item: Item, entry: Entry | undefined): boolean {
    const file = this.fileOf(item);
    try {
      const stats = statOf(file);
      if (!stats || !entry) return !stats && !entry;
      if (entry.kind === 'folder') return stats.isDirectory();
      const found = entryOf(entry.name, stats);
      if (!found || !isSameStat(found, entry)) return false;
      return !entry.unsure || hashOf(readAndLook(file, entry).content) === entry.hash;
    } catch {
      return false; // What cannot be read is neither unchanged nor absent.
    }
  }

  hasGrown(item: Item, entry: Entry): boolean {
    try {
      const stats = statOf(this.fileOf(item));
      return stats?.ino === entry.inode && stats.size > entry.size;
    } catch {
      return false;
    }
  }

  /** Whether this very spelling is gone, even if the disk would take another for it. */
  lacks(item: Item): boolean {
    if (this.shows(item, undefined)) return true;
    return (
      this.caseBlind &&
      item.parent !== undefined &&
      !readdirSync(this.fileOf(item.parent)).includes(item.nameOn('local'))
    );
  }

  /** Whether a folder and those above it are still folders, with no link in their place. */
  showsFolder(folder: Item | undefined): boolean {
    if (!folder?.parent || this.justChecked.has(folder)) return true;
    if (folder.local?.kind !== 'folder' || !this.showsFolder(folder.parent) || !this.shows(folder, folder.local))
      return false;
    if (this.justChecked.size === 0) queueMicrotask(() => this.justChecked.clear());
    this.justChecked.add(folder);
    return true;
  }
}
