import type { Conflict } from '../../../shared/control/sync.ts';
import { type Problem, ProblemError } from '../../../shared/problem.ts';
import { databaseInUse, notSyncedHere } from '../../../shared/texts/sync-safety.ts';
import * as texts from '../../../shared/texts/sync.ts';
import { type Archive, findVersions } from '../history/archive.ts';
import { restore } from '../history/restore.ts';
import { Outdated } from '../local/renaming.ts';
import { labelledName, namesDevice, readConflictName } from '../plan/conflict-names.ts';
import { journalsOf } from '../plan/databases.ts';
import { isAtOrBelow, type Item } from '../plan/tree.ts';
import { removeEverywhere } from '../removal.ts';
import type { Session } from '../session.ts';
import { newId } from '../state.ts';
import { describeConflicts } from './describe.ts';
import { noteSettled, readSettled, type Settled } from './settled.ts';

export interface SettleRequest {
  conflicts: { path: string; stamp?: string }[];
  keep: 'mine' | 'theirs' | 'both';
  force?: boolean;
}

/** Runs `work`, and adds its refusal to `left`, so that one conflict does not hold up the others. */
async function unlessRefused(left: Problem[], work: () => unknown): Promise<void> {
  try {
    await work();
  } catch (error) {
    if (!(error instanceof ProblemError)) throw error;
    left.push(error.problem);
  }
}

/** What `to` held goes into history. */
function rename({ replica: { editor, scanner, rules }, context }: Session, from: Item, to: Item): void {
  if (to.local?.kind === 'folder') throw new ProblemError(texts.restoreBlocked(to.path));
  if (to.faults || rules.ignoresWithAncestors(to.path, false)) throw new ProblemError(notSyncedHere(to.path));
  const inUse = [from, to].find((item) => journalsOf(item, 'local').some(({ name }) => name.endsWith('-shm')));
  if (inUse) throw new ProblemError(databaseInUse(inUse.path));
  try {
    editor.moveOver(from, to, to.base?.server.author ?? context.device);
  } catch (error) {
    throw error instanceof Outdated ? new ProblemError(texts.outdatedRow(to.path)) : error;
  } finally {
    for (const item of [from, to]) scanner.doubt(item);
  }
}

/** The name that the copy is to have; none, if it is to go. */
function destinationOf(session: Session, conflict: Conflict, { keep, force }: SettleRequest): Item | undefined {
  const { tree } = session.replica;
  const copy = tree.ensure(conflict.copy);
  const label = readConflictName(copy);
  if (!copy.parent || !label) throw new ProblemError(texts.noSuchConflict(conflict.copy));
  if (keep === 'both')
    return tree.child(copy.parent, labelledName(copy, label.original, `${label.device} ${label.day}`));
  const copyIsMine = conflict.sides ? conflict.sides.mine === 'copy' : namesDevice(copy, session.context.device);
  if (copyIsMine !== (keep === 'mine')) return undefined;
  if (conflict.sides?.isEditedSince && !force) throw new ProblemError(texts.editedSinceConflict(conflict.path));
  return tree.child(copy.parent, label.original);
}

/** The conflicts that a request means. What it names in vain goes into `left`. */
function select(session: Session, { conflicts }: SettleRequest, left: Problem[]): Set<Conflict> {
  const open = describeConflicts(session.replica, session.context.device);
  const byCopy = new Map(open.map((conflict) => [conflict.copy, conflict]));
  return new Set(
    conflicts.flatMap(({ path, stamp }) => {
      // A name with several copies stands for one of them at a time, as each is a choice of its own.
      const named = byCopy.get(path) ?? open.find((conflict) => conflict.path === path);
      const meant = named ? [named] : open.filter(({ copy }) => isAtOrBelow(copy, path));
      if (meant.length === 0) left.push(texts.noSuchConflict(path || '.'));
      if (!named || stamp === undefined || stamp === named.sides?.stamp) return meant;
      left.push(texts.outdatedRow(named.path));
      return [];
    }),
  );
}

/** What is not kept goes into history. */
export async function settleConflicts(
  session: Session,
  request: SettleRequest,
): Promise<{ settled: string[]; left: Problem[]; undoId: string }> {
  const { replica } = session;
  const { tree } = replica;
  const undoId = newId();
  const left: Problem[] = [];
  const settled: Settled[] = [];
  const taken = new Set<Item>();
  for (const conflict of select(session, request, left)) {
    const { path, copy, sides } = conflict;
    const hashes = { file: tree.find(path)?.local?.hash, copy: tree.find(copy)?.local?.hash };
    await unlessRefused(left, () => {
      const to = destinationOf(session, conflict, request);
      if (to && taken.has(to)) throw new ProblemError(texts.outdatedRow(path));
      if (to) rename(session, tree.ensure(copy), to);
      if (to) taken.add(to);
      settled.push({ undoId, path, copy, movedTo: to?.path, hashes, sides });
    });
  }
  const dropped = settled.flatMap(({ copy, movedTo }) => (movedTo ? [] : copy));
  if (dropped.length > 0) await removeEverywhere(session, dropped);
  if (settled.length > 0) noteSettled(replica, settled);
  return { settled: settled.map(({ path }) => path), left, undoId };
}

/** The conflicts that one request settled, the last by default. */
export function settledBy(session: Session, undoId: string | undefined): Settled[] {
  const all = readSettled(session.replica).filter(({ isReopened }) => !isReopened);
  const settled = all.filter((each) => each.undoId === (undoId ?? all.at(-1)?.undoId));
  if (settled.length === 0) throw new ProblemError(texts.nothingToUndo());
  return settled;
}

/** Puts both versions back under their names. `sync` waits until the renames have reached the server. */
export async function reopenConflicts(
  session: Session,
  archives: Archive[],
  settled: Settled[],
  sync: () => Promise<void>,
): Promise<{ reopened: string[]; left: Problem[] }> {
  const { tree } = session.replica;
  const left: Problem[] = [];
  const going = new Map<Settled, { path: string; version: string } | undefined>();
  for (const each of settled) {
    const { path, copy, movedTo, hashes, sides } = each;
    await unlessRefused(left, async () => {
      // What lost its name: the copy, the file that the copy replaced, or nothing.
      const lost = !movedTo ? copy : movedTo === path && hashes.file ? path : undefined;
      const size = sides?.[lost === copy ? 'copy' : 'file'].size;
      const versions = lost ? (await findVersions(archives, lost)).get(lost) : undefined;
      const kept = versions?.find((version) => version.size === (size ?? version.size));
      if (lost && !kept) throw new ProblemError(texts.nothingToRestore(lost));
      const moved = movedTo ? tree.find(movedTo) : undefined;
      if (tree.find(copy)?.local || (movedTo && (!moved?.local || moved.local.hash !== hashes.copy)))
        throw new ProblemError(texts.changedSinceSettled(path));
      if (moved) rename(session, moved, tree.ensure(copy));
      going.set(each, lost && kept ? { path: lost, version: kept.version } : undefined);
    });
  }
  await sync();
  const reopened: Settled[] = [];
  for (const [each, request] of going) {
    await unlessRefused(left, async () => {
      if (request) await restore(session, archives, request);
      reopened.push({ ...each, isReopened: true });
    });
  }
  noteSettled(session.replica, reopened);
  return { reopened: reopened.map(({ path }) => path), left };
}
