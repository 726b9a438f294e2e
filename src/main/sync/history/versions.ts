import { randomBytes } from 'node:crypto';

export type VersionKind = 'replaced' | 'removed';

/** One kept file: `history/VERSION/PATH`, on the server or on this device. */
export interface Kept {
  version: string;
  path: string;
  /** When it was replaced or removed. */
  time: number;
  /** When it began to age: later than `time` where the clocks left doubt. */
  keepFrom: number;
  kind: VersionKind;
  author: string;
  isLink: boolean;
  size: number;
  mode: number;
  mtime: number;
}

const VERSION = /^(\d{4}-\d\d-\d\dT\d\d)-(\d\d)-(\d\d\.\d{3}Z)-[\da-f]{0,4}([\da-f]*)-(replaced|removed)-(.+)$/;

/** Four random digits and, if given, `keepFrom` in minutes. */
export function versionSuffix(keepFrom?: number): string {
  return randomBytes(2).toString('hex') + (keepFrom ? Math.ceil(keepFrom / 60_000).toString(16) : '');
}

/** The folder's name says all there is to know, so history needs no index and can be read by hand. */
export function versionName(time: number, suffix: string, kind: VersionKind, author: string): string {
  return `${new Date(time).toISOString().replaceAll(':', '-')}-${suffix}-${kind}-${author}`;
}

export function readVersionName(version: string): Pick<Kept, 'time' | 'keepFrom' | 'kind' | 'author'> | undefined {
  const [, hour, minute, second, minutes, kind, author] = VERSION.exec(version) ?? [];
  const time = Date.parse(`${hour}:${minute}:${second}`);
  const keepFrom = Math.max(time, parseInt(minutes || '0', 16) * 60_000);
  return author && !Number.isNaN(time) ? { time, keepFrom, kind: kind as VersionKind, author } : undefined;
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
