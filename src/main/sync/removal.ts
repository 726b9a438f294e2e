import { ProblemError } from '../../shared/problem.ts';
import { heldDeletionsChanged } from '../../shared/texts/sync-safety.ts';
import * as texts from '../../shared/texts/sync.ts';
import { inArgumentBatches } from '../server/quote.ts';
import type { Item, Tree } from './plan/tree.ts';
import type { Session } from './session.ts';
import { isStillPlanned } from './work/upload.ts';

// The user's own decisions about what goes: `remove`, and held deletions.

/** Removes items from the server, into its history; every device then follows the journal. Returns the files' count. */
export async function removeEverywhere(session: Session, paths: readonly string[]): Promise<number> {
  const { tree, committer } = session.context;
  const doomed = new Map<string, Item>();
  for (const path of paths) {
    const top = tree.find(path);
    if (!top?.parent || !(top.server || top.base)) throw new ProblemError(texts.notSynced(path));
    top.forEach((item) => doomed.set(item.path, item));
  }
  const isFolder = (item: Item): boolean => (item.server ?? item.local)?.kind === 'folder';
  const files = [...doomed.values()].filter((item) => !isFolder(item));
  const folders = [...doomed.values()].filter(isFolder).sort((a, b) => b.path.length - a.path.length);
  const seen = new Map([...doomed.values()].map((item) => [item, item.server]));
  for (const batch of inArgumentBatches(
    [...files, ...folders].map((item) => item.path),
    2,
  )) {
    const items = batch.flatMap((path) => doomed.get(path) ?? []);
    const { outcome, errors } = await committer.commit({
      write(script) {
        // An edit that arrived since the user asked beats the removal.
        for (const item of items)
          if (item.server && isStillPlanned({ item, server: seen.get(item) })) script.remove(item, item.server);
      },
    });
    if (outcome !== 'whole' && outcome !== 'empty')
      throw new ProblemError(texts.transferFailed(batch[0] ?? '', 'server', errors));
  }
  for (const item of doomed.values())
    if (!item.server) tree.amendBase(item, { removal: 'removed', deletedOn: undefined });
  return files.length;
}

export function heldDeletions(tree: Tree): Item[] {
  return [...tree.held].filter((item) => !item.local !== !item.server && !item.base?.removal);
}

/** Answers for the deletions that were held up to that number, and returns them with their vanished folders. */
export function answerDeletions({ replica }: Session, answer: 'confirm' | 'reject', upTo: number): Set<Item> {
  const { tree, state } = replica;
  const held = heldDeletions(tree);
  const shown = held.filter(({ base }) => (base?.held ?? 0) <= upTo);
  if (shown.length === 0) throw new ProblemError(held.length > 0 ? heldDeletionsChanged() : texts.nothingHeld());
  const answered = new Set(
    shown.flatMap((item) => [item, ...item.ancestors().filter((folder) => !folder.local || !folder.server)]),
  );
  for (const item of answered) {
    if (answer === 'confirm') tree.amendBase(item, { removal: 'removed', held: undefined });
    else tree.setBase(item, undefined);
  }
  state.notes.deletions = { ...state.notes.deletions, recent: [], holding: shown.length < held.length };
  return answered;
}
