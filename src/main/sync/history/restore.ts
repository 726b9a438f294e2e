import * as fs from 'node:fs';
import { join } from 'node:path';
import type { RemovedFile, Version } from '../../../shared/control/sync.ts';
import { type Problem, ProblemError } from '../../../shared/problem.ts';
import { noRoom, notSyncedHere } from '../../../shared/texts/sync-safety.ts';
import * as texts from '../../../shared/texts/sync.ts';
import { here, inArgumentBatches, quote } from '../../server/quote.ts';
import { flush } from '../local/flush.ts';
import { childPath, type Entry, type Item } from '../plan/tree.ts';
import { inStaging, setMtime } from '../remote/commit-script.ts';
import { splitPath } from '../remote/listing.ts';
import type { Session } from '../session.ts';
import { isStillPlanned, newBatchName } from '../work/upload.ts';
import { type Archive, findVersions, type Found } from './archive.ts';
import { type Selection, selectAsOf } from './as-of.ts';

export interface RestoreRequest {
  path: string;
  version?: string;
  asOf?: number;
  /** What a list showed: when the file was removed, or which of its versions was the newest. */
  removedAt?: string;
  newest?: string;
}

export async function listVersions(archives: Archive[], path: string): Promise<Version[]> {
  const versions = path === '' ? [] : ((await findVersions(archives, path)).get(path.normalize('NFC')) ?? []);
  return versions.map(({ version, time, kind, author, size }) => ({
    version,
    time: new Date(time).toISOString(),
    isRemoved: kind === 'removed' || undefined,
    device: author,
    size,
  }));
}

export async function listRemoved(
  { replica: { tree } }: Session,
  archives: Archive[],
  top = '',
): Promise<RemovedFile[]> {
  const removed: RemovedFile[] = [];
  for (const [path, [newest]] of await findVersions(archives, top)) {
    const item = tree.find(path);
    if (newest?.kind === 'removed' && !item?.server)
      removed.push({ path, time: new Date(newest.time).toISOString(), size: newest.size, onlyHere: false });
  }
  tree.find(top)?.forEach(({ base, server, local, path }) => {
    if (!base?.deletedOn || local || !server || server.kind === 'folder') return;
    removed.push({
      path,
      time: new Date(base.deletedAt ?? server.mtime).toISOString(),
      size: server.size,
      onlyHere: true,
    });
  });
  return removed.sort((a, b) => b.time.localeCompare(a.time));
}

function choose(
  { path, version }: RestoreRequest,
  found: Map<string, Found[]>,
  itemAt: (path: string) => Item | undefined,
): Found[] {
  if (version !== undefined) {
    const chosen = [...found.values()].flat().filter((kept) => kept.version === version);
    if (chosen.length === 0) throw new ProblemError(texts.noSuchVersion(path, version));
    return chosen;
  }
  const item = itemAt(path);
  const isFolder = (item?.server ?? item?.local)?.kind === 'folder';
  const [newest] = isFolder ? [] : (found.get(path) ?? []);
  if (newest) return item?.base?.deletedOn ? [] : [newest];
  return [...found].flatMap(([each, [last]]) =>
    each !== path && last?.kind === 'removed' && !itemAt(each)?.server && !itemAt(each)?.local ? [last] : [],
  );
}

/** Copies versions into staging on the server and commits them, so no content crosses the network twice. */
async function restoreOnServer({ context, server }: Session, versions: [path: string, Found][]): Promise<void> {
  const batch = newBatchName(context);
  const now = Math.floor(Date.now() / 1000) * 1000;
  const plans = versions.map(([path, kept]) => {
    const item = context.tree.ensure(path);
    const entry: Entry = {
      kind: kept.isLink ? 'link' : 'file',
      name: item.name,
      size: kept.size,
      mtime: now,
      ctime: 0,
      mode: kept.mode,
      inode: 0,
    };
    return { put: { item, entry, staged: item.pathOn('server'), isLocal: false }, task: { item, server: item.server } };
  });
  const groups = new Map<string, string[]>();
  versions.forEach(([, { version, path, archive }], index) => {
    const [[folder, name], [toFolder, toName]] = [splitPath(path), splitPath(plans[index]?.put.staged ?? path)];
    const [from, into] = [childPath(`${archive.folder}/${version}`, folder), inStaging(batch, toFolder)];
    const command =
      name === toName
        ? `copy_versions ${quote(from)} ${into}`
        : `mkdir -p ${into} && cd ${into} && cp -pP ${quote(`${from}/${name}`)}`;
    if (!groups.get(command)?.push(here(toName))) groups.set(command, [here(toName)]);
  });
  const files = plans.flatMap(({ put }) => (put.entry.kind === 'file' ? here(put.staged) : []));
  // The current time keeps the classic script from putting the later file back.
  const finish =
    files.length > 0 ? [`cd ${inStaging(batch)}`, `${setMtime(now)} ${files.join(' ')}`, 'flush_disk_of .'] : [];
  const staged = await server.run(
    [...[...groups].map(([command, names]) => `${command} ${names.join(' ')}`), ...finish].join(' &&\n'),
  );
  const result =
    staged.status !== 0
      ? { outcome: 'failed', errors: staged.errors }
      : await context.committer.commit({
          staging: inStaging(batch),
          write(script) {
            if (plans.every(({ task }) => isStillPlanned(task))) for (const { put } of plans) script.put(batch, put);
          },
        });
  if (result.outcome === 'whole') return;
  await server.run(`rm -rf ${inStaging(batch)}`);
  throw new ProblemError(texts.restoreFailed(versions[0]?.[0] ?? '', result.errors));
}

async function restoreFromDevice(
  { replica: { tree, editor, root }, context }: Session,
  path: string,
  kept: Found,
): Promise<void> {
  const [source, staged] = [join(kept.archive.folder, kept.version, kept.path), editor.newStagingName()];
  await fs.promises.cp(source, staged, { verbatimSymlinks: true });
  await flush(kept.isLink ? [] : [staged], root.path);
  const item = tree.ensure(path);
  editor.makeFolder(item.parent);
  editor.place(item, staged, undefined, item.local, {
    as: 'replaced',
    author: item.base?.server.author ?? context.device,
  });
}

/** Why `path` cannot be given an earlier version. */
async function obstacleTo(
  { replica, context }: Session,
  path: string,
  kept: Found,
  bytes: number,
): Promise<Problem | undefined> {
  const item = replica.tree.ensure(path);
  const side = kept.archive.isOnDevice ? 'local' : 'server';
  replica.tree.unplanned.add(item);
  if (replica.rules.ignoresWithAncestors(path, false)) return notSyncedHere(path);
  if (item[side]?.kind === 'folder' || !isStillPlanned({ item, server: item.server }))
    return { ...texts.restoreBlocked(path), path };
  return (await context.room.fits(side, bytes)) ? undefined : noRoom(path, side, kept.size);
}

async function isAsShown(
  session: Session,
  archives: Archive[],
  { path, removedAt, newest }: RestoreRequest,
): Promise<boolean> {
  if (newest !== undefined) return (await listVersions(archives, path))[0]?.version === newest;
  if (removedAt === undefined) return true;
  return (await listRemoved(session, archives, path)).some((each) => each.path === path && each.time === removedAt);
}

/** Brings back earlier versions, removed files, and files deleted on one side only. */
export async function restore(
  session: Session,
  archives: Archive[],
  request: RestoreRequest,
): Promise<{ restored: string[]; left: Problem[] }> {
  const { tree } = session.replica;
  const { path: top, version, asOf } = request;
  if (!(await isAsShown(session, archives, request))) throw new ProblemError(texts.outdatedRow(top));
  const selectLatest = async (): Promise<Selection> => {
    const chosen = choose(request, await findVersions(archives, top), (path) => tree.find(path));
    return { versions: new Map(chosen.map((kept) => [kept.path.normalize('NFC'), kept])), left: [] };
  };
  const { versions, left } = await (asOf === undefined || version
    ? selectLatest()
    : selectAsOf(session, archives, top, asOf));
  const wasDeletedBefore = (item?: Item): boolean => asOf !== undefined && (item?.base?.deletedAt ?? Infinity) <= asOf;
  let bytes = 0;
  for (const [path, kept] of versions) {
    const obstacle = await obstacleTo(session, path, kept, bytes + kept.size);
    if (obstacle) left.push(obstacle);
    if (obstacle || wasDeletedBefore(tree.find(path))) versions.delete(path);
    else bytes += kept.size;
  }

  const restored = new Set(versions.keys());
  const onServer = [...versions].filter(([, { archive }]) => !archive.isOnDevice);
  for (const { length } of inArgumentBatches(
    onServer.map(([path]) => path),
    2,
  ))
    await restoreOnServer(session, onServer.splice(0, length));
  for (const [path, kept] of versions) if (kept.archive.isOnDevice) await restoreFromDevice(session, path, kept);
  const revive = (item: Item): void => {
    if (!(item.base?.deletedOn || item.base?.held) || wasDeletedBefore(item)) return;
    if (item.base.local.kind !== 'folder' || !item.children?.size) restored.add(item.path);
    tree.setBase(item, undefined);
  };
  if (version === undefined) tree.find(top)?.forEach(revive);
  else for (const path of [...restored]) revive(tree.ensure(path));
  if (restored.size + left.length === 0) throw new ProblemError(texts.nothingToRestore(top));
  if (restored.size === 0 && asOf === undefined && left[0]) throw new ProblemError(left[0]);
  return { restored: [...restored], left };
}

export async function emptyHistory({ server, replica }: Session, archives: Archive[]): Promise<void> {
  await replica.editor.spares.review(true);
  const { status, errors } = await server.run('empty_history');
  if (status !== 0)
    throw new ProblemError(
      errors ? texts.transferFailed('history', 'server', errors) : texts.lockHeld(server.facts.lock),
    );
  for (const { folder, isOnDevice } of archives) {
    if (isOnDevice)
      for (const name of fs.readdirSync(folder))
        await fs.promises.rm(join(folder, name), { recursive: true, force: true });
  }
}
