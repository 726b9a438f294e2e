import { execFile } from 'node:child_process';
import { createHash, hash } from 'node:crypto';
import { once } from 'node:events';
import {
  closeSync,
  constants,
  fstatSync,
  fsync,
  lstatSync,
  openSync,
  readlinkSync,
  readSync,
  type Stats,
} from 'node:fs';
import { open } from 'node:fs/promises';
import { promisify } from 'node:util';
import { Worker } from 'node:worker_threads';
import { bundledFile } from '../../platform/bundled.ts';
import { kindOf } from '../../server/stat-records.ts';
import { LARGE_FILE_BYTES } from '../plan/planner.ts';
import type { Entry } from '../plan/tree.ts';

/** Never through a link, and never hanging on a pipe that took the file's name. */
const READ_FLAGS = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;
/** A thread takes 30 ms to start, and leaves this one free to relay the file. */
const HASH_IN_THREAD_FROM = 64 * 1024 * 1024;
/** Beyond this, one flush of the whole disk is faster than one for each file. */
export const FLUSH_SINGLY_UP_TO = 32;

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

export function hashOf(content: Buffer): string {
  return hash('sha256', content);
}

/** Serves one read after another, so that hashing many files leaves no garbage. */
const scratch = Buffer.allocUnsafeSlow(LARGE_FILE_BYTES);

/**
 * A small file or a link, and what it was just after the read. `content` holds only until the next call, and is
 * whole only if the two agree on the size.
 */
export function readAndLook(file: string, { kind, size }: Entry): { content: Buffer; stats: Stats } {
  if (kind === 'link') return { content: readlinkSync(file, 'buffer'), stats: lstatSync(file) };
  const buffer = size <= scratch.length ? scratch : Buffer.allocUnsafe(size);
  const descriptor = openSync(file, READ_FLAGS);
  try {
    let length = 0;
    for (let count = 1; count > 0 && length < size; length += count)
      count = readSync(descriptor, buffer, length, size - length, null);
    return { content: buffer.subarray(0, length), stats: fstatSync(descriptor) };
  } finally {
    closeSync(descriptor);
  }
}

export async function hashLarge(file: string, size: number, signal: AbortSignal): Promise<string> {
  if (size < HASH_IN_THREAD_FROM) return hashInPieces(file, signal);
  const thread = new Worker(bundledFile('hash.child'), { workerData: file });
  // It may still fail after the wait has been called off.
  thread.on('error', () => {});
  try {
    return (await once(thread, 'message', { signal }))[0] as string;
  } finally {
    void thread.terminate();
  }
}

export async function hashInPieces(file: string, signal?: AbortSignal): Promise<string> {
  const digest = createHash('sha256');
  const handle = await open(file, READ_FLAGS);
  try {
    const buffer = Buffer.allocUnsafe(1 << 20);
    for (;;) {
      signal?.throwIfAborted();
      const { bytesRead } = await handle.read(buffer, 0, buffer.length);
      if (bytesRead === 0) return digest.digest('hex');
      digest.update(buffer.subarray(0, bytesRead));
    }
  } finally {
    await handle.close();
  }
}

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
