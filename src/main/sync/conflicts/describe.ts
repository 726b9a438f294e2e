import type { Activity, Conflict, ConflictSide, ConflictSides } from '../../../shared/control/sync.ts';
import { namesDevice, readConflictName } from '../plan/conflict-names.ts';
import { childPath, type Entry, type Item } from '../plan/tree.ts';
import { UNKNOWN_AUTHOR } from '../remote/commit-script.ts';
import type { Replica } from '../replica.ts';
import { readSettled } from './settled.ts';

/** The commit that makes a conflict copy also writes the file, a moment later. */
const SAME_COMMIT_MS = 250;

/** An item's last transfer, as far back as the recent activity goes. A later one has a higher `order`. */
type LastTransfer = (item: Item) => { direction: Activity['direction']; order: number } | undefined;

function isUnsentEdit({ local, server, base }: Item): boolean {
  if (!base) return !server;
  return local?.hash
    ? local.hash !== base.local.hash
    : local?.size !== base.local.size || local.mtime !== base.local.mtime;
}

/** Both times must say so: a change of mode moves only the ctime, and another computer's clock only the mtime. */
function wasWrittenAfter(file: Entry | undefined, copy: Entry | undefined): boolean {
  return Boolean(file && copy && file.ctime > copy.ctime + SAME_COMMIT_MS && file.mtime > copy.ctime);
}

function sideOf(device: string, isFromHere: boolean, { mtime, size }: Entry): ConflictSide {
  return { device, isFromHere, time: new Date(mtime).toISOString(), size };
}

function sidesOf(file: Item, copy: Item, device: string, lastTransfer: LastTransfer): ConflictSides | undefined {
  if (!file.local || !copy.local || file.local.kind === 'folder') return undefined;
  const isUnsent = isUnsentEdit(file);
  const author = isUnsent ? device : (file.base?.server.author ?? UNKNOWN_AUTHOR);
  const [ofFile, ofCopy] = [lastTransfer(file), lastTransfer(copy)];
  const wasSentAfter = ofFile?.direction === 'up' && ofFile.order > (ofCopy?.order ?? Infinity);
  const isLater =
    (isUnsent && Boolean(copy.base)) || wasSentAfter || wasWrittenAfter(file.base?.server, copy.base?.server);
  // Another computer may have our name. What it wrote came here as a download, and we cannot conflict with ourselves.
  const fileIsOurs = isUnsent || (author === device && ofFile?.direction !== 'down');
  const copyIsOurs = namesDevice(copy, device) && (!fileIsOurs || isLater || !copy.base || ofCopy?.direction === 'up');
  const isEditedSince = isLater || (fileIsOurs && copyIsOurs);
  const mine = copyIsOurs && !fileIsOurs ? 'copy' : 'file';
  return {
    file: sideOf(author, fileIsOurs, file.local),
    copy: sideOf(readConflictName(copy)?.device ?? UNKNOWN_AUTHOR, copyIsOurs, copy.local),
    mine,
    isEditedSince,
    stamp: [mine, file.local.size, file.local.mtime, copy.local.size, copy.local.mtime].join(' '),
  };
}

/** The open conflicts, with who wrote each version. */
export function describeConflicts(replica: Replica, device: string): Conflict[] {
  if (replica.conflictCopies.size === 0) return [];
  const reopened = new Map(
    readSettled(replica).flatMap((each) => (each.isReopened ? [[each.copy, each] as const] : [])),
  );
  const recent = replica.repairing(() => replica.state.recentActivity(1000)).reverse();
  const transfers = new Map(recent.map(({ path, direction }, order) => [path, { direction, order }]));
  const lastTransfer: LastTransfer = ({ path }) => transfers.get(path);
  return [...replica.conflictCopies].flatMap((copy) => {
    const label = readConflictName(copy);
    if (!label) return [];
    const file = copy.parent?.children?.get(label.original);
    // Reopening a conflict writes its versions anew, which does not make them this computer's.
    const before = reopened.get(copy.path);
    const isAsBefore = before && before.hashes.file === file?.local?.hash && before.hashes.copy === copy.local?.hash;
    const sides = isAsBefore ? before.sides : file && sidesOf(file, copy, device, lastTransfer);
    return { path: childPath(copy.parent?.path ?? '', label.original), copy: copy.path, device: label.device, sides };
  });
}
