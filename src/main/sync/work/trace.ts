import { readdirSync } from 'node:fs';
import { extname } from 'node:path/posix';
import { here } from '../../server/quote.ts';
import { statOf } from '../local/disk.ts';
import { LARGE_FILE_BYTES } from '../plan/planner.ts';
import type { Observing } from '../plan/observer.ts';
import { childPath, composed, type Entry, type Item } from '../plan/tree.ts';
import { timeSlices } from '../time-slices.ts';
import type { Context } from './context.ts';

// A name that vanished here was not always deleted. These find where it went, where the inode alone cannot tell.

const COMPARED = { bytes: 256 * 1024, files: 50 };
/** How network disks delete a file that is open. */
const DELETED_BUT_OPEN = /^\.(?:nfs|fuse_hidden)/;
const MARGIN_MS = 60_000;

/** Those of `vanished` that now lie in a place which the user chose not to sync, or under a name that is litter. */
export async function movedOutOfSight(
  { root, tree }: Pick<Context, 'root' | 'tree'>,
  { rules }: Observing,
  vanished: Item[],
): Promise<Item[]> {
  const sought = new Map(
    vanished
      .flatMap((item) => [item, ...item.ancestors().filter(({ local }) => !local)])
      .map((item) => [item.base?.local.inode, item]),
  );
  // A rename changes its new folder's ctime, which spares a look at each file in the others.
  const earliest = vanished.reduce((time, { churn }) => Math.min(time, churn?.first ?? -Infinity), Infinity);
  const since = Date.now() - (performance.now() - earliest) - MARGIN_MS;
  const found: Item[] = [];
  const breathe = timeSlices();
  const search = async (path: string, isInside: boolean): Promise<void> => {
    const folder = `${root.path}/${path}`;
    const hasChanged = (statOf(folder)?.ctimeMs ?? 0) >= since;
    for (const entry of readdirSync(folder, { withFileTypes: true })) {
      const inner = childPath(path, entry.name);
      const reason = isInside ? 'pattern' : rules.reasonToIgnore(composed(inner), entry.isDirectory());
      if (
        !reason ||
        (reason !== 'pattern' && reason !== 'left-out' && (entry.isDirectory() || DELETED_BUT_OPEN.test(entry.name)))
      )
        continue;
      const stats = hasChanged ? statOf(`${folder}/${entry.name}`) : undefined;
      const item = stats && sought.get(stats.ino);
      if (item && item.base?.local.born === stats.birthtimeMs) found.push(item);
      else if (entry.isDirectory()) await search(inner, true).catch(() => {});
    }
    await breathe();
  };
  const parents = vanished.flatMap(({ parent }) => (parent && tree.hidesIgnored.has(parent) ? parent : []));
  for (const folder of new Set([...tree.hidesChosen, ...parents]))
    await search(folder.pathOn('local'), false).catch(() => {});
  return found;
}

/** The share of the larger text that lies in lines which both have. */
function likeness(one: string, other: string): number {
  const lines = new Set(other.split('\n'));
  const shared = [...new Set(one.split('\n'))].reduce((sum, line) => sum + (lines.has(line) ? line.length + 1 : 0), 0);
  return shared / Math.max(one.length, other.length);
}

/** Those of `vanished` whose content, whole or for the most part, is in one of the `arrivals`. */
export async function renamedAndSaved(
  { scanner, server }: Pick<Context, 'scanner' | 'server'>,
  vanished: Item[],
  arrivals: Item[],
): Promise<Item[]> {
  const contentOf = (item: Item, entry: Entry): string | undefined => {
    try {
      return entry.size <= LARGE_FILE_BYTES && !entry.journal
        ? scanner.read(item, entry)?.toString('latin1')
        : undefined;
    } catch {
      return undefined;
    }
  };
  const files = arrivals.flatMap((item) =>
    item.local?.kind === 'file' && item.local.size > 0 ? { item, entry: item.local } : [],
  );
  const sizes = new Set(vanished.map(({ base }) => base?.local.size));
  const copies = new Set<string | undefined>();
  for (const { item, entry } of files.filter(({ entry }) => sizes.has(entry.size))) {
    if (!entry.hash) contentOf(item, entry);
    copies.add(entry.hash ?? `${entry.size} ${entry.mtime}`);
  }
  const found: Item[] = [];
  let comparisons = 0;
  for (const item of vanished) {
    const was = item.base?.local;
    if (was?.kind !== 'file') continue;
    if (copies.has(was.hash) || copies.has(`${was.size} ${was.mtime}`)) found.push(item);
    else if (was.size <= COMPARED.bytes && comparisons++ < COMPARED.files) {
      const near = files.filter(
        ({ item: other, entry }) =>
          entry.size <= COMPARED.bytes &&
          (other.name === item.name || (other.parent === item.parent && extname(other.name) === extname(item.name))),
      );
      if (near.length === 0) continue;
      const file = here(item.pathOn('server'));
      const { output } = await server.run(`cd "$root" && [ -f ${file} ] && head -c ${COMPARED.bytes} ${file}`);
      const old = output.toString('latin1');
      if (near.slice(0, COMPARED.files).some((other) => likeness(old, contentOf(other.item, other.entry) ?? '') >= 0.5))
        found.push(item);
    }
  }
  return found;
}
