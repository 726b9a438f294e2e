import { createHash, randomBytes } from 'node:crypto';
import * as fs from 'node:fs';
import { describe, expect, it } from 'vitest';
import { Throttle } from '../../src/main/server/throttle.ts';
import { hashLarge } from '../../src/main/sync/local/hashing.ts';
import { Tree } from '../../src/main/sync/plan/tree.ts';
import { BatchBudget, LANES } from '../../src/main/sync/work/lanes.ts';
import { testSandbox } from '../support/test-sandbox.ts';
import { linkedPair } from './support/linked-pair.ts';
import { sync } from './support/peer.ts';
import { fingerprints } from './support/trees.ts';

const PHOTO_BYTES = 4_300_000;

describe('files over 4 MB', () => {
  it.each([
    ['of unknown speed', 0, 1],
    ['of 1 MB/s', 1e6, 1],
    ['of 10 MB/s', 1e7, 6],
    ['of 1 GB/s', 1e9, 31],
  ])('on a link %s go together only as far as a break would cost little', (_link, expectedRate, expected) => {
    const item = Object.assign(new Tree().ensure('photo'), { local: { kind: 'file', size: PHOTO_BYTES } });
    const budget = new BatchBudget(LANES.uploadLarge, { up: { expectedRate }, down: new Throttle(() => 0) });
    let admitted = 0;
    while (budget.admits(item, { do: 'copy', on: 'server', conflict: false })) admitted++;
    expect(admitted).toBe(expected);
  });

  it('share commits, and one that is rewritten on its way is never shown torn', async () => {
    const { a, b, server, linkA } = await linkedPair();
    for (let index = 0; index < 10; index++) a.write(`photos/${index}`, randomBytes(PHOTO_BYTES), 7200);
    const rewrite = () => fs.writeFileSync(a.path('photos/1'), randomBytes(PHOTO_BYTES), { flag: 'r+' });
    linkA.after(PHOTO_BYTES + 200_000, rewrite);
    await sync(a, b);
    for (const other of [server, b]) expect(fingerprints(other.folder)).toEqual(fingerprints(a.folder));
    expect(server.history).toHaveLength(0);
    expect(server.commits).toBeLessThan(10);
  });
});

it('a file hashed in a thread gives its SHA-256, its error, or stops when told', async () => {
  const [file, content] = [testSandbox().path('film'), Buffer.alloc(70_000_000, randomBytes(1001))];
  const { signal } = new AbortController();
  await expect(hashLarge(file, content.length, signal)).rejects.toMatchObject({ code: 'ENOENT' });
  fs.writeFileSync(file, content);
  expect(await hashLarge(file, content.length, signal)).toBe(createHash('sha256').update(content).digest('hex'));
  await expect(hashLarge(file, content.length, AbortSignal.abort())).rejects.toThrow(/abort/);
});
