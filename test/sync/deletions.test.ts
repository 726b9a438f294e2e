import * as fs from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { numbered, pair, sync, today } from './support/peer.ts';

describe('keep', () => {
  it('a delete stays where it happened, until the file is edited elsewhere or restored', async () => {
    const { a, b, server } = await pair({ 'd/one': '1', 'd/two': '2' }, 'keep');
    a.rm('d');
    await sync(a, b, a);
    expect(a.contents).toEqual({});
    for (const side of [b, server]) expect(side.files).toEqual({ 'd/one': '1', 'd/two': '2' });
    b.write('d/one', 'edited');
    await sync(b, a);
    expect(a.files).toEqual({ 'd/one': 'edited' });
    expect(await a.call('sync.removed', {})).toMatchObject([{ path: 'd/two', onlyHere: true }]);
    await a.call('sync.restore', { path: 'd/two' });
    expect(a.files).toEqual(b.files);
  });

  it('earlier deletes do not spread after a switch to mirror', async () => {
    const { a, server } = await pair({ f: 'x' }, 'keep');
    a.rm('f');
    await sync(a);
    await a.set('sync.deletions', 'mirror');
    await sync(a);
    expect(server.files).toEqual({ f: 'x' });
  });

  it('a delete made by hand on the server leaves the devices alone', async () => {
    const { a, server } = await pair({ f: 'x' }, 'keep');
    server.rm('f');
    await sync(a);
    expect(a.files).toEqual({ f: 'x' });
    await a.call('sync.restore', { path: 'f' });
    expect(server.files).toEqual({ f: 'x' });
  });

  it('deletes spread inside a repository, but not the removal of the repository', async () => {
    const { a, b } = await pair({ 'r/.git/HEAD': 'h', 'r/.git/MERGE_HEAD': 'm' }, 'keep');
    a.rm('r/.git/MERGE_HEAD');
    await sync(a, b);
    a.rm('r/.git');
    await sync(a, b);
    expect(b.files).toEqual({ 'r/.git/HEAD': 'h' });
  });

  it('`remove` removes everywhere, even what was deleted here, but an edit beats it', async () => {
    const { a, b, server } = await pair({ 'd/e/one': '1', 'd/two': '2', edited: 'old', stays: 'x' }, 'keep');
    a.rm('d/two');
    b.write('edited', 'new');
    expect(await a.call('sync.remove', { paths: ['d', 'edited'] })).toEqual({ removed: 3 });
    await sync(b, a);
    for (const side of [a, b, server]) expect(side.contents).toEqual({ edited: 'new', stays: 'x' });
    expect(server.history.sort()).toEqual(['1', '2', 'old']);
  });

  it('a device that was away longer than the journal lasts still learns what was removed and moved', async () => {
    const { a, b, server } = await pair({ 'd/removed': '1', moved: '2', edited: '3' }, 'keep');
    const inode = b.inode('moved');
    await a.call('sync.remove', { paths: ['d'] });
    a.mv('moved', 'renamed');
    a.write('edited', 'new');
    await sync(a);
    fs.writeFileSync(join(server.store, 'journal'), '');
    await sync(b);
    expect(b.contents).toEqual({ edited: 'new', renamed: '2' });
    expect(b.inode('renamed')).toBe(inode);
  });
});

describe('mirror', () => {
  it('deletes spread, into history', async () => {
    const { a, b, server } = await pair({ 'd/e/f': 'gone', stays: 'x' });
    a.rm('d');
    await sync(a, b);
    for (const side of [b, server]) expect(side.contents).toEqual({ stays: 'x' });
    expect(server.history).toEqual(['gone']);
  });

  it.each(['deleter', 'editor'])('an edit beats a delete when the %s syncs first', async (first) => {
    const { a, b } = await pair({ 'd/f': 'old', 'd/g': 'old' });
    a.rm('d');
    b.write('d/f', 'edited');
    b.write('d/new', 'new');
    await (first === 'deleter' ? sync(a, b, a) : sync(b, a, b));
    for (const side of [a, b]) expect(side.files).toEqual({ 'd/f': 'edited', 'd/new': 'new' });
  });

  it('a folder that holds an ignored file stays, quietly', async () => {
    const { a, b, server } = await pair({ 'd/f': 'x' });
    b.write('d/.DS_Store', 'litter');
    a.rm('d');
    await sync(a, b, a, b);
    expect(b.files).toEqual({ 'd/.DS_Store': 'litter' });
    for (const side of [a, server]) expect(side.contents).toEqual({});
    await b.run();
  });

  it.each([
    ['over 100 files', 101, 200],
    ['over half of ten', 6, 4],
  ])('%s are held until confirmed', async (_what, doomed, others) => {
    const { a, b, server } = await pair({ ...numbered(doomed, 'doomed'), ...numbered(others, 'others') });
    a.rm('doomed');
    a.write('news', 'x');
    for (let run = 0; run < 2; run++) expect((await a.sync()).left.map(({ code }) => code)).toEqual(['deletions-held']);
    expect(Object.keys(server.files)).toHaveLength(doomed + others + 1);
    expect(await a.call('sync.deletions', { answer: 'confirm' })).toEqual({ count: doomed, left: [] });
    await sync(a, b);
    expect(b.has('doomed')).toBe(false);
    expect(server.history).toHaveLength(doomed);
  });

  it.each([
    ['100 files', 100, 200],
    ['half of ten', 5, 5],
    ['all of nine', 9, 0],
  ])('%s are not held', async (_what, doomed, others) => {
    const { a, server } = await pair({ ...numbered(doomed, 'doomed'), ...numbered(others, 'others') });
    a.rm('doomed');
    await sync(a);
    expect(server.has('doomed')).toBe(false);
  });

  it('deletes within a minute add up, and rejecting brings the held ones back', async () => {
    const { a } = await pair({ ...numbered(60, 'first'), ...numbered(60, 'second'), ...numbered(200, 'others') });
    fs.mkdirSync(a.path('second/empty'));
    a.rm('first');
    await sync(a);
    const before = a.contents;
    a.rm('second');
    await a.sync();
    expect(await a.call('sync.deletions', { answer: 'reject' })).toEqual({ count: 60, left: [] });
    expect(a.contents).toEqual(before);
  });

  it('an empty folder that is deleted during a hold goes once the held files are back', async () => {
    const { a, server } = await pair(numbered(12));
    fs.mkdirSync(a.path('empty'));
    await sync(a);
    fs.renameSync(a.path('many'), `${a.folder}.away`);
    await a.sync();
    a.rm('empty');
    await a.sync();
    fs.renameSync(`${a.folder}.away`, a.path('many'));
    await sync(a);
    expect(server.contents).toEqual(a.contents);
  });

  it('a mass deletion by hand on the server is held, and what is removed is kept on the device', async () => {
    const { a, b, server } = await pair(numbered(12));
    server.rm('many');
    expect((await a.sync()).left.map(({ code }) => code)).toEqual(['deletions-held']);
    await a.call('sync.deletions', { answer: 'confirm' });
    expect(a.contents).toEqual({});
    await a.call('sync.restore', { path: 'many' });
    expect(server.files).toEqual(b.files);
  });
});

describe.each(['keep', 'mirror'] as const)('moves (%s)', (mode) => {
  it('a renamed file or folder is the same file everywhere', async () => {
    const { a, b, server } = await pair({ ...numbered(120, 'd/sub'), 'FOO.txt': 'foo', 'x/file': 'file' }, mode);
    const inodes = (d: string, foo: string, file: string) =>
      [server, b].flatMap((side) => [`${d}/sub/f7`, foo, file].map((name) => side.inode(name)));
    const before = inodes('d', 'FOO.txt', 'x/file');
    a.mv('d', 'new/place');
    a.mv('FOO.txt', 'foo.txt');
    a.mv('x/file', 'new/place/sub/file');
    await sync(a, b);
    for (const side of [server, b]) expect(side.contents).toEqual(a.contents);
    expect(inodes('new/place', 'foo.txt', 'new/place/sub/file')).toEqual(before);
    expect(server.history).toEqual([]);
  });

  it('an edit follows a concurrent rename', async () => {
    const { a, b } = await pair({ 'd/f': 'old', g: 'old' }, mode);
    a.mv('d', 'e');
    a.mv('g', 'h');
    for (const name of ['d/f', 'd/new', 'g']) b.write(name, 'edited');
    await sync(a, b, a);
    for (const side of [a, b]) expect(side.files).toEqual({ 'e/f': 'edited', 'e/new': 'edited', h: 'edited' });
  });

  it('a rename over another file leaves no old name behind', async () => {
    const { a, b, server } = await pair({ draft: 'new', final: 'old' }, mode);
    a.mv('draft', 'final');
    await sync(a, b);
    expect(b.files).toEqual({ final: 'new' });
    expect(server.history).toContain('old');
  });

  it('a file and a folder can swap places', async () => {
    const { a, b, server } = await pair({ 'was-folder/in/f': 'inner', 'was-file': 'file' }, mode);
    a.rm('was-folder');
    a.write('was-folder', 'now a file');
    a.rm('was-file');
    a.write('was-file/f', 'now inside');
    await sync(a, b);
    expect(b.files).toEqual({ 'was-folder': 'now a file', 'was-file/f': 'now inside' });
    expect(server.history.sort()).toEqual(['file', 'inner']);
  });

  it.each(['A', 'B'])('a new file survives its folder being replaced by a file, with %s first', async (first) => {
    const { a, b } = await pair({ 'd/old': 'old' }, mode);
    a.rm('d');
    a.write('d', 'a file');
    b.write('d/new', 'new');
    await (first === 'A' ? sync(a, b, a) : sync(b, a, b));
    for (const side of [a, b])
      expect(side.files).toMatchObject({ 'd/new': 'new', [`d (conflict from A ${today()})`]: 'a file' });
  });
});

it('a removal reaches a device that also missed the rename of its folder', async () => {
  const { a, b } = await pair({ 'd/f': '1', 'd/g': '2' }, 'keep');
  a.mv('d', 'e');
  await sync(a);
  await a.call('sync.remove', { paths: ['e/f'] });
  await sync(b);
  expect(b.files).toEqual({ 'e/g': '2' });
});
