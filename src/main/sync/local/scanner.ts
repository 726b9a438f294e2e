import { accessSync, constants, readdirSync } from 'node:fs';
import { messageOf } from '../../../shared/problem.ts';
import * as texts from '../../../shared/texts/sync.ts';
import { MAX_NAME_BYTES } from '../plan/conflict-names.ts';
import { databaseNameFor, JOURNAL_SUFFIXES, knownDatabases } from '../plan/databases.ts';
import { DepthFirst } from '../plan/depth-first.ts';
import { Observer, type Observing, type Sighting, type Unusable } from '../plan/observer.ts';
import { composed, type Entry, isSameStat, type Item, type Tree } from '../plan/tree.ts';
import { forEachInSlices } from '../time-slices.ts';
import { codeOf, entryOf, statOf } from './disk.ts';
import { isDatabase } from './frozen-copy.ts';
import { hashOf, readAndLook } from './hashing.ts';
import { Proofs } from './proofs.ts';
import { clockTick, type LocalRoot } from './root.ts';

/** How far a hint asks to look: at a name, at a folder's direct contents too, or at all below it. */
export type Reach = 'name' | 'contents' | 'all';

/** Keeps the tree's local side true to the disk. Hints only say where to look. */
export class Scanner {
  readonly proofs: Proofs;
  /** When the last hint came. */
  lastHintAt = 0;
  private readonly tree: Tree;
  private readonly observer: Observer;
  private hints = new Map<string, Reach>();
  private unsure = new Map<Item, Entry>();
  private unsureTimer?: NodeJS.Timeout;

  constructor(
    private readonly root: LocalRoot,
    shared: Observing,
    private readonly onHint: () => void,
  ) {
    this.tree = shared.tree;
    this.proofs = new Proofs(root, shared.tree);
    this.observer = new Observer(shared, 'local', Date.now);
  }

  get hasHints(): boolean {
    return this.hints.size > 0;
  }

  /** Until the first full scan, the tree only repeats the stored state. */
  get hasScanned(): boolean {
    return this.observer.isLive;
  }

  hint(path: string, reach: Reach = 'name'): void {
    this.lastHintAt = performance.now();
    const earlier = this.hints.get(path);
    this.hints.set(path, earlier && (earlier === 'all' || reach === 'name') ? earlier : reach);
    this.onHint();
  }

  /** The disk turned out to differ from the tree at this item or above it. */
  doubt(item: Item): void {
    for (const each of [...item.ancestors().reverse(), item]) this.hint(each.pathOn('local'));
    for (const suffix of JOURNAL_SUFFIXES)
      if (Buffer.byteLength(item.name + suffix) <= MAX_NAME_BYTES) this.hint(item.pathOn('local') + suffix);
  }

  async scan(): Promise<void> {
    const hints = this.hints;
    this.hints = new Map();
    const listings = new Map<Item, boolean>();
    const isFull = hints.get('') === 'all';
    if (isFull) listings.set(this.tree.root, true);
    else await forEachInSlices(hints, ([path, reach]) => this.lookAt(path, reach, listings));
    await forEachInSlices(this.listAll(listings), () => {});
    this.root.verify();
    if (isFull) this.observer.isLive = true;
  }

  /** Reads and hashes a small file or a link. Nothing, if it is no longer `entry`. The next read overwrites the result. */
  read(item: Item, entry: Entry): Buffer | undefined {
    const startedAt = Date.now();
    try {
      const { content, stats } = readAndLook(this.root.fileOf(item), entry);
      const [hash, found] = [hashOf(content), entryOf(entry.name, stats)];
      if (content.length === entry.size && hash === (entry.hash ?? hash) && found && isSameStat(found, entry)) {
        entry.hash = hash;
        this.proofs.noteHashed(item, entry);
        if (Math.abs(startedAt - entry.ctime) < clockTick(entry)) this.checkAgainLater(item, entry);
        return content;
      }
      if (entry.hash && hash !== entry.hash && item.local === entry)
        this.tree.set(item, 'local', { ...entry, hash: undefined, unsure: false });
    } catch (error) {
      if (!['ENOENT', 'ENOTDIR', 'ELOOP', 'EISDIR', 'EINVAL'].includes(codeOf(error) ?? '')) throw error;
    }
    this.doubt(item);
    return undefined;
  }

  close(): void {
    clearTimeout(this.unsureTimer);
  }

  get hasUnsure(): boolean {
    return this.unsure.size > 0;
  }

  private checkAgainLater(item: Item, entry: Entry): void {
    entry.unsure = true;
    this.unsure.set(item, entry);
    this.unsureTimer ??= setTimeout(
      () => {
        const due = this.unsure;
        [this.unsure, this.unsureTimer] = [new Map(), undefined];
        for (const [dueItem, dueEntry] of due) {
          dueEntry.unsure = false;
          try {
            if (dueItem.local === dueEntry) this.read(dueItem, dueEntry);
          } catch {
            this.doubt(dueItem);
          }
        }
        this.onHint();
      },
      clockTick(entry) + 30,
    );
  }

  private lookAt(path: string, reach: Reach, listings: Map<Item, boolean>): void {
    if (path === '') return;
    // Go down as far as the tree knows folders; the first name beyond is the news.
    const names = path.split('/');
    let folder = this.tree.root;
    let name = names.shift() ?? '';
    for (
      let next = folder.children?.get(composed(name));
      names.length > 0 && next?.local?.kind === 'folder' && !next.faults?.local;
    ) {
      [folder, name] = [next, names.shift() ?? ''];
      next = folder.children?.get(composed(name));
    }
    const known = folder.children?.get(composed(name));
    const [before, fault] = [known?.local, known?.faults?.local];
    // Only a listing can tell how a name is really spelled, and whether it is there twice.
    const mayBeRespelled = before ? before.name !== name : this.root.caseBlind || name.includes('\uFFFD');
    if (mayBeRespelled || (typeof fault === 'object' && fault.code === 'spelled-twice')) {
      listings.set(folder, listings.get(folder) ?? false);
      return;
    }
    const sighting = this.sight(this.root.fileOf(folder), name);
    if (!sighting) return known && this.observer.miss(known);
    const item = this.observer.see(folder, folder.path, sighting, true);
    this.recogniseDatabase(folder, name);
    if (!item || sighting.kind !== 'folder') return;
    if (reach === 'all' || fault || item.local !== before) listings.set(item, true);
    else if (reach === 'contents' && !listings.has(item)) listings.set(item, false);
  }

  private *listAll(listings: Map<Item, boolean>): Generator<void> {
    const folders = new DepthFirst(listings.keys());
    for (const folder of folders) {
      if (!this.tree.isFolderOn(folder, 'local')) continue;
      const path = this.root.fileOf(folder);
      // This listing answers a hint that came since the scan began, as one does for each folder that is newly watched.
      if (this.hints.get(folder.pathOn('local')) === 'contents') this.hints.set(folder.pathOn('local'), 'name');
      const sightings: Sighting[] = [];
      for (const name of this.namesIn(folder, path) ?? []) {
        const sighting = this.sight(path, name, true);
        if (sighting) sightings.push(sighting);
        if (sightings.length % 256 === 0) yield;
      }
      if (folder.faults?.local) continue;
      const known = listings.get(folder) ? undefined : folder.usableEntries('local');
      const subfolders = this.observer
        .seeAll(folder, sightings)
        .filter((subfolder) => !listings.get(subfolder) && !known?.has(subfolder.local));
      for (const { name } of sightings) this.recogniseDatabase(folder, name);
      for (const subfolder of subfolders) listings.set(subfolder, true);
      folders.visitNext(subfolders);
      yield;
    }
  }

  /** For a name that may be a journal's. Only the content can tell a database that has no extension. */
  private recogniseDatabase(folder: Item, name: string): void {
    const databaseName = databaseNameFor(name);
    const database = databaseName === undefined ? undefined : folder.children?.get(composed(databaseName));
    if (database?.local?.kind !== 'file' || knownDatabases.has(database)) return;
    if (!isDatabase(this.root.fileOf(database))) return;
    knownDatabases.add(database);
    this.observer.followJournal(database);
  }

  private namesIn(folder: Item, path: string): string[] | undefined {
    try {
      return readdirSync(path);
    } catch (error) {
      if (!folder.parent) throw error;
      // Gone since we saw it: what lay in it goes too, and a further look settles the folder itself.
      if (['ENOENT', 'ENOTDIR'].includes(codeOf(error) ?? '')) this.doubt(folder);
      else this.observer.fault(folder, texts.unreadable(folder.path, 'local', messageOf(error)));
      return undefined;
    }
  }

  private sight(folder: string, name: string, wasListed = false): Sighting | undefined {
    const unusable = (problem: Unusable['problem'], isFolder = false): Unusable => ({
      kind: 'unusable',
      name,
      isFolder,
      problem,
    });
    let isFolder = false;
    try {
      const stats = statOf(`${folder}/${name}`);
      // Node turns bytes that are not UTF-8 into U+FFFD, and then cannot find the file.
      if (!stats) return wasListed && name.includes('\uFFFD') ? unusable(texts.invalidName) : undefined;
      isFolder = stats.isDirectory();
      if (isFolder && stats.dev !== this.root.device) return unusable((path) => texts.otherDisk(path, 'local'), true);
      if (isFolder) accessSync(`${folder}/${name}`, constants.R_OK | constants.X_OK);
      return entryOf(name, stats) ?? unusable(texts.specialFile);
    } catch (error) {
      if (codeOf(error) === 'ENOENT') return undefined;
      return unusable((path) => texts.unreadable(path, 'local', codeOf(error) ?? messageOf(error)), isFolder);
    }
  }
}
