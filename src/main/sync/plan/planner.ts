import type { Moves } from './moves.ts';
import { type Entry, type Item, opposite, type Side, SIDES } from './tree.ts';

export type Step =
  /** Both sides hold the same: remember that. */
  | { do: 'agree' }
  /** Gone from both sides. */
  | { do: 'forget' }
  /** A delete that stays where it happened. */
  | { do: 'leave'; deletedOn: Side }
  /** Only its hash can tell whether it changed. */
  | { do: 'identify'; on: Side }
  /** With `conflict`, what it replaces stays beside it under another name. */
  | { do: 'copy'; on: Side; conflict: boolean }
  | { do: 'retouch'; on: Side; mode: number; mtime: number }
  /** A `guarded` removal counts towards a mass deletion. */
  | { do: 'remove'; on: Side; guarded: boolean }
  | { do: 'move'; on: Side; from: Item }
  /** A file gives its name up to a folder, and becomes a conflict copy. */
  | { do: 'setAside'; on: Side }
  /** Nothing can happen until another item has been dealt with. */
  | { do: 'await' }
  /** The disk cannot tell this name from `other`'s. */
  | { do: 'clash'; other: Item };

export interface Policy {
  deletions: 'keep' | 'mirror';
  moves: Pick<Moves, 'sourceOf' | 'destinationOf'>;
  /** The siblings that `side` would confuse with this item; none where letter case counts. */
  twinsOn(item: Item, side: Side): Item[];
}

/** Above this, a changed mtime is reason enough to send a file; it is hashed on the way. */
export const LARGE_FILE_BYTES = 4 * 1024 * 1024;

const AWAIT: Step = { do: 'await' };

/** Undefined while a hash is missing. */
function isSameContent(a: Entry, b: Entry): boolean | undefined {
  if (a === b) return true;
  if (a.kind !== b.kind) return false;
  if (a.kind === 'folder') return true;
  if (a.size !== b.size) return false;
  return a.hash && b.hash ? a.hash === b.hash : undefined;
}

function isUnchanged(item: Item, side: Side): boolean | undefined {
  const entry = item[side];
  return entry && item.base ? isSameContent(entry, item.base[side]) : false;
}

function isNonFolder(entry: Entry | undefined): boolean {
  return entry !== undefined && entry.kind !== 'folder';
}

function isFaulty(item: Item | undefined): boolean {
  return item !== undefined && (item.faults !== undefined || isFaulty(item.parent));
}

/** The ancestor that is a file or a link on `side`, so that nothing can be put below it. */
function blockerOf(item: Item, side: Side): Item | undefined {
  return item.ancestors().find((ancestor) => isNonFolder(ancestor[side]));
}

function rivalOf(item: Item, side: Side, policy: Policy, except?: Item): Item | undefined {
  if (item[side]) return undefined;
  const comesFirst = (twin: Item): boolean => twin[opposite(side)] !== undefined && !twin.base && twin.name < item.name;
  return policy.twinsOn(item, side).find((twin) => twin !== except && (twin[side] || comesFirst(twin)));
}

/** Why nothing can be created under this name on `side` for now. */
function obstacleTo(item: Item, side: Side, policy: Policy, except?: Item): Step | undefined {
  const above = blockerOf(item, side) ?? item.ancestors().find((ancestor) => rivalOf(ancestor, side, policy));
  if (above) return AWAIT;
  const rival = rivalOf(item, side, policy, except);
  return rival && { do: 'clash', other: rival };
}

/** Whether a rename seen on `side` can be repeated on the other. */
function canRepeatMove(from: Item | undefined, to: Item | undefined, side: Side, policy: Policy): boolean {
  const target = opposite(side);
  if (!from || !to || to[target] || isFaulty(from) || isFaulty(to)) return false;
  const isThere = from[target] ? from[target].kind === to[side]?.kind : from.base?.deletedOn === target;
  return isThere && !obstacleTo(to, target, policy, from);
}

function moveInto(item: Item, policy: Policy): Step | undefined {
  for (const side of SIDES) {
    const from = policy.moves.sourceOf(item, side);
    if (from && canRepeatMove(from, item, side, policy)) return { do: 'move', on: opposite(side), from };
  }
  return undefined;
}

function isMovingOut(item: Item, policy: Policy): boolean {
  return SIDES.some((side) => canRepeatMove(item, policy.moves.destinationOf(item, side), side, policy));
}

function planAttributes({ base }: Item, local: Entry, server: Entry): Step {
  const differ = (a: Entry, b: Entry): boolean => a.mode !== b.mode || Math.abs(a.mtime - b.mtime) >= 1;
  const isExecutable = (entry: Entry): boolean => (entry.mode & 0o100) !== 0;
  if (local.kind !== 'file' || !differ(local, server)) return { do: 'agree' };
  const seconds = Math.floor(local.mtime / 1000) - Math.floor(server.mtime / 1000);
  const changed = base && SIDES.filter((side) => differ(side === 'local' ? local : server, base[side]));
  if (changed ? changed.length === 0 : seconds === 0 && isExecutable(local) === isExecutable(server))
    return { do: 'agree' };
  const localWins =
    changed?.length === 1 ? changed[0] === 'local' : seconds > 0 || (seconds === 0 && isExecutable(local));
  const [winner, loser] = localWins ? [local, server] : [server, local];
  // Two files that merely met keep their own privacy; only the executable bit is settled.
  const executable = isExecutable(winner) ? loser.mode | ((loser.mode & 0o444) >> 2) : loser.mode & ~0o111;
  return {
    do: 'retouch',
    on: localWins ? 'server' : 'local',
    mode: base ? winner.mode : executable,
    mtime: winner.mtime,
  };
}

function planFolderAgainstFile(item: Item, folderSide: Side): Step {
  const fileSide = opposite(folderSide);
  if (item.base?.local.kind === 'folder') {
    // The file replaced the folder. It gets the name once the folder is empty, unless there is news inside.
    const isNews = (inner: Item): boolean =>
      inner.faults !== undefined || (inner[folderSide] !== undefined && isUnchanged(inner, folderSide) === false);
    const holdsIgnoredFiles = item.base.deletedOn === fileSide && item.base.removal !== undefined;
    if (holdsIgnoredFiles || item.someChild((child) => child.some(isNews))) return { do: 'setAside', on: fileSide };
    return item.someChild((child) => child[folderSide] !== undefined)
      ? AWAIT
      : { do: 'remove', on: folderSide, guarded: false };
  }
  const unchanged = isUnchanged(item, fileSide);
  if (unchanged === undefined) return { do: 'identify', on: fileSide };
  return unchanged ? { do: 'remove', on: fileSide, guarded: false } : { do: 'setAside', on: fileSide };
}

function planOnBothSides(item: Item, local: Entry, server: Entry): Step {
  if ((local.kind === 'folder') !== (server.kind === 'folder')) {
    return planFolderAgainstFile(item, local.kind === 'folder' ? 'local' : 'server');
  }
  const same = isSameContent(local, server);
  if (same) return planAttributes(item, local, server);
  const [localUnchanged, serverUnchanged] = [isUnchanged(item, 'local'), isUnchanged(item, 'server')];
  const looksEdited = local.size > LARGE_FILE_BYTES && local.mtime !== item.base?.local.mtime;
  if (serverUnchanged && (localUnchanged === false || looksEdited))
    return { do: 'copy', on: 'server', conflict: false };
  if (localUnchanged && serverUnchanged === false) return { do: 'copy', on: 'local', conflict: false };
  // A conflict is declared only between two known contents.
  if (!local.hash) return { do: 'identify', on: 'local' };
  if (!server.hash) return { do: 'identify', on: 'server' };
  return { do: 'copy', on: local.mtime > server.mtime ? 'server' : 'local', conflict: true };
}

/** Leftovers inside a living repository would break it. */
function isInRepository(item: Item, side: Side): boolean {
  return item.ancestors().some((ancestor) => ancestor.name === '.git' && ancestor[side]?.kind === 'folder');
}

function planOnOneSide(item: Item, present: Side, policy: Policy): Step | undefined {
  const absent = opposite(present);
  const unchanged = isUnchanged(item, present);
  if (unchanged === undefined) return { do: 'identify', on: present };
  // New, or edited: an edit beats a delete.
  if (!unchanged || !item.base) {
    // A new folder arrives with its contents.
    const hasContents = item.someChild((child) => child[present] !== undefined && !child.base && !child.faults);
    return obstacleTo(item, absent, policy) ?? (hasContents ? AWAIT : { do: 'copy', on: absent, conflict: false });
  }

  const blocker = blockerOf(item, absent);
  const wasReplaced = blocker?.base?.local.kind === 'folder';
  if (item.base.deletedOn === absent && !wasReplaced) return undefined;
  const isMeant =
    item.base.removal !== undefined ||
    policy.moves.destinationOf(item, absent) !== undefined ||
    isInRepository(item, absent) ||
    (absent === 'server' &&
      item.ancestors().some((ancestor) => ancestor.base?.removal === 'moved' && !ancestor.server));
  if (!isMeant && !wasReplaced && policy.deletions === 'keep') return { do: 'leave', deletedOn: absent };
  if (item.someChild((child) => child[present] !== undefined || child.faults !== undefined)) return AWAIT;
  return { do: 'remove', on: present, guarded: !isMeant };
}

/**
 * The next step for one item, from its local, server and last agreed states. No I/O and no clock: times only choose
 * which of two conflicting versions keeps the name.
 */
export function plan(item: Item, policy: Policy): Step | undefined {
  const { local, server, base } = item;
  if (!item.parent || (base && base.local === local && base.server === server && !base.deletedOn && !base.removal))
    return undefined;
  if (isFaulty(item)) return undefined;

  // A folder moves whole; what is in it is planned afterwards, in its new place.
  const ancestors = item.ancestors();
  if (ancestors.some((ancestor) => moveInto(ancestor, policy))) return AWAIT;
  const move = moveInto(item, policy);
  if (move) return move;
  if (isMovingOut(item, policy) || ancestors.some((ancestor) => isMovingOut(ancestor, policy))) return AWAIT;

  if (local && server) return planOnBothSides(item, local, server);
  if (local || server) return planOnOneSide(item, local ? 'local' : 'server', policy);
  return base && { do: 'forget' };
}
