import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, rmSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, describe, expect, test } from 'vitest';
import type { Notice } from '../../src/shared/notice.ts';
import { DesktopApp, noDesktop } from '../support/desktop-app.ts';
import { Device } from '../support/device.ts';
import { Sandbox } from '../support/sandbox.ts';

describe.skipIf(noDesktop)('the window, while another computer is at work', () => {
  let sandbox: Sandbox, device: Device, other: Device, app: DesktopApp, server: string;
  const notices: Notice[] = [];
  const sync = async (...devices: Device[]) => {
    for (const each of devices) await each.engine.call('sync.now', {});
  };
  const shows = (words: string | RegExp) => expect.poll(() => app.text()).toMatch(words);
  const accessible = async () => expect(await app.accessibilityProblems()).toEqual([]);
  const row = (words: string) => app.page.getByRole('listitem').filter({ hasText: words });
  const conflicts = async () => (await device.engine.call('sync.status', {})).conflicts;
  const errors = async (words: string) =>
    (await device.engine.call('log.tail', { limit: 5000 })).filter(
      (line) => line.level === 'error' && JSON.stringify(line).includes(words),
    );

  /** The other computer's version is the newer, and keeps the name. */
  async function makeConflicts(...paths: string[]) {
    await device.engine.call('sync.pause', {});
    for (const path of paths) device.write(path, 'mine');
    for (const path of paths) utimesSync(device.path(path), new Date(), new Date(Date.now() - 1000));
    for (const path of paths) other.write(path, 'theirs!');
    await sync(other);
    await device.engine.call('sync.resume', {});
    await sync(device);
    await app.openTab('activity');
  }

  beforeAll(async () => {
    sandbox = new Sandbox();
    server = sandbox.path('server', 'SYNCBOX');
    [device, other] = [new Device(sandbox, 'A'), new Device(sandbox, 'B')];
    for (const each of [device, other]) await each.init(server);
    [app] = await Promise.all([DesktopApp.launch(device), other.start()]);
    device.engine.on('notice', (notice) => notices.push(notice));
  });
  afterEach(() => expect(app.errors.splice(0)).toEqual([]));
  afterAll(() => sandbox.dispose());

  test('conflicts name their sides, are settled one by one or at once, and can be reopened', async () => {
    const long = `c/${'a rather long folder name/'.repeat(4)}the end.txt`;
    await makeConflicts('c/1.txt', 'c/2.txt', long);
    await shows('3 conflicts to settle');
    expect(await app.text()).not.toContain('Up to date');
    expect(await row(long).innerText()).toMatch(/A \(this computer\) · .*\d\d:\d\d · 4 B[^]*B · .*\d\d:\d\d · 7 B/);
    expect(
      await row(long)
        .getByText(long)
        .evaluate((path) => path.scrollWidth <= path.clientWidth),
    ).toBe(true);
    await accessible();

    await row('c/1.txt').getByRole('button', { name: 'Keep mine' }).dblclick();
    await shows('Settled 1.txt');
    expect([device.read('c/1.txt'), (await conflicts()).length]).toEqual(['mine', 2]);
    await app.button('Undo').click();
    await shows('Reopened 1.txt');
    expect(device.read('c/1.txt')).toBe('theirs!');
    await expect.poll(() => row('c/1.txt').first().innerText()).toMatch(/A \(this computer\) .* 4 B[^]*B .* 7 B/);

    await app.button('Keep theirs (3)').click();
    await shows('Settled 3 conflicts');
    await shows('Up to date');
    expect([device.read(long), readdirSync(join(server, 'c')).length]).toEqual(['theirs!', 3]);
  });

  test('a merge by hand is kept, and a choice made before it is refused', async () => {
    await makeConflicts('merge.txt');
    const [{ copy, sides }] = await conflicts();
    device.write('merge.txt', 'mine and theirs');
    const outdated = { conflicts: [{ path: copy, stamp: sides!.stamp }], keep: 'mine', force: true } as const;
    await expect(device.engine.call('sync.settleMany', outdated as any)).rejects.toThrow(
      'has changed since it was shown',
    );
    await sync(device);
    await shows('Edited since');
    await accessible();
    await app.button('Keep this one').first().click();
    await shows('Settled merge.txt');
    expect([device.read('merge.txt'), existsSync(device.path(copy))]).toEqual(['mine and theirs', false]);
  });

  test('removed files and versions are live, and an outdated row is refused', async () => {
    other.write('gone.txt', 'old');
    await sync(other, device);
    await app.openTab('history');
    await app.page.getByRole('radio', { name: 'Removed files' }).check();
    await app.page.getByLabel('Filter by name').fill('gone');
    await shows('No removed file matches');
    await other.engine.call('sync.remove', { paths: ['gone.txt'] });
    await shows(/gone.txt\s+Removed .*\d\d:\d\d/);
    await accessible();
    const [{ time }] = await device.engine.call('sync.removed', {});
    const [{ version }] = await device.engine.call('sync.history', { path: 'gone.txt' });
    other.write('gone.txt', 'alive');
    await shows('No removed file matches');
    await expect(device.engine.call('sync.restore', { path: 'gone.txt', removedAt: time })).rejects.toThrow(
      'has changed since',
    );

    await app.page.getByRole('radio', { name: 'Versions' }).check();
    await app.page.getByLabel('Filter by name').fill('gone');
    await row('gone.txt').getByRole('button').click();
    await shows('B · 3 B');
    other.write('gone.txt', 'alive, and edited');
    await shows(/Replaced .*\d\d:\d\d\s+B · 5 B/);
    await accessible();
    await expect(device.engine.call('sync.restore', { path: 'gone.txt', version, newest: version })).rejects.toThrow(
      'has changed since',
    );
    expect(device.read('gone.txt')).toBe('alive, and edited');
    await app.page.keyboard.press('Escape');
  });

  test('a restore is not announced as a change received', async () => {
    const received = () => notices.filter(({ title }) => title.en.startsWith('Received'));
    const isAnnounced = (name: string) => expect.poll(() => received().at(-1)?.body.en).toContain(name);
    device.write('r/mine.txt', 'one');
    await sync(device);
    device.write('r/mine.txt', 'two');
    other.write('r/before.txt', 'news');
    await isAnnounced('before.txt');
    await sync(device);
    notices.length = 0;
    await device.engine.call('sync.restore', { path: 'r/mine.txt' });
    other.write('r/after.txt', 'news');
    await isAnnounced('after.txt');
    expect(received().map(({ title }) => title.en)).toEqual(['Received 1 change from B']);
  });

  test('Save keeps ignore patterns that arrived meanwhile', async () => {
    await app.openTab('settings');
    await app.page.getByRole('radio', { name: 'Sync', exact: true }).check();
    await app.button('Edit…').click();
    const patterns = app.page.getByLabel('Patterns');
    await patterns.fill('*.iso');
    other.write('.syncboxignore', '*.tmp\n');
    await expect.poll(() => patterns.inputValue()).toBe('*.iso\n*.tmp\n');
    await app.button('Save').click();
    await expect.poll(() => other.read('.syncboxignore')).toBe('*.iso\n*.tmp\n');
  });

  test('Settings lists what is not synced, and warns of only copies', async () => {
    device.write('videos/old.txt', 'on the server too');
    await sync(device);
    await device.engine.call('settings.set', { key: 'sync.exclude', value: ['videos'] });
    await sync(device);
    device.write('videos/new.txt', 'only here');
    device.write('disk.iso', 'ignored');
    await app.openTab('activity');
    await app.openTab('settings');
    await app.page.getByRole('radio', { name: 'Sync', exact: true }).check();
    await shows(/only copy of 1 file[^]*videos\/new.txt/);
    await app.button('Choose…').click();
    await expect.poll(() => app.page.getByRole('dialog').innerText()).toContain('only copy of 1 file');
    await accessible();
    await app.page.keyboard.press('Escape');
    await app.button('Show…').click();
    await shows(/new.txt\s+In a left-out folder[^]*disk.iso\s+Matches .syncboxignore/);
    await accessible();
    await app.page.keyboard.press('Escape');
  });

  test('a rewind says what it could not bring back', async () => {
    for (const name of ['a', 'b']) device.write(`partly/${name}`, 'good');
    await sync(device);
    const second = Math.ceil(Date.now() / 1000 + 1) * 1000;
    await expect.poll(() => Date.now() > second + 1000).toBe(true);
    await device.engine.call('sync.remove', { paths: ['partly/a', 'partly/b'] });
    device.write('partly/b/inside', 'a folder has the name now');
    await sync(device);
    await app.openTab('history');
    await app.page.getByLabel('Filter by name').fill('partly');
    await row('partly').getByRole('button').click();
    await app.button('Rewind folder…').click();
    const localTime = await app.page.evaluate((time) => new Date(time).toLocaleString('sv').replace(' ', 'T'), second);
    await app.page.getByLabel('As of').fill(localTime.replace(/:00$/, ''));
    await app.button('Rewind').click();
    await shows(/Restored a\s+A folder has the name partly\/b/);
    await accessible();
    expect(await errors('A folder has the name partly/b')).toHaveLength(1);
    await app.button('Dismiss').click();
  });

  test('a mass deletion and an unusable name are told with their true counts, and logged once', async () => {
    for (let index = 0; index < 150; index++) device.write(`many/${index % 3}/${index}`, String(index));
    await sync(device);
    execFileSync('mkfifo', [device.path('pipe'), device.path('pipe 2')]);
    rmSync(device.path('many'), { recursive: true });
    const told = (category: string) => notices.filter((notice) => notice.category === category);
    await expect
      .poll(() => told('sync-deletions-held').map(({ title }) => title.en))
      .toEqual(['The deletion of 150 files is on hold.']);
    expect(told('sync-special-file').map(({ body }) => body.en)).toEqual([expect.stringContaining('1 more file')]);
    await app.openTab('activity');
    await app.button('Delete 150 files everywhere').click();
    await shows('Deleted 150 files');
    await device.engine.call('sync.pause', {});
    await sync(device);
    expect(await errors('is on hold')).toHaveLength(1);
    expect(await errors('pipe 2 is a pipe')).toHaveLength(1);
    expect(JSON.stringify(notices)).not.toMatch(/syncbox [a-z]/);
  });
});
