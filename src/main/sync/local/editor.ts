import { randomBytes } from 'node:crypto';
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import type { Home } from '../../platform/home.ts';
import { versionName, type VersionKind } from '../history/versions.ts';
import { composed, type Entry, type Item, type Tree } from '../plan/tree.ts';
import { codeOf, entryOf, statOf } from './disk.ts';
import type { LocalRoot } from './root.ts';

const ABANDONED_AFTER_MS = 24 * 3600_000;
const SPARE_KEPT_MS = 30_000;
const UMASK = process.umask();
const SETGID = 0o2000;

/** The disk is not as the plan saw it. Nothing was changed. */
export class Outdated extends Error {}

/** Where a file goes when it loses its name. */
export type Keeping =
  | { as: 'sibling'; name: string }
  | { as: VersionKind; author: string }
  /** The server's history has it; it is kept only in case a program still writes to it. */
  | { as: 'spare'; author: string };

/** Renames work only within one mount, which no `stat` reveals for certain; trying one does. */
function canRenameBetween(folder: string, other: string): boolean {
  try {
    fs.renameSync(join(folder, '.syncbox-absent'), join(other, '.syncbox-absent'));
  } catch (error) {
    if (codeOf(error) === 'EXDEV') return false;
  }
  return fs.statSync(folder).dev === fs.statSync(other).dev;
}

/** Where staging and the device's own history are: on the synced folder's disk. */
export function workFolderFor(home: Home, folder: string): string {
  return canRenameBetween(home.device, folder) ? home.device : join(folder, '.syncbox-work');
}

function modeOfNew(folder: Item): number {
  return (folder.server?.mode ?? 0o755) | 0o700;
}

/** Makes every change to the local folder: checked just before, whole or not at all, keeping what it replaces. */
export class Editor {
  readonly staging: string;
  private readonly history: string;
  private spares: { file: string; path: string; entry: Entry; author: string; at: number }[] = [];
  private version = { at: 0, suffix: '' };

  constructor(
    private readonly root: LocalRoot,
    private readonly tree: Tree,
    workFolder: string,
  ) {
    this.staging = join(workFolder, 'staging');
    this.history = join(workFolder, 'history');
    for (const folder of [this.staging, this.history]) fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
    for (const name of fs.readdirSync(this.staging)) {
      const leftover = join(this.staging, name);
      const mayResume = name.startsWith('resume-') && Date.now() - fs.statSync(leftover).ctimeMs < ABANDONED_AFTER_MS;
      if (!mayResume) fs.rmSync(leftover, { recursive: true, force: true });
    }
  }

  newStagingName(): string {
    return join(this.staging, `batch-${randomBytes(6).toString('hex')}`);
  }

  /** Makes `folder`, and those above it, where the tree has none. */
  makeFolder(folder: Item | undefined): void {
    if (!folder?.parent || folder.local?.kind === 'folder') return;
    this.makeFolder(folder.parent);
    this.expect(folder, undefined);
    fs.mkdirSync(this.root.fileOf(folder), { mode: modeOfNew(folder) });
    this.note(folder, folder.nameOn('local'));
  }

  /**
   * Renames a staged folder into place, provided that it holds `copies` and nothing else, and that the name is free.
   * Otherwise it changes nothing, and says so.
   */
  placeFolder(top: Item, staged: string, copies: Map<Item, Entry>): boolean {
    const file = this.root.fileOf(top);
    const wanted = new Set([...copies.keys()].flatMap((item) => item.ancestors()));
    const folders = new Map([[top, staged]]);
    const entries = new Map<Item, Entry | undefined>();
    try {
      for (const [folder, path] of folders) {
        for (const name of fs.readdirSync(path)) {
          const child = folder.children?.get(composed(name));
          if (child?.server?.name !== name || !(copies.has(child) || wanted.has(child))) return false;
          if (!copies.has(child)) folders.set(child, `${path}/${name}`);
        }
        setMode(path, modeOfNew(folder) & ~UMASK);
        entries.set(folder, entryOf(folder.nameOn('local'), fs.lstatSync(path)));
      }
      // Only a folder made in place inherits its group.
      if (fs.lstatSync(dirname(file)).mode & SETGID) return false;
      this.expect(top, undefined);
      fs.renameSync(staged, file);
    } catch {
      return false;
    }
    for (const [item, entry] of [...entries, ...copies]) this.tree.set(item, 'local', entry);
    return true;
  }

  /** Renames a staged file into place, provided that the name still shows `expected`. `copy` is the file, if known. */
  place(
    item: Item,
    staged: string,
    copy: Entry | undefined,
    expected: Entry | undefined,
    keeping: Keeping,
  ): Entry | undefined {
    const [file, name] = [this.root.fileOf(item), item.nameOn('local')];
    this.expect(item, expected);
    if (expected) {
      const kept = this.placeToKeep(item, expected, keeping);
      try {
        fs.linkSync(file, kept);
      } catch (error) {
        if (codeOf(error) === 'EEXIST' || codeOf(error) === 'ENOSPC') throw error;
        // No hard links here: the name is absent for an instant.
        fs.renameSync(file, kept);
      }
    }
    fs.renameSync(staged, file);
    return this.note(item, name, copy);
  }

  remove(item: Item, expected: Entry, keeping: Keeping): void {
    this.expect(item, expected);
    const file = this.root.fileOf(item);
    if (expected.kind === 'folder') fs.rmdirSync(file);
    else fs.renameSync(file, this.placeToKeep(item, expected, keeping));
    this.tree.clear(item, 'local');
    // At once: carried along by a move, the agreement would make our own removal look like the user's.
    this.tree.setBase(item, undefined);
  }

  move(from: Item, to: Item): void {
    const [entry, name] = [from.local, to.nameOn('local')];
    const changesOnlyCase = this.root.caseBlind && this.tree.twinsOf(to).includes(from);
    if (!entry) throw new Outdated();
    this.expect(from, entry);
    if (!changesOnlyCase) this.expect(to, undefined);
    fs.renameSync(this.root.fileOf(from), this.root.fileOf(to));
    this.tree.relocate(from, to, 'local', { ...entry, name });
    this.note(to, name, entry);
  }

  retouch(item: Item, expected: Entry, mode: number, mtime: number): Entry | undefined {
    this.expect(item, expected);
    const file = this.root.fileOf(item);
    if (mtime !== expected.mtime) fs.lutimesSync(file, new Date(), inSeconds(mtime));
    if (mode !== expected.mode) setMode(file, mode);
    // No hash is carried over: a write between the check and now would hide behind the time just set.
    return this.note(item, expected.name);
  }

  /** Drops spares, except that one written to since it lost its name goes into history. */
  releaseSpares(all = false): void {
    const isDue = ({ at }: { at: number }): boolean => all || Date.now() - at > SPARE_KEPT_MS;
    const due = this.spares.filter(isDue);
    this.spares = this.spares.filter((spare) => !isDue(spare));
    for (const { file, path, entry, author } of due) {
      const stats = statOf(file);
      if (!stats) continue;
      if (stats.ino === entry.inode && stats.size === entry.size && stats.mtimeMs === entry.mtime) fs.unlinkSync(file);
      else fs.renameSync(file, this.placeInHistory(path, 'replaced', author));
    }
  }

  private expect(item: Item, entry: Entry | undefined): void {
    if (item.local !== entry || !this.root.showsFolder(item.parent) || !this.root.shows(item, entry))
      throw new Outdated();
  }

  /** Enters what is there now into the tree. It has the hash of `known` only if it still looks like that. */
  private note(item: Item, name: string, known?: Entry): Entry | undefined {
    const stats = statOf(`${this.root.fileOf(item.parent ?? item)}/${name}`);
    const entry = stats && entryOf(name, stats);
    if (entry && entry.size === known?.size && entry.mtime === known.mtime) entry.hash = known.hash;
    this.tree.set(item, 'local', entry);
    return entry;
  }

  private placeToKeep(item: Item, entry: Entry, keeping: Keeping): string {
    if (keeping.as === 'sibling') return join(dirname(this.root.fileOf(item)), keeping.name);
    const path = item.pathOn('server');
    if (keeping.as !== 'spare') return this.placeInHistory(path, keeping.as, keeping.author);
    const file = this.newStagingName();
    this.spares.push({ file, path, entry, author: keeping.author, at: Date.now() });
    return file;
  }

  private placeInHistory(path: string, kind: VersionKind, author: string): string {
    // Files kept in one go share a version folder.
    for (let isNew = Date.now() - this.version.at > 100; ; isNew = true) {
      if (isNew) this.version = { at: Date.now(), suffix: randomBytes(2).toString('hex') };
      const file = join(this.history, versionName(this.version.at, this.version.suffix, kind, author), path);
      if (statOf(file)) continue;
      fs.mkdirSync(dirname(file), { recursive: true });
      return file;
    }
  }
}

/** FAT and some network disks have no modes, and refuse any. */
export function setMode(file: string, mode: number): void {
  try {
    fs.chmodSync(file, mode);
  } catch (error) {
    if (!['ENOTSUP', 'ENOSYS', 'EPERM'].includes(codeOf(error) ?? '')) throw error;
  }
}

/** For `utimes`, which takes a negative number for "now" but a numeric string at its word. */
export function inSeconds(milliseconds: number): string {
  return String(milliseconds / 1000);
}
