import { createHash, hash } from 'node:crypto';
import { once } from 'node:events';
import { closeSync, fstatSync, lstatSync, openSync, readlinkSync, readSync, type Stats } from 'node:fs';
import { open } from 'node:fs/promises';
import { Worker } from 'node:worker_threads';
import { bundledFile } from '../../platform/bundled.ts';
import { LARGE_FILE_BYTES } from '../plan/planner.ts';
import type { Entry } from '../plan/tree.ts';
import { READ_FLAGS } from './disk.ts';

/** A thread takes 30 ms to start, and leaves this one free to relay the file. */
const HASH_IN_THREAD_FROM = 64 * 1024 * 1024;

export function hashOf(content: Buffer): string {
  return hash('sha256', content);
}

/** Serves one read after another, so that hashing many files leaves no garbage. */
const scratch = Buffer.allocUnsafeSlow(LARGE_FILE_BYTES);

/**
 * A small file or a link, and what it was just after the read. `content` holds only until the next call, and is
 * whole only if the two agree on the size.
 */
export function readAndLook(
  file: string,
  { kind, size }: Pick<Entry, 'kind' | 'size'>,
): { content: Buffer; stats: Stats } {
  if (kind === 'link') return { content: readlinkSync(file, 'buffer'), stats: lstatSync(file) };
  const descriptor = openSync(file, READ_FLAGS);
  try {
    let length = 0;
    for (let count = 1; count > 0 && length < size; length += count)
      count = readSync(descriptor, scratch, length, size - length, null);
    return { content: scratch.subarray(0, length), stats: fstatSync(descriptor) };
  } finally {
    closeSync(descriptor);
  }
}

export async function hashAnySize(
  file: string,
  entry: Pick<Entry, 'kind' | 'size'>,
  signal?: AbortSignal,
): Promise<string> {
  return entry.size > LARGE_FILE_BYTES ? hashLarge(file, entry.size, signal) : hashOf(readAndLook(file, entry).content);
}

export async function hashLarge(file: string, size: number, signal?: AbortSignal): Promise<string> {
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
