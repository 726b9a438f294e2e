import { execFile } from 'node:child_process';
import { closeSync, fsync, openSync } from 'node:fs';
import { promisify } from 'node:util';
import { codeOf, READ_FLAGS } from './disk.ts';

/** Beyond this, one flush of the whole disk is faster than one for each file. */
export const FLUSH_SINGLY_UP_TO = 32;

async function flushOne(file: string): Promise<void> {
  let descriptor: number | undefined;
  try {
    descriptor = openSync(file, READ_FLAGS);
    await promisify(fsync)(descriptor);
  } catch (error) {
    // Gone meanwhile, or a folder on a disk that cannot flush those.
    if (!['ENOENT', 'ENOTDIR', 'ELOOP', 'EINVAL', 'ENOTSUP', 'EACCES'].includes(codeOf(error) ?? '')) throw error;
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

/** Makes files or folders durable. `disk` is any path on their file system. */
export async function flush(files: readonly string[], disk: string): Promise<void> {
  if (files.length > FLUSH_SINGLY_UP_TO && process.platform === 'linux') {
    await promisify(execFile)('sync', ['-f', disk]);
    return;
  }
  for (let start = 0; start < files.length; start += FLUSH_SINGLY_UP_TO) {
    await Promise.all(files.slice(start, start + FLUSH_SINGLY_UP_TO).map(flushOne));
  }
}
