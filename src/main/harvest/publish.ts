import { constants, createReadStream, existsSync } from 'node:fs';
import { copyFile, link, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { flush, replaceFile } from './files.ts';
import { KEY_FILES } from './folder-names.ts';
import { headerOf } from './formats/index.ts';
import type { JobFolder } from './job-folder.ts';
import { bytesOf, type Key, lineOf } from './key.ts';
import { ABSENT, REFUSED, WRONG_TYPE } from './ledger.ts';

type Leftover = keyof typeof KEY_FILES;

const BELONGS: Record<Leftover, (entry: number) => boolean> = {
  absent: (entry) => entry === ABSENT,
  wrongType: (entry) => entry === WRONG_TYPE,
  unresolved: (entry) => entry <= REFUSED,
};

/** Signs that a line of the list was not quite the key that its author meant. */
const isOdd = (key: Key): boolean => typeof key !== 'string' || /^[\s"']|[\s"',;]$|\0/.test(key);

/** A key with a line feed, which only a pattern can bring in, has no form in a key file but the escaped one. */
function asLines(keys: Key[]): Buffer {
  if (keys.every((key) => typeof key === 'string' && !key.includes('\n'))) return Buffer.from(`${keys.join('\n')}\n`);
  const lines = keys
    .map((key) => bytesOf(key).toString('latin1'))
    .map((bytes) => (bytes.includes('\n') ? lineOf(bytes) : bytes));
  return Buffer.from(`${lines.join('\n')}\n`, 'latin1');
}

/** The keys of one outcome, a block of the list at a time. */
function* keysThatAre({ list, ledger }: JobFolder, outcome: Leftover): Generator<Key[]> {
  for (const block of ledger.counts[outcome] > 0 ? list.blocks : []) {
    const { keys } = list.select(block, (id) => BELONGS[outcome](ledger.entries[id]!));
    if (keys.length > 0) yield keys;
  }
}

function writeKeys(folder: JobFolder, outcome: Leftover): Promise<void> {
  const name = KEY_FILES[outcome];
  return replaceFile(join(folder.root, name), folder.own(`${name}.draft`), async (file) => {
    for (const keys of keysThatAre(folder, outcome)) await file.writeFile(asLines(keys));
  });
}

async function joinSteps(folder: JobFolder): Promise<void> {
  const header = headerOf(folder.record);
  const others = folder.record.steps.flatMap(({ bytes }, index) => (bytes > 0 ? folder.stepFile(index + 1) : []));
  const first = header.length === 0 ? others.shift() : undefined;
  const draft = folder.own('final.draft');
  // A draft left by a kill may be a second name of a step file, and must not be written through.
  await rm(draft, { force: true });
  // When one step holds everything and no round will follow, a second name spares the time and room of a copy.
  const isWhole = first && others.length === 0 && folder.counts.unresolved === 0;
  if (
    isWhole &&
    (await link(first, draft).then(
      () => true,
      () => false,
    ))
  )
    return rename(draft, folder.finalFile);
  await replaceFile(folder.finalFile, draft, async () => {
    // The first step is nearly everything, and the kernel copies it fastest, where it can by sharing blocks.
    if (first) await copyFile(first, draft, constants.COPYFILE_FICLONE);
    else await writeFile(draft, header);
    for (const step of others)
      await writeFile(draft, createReadStream(step, { highWaterMark: 2 ** 20 }), { flag: 'a' });
  });
}

/** The first keys that are unresolved, for a job that leaves no file of them. */
export function firstUnresolved(folder: JobFolder, most: number): string[] {
  const first: Key[] = [];
  for (const keys of keysThatAre(folder, 'unresolved')) {
    if (first.push(...keys.slice(0, most - first.length)) === most) break;
  }
  return first.map((key) => lineOf(String(key)));
}

export function countOddAbsentKeys(folder: JobFolder): number {
  let odd = 0;
  for (const keys of keysThatAre(folder, 'absent')) odd += keys.filter(isOdd).length;
  return odd;
}

export function isPublished(folder: JobFolder): boolean {
  return folder.record.published && existsSync(folder.finalFile);
}

/** Writes the file of all values and the three lists of other keys. */
export async function publish(folder: JobFolder): Promise<void> {
  const writes = [
    writeKeys(folder, 'absent'),
    writeKeys(folder, 'wrongType'),
    writeKeys(folder, 'unresolved'),
    joinSteps(folder),
  ] as const;
  await Promise.allSettled(writes);
  await Promise.all(writes);
  await flush(folder.root);
  folder.record.published = true;
  await folder.save();
}
