import { constants, lstatSync, type Stats } from 'node:fs';
import { kindOf } from '../../server/stat-records.ts';
import type { Entry } from '../plan/tree.ts';

/** Never through a link, and never hanging on a pipe that took the file's name. */
export const READ_FLAGS = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;

export function codeOf(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code;
}

/** Nothing, if the name is not there. Any other failure throws. */
export function statOf(file: string): Stats | undefined {
  try {
    return lstatSync(file, { throwIfNoEntry: false });
  } catch (error) {
    if (codeOf(error) === 'ENOTDIR') return undefined;
    throw error;
  }
}

/** Nothing, for a pipe, socket or device. */
export function entryOf(name: string, stats: Stats): Entry | undefined {
  const kind = kindOf(stats.mode);
  if (kind === 'special') return undefined;
  const { size, mtimeMs: mtime, ctimeMs: ctime, ino: inode, birthtimeMs: born } = stats;
  return { kind, name, size, mtime, ctime, mode: stats.mode & 0o777, inode, hash: undefined, born };
}
