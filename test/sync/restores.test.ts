import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { Computer, computers, syncAll } from './support/computers.ts';
import { Backup, copyOver, type Part } from './support/world.ts';

const MONDAY = { thesis: 'draft', 'old/name': 'moves', obsolete: 'goes', theirs: 'old', other: 'stays' };
const FRIDAY = { thesis: 'final text', 'new/name': 'moves', 'figures/plot': 'new', theirs: 'by B', other: 'stays' };

async function workForAWeek(a: Computer, b: Computer) {
  a.write('thesis', FRIDAY.thesis);
  a.write('figures/plot', 'new');
  a.mv('old', 'new');
  b.write('theirs', 'by B');
  await a.ok('remove', a.path('obsolete'));
  await syncAll(b, a, b);
}

describe.each([[['folder', 'state']], [['folder']], [['state']]] as Part[][][])('with its %j put back', (parts) => {
  it.each(['mirror', 'keep'] as const)('a computer undoes no later work (%s)', async (mode) => {
    const { a, b, server } = await computers(MONDAY, mode);
    const backup = new Backup(a);
    await workForAWeek(a, b);
    backup.putBack(a, parts);
    await syncAll(a, b);
    for (const side of [a, b, server]) expect(side.files).toEqual(FRIDAY);
  });
});

it.each([[['folder', 'state']], [['folder']]] as Part[][][])(
  'an edit on a restored %j is a conflict',
  async (parts) => {
    const { a, b } = await computers(MONDAY);
    const backup = new Backup(a);
    await workForAWeek(a, b);
    backup.putBack(a, parts);
    a.write('thesis', 'draft, edited again');
    await syncAll(a, b);
    expect(Object.values(b.files).sort()).toEqual([...Object.values(FRIDAY), 'draft, edited again'].sort());
    expect((await b.json('status')).conflicts).toEqual(['thesis']);
  },
);

it('a folder that is put back under a running engine undoes nothing, and history keeps it', async () => {
  const { a, b, server } = await computers(MONDAY);
  for (const name of Object.keys(MONDAY)) fs.utimesSync(a.path(name), 1e9, 1e9);
  await syncAll(a);
  const backup = new Backup(a);
  await workForAWeek(a, b);
  await a.run();
  backup.putBack(a, ['folder']);
  await expect.poll(() => a.files).toEqual(FRIDAY);
  expect(server.files).toEqual(FRIDAY);
  expect(a.history).toContain('draft');
});

it('a file that is moved after a restore, into a folder whose name was once given up, is not taken for old', async () => {
  const { a, b } = await computers(MONDAY);
  const backup = new Backup(a);
  await workForAWeek(a, b);
  backup.putBack(a, ['state']);
  fs.mkdirSync(a.path('old'));
  a.mv('other', 'old/other');
  await syncAll(a, b);
  const { other, ...rest } = FRIDAY;
  expect(b.files).toEqual({ ...rest, 'old/other': other });
});

it('one file that is fetched from a backup is an edit', async () => {
  const { a, b } = await computers(MONDAY);
  const backup = new Backup(a);
  await workForAWeek(a, b);
  execFileSync('cp', ['-p', join(backup.folder, 'thesis'), a.folder]);
  await syncAll(a, b);
  expect(b.files).toEqual({ ...FRIDAY, thesis: 'draft' });
});

it('a copied computer and its original both go on working', async () => {
  const { a, server, sandbox } = await computers(MONDAY);
  const twin = new Computer(sandbox, 'twin');
  new Backup(a).putBack(twin);
  // The copy was not quite finished.
  twin.rm('other');
  await twin.init(server.folder);
  await Promise.all([a.run(), twin.run()]);
  a.write('thesis', 'from the original');
  twin.write('new', 'from the twin');
  const all = { ...MONDAY, thesis: 'from the original', new: 'from the twin' };
  await expect.poll(() => [a.files, twin.files]).toEqual([all, all]);
  await Promise.all([a.idle(), twin.idle()]);
  const { commits } = server;
  await syncAll(a, twin);
  expect([server.commits, server.files]).toEqual([commits, all]);
});

it("the server's folder, put back in place without its store, undoes nothing", async () => {
  const { a, b, server, sandbox } = await computers({ thesis: 'draft' });
  fs.utimesSync(server.path('thesis'), 1e9, 1e9);
  copyOver(server.folder, sandbox.path('backup'));
  a.write('thesis', 'final text');
  a.write('later', 'new');
  await syncAll(a, b);
  copyOver(sandbox.path('backup'), server.folder);
  await syncAll(b, a, b);
  for (const side of [a, b, server]) expect(side.files).toMatchObject({ thesis: 'final text', later: 'new' });
});

it('a server that was rolled back is noticed although its journal has moved on since', async () => {
  const { a, b, server, sandbox } = await computers({ f: '0' });
  const top = join(server.folder, '..');
  copyOver(top, sandbox.path('backup'));
  a.write('later', 'new');
  await syncAll(a);
  copyOver(sandbox.path('backup'), top);
  for (const content of ['1', '22']) {
    b.write('f', content);
    await syncAll(b);
  }
  fs.writeFileSync(join(server.store, 'journal'), '');
  await syncAll(a);
  expect(server.read('later')).toBe('new');
});

it('a damaged page of the state is repaired, and the agreements survive', async () => {
  const { a, b } = await computers({ f: '1', g: '2' });
  const file = join(a.home, 'device/sync.db');
  const { DatabaseSync } = await import('@photostructure/sqlite');
  const database = new DatabaseSync(file);
  const { rootpage } = database.prepare("SELECT rootpage FROM sqlite_master WHERE name = 'activity'").get();
  database.close();
  fs.writeFileSync(file, fs.readFileSync(file).fill(0, (rootpage - 1) * 4096, rootpage * 4096));
  a.write('f', 'edited');
  await syncAll(a);
  a.rm('g');
  await syncAll(a, b);
  expect(b.files).toEqual({ f: 'edited' });
  expect(fs.existsSync(`${file}.damaged`)).toBe(true);
});
