import type { Problem } from '../../../shared/problem.ts';
import { versionGone } from '../../../shared/texts/sync-safety.ts';
import { isAtOrBelow } from '../plan/tree.ts';
import { readChanges } from '../remote/changes.ts';
import type { Session } from '../session.ts';
import { type Archive, findVersions, type Found } from './archive.ts';
import { Fates } from './fates.ts';

/** Which version each path is to get, and for which paths that cannot be had. */
export interface Selection {
  versions: Map<string, Found>;
  left: Problem[];
}

/**
 * What the files at or below `top` held at `time`, where that differs from now. The record of changes tells which
 * files existed then and what became of them; a renamed one gets its old content under its present name.
 */
export async function selectAsOf(
  { server, replica }: Session,
  archives: Archive[],
  top: string,
  time: number,
): Promise<Selection> {
  const recorded = await readChanges(server, 0);
  const firstLater = recorded.findIndex((commit) => (commit.time ?? 0) > time);
  const fates = new Fates(firstLater < 0 ? [] : recorded.slice(firstLater));
  const ended = fates.origins.flatMap((origin) => {
    const { path, ending } = fates.of(origin);
    return ending && (isAtOrBelow(origin, top) || isAtOrBelow(path, top)) ? { origin, path, ending } : [];
  });
  const found = await findVersions(archives, ended.every(({ ending }) => isAtOrBelow(ending.path, top)) ? top : '');
  const [versions, gone] = [new Map<string, Found>(), new Set<string>()];

  for (const { origin, path, ending } of ended.sort(
    (a, b) => Number(a.path !== a.origin) - Number(b.path !== b.origin),
  )) {
    const target = versions.has(path) ? origin : path;
    const kept = found.get(ending.path)?.find((each) => each.time === ending.time && !each.archive.isOnDevice);
    if (ending.hash && ending.hash === replica.tree.find(target)?.server?.hash) continue;
    if (kept && !versions.has(target)) versions.set(target, kept);
    else gone.add(target);
  }

  // Versions from before the record began, and what was overwritten by other means, have only their own times to tell.
  const recordedTimes = new Set(recorded.map((commit) => commit.time));
  for (const [path, all] of found) {
    const first = all.findLast((kept) => kept.time > time);
    if (!first || !isAtOrBelow(path, top) || (!first.archive.isOnDevice && recordedTimes.has(first.time))) continue;
    if (first.archive.isOnDevice && versions.has(path)) continue;
    const existed = first.mtime <= time || all.find((kept) => kept.time <= time)?.kind === 'replaced';
    gone.delete(path);
    if (existed) versions.set(path, first);
    else if (!versions.has(path)) gone.add(path);
  }
  return { versions, left: [...gone].map(versionGone) };
}
