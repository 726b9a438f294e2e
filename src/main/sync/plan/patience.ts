import type { Step } from './planner.ts';
import { type Churn, type Entry, type Item, opposite } from './tree.ts';

/** Programs write anything smaller in one go. */
const ONE_WRITE_BYTES = 64 * 1024;
const SAME_BURST_MS = 250;
const LONGEST_WAIT_MS = 10_000;
/** Long enough for an editor to put a new file in place, or for the other half of a rename to show. */
const DELETE_WAIT_MS = 1000;

export function nextChurn(
  churn: Churn | undefined,
  before: Entry | undefined,
  now: Entry | undefined,
  at: number,
): Churn {
  const grew =
    before !== undefined &&
    now !== undefined &&
    before.inode === now.inode &&
    now.size > before.size &&
    before.size > 0;
  if (!churn || at - churn.last > (churn.growing ? 1000 : SAME_BURST_MS))
    return { first: at, last: at, count: 0, growing: false };
  // Emptying a file and filling it again is one save, not two.
  const count = before?.size === 0 ? churn.count : churn.count + 1;
  const first = at - churn.first > LONGEST_WAIT_MS + 1000 ? at : churn.first;
  return { first, last: at, count, growing: grew };
}

/** Whether it is too old to delay anything, or to count towards the next change. */
export function isStale(churn: Churn | undefined, now: number): boolean {
  return churn !== undefined && now - churn.last > 2000;
}

/** As when a backup is being put back, which shows only once the restore has reached the folder's seal. */
export function isOlderVersion(entry: Entry, agreed: Entry | undefined): boolean {
  return entry.kind === 'file' && agreed?.kind === 'file' && entry.mtime < agreed.mtime - 2000;
}

/** Such a file is about to be renamed over the real one. */
function looksTemporary({ name, parent }: Item): boolean {
  if (/^\.|te?mp|^sed\w{6}$/i.test(name)) return true;
  const stem = name.replace(/[._-][^._-]*$/, '');
  return stem !== name && parent?.children?.get(stem)?.local?.kind === 'file';
}

function quietNeeded(item: Item, entry: Entry, churn: Churn): number {
  const sizeBefore = item.base?.local.size;
  const lost = (sizeBefore ?? 0) - entry.size;
  if (lost > 0 && (entry.size === 0 || (lost > ONE_WRITE_BYTES && lost > entry.size))) return 2000;
  // Times in whole seconds come from a disk whose clock ticks that slowly.
  if (entry.size > ONE_WRITE_BYTES && entry.ctime % 1000 === 0) return 2000;
  if (churn.growing || (sizeBefore === undefined && looksTemporary(item))) return 1000;
  if (entry.size === 0) return 500;
  const backoff = churn.count === 0 ? 0 : Math.min(10 * 2 ** churn.count, SAME_BURST_MS);
  return Math.max(backoff, entry.size > ONE_WRITE_BYTES ? 100 : sizeBefore === undefined ? 10 : 0);
}

/** When a step may start: a file in mid-save waits, and so does a delete. `lastDelete` is that of any item. */
export function readyAt(item: Item, step: Step, lastDelete: number): number {
  const afterDelete = ({ churn }: Item): number =>
    churn ? Math.min(Math.max(churn.last, lastDelete) + DELETE_WAIT_MS, churn.last + LONGEST_WAIT_MS) : 0;
  if (step.do === 'remove' || step.do === 'leave') return afterDelete(item);
  // An editor may have moved the file aside only to write a new one.
  if (step.do === 'move') return item[opposite(step.on)]?.kind === 'folder' ? 0 : afterDelete(step.from);
  if (step.do !== 'copy' && step.do !== 'identify') return 0;
  const { churn } = item;
  const entry = item[step.do === 'copy' ? opposite(step.on) : step.on];
  if (!churn || !entry || entry.kind === 'folder' || entry.author) return 0;
  const afterRestore = entry === item.local && isOlderVersion(entry, item.base?.local) ? afterDelete(item) : 0;
  const quiet = churn.last + quietNeeded(item, entry, churn);
  // A file that never rests, such as a log, still goes out now and then. An emptied one does not.
  const patience = churn.growing ? LONGEST_WAIT_MS : 3000;
  return Math.max(afterRestore, entry.size === 0 ? quiet : Math.min(quiet, churn.first + patience));
}
