import { messageOf } from '../../../shared/problem.ts';
import * as texts from '../../../shared/texts/sync.ts';
import { isLockedByGit, meetInRepository } from '../git/conflicts.ts';
import { flush } from '../local/flush.ts';
import type { Keeping } from '../local/editor.ts';
import { Outdated } from '../local/renaming.ts';
import type { Entry, Item } from '../plan/tree.ts';
import { UNKNOWN_AUTHOR } from '../remote/commit-script.ts';
import { forEachInSlices } from '../time-slices.ts';
import type { Context, StepOf, Task } from './context.ts';

export interface Download {
  task: Task<StepOf<'copy'>>;
  item: Item;
  /** The server's version. */
  entry: Entry;
  /** Absolute. */
  staged: string;
  /** The staged file, once checked. */
  copy?: Entry;
}

/** Runs a change to the local folder. If the disk has moved on, the item is looked at again. */
export function editLocally({ scanner }: Context, task: Task, edit: () => void): void {
  try {
    edit();
  } catch (error) {
    scanner.doubt(task.item);
    if (!(error instanceof Outdated)) task.problem = texts.transferFailed(task.item.path, 'local', messageOf(error));
  }
}

/** What the agreed file is kept as when it loses its name here. */
export function keepingFor({ base }: Item, kind: 'replaced' | 'removed'): Keeping {
  return { as: base?.archived ? 'spare' : kind, author: base?.server.author ?? UNKNOWN_AUTHOR };
}

/** Returns what the name then shows. */
function placeOne(context: Context, { task, item, entry, staged, copy }: Download): Entry | undefined {
  const { editor, tree, root, device } = context;
  editor.makeFolder(copy ? item.parent : item);
  if (!copy) return undefined;
  if (isLockedByGit(context, item)) throw new Outdated();
  if (!task.step.conflict) return editor.place(item, staged, copy, task.local, keepingFor(item, 'replaced'));
  if (item.local !== task.local || !root.showsFolder(item.parent) || !root.shows(item, task.local))
    throw new Outdated();
  const outcome = meetInRepository(context, item, staged) ?? 'keep both';
  if (outcome === 'keep ours') return void tree.amendBase(item, { server: entry });
  const keeping: Keeping = outcome === 'keep both' ? { as: 'conflict' } : { as: 'replaced', author: device };
  return editor.place(item, staged, copy, task.local, keeping);
}

/** The downloads below each folder that is new here and not inside another such. */
function byNewFolder(downloads: Download[]): Map<Item | undefined, Download[]> {
  const groups = new Map<Item | undefined, Download[]>();
  for (const download of downloads) {
    let top: Item | undefined;
    for (let above = download.item.parent; above?.parent && !above.local; above = above.parent) top = above;
    if (!groups.get(top)?.push(download)) groups.set(top, [download]);
  }
  return groups;
}

/** Whether all of `group` went into place with their folder. If not, nothing has changed. */
function placeWithFolder({ editor }: Context, top: Item, batch: string, group: Download[]): boolean {
  const copies = new Map<Item, Entry>();
  for (const { item, entry, copy } of group) if (copy && item.server === entry) copies.set(item, copy);
  return copies.size === group.length && editor.placeFolder(top, `${batch}/${top.pathOn('server')}`, copies);
}

/** The folders that a download's arrival changes or makes. */
function addChangedFolders(folders: Set<Item>, item: Item): void {
  for (let above = item.parent; above && !folders.has(above); above = above.parent) {
    folders.add(above);
    if (above.base) break;
  }
}

/**
 * Flushes checked downloads, renames them into place, and agrees on them once that too is on the disk.
 * With `batch`, they lie in that folder under their own paths.
 */
export async function install(context: Context, downloads: Download[], batch?: string): Promise<void> {
  const { tree, root, reporter } = context;
  const groups = batch ? byNewFolder(downloads) : new Map([[undefined, downloads]]);
  const files = downloads.filter(({ entry }) => entry.kind === 'file').map(({ staged }) => staged);
  const newFolders = new Set(
    batch ? downloads.flatMap(({ item }) => item.ancestors().filter(({ local }) => !local)) : [],
  );
  await flush([...files, ...[...newFolders].map((folder) => `${batch}/${folder.pathOn('server')}`)], root.path);
  context.server.link.signal.throwIfAborted();
  root.verify();

  const placed: [Download, Entry][] = [];
  const changedFolders = new Set<Item>();
  const singles: Download[][] = [];
  await forEachInSlices(groups, ([top, group]) => {
    if (!top || !batch || !placeWithFolder(context, top, batch, group)) return void singles.push(group);
    addChangedFolders(changedFolders, top);
    for (const download of group) if (download.copy) placed.push([download, download.copy]);
  });
  await forEachInSlices(singles.flat(), (download) =>
    editLocally(context, download.task, () => {
      if (download.item.server !== download.entry) return;
      const local = placeOne(context, download);
      addChangedFolders(changedFolders, download.item);
      if (local) placed.push([download, local]);
    }),
  );
  await flush(
    [...changedFolders].map((folder) => root.fileOf(folder)),
    root.path,
  );

  for (const [{ item, entry: server }, local] of placed) {
    server.content = undefined;
    // Without a hash it was written to at once; what was placed is then the base of that edit.
    tree.setBase(item, {
      local: local.hash ? local : { ...local, size: server.size, ctime: 0, hash: server.hash },
      server,
    });
  }
  reporter.done(
    placed.map(([{ task, item, entry }]) => ({
      path: item.path,
      direction: 'down',
      change: task.local ? 'changed' : 'added',
      device: entry.author,
    })),
  );
}
