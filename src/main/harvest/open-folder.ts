import { existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { HarvestRequest } from '../../shared/harvest.ts';
import { ProblemError } from '../../shared/problem.ts';
import * as problems from '../../shared/texts/harvest-problems.ts';
import { type ProcessLock, tryProcessLock } from '../platform/process-lock.ts';
import type { RedisAddress } from './address.ts';
import { PRIVATE_FOLDER, replaceFile } from './files.ts';
import { JobFolder, OWN_FOLDER, removeStepsAfter } from './job-folder.ts';
import { indexKeys, type KeyIndex } from './key-list.ts';
import { Ledger } from './ledger.ts';
import { KEY_FILES } from './publish.ts';
import { loadState, type SavedState } from './saved-state.ts';

const RESULT_NAMES = ['final.res', 'final.jsonl', ...Object.values(KEY_FILES)];

/** Results of some other tool, or of a harvest whose memory is gone, are never overwritten. */
function refuseForeignResults(root: string): void {
  const steps = existsSync(join(root, 'steps')) ? readdirSync(join(root, 'steps')) : [];
  const names = [...RESULT_NAMES, ...steps.map((name) => join('steps', name))];
  const taken = names.map((name) => join(root, name)).find(existsSync);
  if (taken) throw new ProblemError(problems.foreignResults(taken));
}

export function lockFolder(root: string): ProcessLock {
  if (!existsSync(join(root, OWN_FOLDER))) refuseForeignResults(root);
  mkdirSync(join(root, OWN_FOLDER), { recursive: true, mode: PRIVATE_FOLDER });
  const lock = tryProcessLock(join(root, OWN_FOLDER, 'lock'));
  if (!lock) throw new ProblemError(problems.folderBusy(root));
  return lock;
}

export interface Opening {
  request: HarvestRequest;
  address: RedisAddress;
  /** The keys that the request names. Nothing is read until it is iterated. */
  keys?: AsyncIterable<string>;
  onListed(total: number): void;
}

/** Opens the job in a locked folder, or begins one. */
export async function openFolder(opening: Opening): Promise<JobFolder> {
  const { request, address, keys } = opening;
  const root = request.out;
  const stateFile = join(root, OWN_FOLDER, 'state');
  if (!existsSync(stateFile)) {
    refuseForeignResults(root);
    return begin(opening, await copyKeys(opening));
  }
  const saved = loadState(stateFile);
  const { record } = saved;
  // A run that never had a round, as with a refused login or an empty list, has no claim to the folder.
  if (record.steps.length === 0 && keys) return restart(opening, saved);

  const isSameList = request.keysFile
    ? (await indexKeys(keys!, () => {})).sha256 === record.index.sha256
    : !request.match || request.match === record.match;
  if (!isSameList) throw new ProblemError(problems.otherKeyList(root));
  if (record.server !== address.shown && new Ledger(saved.entries).counts.found === 0) {
    // The user follows the advice to check the address. Nothing is lost, and the old nils say nothing of this server.
    return restart(opening, saved, request.match ? undefined : record.index);
  }
  if (record.database !== address.database) throw new ProblemError(problems.otherDatabase(root, record.database));
  if (request.format && request.format !== record.format)
    throw new ProblemError(problems.otherFormat(root, record.format));
  record.server = address.shown;
  return new JobFolder(root, saved);
}

async function restart(opening: Opening, { record }: SavedState, index?: KeyIndex): Promise<JobFolder> {
  const root = opening.request.out;
  for (const name of RESULT_NAMES) rmSync(join(root, name), { force: true });
  if (index)
    return begin(
      {
        ...opening,
        request: { ...opening.request, format: opening.request.format ?? record.format, match: record.match },
      },
      index,
    );
  // The old state must not outlive the list that it describes.
  removeStepsAfter(root, 0);
  rmSync(join(root, OWN_FOLDER, 'state'));
  return begin(opening, await copyKeys(opening));
}

function copyKeys({ request, keys, onListed }: Opening): Promise<KeyIndex> {
  if (!keys) throw new ProblemError(problems.oneKeySource());
  const file = join(request.out, OWN_FOLDER, 'keys');
  return replaceFile(file, `${file}.draft`, (draft) =>
    indexKeys(keys, (bytes, total) => {
      writeFileSync(draft.fd, bytes);
      if (!request.match) onListed(total);
    }),
  );
}

async function begin({ request, address }: Opening, index: KeyIndex): Promise<JobFolder> {
  const { match, format = 'tsv' } = request;
  const record = {
    index,
    match,
    format,
    server: address.shown,
    database: address.database,
    steps: [],
    published: false,
  };
  const folder = new JobFolder(request.out, { record, entries: new Uint16Array(index.total) });
  await folder.save();
  return folder;
}
