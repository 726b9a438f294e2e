import { ProblemError } from '../../../shared/problem.ts';
import * as texts from '../../../shared/texts/sync.ts';
import type { Server } from '../../server/server.ts';
import { parseStatRecord, relativePath, splitRecords, type StatRecord } from '../../server/stat-records.ts';
import { MARKER } from '../local/root.ts';
import type { Sighting, Unusable } from '../plan/observer.ts';
import type { Tree } from '../plan/tree.ts';
import { forEachInSlices } from '../time-slices.ts';
import { isSafePath } from './journal.ts';

/** What a look found, by the folder that holds it. Paths are spelled as on the server. */
export type Listing = Map<string, Sighting[]>;

/** Failures that the listing accounts for: an unreadable folder is marked in it, and a vanished name is gone. */
const EXPLAINED = /(Permission denied|No such file or directory|Not a directory|Too many levels of symbolic links)$/;
/** BusyBox prints a name's newlines as they are, so only lines that end a message are judged. */
const MESSAGE_END = /: [A-Z][A-Za-z/ -]+$/;

export function splitPath(path: string): [folder: string, name: string] {
  const cut = path.lastIndexOf('/');
  return [path.slice(0, Math.max(cut, 0)), path.slice(cut + 1)];
}

export function sightingOf(record: StatRecord): Sighting {
  const { kind, size, mtime, ctime, mode, inode, stamp } = record;
  const [, name] = splitPath(record.path);
  if (!record.validName) return { kind: 'unusable', name, isFolder: kind === 'folder', problem: texts.invalidName };
  if (kind === 'special') return { kind: 'unusable', name, isFolder: false, problem: texts.specialFile };
  return { kind, name, size, mtime, ctime, mode, inode, hash: undefined, stamp, author: undefined };
}

/** The tree's own entry where that is still true, so that a full listing is no second copy of the tree. */
function knownOrNew(tree: Tree, record: StatRecord): Sighting {
  const known = tree.find(record.path)?.server;
  const isSame = known?.stamp === record.stamp && record.validName && known.name === splitPath(record.path)[1];
  return isSame ? known : sightingOf(record);
}

/** Runs `walk` or `examine` in the server's folder. Throws unless what is missing from the result is really gone. */
export async function readListing(server: Server, tree: Tree, command: string): Promise<Listing> {
  const { output, errors } = await server.run(`must_be_sealed=${server.isOpen ? 'yes' : ''}; in_root ${command}`);
  const listing: Listing = new Map();
  const landmarks: StatRecord[] = [];
  const rootDevice = server.anchor?.device;
  const add = (path: string, sighting: Sighting): void => {
    const [folder] = splitPath(path);
    if (isSafePath(path) && !listing.get(folder)?.push(sighting)) listing.set(folder, [sighting]);
  };
  const unusableFolder = (path: string, problem: Unusable['problem']): void =>
    add(path, { kind: 'unusable', name: splitPath(path)[1], isFolder: true, problem });
  let isRootUnreadable = false;

  await forEachInSlices(splitRecords(output), (line) => {
    if (line[0] === 0x21) {
      const path = relativePath(line.toString('utf8', 1));
      isRootUnreadable ||= path === '';
      return unusableFolder(path, (shown) => texts.unreadable(shown, 'server', 'EACCES'));
    }
    const record = parseStatRecord(line);
    if (!record) throw new ProblemError(texts.listingFailed(line.toString().slice(0, 200)));
    if (record.device === '') landmarks.push(record);
    else if (record.kind === 'folder' && record.device !== rootDevice)
      unusableFolder(record.path, (shown) => texts.otherDisk(shown, 'server'));
    else add(record.path, knownOrNew(tree, record));
  });

  const isOurs = ({ path, inode, kind }: StatRecord): boolean =>
    path === '' ? inode === server.anchor?.inode : path === MARKER && kind === 'file';
  // A folder that is only previewed has no marker yet.
  if (landmarks.length < (server.facts.marked ? 4 : 2) || !landmarks.every(isOurs))
    throw new ProblemError(texts.serverFolderMissing(server.facts.root));
  const unexplained = errors
    .split('\n')
    .find((line) => (MESSAGE_END.test(line) ? !EXPLAINED.test(line) : /signal|Killed|not found/.test(line)));
  if (unexplained || isRootUnreadable) throw new ProblemError(texts.listingFailed(unexplained ?? errors));
  return listing;
}
