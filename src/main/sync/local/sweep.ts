import { readdirSync } from 'node:fs';
import type { Observing } from '../plan/observer.ts';
import { childPath, composed, isSameStat, type Item } from '../plan/tree.ts';
import { timeSlices } from '../time-slices.ts';
import { entryOf, statOf } from './disk.ts';
import type { LocalRoot } from './root.ts';

/** The paths in one folder at which the disk differs from the tree. */
function differencesIn(root: LocalRoot, { rules }: Observing, folder: Item): string[] {
  const [file, path] = [root.fileOf(folder), folder.path];
  const unlisted = new Set(folder.children?.values());
  const names = readdirSync(file, { withFileTypes: true }).filter((found) => {
    const item = folder.children?.get(composed(found.name));
    if (item) unlisted.delete(item);
    if (!item?.local)
      return !item?.faults && !rules.ignores(childPath(path, composed(found.name)), found.isDirectory());
    const stats = statOf(`${file}/${found.name}`);
    const entry = stats && entryOf(found.name, stats);
    return !item.faults?.local && !(entry && isSameStat(entry, item.local));
  });
  const vanished = [...unlisted].filter(({ local }) => local).map((item) => item.nameOn('local'));
  return [...names.map(({ name }) => name), ...vanished].map((name) => childPath(folder.pathOn('local'), name));
}

/**
 * Finds changes that raised no event: through a memory map, another link to the file, or another computer that
 * mounts the disk. It only reads, so it holds up no save. Returns where to look, and the time that it worked.
 */
export async function sweep(
  root: LocalRoot,
  shared: Observing,
  signal: AbortSignal,
): Promise<{ paths: string[]; busyMs: number }> {
  const paths: string[] = [];
  const breathe = timeSlices();
  let busyMs = 0;
  for (let folders = [shared.tree.root], folder = folders.pop(); folder && !signal.aborted; folder = folders.pop()) {
    const startedAt = performance.now();
    try {
      for (const path of differencesIn(root, shared, folder)) paths.push(path);
    } catch {
      paths.push(folder.pathOn('local'));
    }
    for (const child of folder.children?.values() ?? [])
      if (child.local?.kind === 'folder' && !child.faults?.local) folders.push(child);
    busyMs += performance.now() - startedAt;
    await breathe();
  }
  return { paths, busyMs };
}
