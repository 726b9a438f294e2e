import type { Problem } from '../../../shared/problem.ts';

export type Side = 'local' | 'server';
export const SIDES: readonly Side[] = ['local', 'server'];

export function opposite(side: Side): Side {
  return side === 'local' ? 'server' : 'local';
}

/** One name as one side has it. Any change makes a new object, so identity means "unchanged". */
export interface Entry {
  kind: 'file' | 'folder' | 'link';
  /** As this side spells it; the tree's own names are in Unicode's composed form. */
  name: string;
  size: number;
  mtime: number;
  ctime: number;
  mode: number;
  inode: number;
  /** SHA-256 of the content or of a link's target, filled in once it is needed. */
  hash?: string;
  /** Local: the birth time, which tells a renamed file from a new one that reuses its inode. */
  born?: number;
  /** Local: hashed within a clock tick of the last write, so a further write might not show in its times. */
  unsure?: boolean;
  /** Local: hashed so soon after a write that a program may still write unseen, through a memory map. */
  unproven?: boolean;
  /** Local: the state of an SQLite journal that holds part of the content. `hash` is then of the two together. */
  journal?: string;
  /** Server: see `StatRecord`. */
  stamp?: string;
  /** Server: the device that wrote it. */
  author?: string;
  /** Server: a small file's content, which came with the journal. */
  content?: Buffer;
}

/** What both sides had when they last held the same content. Each is judged against its own past alone. */
export interface Agreement {
  local: Entry;
  server: Entry;
  /** Deleted on this side, and left alone on the other. */
  deletedOn?: Side;
  deletedAt?: number;
  /** Its absence is meant for everyone: the journal or the user said so. */
  removal?: 'removed' | 'moved';
  /** The server's history holds this content. */
  archived?: boolean;
  /** Its deletion waits for the user's answer. Deletions that were held later have higher numbers. */
  held?: number;
}

/** How an item has been changing lately. Times are by `performance.now()`, which no setting of the clock moves. */
export interface Churn {
  first: number;
  last: number;
  count: number;
  growing: boolean;
}

/** A side that is unreadable or ignored here. The item and all below it are left alone. */
export type Fault = Problem | 'ignored';

/** One path, with its three states. */
export class Item {
  local: Entry | undefined = undefined;
  server: Entry | undefined = undefined;
  base: Agreement | undefined = undefined;
  children: Map<string, Item> | undefined = undefined;
  faults: Partial<Record<Side, Fault>> | undefined = undefined;
  churn: Churn | undefined = undefined;

  constructor(
    readonly name: string,
    readonly parent?: Item,
  ) {}

  get path(): string {
    return this.parent ? childPath(this.parent.path, this.name) : '';
  }

  /** The path as `side` spells it, or would once it has been copied there. */
  pathOn(side: Side): string {
    return this.parent ? childPath(this.parent.pathOn(side), this.nameOn(side)) : '';
  }

  nameOn(side: Side): string {
    return (this[side] ?? this[opposite(side)])?.name ?? this.name;
  }

  /** Nearest first, without the root. */
  ancestors(): Item[] {
    const found: Item[] = [];
    for (let above = this.parent; above?.parent; above = above.parent) found.push(above);
    return found;
  }

  isWithin(other: Item): boolean {
    return this === other || (this.parent?.isWithin(other) ?? false);
  }

  /** Visits this item and all below it, parents first. */
  forEach(visit: (item: Item) => void): void {
    visit(this);
    if (this.children) for (const child of this.children.values()) child.forEach(visit);
  }

  some(test: (item: Item) => boolean): boolean {
    return test(this) || this.someChild((child) => child.some(test));
  }

  /** What its children have on one side, faulty ones aside. */
  usableEntries(side: Side): Set<Entry | undefined> {
    return new Set([...(this.children?.values() ?? [])].map((child) => (child.faults ? undefined : child[side])));
  }

  someChild(test: (item: Item) => boolean): boolean {
    if (this.children) for (const child of this.children.values()) if (test(child)) return true;
    return false;
  }
}

export function childPath(folder: string, name: string): string {
  return folder === '' ? name : `${folder}/${name}`;
}

export function isAtOrBelow(path: string, folder: string): boolean {
  return folder === '' || path === folder || path.startsWith(`${folder}/`);
}

export function composed(name: string): string {
  return /[^ -~]/.test(name) ? name.normalize('NFC') : name;
}

/** Whether nothing can have happened to it between two looks. A folder's times say nothing of itself. */
export function isSameStat(a: Entry, b: Entry): boolean {
  if (a.kind !== b.kind || a.inode !== b.inode || a.name !== b.name) return false;
  if (a.kind === 'folder') return a.born === b.born;
  return a.size === b.size && a.mtime === b.mtime && a.ctime === b.ctime && a.mode === b.mode && a.stamp === b.stamp;
}

/** The local, server and last agreed trees in one. It notes which items need planning and which need saving. */
export class Tree {
  readonly root = new Item('');
  readonly unplanned = new Set<Item>();
  readonly unsaved = new Map<string, Item>();
  readonly faulty = new Set<Item>();
  /** Folders in which either side was seen to have an ignored name. */
  readonly hidesIgnored = new WeakSet<Item>();
  /** Folders here that hold something which the user chose to ignore or leave out. */
  readonly hidesChosen = new Set<Item>();
  /** Items whose agreement is marked as held. */
  readonly held = new Set<Item>();
  /** Agreed files and links. */
  fileCount = 0;
  onLocalChange?: (item: Item, before?: Entry) => void;
  private readonly foldedNames = new WeakMap<Item, Map<string, Item[]>>();

  find(path: string): Item | undefined {
    if (path === '') return this.root;
    return composed(path)
      .split('/')
      .reduce<Item | undefined>((folder, name) => folder?.children?.get(name), this.root);
  }

  ensure(path: string): Item {
    if (path === '') return this.root;
    return composed(path)
      .split('/')
      .reduce((folder, name) => this.child(folder, name), this.root);
  }

  child(folder: Item, name: string): Item {
    let item = folder.children?.get(name);
    if (!item) {
      (folder.children ??= new Map()).set(name, (item = new Item(name, folder)));
      const index = this.foldedNames.get(folder);
      if (index) indexFolded(index, item);
    }
    return item;
  }

  /** Siblings whose names differ from this one's only in letter case. */
  twinsOf(item: Item): Item[] {
    if (!item.parent) return [];
    let index = this.foldedNames.get(item.parent);
    if (!index) {
      this.foldedNames.set(item.parent, (index = new Map()));
      for (const sibling of item.parent.children?.values() ?? []) indexFolded(index, sibling);
    }
    return index.get(item.name.toLowerCase())?.filter((twin) => twin !== item) ?? [];
  }

  isFolderOn(item: Item, side: Side): boolean {
    return item === this.root || item[side]?.kind === 'folder';
  }

  set(item: Item, side: Side, entry: Entry | undefined): void {
    const before = item[side];
    if (before === entry) return;
    item[side] = entry;
    this.unplanned.add(item);
    if (side === 'local') this.onLocalChange?.(item, before);
    if (!entry && item.parent) this.unplanned.add(item.parent);
    if (before?.kind === entry?.kind || !item.children) return;
    if (before?.kind === 'folder') for (const child of item.children.values()) this.clear(child, side);
    // A file in a folder's place decides what may happen below it.
    if ([before, entry].some((state) => state && state.kind !== 'folder')) this.replan(item);
  }

  clear(item: Item, side: Side): void {
    this.setFault(item, side, undefined);
    this.set(item, side, undefined);
  }

  setFault(item: Item, side: Side, fault: Fault | undefined): void {
    if (!fault && !item.faults?.[side]) return;
    const faults = { ...item.faults, [side]: fault };
    item.faults = faults.local || faults.server ? faults : undefined;
    if (item.faults) this.faulty.add(item);
    else this.faulty.delete(item);
    this.replan(item);
  }

  setBase(item: Item, base: Agreement | undefined): void {
    if (item.base === base) return;
    const isFile = (agreement?: Agreement): number => Number(agreement && agreement.local.kind !== 'folder') || 0;
    this.fileCount += isFile(base) - isFile(item.base);
    item.base = base;
    if (base?.held) this.held.add(item);
    else this.held.delete(item);
    this.unsaved.set(item.path, item);
    this.unplanned.add(item);
  }

  /** Takes a stored agreement, and assumes until the first look that neither side has changed since. */
  adopt(item: Item, base: Agreement): void {
    item.base = base;
    for (const side of SIDES) {
      if (base.deletedOn === side) continue;
      // Its folder's agreement may be gone. No look would ever correct an entry that lies below nothing.
      if (item.parent && this.isFolderOn(item.parent, side)) item[side] = base[side];
      else this.unplanned.add(item);
    }
    if (base.local.kind !== 'folder') this.fileCount++;
    if (base.held) this.held.add(item);
    if (base.removal || base.held) this.unplanned.add(item);
    this.onLocalChange?.(item);
  }

  amendBase(item: Item, changes: Partial<Agreement>): void {
    if (item.base) this.setBase(item, { ...item.base, ...changes });
  }

  /** Without an agreement nothing counts as deleted, so both sides are merged. */
  forget(top: Item): void {
    top.forEach((item) => this.setBase(item, undefined));
  }

  replan(top: Item): void {
    top.forEach((item) => this.unplanned.add(item));
  }

  /** Follows a rename on one side, after which `to` is `entry`. */
  relocate(from: Item, to: Item, side: Side, entry: Entry): void {
    const carry = (source: Item, target: Item): void => {
      for (const child of source.children?.values() ?? []) {
        if (!child[side]) continue;
        const moved = this.child(target, child.name);
        this.set(moved, side, child[side]);
        this.setFault(moved, side, child.faults?.[side]);
        carry(child, moved);
      }
    };
    this.set(to, side, entry);
    carry(from, to);
    this.clear(from, side);
  }

  /** Carries agreements along a rename that both sides have now made. */
  relocateBase(from: Item, to: Item, isTop = true): void {
    const { base } = from;
    if (base) {
      for (const side of SIDES) {
        const entry = to[side];
        if (entry && isSameStat(entry, base[side])) entry.hash ??= base[side].hash;
      }
      this.setBase(to, isTop ? { ...base, removal: undefined } : base);
      this.setBase(from, undefined);
    }
    for (const child of from.children?.values() ?? []) {
      if (child.base || child.children) this.relocateBase(child, this.child(to, child.name), false);
    }
  }

  /** For what both sides renamed. Unless the new names agree, the server's rename is still to be repeated. */
  rebase(from: Item, to: Item): void {
    const removal = from.base?.removal;
    this.relocateBase(from, to);
    if (!to.server) this.amendBase(to, { removal });
    this.replan(to);
  }

  /** Drops an item that has nothing left to say, and lets its folder be looked at again. */
  prune(item: Item): void {
    const { parent } = item;
    const hasProblem = SIDES.some((side) => typeof item.faults?.[side] === 'object');
    if (!parent || item.local || item.server || item.base || item.children?.size || hasProblem) return;
    if (parent.children?.get(item.name) !== item) return;
    parent.children.delete(item.name);
    this.faulty.delete(item);
    this.hidesChosen.delete(item);
    this.foldedNames.delete(parent);
    this.unplanned.add(parent);
  }
}

function indexFolded(index: Map<string, Item[]>, item: Item): void {
  const folded = item.name.toLowerCase();
  index.set(folded, [...(index.get(folded) ?? []), item]);
}
