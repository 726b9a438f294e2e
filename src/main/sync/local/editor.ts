import { randomBytes } from 'node:crypto';
import * as fs from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { Home } from '../../platform/home.ts';
import { versionName, versionSuffix, type VersionKind } from '../history/versions.ts';
import { conflictName, MAX_NAME_BYTES } from '../plan/conflict-names.ts';
import { JOURNAL_SUFFIXES, journalsOf } from '../plan/databases.ts';
import { composed, type Entry, type Item, type Tree } from '../plan/tree.ts';
import { codeOf, entryOf, statOf } from './disk.ts';
import { addName, moveToFreeName, Outdated, swapIn } from './renaming.ts';
import type { LocalRoot } from './root.ts';
import { Spares } from './spares.ts';

const ABANDONED_AFTER_MS = 24 * 3600_000;
const UMASK = process.umask();
const SETGID = 0o2000;

/** Where a file goes when it loses its name. */
export type Keeping =
  | { as: 'conflict' }
  | { as: VersionKind; author: string }
  /** The server's history has it; it is kept only in case a program still writes to it. */
  | { as: 'spare'; author: string };

export interface EditorHost {
  /** This device's name, for conflict copies. */
  device: string;
  /** A time that has come already by other clocks, if this computer's is behind it. */
  latestKnownTime(): number | undefined;
  onConflict(item: Item, copy: Item): void;
}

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
  readonly spares: Spares;
  /** Conflict copies that have been named, so that a database's journals could go ahead. */
  private readonly chosenCopies = new WeakMap<Item, Item>();
  private version = { at: 0, suffix: '' };

  constructor(
    private readonly root: LocalRoot,
    private readonly tree: Tree,
    workFolder: string,
    private readonly host: EditorHost,
  ) {
    this.spares = new Spares(workFolder, (file, path) => this.keepAsConflict(file, path));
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
      // This fails on anything but an empty folder.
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
      this.displace(item, expected, keeping, fs.lstatSync(staged).ino, (spare) => {
        fs.renameSync(staged, spare);
        swapIn(spare, file);
      });
    } else {
      this.clearJournals(item);
      moveToFreeName(staged, file);
    }
    return this.note(item, name, copy);
  }

  /** Gives a name this content. What it showed goes into history. */
  write(item: Item, content: string): void {
    const staged = this.newStagingName();
    fs.writeFileSync(staged, content, { flush: true });
    this.makeFolder(item.parent);
    this.place(item, staged, undefined, item.local, { as: 'replaced', author: this.host.device });
  }

  /** Gives one file of the folder the name of another, which goes into history. */
  moveOver(from: Item, to: Item, author: string): void {
    if (to.local) this.remove(to, to.local, { as: 'replaced', author }, { forgets: false });
    this.move(from, to);
  }

  /** Follows a rename with a folder that is not synced, if the way is clear. */
  moveUnsynced(from: string, to: string): boolean {
    const [source, target] = [from, to].map((path) => this.tree.find(dirname(path).replace(/^\.$/, '')));
    if (!source || !target || !this.root.showsFolder(source) || !this.root.showsFolder(target)) return false;
    if (statOf(join(this.root.path, to))) return false;
    fs.renameSync(join(this.root.path, from), join(this.root.path, to));
    return true;
  }

  remove(item: Item, expected: Entry, keeping: Keeping, { forgets } = { forgets: true }): void {
    this.expect(item, expected);
    const file = this.root.fileOf(item);
    if (expected.kind === 'folder') fs.rmdirSync(file);
    else this.displace(item, expected, keeping, undefined, (spare) => fs.renameSync(file, spare));
    this.tree.clear(item, 'local');
    // At once: carried along by a move, the agreement would make our own removal look like the user's.
    if (forgets) this.tree.setBase(item, undefined);
  }

  move(from: Item, to: Item): void {
    const [entry, name] = [from.local, to.nameOn('local')];
    const changesOnlyCase = this.root.caseBlind && this.tree.twinsOf(to).includes(from);
    if (!entry) throw new Outdated();
    this.expect(from, entry);
    if (!changesOnlyCase) this.expect(to, undefined);
    const [source, target] = [this.root.fileOf(from), this.root.fileOf(to)];
    if (!changesOnlyCase) this.clearJournals(to);
    if (entry.kind === 'file') this.expectJournals(from);
    if (changesOnlyCase || entry.kind !== 'file' || !addName(source, target)) fs.renameSync(source, target);
    else this.dropOldName(from, entry);
    this.moveJournals(from, target);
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

  /** Takes a file's name away through `take`, which puts the file at the place that it is given. */
  private displace(
    item: Item,
    entry: Entry,
    keeping: Keeping,
    incoming: number | undefined,
    take: (spare: string) => void,
  ): void {
    const path = item.pathOn('local');
    const hasJournals = this.expectJournals(item);
    const { kind, size, mtime } = entry;
    const hash = entry.journal ? undefined : entry.hash;
    let [keptAs, copy]: [string?, Item?] = [];
    if (keeping.as === 'conflict') this.chosenCopies.set(item, (copy = this.freeCopyOf(item)));
    else if (keeping.as !== 'spare' || hasJournals || !hash)
      keptAs = this.placeInHistory(
        item.pathOn('server'),
        keeping.as === 'spare' ? 'replaced' : keeping.as,
        keeping.author,
      );
    const expected = copy ? undefined : { kind, size, mtime, hash };
    const spare = this.spares.announce({ path, expected, incoming }, keptAs);
    try {
      // First, so that they never lie beside another version.
      if (hasJournals) this.moveJournals(item, keptAs ?? this.root.fileOf(copy ?? item));
      take(this.spares.fileOf(spare));
    } finally {
      this.spares.check(spare);
    }
  }

  /** Once a file has its new name too. A save that has just landed on the old one becomes a conflict copy. */
  private dropOldName(item: Item, { inode }: Entry): void {
    const spare = this.spares.announce({ path: item.pathOn('local'), incoming: inode });
    try {
      fs.renameSync(this.root.fileOf(item), this.spares.fileOf(spare));
    } finally {
      this.spares.check(spare);
    }
  }

  private freeCopyOf(item: Item): Item {
    for (const folder = item.parent ?? item; ;) {
      const copy = this.tree.child(folder, conflictName(item, this.host.device, new Date()));
      if (!statOf(this.root.fileOf(copy))) return copy;
    }
  }

  private keepAsConflict(file: string, path: string): void {
    const named = this.tree.ensure(path);
    // Its folder may have gone meanwhile.
    const folder = named.ancestors().find((above) => this.root.showsFolder(above)) ?? this.tree.root;
    const item = this.tree.child(folder, named.name);
    const copy = this.chosenCopies.get(item) ?? this.freeCopyOf(item);
    this.chosenCopies.delete(item);
    moveToFreeName(file, this.root.fileOf(copy));
    this.note(copy, copy.name);
    for (const each of [named, item]) this.tree.unplanned.add(each);
    this.host.onConflict(item, copy);
  }

  /** Whether a file has journals. One that has come or changed since the plan means that a program is at work. */
  private expectJournals(item: Item): boolean {
    const file = this.root.fileOf(item);
    for (const suffix of JOURNAL_SUFFIXES) {
      const sibling = item.parent?.children?.get(item.name + suffix);
      const isKnown = sibling?.local ? this.root.shows(sibling, sibling.local) : !exists(file + suffix);
      if (!isKnown && (sibling?.local || !sibling?.faults)) throw new Outdated();
    }
    return journalsOf(item, 'local').length > 0;
  }

  /** Puts a database's journals beside `file`. */
  private moveJournals(item: Item, file: string): void {
    for (const journal of journalsOf(item, 'local')) {
      moveToFreeName(this.root.fileOf(journal), file + journal.name.slice(item.name.length));
      this.tree.clear(journal, 'local');
    }
  }

  /** A journal that has outlived its database must not meet the next one of that name. */
  private clearJournals(item: Item): void {
    for (const journal of journalsOf(item, 'local'))
      if (journal.local) this.remove(journal, journal.local, { as: 'removed', author: this.host.device });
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

  private placeInHistory(path: string, kind: VersionKind, author: string): string {
    // Files kept in one go share a version folder.
    for (let isNew = Date.now() - this.version.at > 100; ; isNew = true) {
      if (isNew) this.version = { at: Date.now(), suffix: versionSuffix(this.host.latestKnownTime()) };
      const file = join(this.history, versionName(this.version.at, this.version.suffix, kind, author), path);
      if (statOf(file)) continue;
      fs.mkdirSync(dirname(file), { recursive: true });
      return file;
    }
  }
}

/** A name too long for the disk is not there. */
function exists(file: string): boolean {
  return Buffer.byteLength(basename(file)) <= MAX_NAME_BYTES && statOf(file) !== undefined;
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
