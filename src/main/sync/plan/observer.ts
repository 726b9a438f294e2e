import type { Problem } from '../../../shared/problem.ts';
import * as texts from '../../../shared/texts/sync.ts';
import { databaseNameFor, journalStateOf } from './databases.ts';
import type { IgnoreRules } from './ignore-rules.ts';
import { isOlderVersion, nextChurn } from './patience.ts';
import { childPath, composed, type Entry, isSameStat, type Item, type Side, type Tree } from './tree.ts';

/** Leaves room for the staging and history folders under Linux's limit of 4,096 bytes. */
export const MAX_PATH_BYTES = 3500;
const RECENT_MS = 3000;

/** A name that exists but cannot be synced. */
export interface Unusable {
  kind: 'unusable';
  name: string;
  isFolder: boolean;
  problem(path: string): Problem;
}

export type Sighting = Entry | Unusable;

export interface Observing {
  tree: Tree;
  readonly rules: IgnoreRules;
  /** When any name was last seen to vanish, or to go back to an older version. */
  lastDelete: number;
  /** Told of each folder before the rules are asked, as it may change them. */
  onFolder?(side: Side, path: string, entry: Entry): void;
}

/** Enters what one side shows into the tree. Ignored, unusable and clashing names never pass for deleted ones. */
export class Observer {
  /** False during the first look, when nothing can be said about when a name vanished. */
  isLive = false;

  constructor(
    private readonly shared: Observing,
    private readonly side: Side,
    /** That side's clock. */
    private readonly now: () => number,
  ) {}

  /** Returns the item, unless it is to be left alone. `justNow` says that the change was reported as it happened. */
  see(folder: Item, folderPath: string, sighting: Sighting, justNow = false): Item | undefined {
    const { tree } = this.shared;
    const name = composed(sighting.name);
    const path = childPath(folderPath, name);
    if (sighting.kind === 'folder') this.shared.onFolder?.(this.side, path, sighting);
    const isFolder = sighting.kind === 'unusable' ? sighting.isFolder : sighting.kind === 'folder';
    const reason = this.shared.rules.reasonToIgnore(path, isFolder);
    if (reason) {
      tree.hidesIgnored.add(folder);
      if (this.side === 'local' && (reason === 'left-out' || reason === 'pattern')) tree.hidesChosen.add(folder);
      if (sighting.kind === 'file' && databaseNameFor(name))
        return this.seeIgnoredJournal(tree.child(folder, name), sighting);
      const known = folder.children?.get(name);
      if (known && known.faults?.[this.side] !== 'ignored') {
        tree.forget(known);
        tree.set(known, this.side, undefined);
        tree.setFault(known, this.side, 'ignored');
      }
      return undefined;
    }
    const item = tree.child(folder, name);
    if (sighting.kind === 'unusable') return this.fault(item, sighting.problem(path));
    if (path.length > MAX_PATH_BYTES / 3 && Buffer.byteLength(path) > MAX_PATH_BYTES) {
      return this.fault(item, texts.pathTooLong(path, MAX_PATH_BYTES));
    }
    tree.setFault(item, this.side, undefined);
    const [before, agreed] = [item[this.side], item.base?.[this.side]];
    if (before && isSameStat(before, sighting)) return item;
    if (sighting.name === item.name) sighting.name = item.name;
    const age = justNow ? 0 : Math.max(0, this.now() - sighting.ctime);
    item.churn = age < RECENT_MS ? nextChurn(item.churn, before, sighting, performance.now() - age) : undefined;
    if (this.side === 'local' && isOlderVersion(sighting, agreed)) this.shared.lastDelete = performance.now();
    tree.set(item, this.side, agreed && isSameStat(agreed, sighting) ? agreed : sighting);
    this.followJournal(item);
    return item;
  }

  /** Enters a folder's whole contents, and returns its subfolders. Names in `spared` stay as the tree has them. */
  seeAll(folder: Item, sightings: readonly Sighting[], spared?: (name: string) => boolean): Item[] {
    const folderPath = folder.path;
    const byName = new Map<string, Sighting>();
    for (const sighting of sightings) {
      const name = composed(sighting.name);
      const isTwice = byName.has(name) && byName.get(name)?.name !== sighting.name;
      byName.set(name, isTwice ? { kind: 'unusable', name, isFolder: false, problem: texts.spelledTwice } : sighting);
    }
    const subfolders: Item[] = [];
    for (const [name, sighting] of byName) {
      const item = spared?.(name) ? undefined : this.see(folder, folderPath, sighting);
      if (item && sighting.kind === 'folder') subfolders.push(item);
    }
    for (const child of folder.children?.values() ?? []) {
      if (!byName.has(child.name) && !spared?.(child.name)) this.miss(child);
    }
    return subfolders;
  }

  /** The name is certainly not there. */
  miss(top: Item): void {
    if (top[this.side] && this.isLive) {
      this.shared.lastDelete = performance.now();
      const churn = nextChurn(undefined, undefined, undefined, performance.now());
      top.forEach((item) => (item.churn = churn));
    }
    this.shared.tree.clear(top, this.side);
    this.followJournal(top);
  }

  /** Ignoring a journal does not take it away from its database, so its entry is kept all the same. */
  private seeIgnoredJournal(item: Item, entry: Entry): undefined {
    const { tree } = this.shared;
    const before = item[this.side];
    tree.forget(item);
    if (item.faults?.[this.side] !== 'ignored') tree.setFault(item, this.side, 'ignored');
    if (before && isSameStat(before, entry)) return undefined;
    item.churn = nextChurn(item.churn, before, entry, performance.now());
    tree.set(item, this.side, entry);
    this.followJournal(item);
    return undefined;
  }

  /** A change to a journal is a change to its database. */
  followJournal(changed: Item): void {
    const { tree } = this.shared;
    const name = databaseNameFor(changed.name);
    const database = name === undefined ? changed : changed.parent?.children?.get(name);
    if (database && database !== changed) tree.unplanned.add(database);
    if (this.side !== 'local' || database?.local?.kind !== 'file') return;
    const journal = journalStateOf(database, 'local');
    if (journal === database.local.journal) return;
    const entry = { ...database.local, journal, hash: undefined, unsure: false };
    database.churn = changed.churn && nextChurn(database.churn, database.local, entry, changed.churn.last);
    tree.set(database, 'local', entry);
  }

  fault(item: Item, problem: Problem): undefined {
    const known = item.faults?.[this.side];
    if (typeof known !== 'object' || known.code !== problem.code) this.shared.tree.setFault(item, this.side, problem);
    return undefined;
  }
}
