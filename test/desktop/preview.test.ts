import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { DesktopApp, noDesktop } from '../support/desktop-app.ts';
import { Device } from '../support/device.ts';
import { testSandbox } from '../support/test-sandbox.ts';

test.skipIf(noDesktop)('the review says what will start, whose name is taken, and what stays behind', async () => {
  const sandbox = testSandbox();
  const [device, other] = [new Device(sandbox, 'A'), new Device(sandbox, 'B')];
  const server = join(device.userHome, 'SYNCBOX-server');
  for (const name of ['a.txt', 'b.txt', 'c.txt', 'both.txt', 'videos/v.txt']) other.write(name, 'theirs');
  other.write('.syncboxignore', '*.iso\n');
  await other.init(server, '--deletions', 'keep');
  await other.ok('sync');
  for (const name of ['own.txt', 'both.txt', 'disk.iso']) device.write(name, 'mine!!');
  const app = await DesktopApp.launch(device);
  const shows = (words: string | RegExp) => expect.poll(() => app.text()).toMatch(words);
  const accessible = async () => expect(await app.accessibilityProblems()).toEqual([]);
  const change = async () => {
    await app.openTab('settings');
    await app.page.getByLabel('Sync', { exact: true }).check();
    await app.button('Change…').first().click();
  };
  await app.resizeToSmallest();

  await app.page.getByLabel('Try it with a folder on this computer').check();
  await app.button('Connect').click();
  await shows(/~\/SYNCBOX\s+~\/SYNCBOX-server\s+1 file\s+to send, 6 B\s+5 files\s+to receive, 30 B/);
  await shows(/1 conflict, with both versions kept: both.txt\s+Needs 36 B on this computer, which fits/);
  await shows('other computers of this folder keep deleted files');
  expect(await app.page.getByRole('radio').last().isChecked()).toBe(true);
  await app.page.getByLabel('Name of this computer').fill('b');
  await shows('Another computer is already called b.');
  expect(await app.button('Start syncing').isDisabled()).toBe(true);
  await accessible();
  await app.button('Call this one b-2').click();
  await app.button('Start syncing').click();
  await shows('1 conflict to settle');
  expect(existsSync(join(server, 'disk.iso'))).toBe(false);

  await app.button('Pause').click();
  await shows('Paused');
  rmSync(device.path('a.txt'));
  await change();
  await app.button('Connect').click();
  await shows(/Nothing is deleted[^]*0 files\s+to receive/);
  await app.page.getByLabel('Delete it everywhere').check();
  await shows(/1 file will be deleted[^]*1 file to delete on the server: a.txt/);
  await accessible();
  rmSync(device.path('b.txt'));
  await app.button('Start syncing').click();
  await shows(/2 files to delete on the server[^]*changed since it was compared/);
  expect(existsSync(join(server, 'a.txt'))).toBe(true);
  await app.button('Start syncing').click();
  await expect.poll(() => readdirSync(server).filter((name) => /^[abc].txt/.test(name))).toEqual(['c.txt']);

  await device.engine.call('settings.set', { key: 'sync.deletions', value: 'keep' });
  await device.engine.call('settings.set', { key: 'sync.exclude', value: ['videos'] });
  rmSync(device.path('c.txt'));
  await device.engine.call('sync.now', {});
  await change();
  await app.page.getByLabel('Folder that stands in').fill('~/Real');
  await app.button('Connect').click();
  await shows(/stay on ~\/SYNCBOX-server[^]*history\s+The left-out folders: videos\s+1 file deleted only here: c.txt/);
  await accessible();
  expect(await app.isInView(app.button('Start syncing'))).toBe(true);
  expect(app.errors).toEqual([]);
});
