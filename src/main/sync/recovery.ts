import { hashAnySize } from './local/hashing.ts';
import type { Imprint } from './local/seal.ts';
import { isJournal } from './plan/databases.ts';
import { composed, type Entry, type Item } from './plan/tree.ts';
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
  /** The last commit that both the folder and the state are known to reflect. */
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
    since: its < ours ? 0 : (notes.cursor?.number ?? 0),
  };
}

/** Stands in for the hash, which a folder lacks. */
const FOLDER = 'folder';

/** What the server's record shows to have been superseded. */
class Past {
  /** Each is a hash and a path at which the record has it. */
  private readonly recorded = new Set<string>();
  private readonly agreed = new Set<string>();
  private readonly moves = new Map<string, { order: number; to: string }[]>();

  static async read({ server, tree }: Sides, since: number): Promise<Past> {
    const past = new Past();
    tree.root.forEach(({ base, path }) => base && past.agreed.add(`${base.local.hash ?? FOLDER} ${path}`));
    const changes = (await readChanges(server, since + 1)).flatMap((commit) => commit.changes);
    changes.forEach((change, order) => {
      const path = composed(change.path);
      if (change.do === 'move') {
        const [from, move] = [composed(change.from), { order, to: path }];
        if (!past.moves.get(from)?.push(move)) past.moves.set(from, [move]);
      } else if (change.do === 'put' || change.do === 'remove') {
        const hashes = [change.do === 'put' && change.hash, change.replaces].filter(Boolean);
        for (const hash of hashes.length > 0 ? hashes : [FOLDER]) past.recorded.add(`${hash} ${path}`);
      }
    });
    return past;
  }

  /** Whether this content lay at this path, or at one that it was later renamed to. */
  holds(path: string, hash: string): boolean {
    if (this.recorded.has(`${hash} ${path}`) || (hash === FOLDER && this.moves.has(path))) return true;
    // Each name, with the first change after which the thing may have had it.
    const names = new Map([[path, -1]]);
    for (const [name, since] of names) {
      for (let cut = name.length; cut > 0; cut = name.lastIndexOf('/', cut - 1)) {
        for (const { order, to } of this.moves.get(name.slice(0, cut)) ?? []) {
          const later = to + name.slice(cut);
          if (order <= since || names.has(later)) continue;
          if (this.recorded.has(`${hash} ${later}`) || this.agreed.has(`${hash} ${later}`)) return true;
          names.set(later, order);
        }
      }
    }
    return false;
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
      if (!item.base && item.server?.kind !== 'folder' && past.holds(item.path, FOLDER))
        markAsOld(context, item, local);
    } else if (!looksAlike(local, base?.local) || local.journal) {
      if (doubtsEdits) tree.setBase(item, undefined);
      if (looksAlike(local, item.server) || local.journal) continue;
      const hash = local.hash ?? (await hashAnySize(root.fileOf(item), local, server.link.signal).catch(() => ''));
      server.link.signal.throwIfAborted();
      if (!hash || item.local !== local || !root.shows(item, local)) continue;
      local.hash = hash;
      if (hash === base?.local.hash) tree.setBase(item, base);
      else if (hash !== item.server?.hash && past.holds(item.path, hash)) {
        markAsOld(context, item, local);
        old++;
      }
    }
  }
  return old;
}
