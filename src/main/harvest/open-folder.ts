import { existsSync, mkdirSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { HarvestRequest } from '../../shared/harvest.ts';
import { ProblemError } from '../../shared/problem.ts';
import * as problems from '../../shared/texts/harvest-folder.ts';
import { type ProcessLock, tryProcessLock } from '../platform/process-lock.ts';
import type { RedisAddress } from './address.ts';
import { PRIVATE_FOLDER } from './files.ts';
import { clashOf, isServerOf, shapeOf } from './folder-match.ts';
import { finalName, freshRoot, OWN_FOLDER, ownFile, resultNames } from './folder-names.ts';
import { JobFolder, removeStepsAfter } from './job-folder.ts';
import { isOpen, tallyOf } from './ledger.ts';
import type { OfferedKeys } from './offered-keys.ts';
import { finishReplacing } from './replace-results.ts';
import { type JobRecord, type SavedState, stateIn } from './saved-state.ts';

type Listing = Pick<JobRecord, 'index' | 'match'>;

export interface Opening {
  request: HarvestRequest;
  address: RedisAddress;
  keys: OfferedKeys;
}

export interface Opened {
  folder: JobFolder;
  /** Set if this is a fresh reading: the keys that the results it is to replace left unresolved. */
  replaces?: { unresolved: number };
  /** It was begun because the key list had changed. */
  hasNewKeys?: boolean;
}

function refuseExisting(root: string, names: string[]): void {
  const taken = names.map((name) => join(root, name)).find(existsSync);
  if (taken) throw new ProblemError(problems.foreignResults(taken));
}

/** Results of some other tool, or of a harvest whose memory is gone, are never overwritten. */
function refuseForeignResults(request: HarvestRequest): void {
  const { out } = request;
  const steps = existsSync(join(out, 'steps')) ? readdirSync(join(out, 'steps')) : [];
  refuseExisting(out, [...resultNames(shapeOf(request).format), ...steps.map((name) => join('steps', name))]);
}

export function lockFolder(request: HarvestRequest): ProcessLock {
  const { out } = request;
  if (!existsSync(join(out, OWN_FOLDER))) refuseForeignResults(request);
  mkdirSync(join(out, OWN_FOLDER), { recursive: true, mode: PRIVATE_FOLDER });
  const lock = tryProcessLock(ownFile(out, 'lock'));
  if (!lock) throw new ProblemError(problems.folderBusy(out));
  return lock;
}

/** Opens the job in a locked folder, or begins one. */
export async function openFolder(opening: Opening): Promise<Opened> {
  const { request, keys } = opening;
  await finishReplacing(request.out);
  try {
    const saved = stateIn(request.out);
    if (saved) return (await resumeFresh(opening, saved)) ?? (await reopen(opening, saved));
    refuseForeignResults(request);
    const listing = await keys.list();
    keys.moveTo(request.out);
    return { folder: await begin(request.out, opening, listing) };
  } finally {
    keys.discard();
  }
}

/** `--fresh` goes on with a reading that was cut short, or one on a flaky server might never get to its end. */
const wantsAnother = ({ fresh }: HarvestRequest, { entries }: SavedState): boolean =>
  fresh === true && !entries.some(isOpen);

async function resumeFresh({ request, address, keys }: Opening, old: SavedState): Promise<Opened | undefined> {
  const saved = stateIn(freshRoot(request.out));
  if (!saved || wantsAnother(request, saved)) return undefined;
  const { record } = saved;
  // Nothing was read, and a pattern's keys may have changed since.
  if (record.steps.length === 0 && request.fresh === true) return undefined;
  if (!isServerOf(record, address) || clashOf(record, request, address) || !(await keys.areThoseOf(record)))
    return undefined;
  return { folder: new JobFolder(freshRoot(request.out), saved), replaces: tallyOf(old.entries) };
}

async function reopen(opening: Opening, saved: SavedState): Promise<Opened> {
  const { request, address, keys } = opening;
  const { record, entries } = saved;
  const { out, fresh } = request;
  const { found, unresolved } = tallyOf(entries);
  // A run that never had a round, as with a refused login or an empty list, has no claim to the folder.
  if (record.steps.length === 0 && (keys.areNamed || fresh)) return restart(opening, record, await keys.list(record));
  if (wantsAnother(request, saved)) return beginFresh(opening, saved);
  if (!(await keys.areThoseOf(record))) {
    if (fresh) return { ...(await beginFresh(opening, saved)), hasNewKeys: true };
    throw new ProblemError(problems.otherKeyList(out));
  }
  const isSameHost = isServerOf(record, address);
  if (found === 0 && record.server !== address.shown) {
    // The user follows the advice to check the address. Nothing is lost, and the old nils say nothing of this server.
    return restart(opening, record, request.match ? await keys.list() : undefined);
  }
  // A job in progress may follow its server to another host. A finished one would pass old values off as that host's.
  const mayMove = unresolved > 0 && fresh !== true;
  const clash =
    clashOf(record, request, address) ?? (isSameHost || mayMove ? undefined : problems.otherServer(out, record.server));
  if (clash && fresh) return beginFresh(opening, saved);
  if (clash) throw new ProblemError(clash);
  record.server = address.shown;
  return { folder: new JobFolder(out, saved) };
}

/** The user may have made a `final.csv` of their own from the results. */
function refuseOtherFinal(request: HarvestRequest, record: JobRecord): void {
  const { format } = shapeOf(request, record);
  if (format !== record.format) refuseExisting(request.out, [finalName(format)]);
}

/** Begins again in a folder that holds no value. Without a `listing`, its keys stay. */
async function restart(opening: Opening, record: JobRecord, listing?: Listing): Promise<Opened> {
  const { out } = opening.request;
  refuseOtherFinal(opening.request, record);
  for (const name of resultNames(record.format)) rmSync(join(out, name), { force: true });
  removeStepsAfter(out, record.format, 0);
  rmSync(freshRoot(out), { recursive: true, force: true });
  if (listing) {
    // The old state must not outlive the list that it describes.
    rmSync(ownFile(out, 'state'));
    opening.keys.moveTo(out);
  }
  return { folder: await begin(out, opening, listing ?? record, record) };
}

async function beginFresh(opening: Opening, { record, entries }: SavedState): Promise<Opened> {
  const { request, keys } = opening;
  const root = freshRoot(request.out);
  refuseOtherFinal(request, record);
  const listing = await keys.list(record);
  // More likely the work of a failed export than a wish for empty results.
  if (request.keysFile && listing.index.total === 0) throw new ProblemError(problems.emptyFreshList(request.out));
  rmSync(ownFile(root, 'state'), { force: true });
  rmSync(root, { recursive: true, force: true });
  mkdirSync(join(root, OWN_FOLDER), { recursive: true, mode: PRIVATE_FOLDER });
  keys.moveTo(root);
  return { folder: await begin(root, opening, listing, record), replaces: tallyOf(entries) };
}

async function begin(
  root: string,
  { request, address }: Opening,
  listing: Listing,
  earlier?: JobRecord,
): Promise<JobFolder> {
  const { index, match } = listing;
  const record = {
    index,
    match,
    ...shapeOf(request, earlier),
    server: address.shown,
    database: address.database,
    steps: [],
    published: false,
  };
  const folder = new JobFolder(root, { record, entries: new Uint16Array(index.total) });
  await folder.save();
  return folder;
}
