import { isJournal, journalsOf, journalStateOf } from './databases.ts';
import type { Moves } from './moves.ts';
import { gitFolderOf } from './repositories.ts';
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
  /** Both sides renamed it. The agreement goes to the name here, from where the server's rename is then repeated. */
  | { do: 'rebase'; to: Item }
  /** A program on the server has this database open, or left its journal there. */
  | { do: 'awaitJournal'; journal: Item }
  /** A file gives its name up to a folder, and becomes a conflict copy. */
  | { do: 'setAside'; on: Side }
  /** Nothing can happen until another item has been dealt with. */
  | { do: 'await' }
  /** The disk cannot tell this name from `other`'s. */
  | { do: 'clash'; other: Item };

export interface Policy {
  deletions: 'keep' | 'mirror';
  device: string;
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
  if (a.hash && b.hash) return a.hash === b.hash;
  // A database's size says nothing while its journal holds part of it.
  return a.size === b.size || a.journal || b.journal ? undefined : false;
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

/** The name here of something that each side has renamed in its own way. */
function renamedOnBothSides(from: Item | undefined, policy: Policy): Item | undefined {
  if (!from?.base) return undefined;
  const [here, there] = SIDES.map((side) => policy.moves.destinationOf(from, side));
  if (!here || !there || here.base || isFaulty(here) || isFaulty(there)) return undefined;
  const areFree = !here.server && !there.local && !here.isWithin(there) && !there.isWithin(here);
  return here === there || areFree ? here : undefined;
}

function awaitsRebase(item: Item, policy: Policy): boolean {
  return SIDES.some((side) => renamedOnBothSides(policy.moves.sourceOf(item, side), policy));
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
  const looksEdited = local.journal
    ? !local.hash
    : local.size > LARGE_FILE_BYTES && local.mtime !== item.base?.local.mtime;
  if (serverUnchanged && (localUnchanged === false || looksEdited))
    return { do: 'copy', on: 'server', conflict: false };
  if (localUnchanged && serverUnchanged === false) return { do: 'copy', on: 'local', conflict: false };
  // A conflict is declared only between two known contents.
  if (!local.hash) return { do: 'identify', on: 'local' };
  if (!server.hash) return { do: 'identify', on: 'server' };
  // A repository's files must all follow one side.
  return { do: 'copy', on: local.mtime > server.mtime && !gitFolderOf(item) ? 'server' : 'local', conflict: true };
}

/** Leftovers inside a living repository would break it. */
function isInRepository(item: Item, side: Side): boolean {
  const folder = gitFolderOf(item);
  return folder?.[side]?.kind === 'folder' && (folder.name === '.git' || Boolean(folder.children?.get('HEAD')?.[side]));
}

/** Journals do not travel. One that has an agreement once did, and is cleared away wherever it is only a copy. */
function planJournal(item: Item, policy: Policy): Step | undefined {
  const { base } = item;
  if (!base) return undefined;
  const copies = (['server', 'local'] as const).filter(
    (side) =>
      item[side]?.size === base[side].size &&
      item[side].mtime === base[side].mtime &&
      (side === 'server' || base.server.author !== policy.device),
  );
  return copies[0] ? { do: 'remove', on: copies[0], guarded: false } : { do: 'forget' };
}

/** A database is left alone while a journal lies beside it that may be from another moment. */
function waitForJournals(item: Item, step: Step | undefined): Step | undefined {
  if (!step || !('on' in step) || (item.local ?? item.server)?.kind !== 'file') return step;
  const database = step.do === 'move' ? step.from : item;
  if (SIDES.some((side) => journalsOf(database, side).some((journal) => journal.base))) return AWAIT;
  const [journal] = journalStateOf(database, 'server') ? journalsOf(database, 'server') : [];
  return journal ? { do: 'awaitJournal', journal } : step;
}

function planOnOneSide(item: Item, present: Side, policy: Policy): Step | undefined {
  const absent = opposite(present);
  const unchanged = isUnchanged(item, present);
  if (unchanged === undefined) return { do: 'identify', on: present };
  // New, or edited: an edit beats a delete.
  if (!unchanged || !item.base) {
    // A new folder arrives with its contents.
    const hasContents = item.someChild(
      (child) => child[present] !== undefined && !child.base && !child.faults && !isJournal(child),
    );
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
  if (item.someChild((child) => (child[present] !== undefined && !isJournal(child)) || child.faults !== undefined))
    return AWAIT;
  return { do: 'remove', on: present, guarded: !isMeant };
}

/**
 * The next step for one item, from its local, server and last agreed states. No I/O and no clock: times only choose
 * which of two conflicting versions keeps the name.
 */
export function plan(item: Item, policy: Policy): Step | undefined {
  const { local, server, base } = item;
  if (!item.parent) return undefined;
  if (isJournal(item)) return isFaulty(item) ? undefined : planJournal(item, policy);
  if (base && base.local === local && base.server === server && !base.deletedOn && !base.removal && !base.held)
    return undefined;
  return isFaulty(item) ? undefined : waitForJournals(item, planChange(item, policy));
}

function planChange(item: Item, policy: Policy): Step | undefined {
  const { local, server, base } = item;
  // A folder moves whole; what is in it is planned afterwards, in its new place.
  const ancestors = item.ancestors();
  if (ancestors.some((ancestor) => moveInto(ancestor, policy))) return AWAIT;
  const move = moveInto(item, policy);
  if (move) return move;
  if (isMovingOut(item, policy) || ancestors.some((ancestor) => isMovingOut(ancestor, policy))) return AWAIT;
  if (ancestors.some((ancestor) => renamedOnBothSides(ancestor, policy))) return AWAIT;
  const to = renamedOnBothSides(item, policy);
  if (to) return { do: 'rebase', to };
  if (awaitsRebase(item, policy) || ancestors.some((ancestor) => awaitsRebase(ancestor, policy))) return AWAIT;

  if (local && server) return planOnBothSides(item, local, server);
  if (local || server) return planOnOneSide(item, local ? 'local' : 'server', policy);
  return base && { do: 'forget' };
}
