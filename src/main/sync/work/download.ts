import * as fs from 'node:fs';
import { rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { messageOf } from '../../../shared/problem.ts';
import * as texts from '../../../shared/texts/sync.ts';
import type { RsyncResult } from '../../server/rsync.ts';
import { kindOf } from '../../server/stat-records.ts';
import { flush, hashLarge, hashOf, readSmall, statOf } from '../local/disk.ts';
import { inSeconds, type Keeping, Outdated, setMode } from '../local/editor.ts';
import { conflictName } from '../plan/conflict-names.ts';
import type { Entry, Item } from '../plan/tree.ts';
import { UNKNOWN_AUTHOR } from '../remote/commit-script.ts';
import { forEachInSlices, timeSlices } from '../time-slices.ts';
import {
  type Context,
  describeTransfer,
  flushingMeanwhile,
  type Happening,
  type Job,
  type StepOf,
  type Task,
} from './context.ts';
import { identifyOnServer, isLarge } from './identify.ts';

interface Download {
  task: Task<StepOf<'copy'>>;
  item: Item;
  entry: Entry;
  /** Absolute. */
  staged: string;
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

/** Flushes checked downloads, renames them into place, and agrees on them once that too is on the disk. */
async function install(context: Context, downloads: Download[]): Promise<void> {
  const { tree, root, editor, reporter, device } = context;
  await flush(
    downloads.filter(({ entry }) => entry.kind === 'file').map(({ staged }) => staged),
    root.path,
  );
  context.server.link.signal.throwIfAborted();
  root.verify();
  const placed: [Item, Entry, Entry][] = [];
  const happenings: Happening[] = [];
  const changedFolders = new Set<Item>();
  await forEachInSlices(downloads, ({ task, item, entry, staged }) =>
    editLocally(context, task, () => {
      if (item.server !== entry) return;
      editor.makeFolder(entry.kind === 'folder' ? item : item.parent);
      for (const folder of [...item.ancestors(), tree.root]) {
        changedFolders.add(folder);
        if (folder.base) break;
      }
      if (entry.kind === 'folder') return;
      const copy = task.step.conflict ? conflictName(item, device, new Date()) : undefined;
      const local = editor.place(
        item,
        staged,
        entry.hash,
        task.local,
        copy ? { as: 'sibling', name: copy } : keepingFor(item, 'replaced'),
      );
      if (local)
        placed.push([item, local.hash ? local : { ...local, size: entry.size, ctime: 0, hash: entry.hash }, entry]);
      if (copy) {
        context.scanner.hint(join(dirname(item.pathOn('local')), copy));
        reporter.conflict(item.path, copy);
      }
      happenings.push({
        path: item.path,
        direction: 'down',
        change: task.local ? 'changed' : 'added',
        device: entry.author,
      });
    }),
  );
  await flush(
    [...changedFolders].map((folder) => root.fileOf(folder)),
    root.path,
  );
  for (const [item, local, server] of placed) {
    server.content = undefined;
    tree.setBase(item, { local, server });
  }
  reporter.done(happenings);
}

async function installOrFail(context: Context, downloads: Download[], stage: () => Promise<Download[]>): Promise<void> {
  try {
    await install(context, await stage());
  } catch (error) {
    // Only the disk's own errors, such as being full, are the files' problem.
    if (!(error instanceof Error && 'syscall' in error)) throw error;
    for (const { task, item } of downloads) task.problem = texts.transferFailed(item.path, 'local', error.message);
  }
}

/** Folders, and small files whose content came with the journal. */
export const downloadInline: Job<StepOf<'copy'>> = async (context, tasks) => {
  const downloads = tasks.flatMap((task) =>
    task.server ? [{ task, item: task.item, entry: task.server, staged: context.editor.newStagingName() }] : [],
  );
  await installOrFail(context, downloads, async () => {
    await forEachInSlices(downloads, ({ entry, staged }) => {
      if (!entry.content) return;
      fs.writeFileSync(staged, entry.content, { mode: entry.mode });
      setMode(staged, entry.mode);
      fs.utimesSync(staged, new Date(), inSeconds(entry.mtime));
    });
    return downloads.filter(({ entry }) => entry.content || entry.kind === 'folder');
  });
  for (const { staged } of downloads) if (statOf(staged)) fs.rmSync(staged);
};

/** Of a large file's earlier attempts, the one that got furthest stays as the next one's basis. */
function keepForResuming(top: string, path: string): string {
  const [earlier, last] = [join(top, 'earlier'), join(top, 'attempt')];
  const sizeIn = (folder: string): number => statOf(join(folder, path))?.size ?? 0;
  if (sizeIn(last) > sizeIn(earlier)) {
    fs.rmSync(earlier, { recursive: true, force: true });
    fs.renameSync(last, earlier);
  }
  fs.rmSync(last, { recursive: true, force: true });
  fs.mkdirSync(earlier, { recursive: true });
  return earlier;
}

/** A server could send a link in place of a folder, and so have us pick up a file from elsewhere. */
function isInsideStaging(file: string, batch: string, checked: Set<string>): boolean {
  const folder = dirname(file);
  if (folder === batch || checked.has(folder)) return true;
  return isInsideStaging(folder, batch, checked) && Boolean(statOf(folder)?.isDirectory() && checked.add(folder));
}

/**
 * The downloads that are exactly the planned version. rsync has checked each copy against what it read, so a copy
 * counts if rsync had no complaint and a look finds the original unchanged. After a complaint, hashes decide.
 */
async function verify(
  context: Context,
  downloads: Download[],
  batch: string,
  { outcome, errors }: RsyncResult,
): Promise<Download[]> {
  const staged = new Set<Download>();
  const checked = new Set<string>();
  const checkStaged = (download: Download): void => {
    const stats = isInsideStaging(download.staged, batch, checked) ? statOf(download.staged) : undefined;
    if (stats && kindOf(stats.mode) === download.entry.kind && stats.size === download.entry.size) staged.add(download);
  };
  const paths = downloads.map((download) => download.staged.slice(batch.length + 1));
  await Promise.all([
    outcome === 'whole'
      ? context.view.examine(paths)
      : identifyOnServer(
          context,
          downloads.map(({ task }) => task),
        ),
    forEachInSlices(downloads, checkStaged),
  ]);
  const intact: Download[] = [];
  const breathe = timeSlices();
  for (const download of downloads.filter(({ item, entry }) => item.server === entry)) {
    const { entry, task } = download;
    if (staged.has(download) && (outcome !== 'whole' || !entry.hash)) {
      const hash = isLarge(entry)
        ? await hashLarge(download.staged, context.server.link.signal)
        : hashOf(readSmall(download.staged, entry.kind));
      if (outcome === 'whole') entry.hash = hash;
      if (entry.hash !== hash) staged.delete(download);
      await breathe();
    }
    if (staged.has(download)) intact.push(download);
    else task.problem ??= texts.transferFailed(download.item.path, 'local', errors);
  }
  return intact;
}

export const downloadWithRsync: Job<StepOf<'copy'>> = async (context, tasks, releaseLane) => {
  const { root, editor, server } = context;
  const firstPath = tasks[0]?.item.pathOn('server') ?? '';
  const resumes = isLarge(tasks[0]?.server);
  const top = resumes
    ? join(editor.staging, `resume-${hashOf(Buffer.from(firstPath)).slice(0, 16)}`)
    : editor.newStagingName();
  const batch = resumes ? join(top, 'attempt') : top;
  const downloads = tasks.flatMap((task) =>
    task.server
      ? [{ task, item: task.item, entry: task.server, staged: `${batch}/${task.item.pathOn('server')}` }]
      : [],
  );

  await installOrFail(context, downloads, async () => {
    const bases = [
      ...(resumes ? [keepForResuming(top, firstPath)] : []),
      ...(tasks.some((task) => task.local?.kind === 'file') ? [root.path] : []),
    ];
    fs.mkdirSync(batch, { recursive: true });
    const transfer = context.reporter.transfer(describeTransfer('down', downloads), (onBytes) =>
      server.rsync({
        direction: 'down',
        localFolder: batch,
        serverFolder: server.facts.root,
        paths: downloads.map(({ staged }) => staged.slice(batch.length + 1)),
        bases,
        throttle: context.throttles.down,
        onBytes,
      }),
    );
    const result = await (resumes
      ? flushingMeanwhile(transfer, () => flush([join(batch, firstPath)], batch))
      : transfer);
    releaseLane();
    return verify(context, downloads, batch, result);
  });
  if (!resumes || tasks[0]?.item.base?.server === tasks[0]?.server) await rm(top, { recursive: true, force: true });
};
