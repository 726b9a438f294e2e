import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { FeatureContext } from '../../platform/feature.ts';
import { lineageOf, type Server } from '../../server/server.ts';
import { GitIndexes } from '../git/indexes.ts';
import { LocalRoot, MARKER } from '../local/root.ts';
import { Scanner } from '../local/scanner.ts';
import { Seal } from '../local/seal.ts';
import { Choices } from '../plan/choices.ts';
import type { Observing } from '../plan/observer.ts';
import { Tree } from '../plan/tree.ts';
import { joinRecoveries, judgeFolder, recover } from '../recovery.ts';
import { RecordApplier } from '../remote/apply-record.ts';
import { Follower } from '../remote/follower.ts';
import { bridgeGap } from '../remote/gap.ts';
import { ServerView } from '../remote/server-view.ts';
import type { Notes, State } from '../state.ts';
import { comingPatterns } from './coming-patterns.ts';
import type { Sides } from './dry-run.ts';

// Looks at both sides as a session does when it starts, but in a tree of its own, and saves nothing.

/** Whether the stored agreements were made with this server's folder. */
export function isKnownServer(notes: Notes, server: Server): boolean {
  return (
    Boolean(server.facts.marked) && notes.serverRoot === `${lineageOf(server.facts.epoch)} ${server.anchor?.inode}`
  );
}

async function prepare(
  { settings }: FeatureContext,
  folder: string,
  server: Server,
  tree: Tree,
  notes?: Notes,
): Promise<Observing & { choices: Choices }> {
  let leftOut = settings.current['sync.exclude'];
  const choices = new Choices(
    structuredClone(notes?.choices) ?? { identities: {}, strays: [], patterns: [] },
    { get: () => leftOut, set: (folders) => (leftOut = folders) },
    await comingPatterns(folder, server, tree),
  );
  return {
    tree,
    choices,
    get rules() {
      return choices.rules;
    },
    lastDelete: 0,
    onFolder(side, path, entry) {
      // A cancelled preview hangs up, and that ends the scan too.
      server.link.signal.throwIfAborted();
      choices.seeFolder(side, path, entry);
    },
  };
}

async function scan(root: LocalRoot, shared: Observing): Promise<Scanner> {
  const scanner = new Scanner(root, shared, () => {});
  scanner.hint('', 'all');
  await scanner.scan();
  return scanner;
}

/** Replays the journal. Returns false if the server has gone back in time, after which sync merges. */
async function catchUp(server: Server, notes: Notes, applier: RecordApplier): Promise<boolean> {
  if (server.facts.format === '1') {
    // Its journal is read only once the store has been upgraded, which a preview must not do. History tells as much.
    notes.gapAfter ??= notes.cursor;
    return true;
  }
  if ((await server.run('(read_head && is_sealed)')).status !== 0) return false;
  let wasRolledBack = false;
  await new Follower(server, notes, applier, { onRecords() {}, onGap() {} }).start(() => (wasRolledBack = true));
  return !wasRolledBack;
}

/** Nothing, if the agreements do not hold for these folders. `state` is changed in memory only. */
export async function surveyKnownPair(
  context: FeatureContext,
  state: State,
  folder: string,
  server: Server,
): Promise<Sides | undefined> {
  const { notes } = state;
  if (!isKnownServer(notes, server) || !existsSync(join(folder, MARKER))) return undefined;
  const root = new LocalRoot(folder);
  const seal = new Seal(root.path, notes.seal?.name ?? '', context.home.root);
  const verdict = judgeFolder(notes, seal.found, String(root.inode));
  if (verdict === 'another') return undefined;
  if (verdict !== 'same') notes.recovery = joinRecoveries(notes.recovery, verdict);

  const tree = new Tree();
  const gitIndexes = new GitIndexes(root, tree, { read: (name) => state.read(name), write() {} });
  tree.onLocalChange = (item) => gitIndexes.onLocalChange(item);
  await state.load(tree);
  const shared = await prepare(context, folder, server, tree, notes);
  const scanner = await scan(root, shared);
  // Only now: a running engine moves the seal on, which the scan would take for a restored backup.
  root.seal = seal;
  const view = new ServerView(server, shared);
  const replica = Object.assign(shared, { state, root });
  if (!(await catchUp(server, notes, new RecordApplier(replica, view)))) return undefined;
  const sides = { tree, root, server, view, deletionLog: notes.deletions, scan: { scanner, shared } };
  if (!notes.gapAfter) await view.listAll();
  else if (await bridgeGap(sides, replica, notes.gapAfter)) return undefined;
  if (notes.recovery) await recover(sides, notes.recovery);
  gitIndexes.followChanges();
  return sides;
}

export async function surveyNewPair(
  context: FeatureContext,
  notes: Notes | undefined,
  folder: string,
  server: Server,
): Promise<Sides> {
  const tree = new Tree();
  const shared = await prepare(context, folder, server, tree, notes);
  const root = existsSync(folder) ? new LocalRoot(folder, { needsMarker: false }) : undefined;
  if (root) await scan(root, shared);
  if (server.facts.anchor === server.facts.root) await new ServerView(server, shared).listAll();
  return { tree, root, server, deletionLog: { recent: [], holding: false } };
}
