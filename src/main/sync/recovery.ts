import { hashAnySize } from './local/hashing.ts';
import type { Imprint } from './local/seal.ts';
import { isJournal } from './plan/databases.ts';
import type { Entry, Item } from './plan/tree.ts';
import { readChanges } from './remote/changes.ts';
import { UNKNOWN_AUTHOR } from './remote/commit-script.ts';
import type { Notes } from './state.ts';
import { timeSlices } from './time-slices.ts';
import type { Context } from './work/context.ts';

// A folder or a state that was copied or put back looks like edits and deletes that the user made. Taken for those,
// it would undo later work everywhere.

type Sides = Pick<Context, 'tree' | 'root' | 'server'>;

/** Which differences from the agreements cannot be taken for the user's doing. */
export interface Recovery {
  doubtsDeletes: boolean;
  doubtsEdits: boolean;
  /** The last journal record that both the folder and the state are known to reflect. */
  since: number;
}

export function joinRecoveries(one: Recovery | undefined, other: Recovery): Recovery {
  return {
    doubtsDeletes: other.doubtsDeletes || Boolean(one?.doubtsDeletes),
    doubtsEdits: other.doubtsEdits || Boolean(one?.doubtsEdits),
    since: Math.min(other.since, one?.since ?? Infinity),
  };
}

/** Compares the state's idea of the folder with the seal and the inode that the folder has. */
export function judgeFolder(notes: Notes, found: Imprint | undefined, inode: string): 'same' | 'another' | Recovery {
  const isCopy = notes.localRoot !== inode;
  if (notes.localRoot === undefined || (isCopy && !found)) return 'another';
  const [ours, its] = [notes.seal?.count ?? 0, found?.count ?? 0];
  if (!isCopy && ours === its) return 'same';
  // A copy may be incomplete, so what it lacks was not deleted.
  return {
    doubtsDeletes: isCopy || its < ours,
    doubtsEdits: its < ours,
    since: its < ours ? (found?.cursor ?? 0) : (notes.cursor?.number ?? 0),
  };
}

/** What the server's record shows to have been superseded. */
class Past {
  private readonly versions = new Set<string>();
  private readonly contents = new Set<string>();
  private readonly vacated = new Set<string>();

  static async read({ server, tree }: Sides, since: number): Promise<Past> {
    const past = new Past();
    tree.root.forEach(({ base }) => base?.local.hash && past.contents.add(base.local.hash));
    for (const change of (await readChanges(server, since)).flatMap(({ changes }) => changes)) {
      const path = (change.do === 'move' ? change.from : change.path).normalize('NFC');
      if (change.do === 'move' || change.do === 'remove') past.vacated.add(path);
      for (const hash of ['hash' in change && change.hash, 'replaces' in change && change.replaces]) {
        if (!hash) continue;
        past.contents.add(hash);
        past.versions.add(`${hash} ${path}`);
      }
    }
    return past;
  }

  hasVacated(item: Item): boolean {
    return [item, ...item.ancestors()].some(({ path }) => this.vacated.has(path));
  }

  holds(item: Item, hash: string): boolean {
    return this.versions.has(`${hash} ${item.path}`) || (this.contents.has(hash) && this.hasVacated(item));
  }
}

const looksAlike = (a: Entry, b: Entry | undefined): boolean =>
  a.kind === b?.kind && a.size === b.size && Math.abs(a.mtime - b.mtime) < 1;

/** Makes the planner see `local` as a version that the server has since replaced or removed. */
function markAsOld({ tree }: Sides, item: Item, local: Entry): void {
  const server = { ...local, ctime: 0, inode: -1, born: undefined, stamp: '', author: UNKNOWN_AUTHOR };
  tree.setBase(item, { local, server, removal: item.server ? undefined : 'removed' });
}

/**
 * Mends the agreements, once both sides have been listed. An old version gives way to the server's, and goes into
 * this device's history. Anything unknown is merged. Returns how many old versions there are.
 */
export async function recover(context: Sides, { doubtsDeletes, doubtsEdits, since }: Recovery): Promise<number> {
  const { tree, root, server } = context;
  const past = await Past.read(context, since);
  const items: Item[] = [];
  tree.root.forEach((item) => item.parent && !item.faults && !isJournal(item) && items.push(item));
  const breathe = timeSlices();
  let old = 0;
  for (const item of items) {
    await breathe();
    const { local, base } = item;
    if (!local) {
      if (doubtsDeletes && !base?.deletedOn) tree.setBase(item, undefined);
    } else if (local.kind === 'folder') {
      if (doubtsEdits && base?.local.kind !== 'folder') tree.setBase(item, undefined);
      if (!item.base && item.server?.kind !== 'folder' && past.hasVacated(item)) markAsOld(context, item, local);
    } else if (!looksAlike(local, base?.local) || local.journal) {
      if (doubtsEdits) tree.setBase(item, undefined);
      if (looksAlike(local, item.server) || local.journal) continue;
      const hash = local.hash ?? (await hashAnySize(root.fileOf(item), local, server.link.signal).catch(() => ''));
      server.link.signal.throwIfAborted();
      if (!hash || item.local !== local || !root.shows(item, local)) continue;
      local.hash = hash;
      if (hash === base?.local.hash) tree.setBase(item, base);
      else if (hash !== item.server?.hash && past.holds(item, hash)) {
        markAsOld(context, item, local);
        old++;
      }
    }
  }
  return old;
}
