import { byPath, type Kept } from './versions.ts';

const DAY_MS = 24 * 3600_000;

interface Judged<T> {
  kept: T;
  /** What its path held at the end of some day. */
  isDayEnd: boolean;
}

/**
 * The versions of each path that may ever be dropped, oldest first: all but the last of a removed file.
 * `zones` are the devices' minutes ahead of UTC.
 */
function judge<T extends Kept>(
  all: readonly T[],
  zones: readonly number[],
): { versions: Judged<T>[]; total: number }[] {
  const spansMidnight = (from: number, to: number): boolean =>
    zones.some((zone) => Math.floor((from + zone * 60_000) / DAY_MS) !== Math.floor((to + zone * 60_000) / DAY_MS));
  return [...byPath(all).values()].map((newestFirst) => {
    // Where a clock was wrong, either order may be the true one.
    const latest = newestFirst.reduce((a, b) => (b.keepFrom > a.keepFrom ? b : a));
    const versions = newestFirst.flatMap((kept, index) => {
      if (kept.kind === 'removed' && (index === 0 || kept === latest)) return [];
      // It came when the one before it went, unless it was written earlier: offline, or under another name.
      const before = newestFirst[index + 1];
      const since = before?.kind === 'replaced' ? Math.min(before.time, kept.mtime) : -Infinity;
      return { kept, isDayEnd: spansMidnight(since, kept.time) };
    });
    return { versions: versions.reverse(), total: newestFirst.length };
  });
}

/** The versions whose time is up: after a day those in between, and after `days` the day-end ones too. */
export function expiredVersions<T extends Kept>(
  all: readonly T[],
  zones: readonly number[],
  now: number,
  days: number,
): T[] {
  return judge(all, zones)
    .flatMap(({ versions }) => versions)
    .filter(({ kept, isDayEnd }) => now - kept.keepFrom > (isDayEnd ? days : 1) * DAY_MS)
    .map(({ kept }) => kept);
}

/**
 * All that history would give up for room, in order: in-between versions, of the greediest file first, and then the
 * oldest day-end ones. Each file keeps at least one.
 */
export function versionsToGiveUp<T extends Kept>(all: readonly T[], zones: readonly number[]): T[] {
  const files = judge(all, zones).map(({ versions, total }) => {
    const spare = versions.toSorted((a, b) => Number(a.isDayEnd) - Number(b.isDayEnd)).slice(0, total - 1);
    const between = spare.flatMap(({ kept, isDayEnd }) => (isDayEnd ? [] : kept));
    const dayEnds = spare.flatMap(({ kept, isDayEnd }) => (isDayEnd ? kept : []));
    return { between, dayEnds, greed: between.reduce((sum, { size }) => sum + size, 0) };
  });
  return [
    ...files.sort((a, b) => b.greed - a.greed).flatMap(({ between }) => between),
    ...files.flatMap(({ dayEnds }) => dayEnds).sort((a, b) => a.keepFrom - b.keepFrom),
  ];
}
