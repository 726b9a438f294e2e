import type { StatRecord } from '../../server/stat-records.ts';
import { hashOf } from '../local/hashing.ts';
import { composed, type Entry, type Item, type Tree } from '../plan/tree.ts';
import { joinRecoveries } from '../recovery.ts';
import type { Replica } from '../replica.ts';
import { newId } from '../state.ts';
import type { Change, JournalRecord } from './journal.ts';
import { sightingOf, splitPath } from './listing.ts';
import type { ServerView } from './server-view.ts';

type ChangeOf<Kind> = Extract<Change, { do: Kind }>;

/** Where a record left questions that only a look at the server can answer. */
export interface Doubts {
  paths: Set<string>;
  folders: Set<Item>;
}

/** Whether the file that the commit found afterwards is the one that it put there. FAT rounds times to 2 s. */
export function isAsPut(
  change: ChangeOf<'put'>,
  result: Pick<StatRecord, 'kind' | 'size' | 'mtime'>,
  slackMs = 2000,
): boolean {
  return result.size === change.size && (result.kind === 'link' || Math.abs(result.mtime - change.mtime) <= slackMs);
}

/** The local file that an upload came from, as far as its record tells. */
export function sentEntry({ size, mtime, mode, hash, source }: ChangeOf<'put'>, { kind, name }: Entry): Entry {
  return { kind, name, size, mtime, ctime: 0, mode, inode: source?.[0] ?? 0, hash, born: source?.[1] };
}

/** Enters journal records into the tree: the server's new state and, for this device's own, the new agreements. */
export class RecordApplier {
  doubts: Doubts = { paths: new Set(), folders: new Set() };
  private readonly tree: Tree;
  /** Finds the agreement of a server entry that a move has carried away from it. */
  private readonly movedFrom = new WeakMap<Entry, Item>();

  constructor(
    private readonly replica: Pick<Replica, 'tree' | 'state' | 'root' | 'rules' | 'choices'>,
    private readonly view: ServerView,
  ) {
    this.tree = replica.tree;
  }

  /** For a listing that follows: tells it the hashes and authors. */
  describe(record: JournalRecord): void {
    const results = new Map(record.results.map((result) => [result.path, result]));
    for (const change of record.isWhole ? record.changes : []) {
      const result = results.get(change.path);
      if (change.do !== 'put' || !result || !isAsPut(change, result)) continue;
      this.view.described.set(result.stamp, { hash: change.hash, author: record.device });
    }
  }

  /** `isReplay` is for a record that was written while this device was not following. */
  apply(record: JournalRecord, isReplay = false): void {
    const { notes } = this.replica.state;
    if (record.deviceId === notes.deviceId && !this.isOurs(record)) {
      // It was made by a later self of this device, or by a copy of it: from now on another device.
      notes.deviceId = newId();
      const since = record.number - 1;
      if (isReplay) notes.recovery = joinRecoveries(notes.recovery, { doubtsDeletes: true, doubtsEdits: false, since });
    }
    const results = new Map(record.results.map((result) => [result.path, result]));
    for (const change of record.changes) {
      const result = results.get(change.path);
      if (change.do === 'remove') this.remove(change, record, result);
      else if (change.do === 'look' || !result || !record.isWhole) this.doubt(change);
      else if (change.do === 'move') this.move(change, record, result);
      else if (change.do === 'put') this.put(change, record, result);
      else this.enter(result, change.hash, this.tree.find(change.path)?.server?.author);
    }
  }

  /** The device's id does not prove it, as a copy of the device has that too. */
  private isOurs({ id }: JournalRecord): boolean {
    return this.replica.root.seal?.hasMade(id) ?? false;
  }

  private doubt(change: Change): void {
    this.doubts.paths.add(change.path);
    if (change.do === 'move') this.doubts.paths.add(change.from);
  }

  private folderOf(path: string): Item | undefined {
    const folder = this.tree.find(splitPath(path)[0]);
    if (folder && this.tree.isFolderOn(folder, 'server')) return folder;
    if (!this.replica.rules.ignoresWithAncestors(path, false)) this.doubts.paths.add(path);
    return undefined;
  }

  private enter(result: StatRecord, hash?: string, author?: string): Item | undefined {
    const folder = this.folderOf(result.path);
    // A new folder must not hide what a look finds in it.
    if (result.kind !== 'folder' || !this.tree.find(result.path)?.server) this.view.noteNews(result.path);
    const item = folder && this.view.observer.see(folder, folder.path, sightingOf(result));
    if (item?.server) {
      item.server.hash ??= hash;
      item.server.author ??= author;
      if (!item.local || item.local === item.base?.local) item.churn = undefined;
      this.tree.unplanned.add(item);
    }
    return item;
  }

  private agreedItemOf(item: Item): Item {
    return (!item.base && item.server && this.movedFrom.get(item.server)) || item;
  }

  private put(change: ChangeOf<'put'>, record: JournalRecord, result: StatRecord): void {
    const isIntact = result.kind === 'folder' || isAsPut(change, result);
    const replaced = this.tree.find(change.path)?.server;
    const item = this.enter(result, isIntact ? change.hash : undefined, record.device);
    const origin = replaced && !item?.base ? this.movedFrom.get(replaced) : undefined;
    if (origin?.base && item?.server) {
      // Renamed and then edited: the rename is still to be repeated here, and is recognised by the inode.
      this.movedFrom.set(item.server, origin);
      this.tree.amendBase(origin, { server: { ...origin.base.server, inode: item.server.inode } });
    }
    if (item?.base?.removal) this.tree.amendBase(item, { removal: undefined });
    if (!item?.server || !isIntact) return;
    if (this.isOurs(record) && change.source) {
      // This is the only place where an upload becomes an agreement, so one that we did not live to see counts too.
      const sent = sentEntry(change, item.server);
      const { kind, mtime, mode, hash } = sent;
      const { local } = item;
      const isStillHere =
        local?.kind === kind &&
        local.hash === hash &&
        local.inode === sent.inode &&
        local.mtime === mtime &&
        local.mode === mode;
      this.tree.setBase(item, { local: isStillHere ? local : sent, server: item.server });
      return;
    }
    if (change.replaces && change.replaces === item.base?.server.hash) this.tree.amendBase(item, { archived: true });
    const content = change.content === undefined ? undefined : Buffer.from(change.content, 'base64');
    if (content && item.server !== item.base?.server && hashOf(content) === item.server.hash)
      item.server.content = content;
  }

  private remove(change: ChangeOf<'remove'>, record: JournalRecord, survivor: StatRecord | undefined): void {
    const item = this.tree.find(change.path);
    if (survivor) return;
    this.replica.choices.followRemoval(composed(change.path));
    this.view.noteNews(change.path);
    if (!item) return;
    const agreed = this.agreedItemOf(item);
    const archived =
      agreed.base?.archived || (change.replaces !== undefined && change.replaces === agreed.base?.server.hash);
    // After a failure, absence from the results may only mean that the name could not be read.
    if (record.isWhole) this.tree.clear(item, 'server');
    else this.doubt(change);
    // Gone from both sides, it is forgotten at once, before a move can carry its agreement elsewhere.
    if (record.isWhole && agreed === item && !item.local && this.isOurs(record)) this.tree.setBase(item, undefined);
    else if (record.isWhole || item.local)
      this.tree.amendBase(agreed, { removal: 'removed', archived, deletedOn: undefined });
  }

  private move(change: ChangeOf<'move'>, record: JournalRecord, result: StatRecord): void {
    // After a gap, the lasting record gives all moves in their order.
    if (!this.replica.state.notes.gapAfter)
      this.replica.choices.followMove(composed(change.from), composed(change.path));
    const from = this.tree.find(change.from);
    const agreed = from && this.agreedItemOf(from);
    const moved = from?.server?.inode === result.inode ? from.server : undefined;
    const isIntact = moved?.size === result.size && moved.mtime === result.mtime;
    const to = this.enter(result, isIntact ? moved.hash : undefined, moved?.author);
    this.view.noteNews(change.from);
    this.view.noteNews(change.path);
    // Other ignore rules may apply in the new place.
    if (to?.server?.kind === 'folder') this.doubts.folders.add(to);
    if (!from || !agreed) return;
    if (!moved) this.doubt(change);
    if (to?.server && moved) {
      this.movedFrom.set(to.server, agreed);
      from.forEach((item) => item.base && item.server && this.movedFrom.set(item.server, item));
      this.tree.relocate(from, to, 'server', to.server);
    } else if (moved) {
      this.tree.clear(from, 'server');
    }
    const isOurs = this.isOurs(record);
    if (isOurs && change.repeats && to && moved) this.tree.relocateBase(from, to);
    else if (isOurs && !change.repeats) this.tree.forget(from);
    else this.tree.amendBase(agreed, { removal: 'moved' });
  }
}
