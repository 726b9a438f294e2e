import { DatabaseSync } from '@photostructure/sqlite';
import { createHash } from 'node:crypto';
import * as fs from 'node:fs';
import { type FileHandle, open, rm } from 'node:fs/promises';
import { type Entry, isSameStat } from '../plan/tree.ts';
import { entryOf, READ_FLAGS, statOf } from './disk.ts';
import { hashAnySize } from './hashing.ts';

// A file that never rests cannot be sent from where it lies. A frozen copy holds a state that it really had.

export type Frozen = Pick<Entry, 'size' | 'mtime' | 'hash'>;

const WAL_HEADER_BYTES = 32;
/** A rollback journal's mark is written last, over zeros. */
const JOURNAL_STARTS = ['\xd9\xd5\x05\xf9', '\0\0\0\0'];

function startOf(file: string, bytes: number): string | undefined {
  try {
    const descriptor = fs.openSync(file, READ_FLAGS);
    try {
      const start = Buffer.alloc(bytes);
      return start.toString('latin1', 0, fs.readSync(descriptor, start));
    } finally {
      fs.closeSync(descriptor);
    }
  } catch {
    return undefined;
  }
}

/** A database is empty until its first transaction ends. */
export function isDatabase(file: string): boolean {
  const start = startOf(file, 16);
  if (start !== '') return start === 'SQLite format 3\0';
  return JOURNAL_STARTS.includes(startOf(`${file}-journal`, 4) ?? '');
}

/** Reads the bytes from `start` up to `end`, writes them to the same place in `target`, and returns their hash. */
async function pass(source: FileHandle, start: number, end: number, target?: FileHandle): Promise<string> {
  const [digest, buffer] = [createHash('sha256'), Buffer.allocUnsafe(1 << 20)];
  for (let at = start; at < end;) {
    const { bytesRead } = await source.read(buffer, 0, Math.min(buffer.length, end - at), at);
    if (bytesRead === 0) break;
    digest.update(buffer.subarray(0, bytesRead));
    await target?.appendFile(buffer.subarray(0, bytesRead));
    at += bytesRead;
  }
  return digest.digest('hex');
}

async function copying<T>(
  file: string,
  copy: string,
  work: (source: FileHandle, target: FileHandle) => Promise<T>,
): Promise<T> {
  const source = await open(file, READ_FLAGS);
  try {
    const target = await open(copy, 'ax', 0o600);
    return await work(source, target).finally(() => target.close());
  } finally {
    await source.close();
  }
}

function copyWhole(file: string, copy: string): Promise<unknown> {
  return copying(file, copy, async (source, target) => pass(source, 0, (await source.stat()).size, target));
}

/** Copies a file that only grows at its end. Nothing, if any earlier byte changed meanwhile. */
export function freezeGrowing(file: string, entry: Entry, copy: string): Promise<Frozen | undefined> {
  return copying(file, copy, async (source, target) => {
    const first = await source.stat();
    if (first.ino !== entry.inode || first.size < entry.size) return undefined;
    const before = await pass(source, 0, first.size);
    // The two readings lie on either side of this look, so what they agree on was the content at this instant.
    const { size, mtimeMs: mtime } = await source.stat();
    if (size < first.size || (await pass(source, 0, first.size, target)) !== before) return undefined;
    await pass(source, first.size, size, target);
    if ((await target.stat()).size !== size) return undefined;
    return { size, mtime, hash: await hashAnySize(copy, { kind: 'file', size }) };
  });
}

/**
 * Copies a database with its journals, and has SQLite fold them into it. The user's own files are only read.
 * Nothing, if the database changed meanwhile; throws if SQLite cannot read the copy.
 */
export async function freezeDatabase(file: string, entry: Entry, copy: string): Promise<Frozen | undefined> {
  // Frames that are added to a write-ahead log do no harm. A log that starts afresh gets another header.
  const stateOfJournals = (): string =>
    JSON.stringify([startOf(`${file}-wal`, WAL_HEADER_BYTES), statOf(`${file}-journal`)?.ctimeMs]);
  const before = stateOfJournals();
  try {
    await copyWhole(file, copy);
    for (const suffix of ['-wal', '-journal']) if (statOf(file + suffix)) await copyWhole(file + suffix, copy + suffix);
    const stats = statOf(file);
    const found = stats && entryOf(entry.name, stats);
    if (!found || !isSameStat(found, entry) || stateOfJournals() !== before) return undefined;
    const database = new DatabaseSync(copy);
    try {
      database.exec('PRAGMA synchronous = OFF; PRAGMA schema_version; PRAGMA wal_checkpoint(TRUNCATE)');
    } finally {
      database.close();
    }
    const { size } = fs.statSync(copy);
    return { size, mtime: entry.mtime, hash: await hashAnySize(copy, { kind: 'file', size }) };
  } finally {
    for (const suffix of ['-wal', '-journal', '-shm']) await rm(copy + suffix, { force: true });
  }
}
