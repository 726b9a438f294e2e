import { DatabaseSync } from '@photostructure/sqlite';
import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { testSandbox } from '../support/test-sandbox.ts';
import { Computer, syncAll } from './support/computers.ts';
import { ServerFolder } from './support/peer.ts';

/**
 * What version 0.1.0 left in `keep` mode. A closed a database whose journal had reached the server and B. B deleted
 * `only-there`, and has not yet heard that A removed `later-removed`.
 */
function unpack() {
  const sandbox = testSandbox();
  execFileSync('tar', ['-xzf', join(import.meta.dirname, 'version-0.1.0/two-devices.tar.gz'), '-C', sandbox.root]);
  const server = new ServerFolder(sandbox.path('server/SYNCBOX'));
  const [a, b] = ['A', 'B'].map((name) => new Computer(sandbox, name));
  // Only the places and the inodes of the three folders are changed.
  for (const { home, folder } of [a, b]) {
    const settings = join(home, 'device/settings.json');
    fs.writeFileSync(settings, fs.readFileSync(settings, 'utf8').replaceAll('/tmp/old', sandbox.root));
    const state = new DatabaseSync(join(home, 'device/sync.db'));
    const notes = JSON.parse(state.prepare("SELECT value FROM notes WHERE name = 'sync'").get().value);
    notes.localRoot = String(fs.statSync(folder).ino);
    notes.serverRoot = notes.serverRoot.replace(/\d+$/, server.inode(''));
    state.prepare("UPDATE notes SET value = ? WHERE name = 'sync'").run(JSON.stringify(notes));
    state.close();
  }
  return { sandbox, server, a, b };
}

it('what version 0.1.0 stored opens whole, keeps its mode, and loses its stray journals', async () => {
  const { server, a, b } = unpack();
  const head = () => fs.readFileSync(join(server.store, 'head'), 'utf8').split(' ');
  const [, epoch] = head();
  const database = a.files['books.db'];
  expect(await b.json('history', '--removed')).toEqual(
    expect.arrayContaining([expect.objectContaining({ path: 'removed' })]),
  );
  await syncAll(b, a, b);

  // 0.1.0 refuses another format when it connects, and connects afresh when it sees another epoch.
  expect(head().slice(0, 2)).toEqual(['2', `${epoch}.2`]);
  expect(await b.ok('config', 'get', 'sync.deletions')).toContain('keep');
  expect(b.files).toEqual({ 'books.db': database, notes: 'second' });
  for (const side of [a, server]) expect(side.files).toEqual({ ...b.files, 'only-there': 'x' });
  await a.ok('restore', a.path('removed'));
  expect(a.read('removed')).toBe('old');
});

it('a device that joins a store of 0.1.0 takes keep, which was its default', async () => {
  const { server, sandbox } = unpack();
  const joiner = new Computer(sandbox, 'C');
  await joiner.init(server.folder);
  expect(await joiner.ok('config', 'get', 'sync.deletions')).toContain('keep');
});
