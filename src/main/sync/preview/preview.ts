import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Forecast, Preview } from '../../../shared/control/sync.ts';
import type { FeatureContext } from '../../platform/feature.ts';
import type { Server } from '../../server/server.ts';
import { Tree } from '../plan/tree.ts';
import { readDeviceNotes } from '../remote/store-notes.ts';
import { isSameFolder, nearestExisting, type Pairing, proposeDeletions } from '../setup.ts';
import { isDamagedDatabase, State } from '../state.ts';
import { roomIn, spaceOf } from '../work/room.ts';
import { countIn, DryRun, noFiles } from './dry-run.ts';
import { isKnownServer, surveyKnownPair, surveyNewPair } from './survey.ts';

async function bytesLacking(
  server: Server,
  folder: string,
  { bytesNeeded }: Forecast,
): Promise<Preview['bytesLacking']> {
  const here = nearestExisting(folder);
  const shareDisk = server.isThisComputer && statSync(here).dev === statSync(server.facts.anchor).dev;
  const lacking = (needed: number, room: number): number =>
    needed > 0 ? Math.max(0, (shareDisk ? bytesNeeded.local + bytesNeeded.server : needed) - room) : 0;
  return {
    local: lacking(bytesNeeded.local, roomIn(spaceOf(here))),
    server: lacking(bytesNeeded.server, roomIn(await server.space())),
  };
}

/** A computer knows its own note by its seal, which the state names, and which lies in the folder if that was lost. */
async function otherDevices(server: Server, state: State | undefined, folder: string): Promise<string[]> {
  const isOurs = (seal: string): boolean =>
    seal === state?.notes.seal?.name || existsSync(join(folder, `.syncbox-seal-${seal}`));
  return (await readDeviceNotes(server)).flatMap(({ name, seal }) => (seal && !isOurs(seal) ? name : []));
}

async function staysBehind(
  { settings: { current } }: FeatureContext,
  state: State,
  pairing: Pairing,
  server: Server,
): Promise<Preview['staysBehind']> {
  const old = current['sync.server'];
  if (!old || old === pairing['sync.server'] || !state.notes.serverRoot || isKnownServer(state.notes, server))
    return undefined;
  const [tree, deletedHere] = [new Tree(), noFiles()];
  await state.load(tree);
  tree.root.forEach((item) => {
    if (item.base?.deletedOn === 'local' && item.base.server.kind !== 'folder') countIn(deletedHere, item);
  });
  return { server: old, leftOut: current['sync.exclude'], deletedHere };
}

async function previewWith(
  context: FeatureContext,
  state: State | undefined,
  pairing: Pairing,
  server: Server,
): Promise<Omit<Preview, 'deletions' | 'othersKeep'>> {
  const { 'sync.folder': folder, 'sync.device': device, 'sync.deletions': deletions } = pairing;
  const hasNothingToMove = isSameFolder(server, folder);
  const known = state && !hasNothingToMove ? await surveyKnownPair(context, state, folder, server) : undefined;
  const sides = hasNothingToMove
    ? { tree: new Tree(), server, deletionLog: { recent: [], holding: false } }
    : (known ?? (await surveyNewPair(context, state?.notes, folder, server)));
  const forecast = await new DryRun(sides, { deletions, device }).run();
  return {
    ...forecast,
    folder,
    server: pairing['sync.server'],
    device,
    isKnownPair: known !== undefined,
    bytesLacking: await bytesLacking(server, folder, forecast),
    otherDevices: await otherDevices(server, state, folder),
    staysBehind: state && (await staysBehind(context, state, pairing, server)),
  };
}

/** What would happen if this pairing were saved now. Without `chosen`, in the deletion mode that it proposes. */
export async function preview(
  context: FeatureContext,
  pairing: Pairing,
  chosen: Preview['deletions'] | undefined,
  server: Server,
): Promise<Preview> {
  const proposal = await proposeDeletions(server, context.settings.current);
  const toSave = { ...pairing, 'sync.deletions': chosen ?? proposal.deletions };
  let state: State | undefined;
  try {
    state = new State(context.home);
    return { ...proposal, ...(await previewWith(context, state, toSave, server)) };
  } catch (error) {
    // Sync sets a damaged state aside, and merges.
    if (!isDamagedDatabase(error)) throw error;
    return { ...proposal, ...(await previewWith(context, undefined, toSave, server)) };
  } finally {
    state?.close();
  }
}
