import { randomBytes } from 'node:crypto';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { Computer, computers, MODES, syncAll } from './support/computers.ts';
import { numbered } from './support/peer.ts';

const PHOTOS = { 'Photos/Raw/1': 'raw', 'Photos/small': 'small' };
const codesOf = async (computer: Computer) =>
  Object.fromEntries((await computer.json('ignored')).map(({ path, code }: any) => [path, code]));

describe('the deletion mode of a new set-up', () => {
  it('is mirror, unless the other devices keep', async () => {
    for (const [others, expected] of [
      [undefined, 'mirror'],
      ['keep', 'keep'],
    ] as const) {
      const { server, sandbox } = await computers({}, others);
      const joiner = new Computer(sandbox, 'C');
      await joiner.init(server.folder);
      expect(await joiner.ok('config', 'get', 'sync.deletions')).toContain(expected);
    }
  });
});

describe('ignoring', () => {
  it('ordinary names travel, and litter is listed', async () => {
    const ordinary = [
      'Invoices/4913/scan',
      'Pages/4913',
      'Book/1.part/text',
      'Title ~Sub~/01',
      '#general#/log',
      '._old/f',
    ];
    const dotted = ['.env.prod01', '.env.Local2', '.rc.backup', '.rc.oldMac', '.terraform.tfvars', '.clip.swf'];
    const litter = ['notes~', 'film.part', '.film.mkv.aB3xYz', 'd/.DS_Store'];
    const { a, b } = await computers(
      Object.fromEntries([...ordinary, ...dotted, ...litter].map((name) => [name, 'x'])),
    );
    expect(Object.keys(b.files)).toEqual([...ordinary, ...dotted].sort());
    expect(await codesOf(a)).toEqual(Object.fromEntries(litter.map((name) => [name, 'litter'])));
  });

  it('names the only copies in a left-out folder, and says so when it cannot tell', async () => {
    const { a, server } = await computers({ ...PHOTOS, 'Photos/edited': 'old' });
    await a.ok('config', 'set', 'sync.exclude', 'Photos');
    a.write('Photos/Raw/new', 'only here');
    a.write('Photos/edited', 'only here');
    await syncAll(a);
    expect(await codesOf(a)).toEqual({
      Photos: 'left-out',
      'Photos/Raw/new': 'only-copy',
      'Photos/edited': 'only-copy',
    });
    fs.renameSync(server.folder, `${server.folder}.away`);
    expect(await codesOf(a)).toEqual({ Photos: 'unchecked' });
  });

  it.each(['sync.exclude', '.syncboxignore'])('%s stops a download that is under way', async (how) => {
    const { a, b } = await computers();
    a.write('Films/large', randomBytes(20_000_000));
    await syncAll(a);
    await b.ok('config', 'set', 'sync.bandwidthKBps', '50');
    await b.start();
    await b.until(({ transfers }) => transfers.length);
    if (how === 'sync.exclude') await b.ok('config', 'set', how, 'Films');
    else b.write(how, 'Films\n');
    await b.idle();
    expect([fs.existsSync(b.path('Films/large')), fs.readdirSync(join(b.home, 'device/staging'))]).toEqual([false, []]);
  });
});

describe('a left-out folder', () => {
  it.each(['another computer', 'another computer, long ago', 'this computer', 'hand on the server'])(
    'stays left out when its parent is renamed by %s',
    async (who) => {
      const { a, b, server } = await computers(PHOTOS);
      await b.ok('config', 'set', 'sync.exclude', 'Photos/Raw');
      b.write('Photos/Raw/private', 'not to be sent');
      a.write('Photos/Raw/2', 'not to be fetched');
      await syncAll(a, b);
      (who.startsWith('another') ? a : who.startsWith('this') ? b : server).mv('Photos', 'Pictures');
      await syncAll(a);
      if (who.endsWith('ago')) fs.writeFileSync(join(server.store, 'journal'), '');
      await syncAll(b, b);
      expect(Object.keys(server.files)).toEqual(['Pictures/Raw/1', 'Pictures/Raw/2', 'Pictures/small']);
      expect(Object.keys(b.files)).toEqual(['Pictures/Raw/1', 'Pictures/Raw/private', 'Pictures/small']);
      expect(await b.ok('config', 'get', 'sync.exclude')).toContain('Pictures/Raw');
    },
  );

  it('follows its own rename, and its old name is synced again', async () => {
    const { a, b } = await computers(PHOTOS);
    await b.ok('config', 'set', 'sync.exclude', 'Photos/Raw');
    await syncAll(b);
    a.mv('Photos/Raw', 'Photos/Negatives');
    a.write('Photos/Negatives/2', 'not to be fetched');
    await syncAll(a, b);
    a.write('Photos/Raw/other', 'x');
    await syncAll(a, b);
    expect(Object.keys(b.files)).toEqual(['Photos/Negatives/1', 'Photos/Raw/other', 'Photos/small']);
  });

  it('is no dustbin: what is moved into it, or to an ignored name, stays on the other computers', async () => {
    const { a, b } = await computers({ ...PHOTOS, report: 'text', 'd/f': 'x', 'e/draft': 'y', deleted: 'x' });
    await a.ok('config', 'set', 'sync.exclude', 'Photos');
    a.mv('report', 'Photos/Raw/report');
    a.mv('d', 'Photos/d');
    a.mv('e/draft', 'e/draft.part');
    a.rm('deleted');
    await syncAll(a, b);
    expect(b.files).toEqual({ ...PHOTOS, report: 'text', 'd/f': 'x', 'e/draft': 'y' });
  });
});

it('a pattern that names a folder follows a rename of its parent', async () => {
  const { a, b, server } = await computers({ '.syncboxignore': '/app/secrets\n', 'app/code': 'x' });
  for (const computer of [a, b]) computer.write('app/secrets', computer.name);
  a.mv('app', 'shop');
  await syncAll(a, b);
  expect([Object.keys(server.files), b.read('shop/secrets')]).toEqual([['.syncboxignore', 'shop/code'], 'B']);
});

describe.each(MODES)('renames (%s)', (mode) => {
  it('two new names for one folder leave one folder, with the edits of both', async () => {
    const { a, b } = await computers(numbered(2, 'Plans'), mode);
    a.mv('Plans', 'First');
    b.mv('Plans', 'Second');
    b.write('Second/f1', 'edited');
    await syncAll(a, b, a);
    for (const computer of [a, b]) expect(computer.files).toEqual({ 'First/f0': 'content 0', 'First/f1': 'edited' });
  });
});

describe('in keep mode, no old name stays', () => {
  it.each(['short', 'long'])('after renames and an edit during a %s absence', async (absence) => {
    const { a, b, server } = await computers({ 'Drafts/letter': 'draft', 'Drafts/other': 'x' }, 'keep');
    for (const act of [
      () => a.mv('Drafts', 'Letters'),
      () => a.mv('Letters/letter', 'Letters/final'),
      () => a.save('Letters/final', 'text'),
    ]) {
      act();
      await syncAll(a);
    }
    if (absence === 'long') fs.writeFileSync(join(server.store, 'journal'), '');
    await syncAll(b);
    expect(b.files).toEqual({ 'Letters/final': 'text', 'Letters/other': 'x' });
  });

  it('after a rename and a save while paused', async () => {
    const { a, server } = await computers({ note: 'old', other: 'x' }, 'keep');
    await a.run();
    await a.ok('pause');
    a.mv('note', 'renamed');
    await a.until(({ pending }) => pending === 2);
    a.save('renamed', 'quite another text');
    await a.ok('resume');
    await expect.poll(() => server.files).toEqual({ other: 'x', renamed: 'quite another text' });
  });

  it('after a rename and a save with no engine, while a plain delete stays here', async () => {
    const text = Object.keys(numbered(20)).join('\n');
    const { a, b } = await computers({ 'note.md': text, 'd/photo': 'pixels', 'deleted.md': 'unrelated' }, 'keep');
    a.write('renamed.md', `${text}\nand a line`);
    a.write('e/photo', 'pixels');
    for (const name of ['note.md', 'd', 'deleted.md']) a.rm(name);
    await syncAll(a, b);
    expect(Object.keys(b.files)).toEqual(['deleted.md', 'e/photo', 'renamed.md']);
  });
});

it('pairings that overlap are refused, here and on the server', async () => {
  const { a, server, sandbox } = await computers({ 'Documents/letter': 'x' });
  const [other, elsewhere] = [new Computer(sandbox, 'other'), sandbox.path('elsewhere/box')];
  for (const [address, folder] of [
    [server.path('Documents'), other.folder],
    [join(server.folder, '..'), other.folder],
    [elsewhere, a.path('Documents')],
    [elsewhere, a.folder],
    [elsewhere, server.path('Documents')],
  ])
    expect(await other.cli(['init', address, '--folder', folder])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('already synced'),
    });
  expect(fs.existsSync(elsewhere)).toBe(false);
  await other.ok('init', server.folder, '--folder', a.folder);
});

describe('an answer to held deletions', () => {
  const FILES = { ...numbered(110, 'first'), ...numbered(20, 'second'), ...numbered(200, 'others') };

  it.each(['stopped', 'running'])('applies only to what was shown, with the engine %s', async (engine) => {
    const { a, server } = await computers(FILES);
    if (engine === 'running') await a.run();
    a.rm('first');
    expect((await a.cli(['sync'])).stderr).toContain('110 files');
    a.rm('second');
    if (engine === 'running')
      await expect.poll(async () => (await a.engine.call('sync.status', {})).heldDeletions?.count).toBe(130);
    expect((await a.cli(['deletions', 'confirm'])).stdout).toContain('Removed 110 files');
    expect([server.has('first'), fs.readdirSync(server.path('second')).length]).toEqual([false, 20]);
  });

  it('acts beside a slow upload, and while paused sends nothing else', async () => {
    const { a, server } = await computers({ ...FILES, ...numbered(110, 'third') });
    await a.ok('config', 'set', 'sync.bandwidthKBps', '20');
    await a.run();
    a.write('film', randomBytes(9_000_000));
    a.rm('first');
    await a.until(({ heldDeletions, transfers }) => heldDeletions?.count === 110 && transfers.length);
    await a.ok('deletions', 'confirm');
    expect([server.has('first'), server.has('film')]).toEqual([false, false]);
    a.rm('third');
    await a.until(({ heldDeletions }) => heldDeletions?.count === 110);
    await a.ok('pause');
    a.write('note', 'x');
    await a.ok('deletions', 'reject');
    expect([fs.readdirSync(a.path('third')).length, server.has('note')]).toEqual([110, false]);
  });
});
