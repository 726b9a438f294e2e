import * as fs from 'node:fs';
import { rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { noRoom } from '../../../shared/texts/sync-safety.ts';
import * as texts from '../../../shared/texts/sync.ts';
import { here } from '../../server/quote.ts';
import type { RsyncResult } from '../../server/rsync.ts';
import { entryOf, statOf } from '../local/disk.ts';
import { flush } from '../local/flush.ts';
import { hashAnySize, hashOf } from '../local/hashing.ts';
import { inSeconds, setMode } from '../local/editor.ts';
import type { Item } from '../plan/tree.ts';
import { forEachInSlices, timeSlices } from '../time-slices.ts';
import { type Context, describeTransfer, flushingMeanwhile, type Job, type StepOf, transferTraits } from './context.ts';
import { identifyOnServer, isLarge } from './identify.ts';
import { type Download, install } from './install.ts';
import { resumeName } from './resuming.ts';

async function installOrFail(
  context: Context,
  downloads: Download[],
  batch: string | undefined,
  stage: () => Promise<Download[]>,
): Promise<void> {
  try {
    await install(context, await stage(), batch);
  } catch (error) {
    // Only the disk's own errors, such as being full, are the files' problem.
    if (!(error instanceof Error && 'syscall' in error)) throw error;
    for (const { task, item } of downloads) task.problem = texts.transferFailed(item.path, 'local', error.message);
  }
}

/** Links do not go through rsync: the one of macOS cannot send a link that leads nowhere. */
async function readLinks({ server, view }: Context, links: Download[]): Promise<void> {
  if (links.length === 0) return;
  const { output } = await server.run(
    `cd "$root" && read_links ${links.map(({ item }) => here(item.pathOn('server'))).join(' ')}`,
  );
  await view.confirm(links);
  const targets = output.toString('latin1').split('\0');
  links.forEach(({ task, item, entry }, index) => {
    const content = Buffer.from(targets[index] ?? '', 'latin1');
    if (item.server !== entry) return;
    if (content.length > 0) Object.assign(entry, { content, hash: hashOf(content) });
    else task.problem = texts.unreadable(item.path, 'server', 'EACCES');
  });
}

/** Folders, links, and small files whose content came with the journal. */
export const downloadInline: Job<StepOf<'copy'>> = async (context, tasks) => {
  const downloads = tasks.flatMap((task): Download[] =>
    task.server ? [{ task, item: task.item, entry: task.server, staged: context.editor.newStagingName() }] : [],
  );
  await installOrFail(context, downloads, undefined, async () => {
    await readLinks(
      context,
      downloads.filter(({ entry }) => entry.kind === 'link' && !entry.content),
    );
    await forEachInSlices(downloads, (download) => {
      const { entry, staged } = download;
      if (!entry.content) return;
      if (entry.kind === 'link') fs.symlinkSync(entry.content, staged);
      else {
        fs.writeFileSync(staged, entry.content, { mode: entry.mode });
        setMode(staged, entry.mode);
      }
      fs.lutimesSync(staged, new Date(), inSeconds(entry.mtime));
      download.copy = entryOf(entry.name, fs.lstatSync(staged));
      if (download.copy) download.copy.hash = entry.hash;
    });
    return downloads.filter(({ entry, copy }) => copy || entry.kind === 'folder');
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
  const checked = new Set<string>();
  const checkStaged = (download: Download): void => {
    const { entry, staged } = download;
    const stats = isInsideStaging(staged, batch, checked) ? statOf(staged) : undefined;
    const copy = stats && entryOf(entry.name, stats);
    if (copy?.kind === entry.kind && copy.size === entry.size) download.copy = copy;
  };
  await Promise.all([
    outcome === 'whole'
      ? context.view.confirm(downloads)
      : identifyOnServer(
          context,
          downloads.map(({ task }) => task),
        ),
    forEachInSlices(downloads, checkStaged),
  ]);
  const intact: Download[] = [];
  const breathe = timeSlices();
  for (const download of downloads.filter(({ item, entry }) => item.server === entry)) {
    const { entry, task, copy, staged } = download;
    if (copy && outcome === 'whole' && entry.hash) copy.hash = entry.hash;
    else if (copy) {
      copy.hash = await hashAnySize(staged, entry, context.server.link.signal);
      if (outcome === 'whole') entry.hash = copy.hash;
      await breathe();
    }
    if (copy && copy.hash === entry.hash) intact.push(download);
    else task.problem ??= texts.transferFailed(download.item.path, 'local', errors);
  }
  return intact;
}

/**
 * What to ask rsync for. It checks each file that arrives against every name asked for, so a folder that is wanted
 * whole is asked for as one: a path with a final slash.
 */
function namesToRequest({ tree }: Context, downloads: Download[]): string[] {
  const parents = new Set(downloads.flatMap(({ item }) => item.parent ?? []));
  const wanted = new Set(downloads.map(({ item }) => item));
  for (const parent of parents) for (const folder of [parent, ...parent.ancestors()]) wanted.add(folder);
  const isWhole = (folder: Item): boolean =>
    !folder.local &&
    // In its checks rsync takes these for patterns.
    !/[*?[\\]/.test(folder.path) &&
    folder !== tree.root &&
    !folder.someChild((child) => !wanted.has(child)) &&
    !tree.hidesIgnored.has(folder);
  const whole = new Set([...parents].filter(isWhole));
  const nameOf = ({ item }: Download): string =>
    item.parent && whole.has(item.parent) ? `${item.parent.pathOn('server')}/` : item.pathOn('server');
  return [...new Set(downloads.map(nameOf))];
}

export const downloadWithRsync: Job<StepOf<'copy'>> = async (context, tasks, { releaseLane, cancel }) => {
  const { root, editor, server } = context;
  const firstPath = tasks[0]?.item.pathOn('server') ?? '';
  const resumes = tasks.length === 1 && isLarge(tasks[0]?.server);
  const top = resumes ? join(editor.staging, resumeName(firstPath)) : editor.newStagingName();
  const batch = resumes ? join(top, 'attempt') : top;
  const downloads = tasks.flatMap((task) =>
    task.server
      ? [{ task, item: task.item, entry: task.server, staged: `${batch}/${task.item.pathOn('server')}` }]
      : [],
  );

  await installOrFail(context, downloads, batch, async () => {
    const bases = [
      ...(resumes ? [keepForResuming(top, firstPath)] : []),
      ...(tasks.some((task) => task.local?.kind === 'file') ? [root.path] : []),
    ];
    fs.mkdirSync(batch, { recursive: true });
    const diskFull = new AbortController();
    const bytes = resumes ? statOf(join(top, 'earlier', firstPath))?.size : 0;
    const transfer = context.reporter.transfer({ ...describeTransfer('down', downloads), bytes }, (onBytes) =>
      server.rsync({
        direction: 'down',
        localFolder: batch,
        serverFolder: server.facts.root,
        // With a basis here, a server could probe any file under a name that rsync accepts.
        paths:
          bases.length > 0 ? downloads.map(({ item }) => item.pathOn('server')) : namesToRequest(context, downloads),
        bases,
        throttle: context.throttles.down,
        onBytes,
        cancel: AbortSignal.any([cancel, diskFull.signal]),
        ...transferTraits(downloads),
      }),
    );
    const lookAfter = async (): Promise<void> => {
      await flush([join(batch, firstPath)], batch);
      // Something else may be filling the disk too.
      if ((await context.room.measure('local')) < 0) diskFull.abort();
    };
    const result = await (resumes ? flushingMeanwhile(transfer, lookAfter) : transfer);
    releaseLane();
    for (const { task, item, entry } of diskFull.signal.aborted ? downloads : [])
      task.problem = noRoom(item.path, 'local', entry.size);
    if (cancel.aborted || diskFull.signal.aborted) return [];
    return verify(context, downloads, batch, result);
  });
  if (!resumes || tasks[0]?.item.base?.server === tasks[0]?.server) await rm(top, { recursive: true, force: true });
};
