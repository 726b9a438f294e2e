export type VersionKind = 'replaced' | 'removed';

/** One kept file: `history/VERSION/PATH`, on the server or on this device. */
export interface Kept {
  version: string;
  path: string;
  /** When it was replaced or removed. */
  time: number;
  kind: VersionKind;
  author: string;
  isLink: boolean;
  size: number;
  mode: number;
  mtime: number;
}

const VERSION = /^(\d{4}-\d\d-\d\dT\d\d)-(\d\d)-(\d\d\.\d{3}Z)-[\da-f]+-(replaced|removed)-(.+)$/;
const DAY_MS = 24 * 3600_000;

/** The folder's name says all there is to know, so history needs no index and can be read by hand. */
export function versionName(time: number, suffix: string, kind: VersionKind, author: string): string {
  return `${new Date(time).toISOString().replaceAll(':', '-')}-${suffix}-${kind}-${author}`;
}

export function readVersionName(version: string): Pick<Kept, 'time' | 'kind' | 'author'> | undefined {
  const [, hour, minute, second, kind, author] = VERSION.exec(version) ?? [];
  const time = Date.parse(`${hour}:${minute}:${second}`);
  return author && !Number.isNaN(time) ? { time, kind: kind as VersionKind, author } : undefined;
}

/** Each path's versions, newest first. */
export function byPath<T extends Kept>(kept: readonly T[]): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const version of kept.toSorted((a, b) => b.time - a.time)) {
    const path = version.path.normalize('NFC');
    if (!groups.get(path)?.push(version)) groups.set(path, [version]);
  }
  return groups;
}

/**
 * The versions to drop: after a day all but each day's last, and after `days` those too. To free `bytesWanted`,
 * the oldest of the rest follow. The last version of a removed file always stays.
 */
export function versionsToDrop(kept: readonly Kept[], now: number, days: number, bytesWanted: number): Kept[] {
  const expired: Kept[] = [];
  const optional: Kept[] = [];
  for (const versions of byPath(kept).values()) {
    versions.forEach((version, index) => {
      if (index === 0 && version.kind === 'removed') return;
      const age = now - version.time;
      const dayOf = (other?: Kept): number | undefined => other && Math.floor(other.time / DAY_MS);
      const isLastOfDay = dayOf(versions[index - 1]) !== dayOf(version);
      (age > days * DAY_MS || (age > DAY_MS && !isLastOfDay) ? expired : optional).push(version);
    });
  }
  let freed = expired.reduce((sum, { size }) => sum + size, 0);
  for (const version of optional.sort((a, b) => a.time - b.time)) {
    // However full the disk, a mistake of the last hour can be undone.
    if (freed >= bytesWanted || now - version.time < 3600_000) break;
    expired.push(version);
    freed += version.size;
  }
  return expired;
}
