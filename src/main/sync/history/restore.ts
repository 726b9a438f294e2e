import * as fs from 'node:fs';
import { join } from 'node:path';
import type { RemovedFile, Version } from '../../../shared/control/sync.ts';
import { ProblemError } from '../../../shared/problem.ts';
import * as texts from '../../../shared/texts/sync.ts';
import { here, inArgumentBatches, quote } from '../../server/quote.ts';
import { flush } from '../local/flush.ts';
import { childPath, type Entry, type Item } from '../plan/tree.ts';
import { inStaging, setMtime } from '../remote/commit-script.ts';
import { splitPath } from '../remote/listing.ts';
import type { Session } from '../session.ts';
import { isStillPlanned, newBatchName } from '../work/upload.ts';
import type { Archive } from './archive.ts';
import { byPath, type Kept } from './versions.ts';

type Found = Kept & { archive: Archive };

export interface RestoreRequest {
  path: string;
  version?: string;
  asOf?: number;
}

async function find(archives: Archive[], path: string): Promise<Map<string, Found[]>> {
  return byPath((await Promise.all(archives.map((archive) => archive.list(path)))).flat());
}

export async function listVersions(archives: Archive[], path: string): Promise<Version[]> {
  const versions = path === '' ? [] : ((await find(archives, path)).get(path.normalize('NFC')) ?? []);
  // A device that was away keeps its own copy of what the server's history has too.
  const isRepeated = (kept: Found): boolean =>
    kept.archive.isOnDevice &&
    versions.some(
      (other) => !other.archive.isOnDevice && other.size === kept.size && Math.abs(other.mtime - kept.mtime) < 0.01,
    );
  return versions
    .filter((kept) => !isRepeated(kept))
    .map(({ version, time, author, size }) => ({ version, time: new Date(time).toISOString(), device: author, size }));
}

export async function listRemoved({ replica: { tree } }: Session, archives: Archive[]): Promise<RemovedFile[]> {
  const removed: RemovedFile[] = [];
  for (const [path, [newest]] of await find(archives, '')) {
    const item = tree.find(path);
    if (newest?.kind === 'removed' && !item?.server)
      removed.push({ path, time: new Date(newest.time).toISOString(), size: newest.size, onlyHere: false });
  }
  tree.root.forEach(({ base, server, local, path }) => {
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
  { path, version, asOf }: RestoreRequest,
  found: Map<string, Found[]>,
  itemAt: (path: string) => Item | undefined,
): Found[] {
  if (version !== undefined) {
    const chosen = [...found.values()].flat().filter((kept) => kept.version === version);
    if (chosen.length === 0) throw new ProblemError(texts.noSuchVersion(path, version));
    return chosen;
  }
  if (asOf !== undefined) {
    // What a path held at that time is the first version replaced after it, unless that was written later.
    return [...found.values()]
      .flatMap((versions) => versions.findLast((kept) => kept.time > asOf) ?? [])
      .filter((kept) => kept.mtime <= asOf);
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
async function restoreOnServer({ context, server }: Session, versions: Found[]): Promise<void> {
  const batch = newBatchName(context);
  const now = Math.floor(Date.now() / 1000) * 1000;
  const plans = versions.map((kept) => {
    const item = context.tree.ensure(kept.path);
    const entry: Entry = {
      kind: kept.isLink ? 'link' : 'file',
      name: item.name,
      size: kept.size,
      mtime: now,
      ctime: 0,
      mode: kept.mode,
      inode: 0,
    };
    return { kept, put: { item, entry, staged: kept.path, isLocal: false }, task: { item, server: item.server } };
  });
  const blocked = plans.find(({ task }) => !isStillPlanned(task) || task.server?.kind === 'folder');
  if (blocked) throw new ProblemError(texts.restoreBlocked(blocked.kept.path));
  const groups = new Map<string, string[]>();
  for (const { version, path, archive } of versions) {
    const [folder, name] = splitPath(path);
    const command = `copy_versions ${quote(childPath(`${archive.folder}/${version}`, folder))} ${inStaging(batch, folder)}`;
    groups.set(command, [...(groups.get(command) ?? []), here(name)]);
  }
  const files = versions.filter(({ isLink }) => !isLink).map(({ path }) => here(path));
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
  if (result.outcome !== 'whole') throw new ProblemError(texts.restoreFailed(versions[0]?.path ?? '', result.errors));
}

async function restoreFromDevice({ replica: { tree, editor, root }, context }: Session, kept: Found): Promise<void> {
  const [source, staged] = [join(kept.archive.folder, kept.version, kept.path), editor.newStagingName()];
  await fs.promises.cp(source, staged, { verbatimSymlinks: true });
  await flush(kept.isLink ? [] : [staged], root.path);
  const item = tree.ensure(kept.path);
  if (item.local?.kind === 'folder') throw new ProblemError(texts.restoreBlocked(kept.path));
  editor.makeFolder(item.parent);
  editor.place(item, staged, undefined, item.local, {
    as: 'replaced',
    author: item.base?.server.author ?? context.device,
  });
}

/** Brings back earlier versions, removed files, and files deleted on one side only. Returns their paths. */
export async function restore(session: Session, archives: Archive[], request: RestoreRequest): Promise<string[]> {
  const { tree } = session.replica;
  const chosen = choose(request, await find(archives, request.path), (path) => tree.find(path));
  const restored = new Set(chosen.map(({ path }) => path));
  const revive = (item: Item): void => {
    if (!item.base?.deletedOn) return;
    if (item.base.local.kind !== 'folder' || !item.children?.size) restored.add(item.path);
    tree.setBase(item, undefined);
  };
  const onServer = new Map(chosen.filter(({ archive }) => !archive.isOnDevice).map((kept) => [kept.path, kept]));
  for (const paths of inArgumentBatches([...onServer.keys()], 2))
    await restoreOnServer(
      session,
      paths.flatMap((path) => onServer.get(path) ?? []),
    );
  for (const kept of chosen) if (kept.archive.isOnDevice) await restoreFromDevice(session, kept);
  if (request.version === undefined) tree.find(request.path)?.forEach(revive);
  else for (const path of [...restored]) revive(tree.ensure(path));
  if (restored.size === 0) throw new ProblemError(texts.nothingToRestore(request.path));
  return [...restored];
}

export async function emptyHistory({ server }: Session, archives: Archive[]): Promise<void> {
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
