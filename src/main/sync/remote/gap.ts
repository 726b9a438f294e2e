import { markRemovalsFromHistory } from '../history/archive.ts';
import { Fates } from '../history/fates.ts';
import { composed, type Tree } from '../plan/tree.ts';
import type { Replica } from '../replica.ts';
import type { Cursor } from '../state.ts';
import type { Context } from '../work/context.ts';
import { isAsPut, sentEntry } from './apply-record.ts';
import { readChanges, type Recorded } from './changes.ts';

// The journal is short, and a commit that is killed writes nothing there. The lasting record makes up for both.

/** Marks what was renamed or removed on purpose, as opposed to by an accident on the server. */
function markFates(tree: Tree, commits: Recorded[]): void {
  const fates = new Fates(commits);
  for (const origin of fates.origins) {
    const [item, { path, isRemoved }] = [tree.find(origin), fates.of(origin)];
    if (!item?.base || item.server || (path === origin && !isRemoved)) continue;
    const now = isRemoved ? undefined : tree.find(path)?.server;
    const server = now?.kind === item.base.server.kind ? { ...item.base.server, inode: now.inode } : item.base.server;
    tree.amendBase(item, isRemoved ? { removal: 'removed', deletedOn: undefined } : { removal: 'moved', server });
  }
}

/** Agrees on uploads of ours that arrived although their commit was killed. */
function agreeOnOwn({ tree, root }: Pick<Context, 'tree' | 'root'>, commits: Recorded[]): void {
  for (const change of commits.filter(({ id }) => root.seal?.hasMade(id)).flatMap(({ changes }) => changes)) {
    const item = change.do === 'put' ? tree.find(change.path) : undefined;
    const server = item?.server;
    if (change.do !== 'put' || !change.source || !item || server?.kind !== 'file' || server.hash) continue;
    if (server === item.base?.server || !isAsPut(change, server, 1)) continue;
    // The server's file is still hashed before it is trusted to be ours.
    tree.setBase(item, { local: sentEntry(change, server), server: { ...server, stamp: '', hash: change.hash } });
  }
}

/** Lists the server after a gap that began after the record `after`. Returns whether the server was rolled back. */
export async function bridgeGap(
  context: Pick<Context, 'server' | 'tree' | 'view' | 'root'>,
  replica: Pick<Replica, 'choices' | 'state'>,
  after: Cursor,
): Promise<boolean> {
  const { server, tree, view } = context;
  const startedAt = server.now();
  const recorded = await readChanges(server, after.number);
  const [first] = recorded;
  if (first?.number === after.number && after.id !== '' && first.id !== after.id) return true;
  const missed = recorded.filter(({ number }) => number > after.number);
  for (const change of missed.flatMap(({ changes }) => changes)) {
    if (change.do === 'move') replica.choices.followMove(composed(change.from), composed(change.path));
    if (change.do === 'remove') replica.choices.followRemoval(composed(change.path));
  }
  await view.listAll();
  markFates(tree, missed);
  agreeOnOwn(context, missed);
  if (missed[0]?.number !== after.number + 1)
    await markRemovalsFromHistory(server, tree, replica.state.notes.caughtUpAt ?? startedAt);
  return false;
}
