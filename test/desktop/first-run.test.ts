import { spawnSync } from 'node:child_process';
import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { DesktopApp, noDesktop } from '../support/desktop-app.ts';
import { Device } from '../support/device.ts';
import { startPasswordServer } from '../support/password-server.ts';
import { noPamSshd, startPamSshd } from '../support/pam-sshd.ts';
import { freePort, type Sandbox } from '../support/sandbox.ts';
import { makeKey, Sshd } from '../support/sshd.ts';
import { testSandbox } from '../support/test-sandbox.ts';

const MARKUP_NAME = '<img src=x onerror=alert(1)>';

describe.skipIf(noDesktop)('the first run', () => {
  test('leads through a new host and a locked key to a synced file and its notification', async () => {
    const sandbox = testSandbox();
    const server = await new Sshd(sandbox).start();
    const [device, other] = [new Device(sandbox, 'A'), new Device(sandbox, 'B')];
    const key = makeKey(sandbox.path('locked key'), 'open sesame');
    appendFileSync(server.authorizedKeys, readFileSync(`${key}.pub`));
    device.write('mine.txt', 'was here first');
    other.write('theirs/1.txt', '1');
    other.write('theirs/2.txt', '2');
    await other.init(server.initArgs());
    await other.ok('sync');

    const app = await DesktopApp.launch(device);
    const { page } = app;
    await app.watchTray();
    const shown = await app.watchFileManager();
    await page.getByLabel('Server', { exact: true }).fill(server.address(await freePort()));
    expect(await app.accessibilityProblems()).toEqual([]);
    await page.keyboard.press('Enter');
    await expect.poll(() => page.getByRole('alert').innerText()).toContain('127.0.0.1');

    await page.getByLabel('Server', { exact: true }).fill(server.address());
    await app.willPick(key);
    await app.button('Choose…').last().click();
    await expect.poll(() => page.getByLabel('Key file').inputValue()).toBe(key);
    await app.button('Connect').click();
    await expect.poll(() => app.text()).toContain(server.fingerprint);
    await app.button('Trust this server').click();
    await page.getByLabel('Passphrase').fill('wrong');
    await app.button('Unlock').click();
    await expect.poll(() => page.getByRole('alert').innerText()).toMatch(/passphrase/i);
    expect(await app.accessibilityProblems()).toEqual([]);
    await page.getByLabel('Passphrase').fill('open sesame');
    await app.button('Unlock').click();

    await expect.poll(() => app.text()).toMatch(/1 file\s+to send, 14 B\s+2 files\s+to receive, 2 B/);
    expect(await app.accessibilityProblems()).toEqual([]);
    expect(existsSync(join(server.folder, 'mine.txt'))).toBe(false);
    await page.getByLabel('Delete it everywhere').check();
    const notices: any[] = [];
    device.engine.on('notice', (notice) => notices.push(notice));
    await app.button('Start syncing').click();
    await expect.poll(() => readFileSync(join(server.folder, 'mine.txt'), 'utf8')).toBe('was here first');
    await expect.poll(() => device.read('theirs/2.txt')).toBe('2');
    await expect.poll(() => app.text()).toContain('Up to date');
    expect(await device.ok('config', 'get', 'sync.deletions')).toBe('mirror\n');
    expect(readFileSync(join(device.userHome, '.config/autostart/syncbox.desktop'), 'utf8')).toContain('--hidden');

    // Until the first batch has been announced, a new file would join it.
    await expect
      .poll(() => notices.some(({ level, category }) => level === 'normal' && category === 'sync-down'))
      .toBe(true);
    await app.closeWindow();
    await app.watchNotifications();
    other.write(MARKUP_NAME, 'text');
    await other.ok('sync');
    await expect
      .poll(() =>
        app.desktop
          .notifications()
          .map(({ text }) => text)
          .join('\n'),
      )
      .toContain(MARKUP_NAME);
    expect(device.read(MARKUP_NAME)).toBe('text');
    await app.clickNotification();
    await app.clickTray(MARKUP_NAME);
    await expect.poll(shown).toEqual([device.path(MARKUP_NAME), device.path(MARKUP_NAME)]);

    await app.clickTray('Open window');
    await app.window();
    await expect.poll(() => app.text()).toContain(MARKUP_NAME);
    expect(await app.page.locator('main img').count()).toBe(0);
    expect(app.errors).toEqual([]);
  });

  const passwordServers = noPamSshd
    ? [{ name: 'a stand-in for OpenSSH', start: startPasswordServer }]
    : (['Password', 'KbdInteractive'] as const).map((method) => ({
        name: `OpenSSH with PAM and ${method}Authentication`,
        start: (sandbox: Sandbox, password: string) => startPamSshd(sandbox, password, method),
      }));

  test.each(passwordServers)('turns a password into a key, and keeps it nowhere: $name', async ({ start }) => {
    const device = new Device(testSandbox());
    const server = await start(device.sandbox, 'correct horse');
    device.write('note.txt', 'hello');
    const app = await DesktopApp.launch(device);
    await app.page.getByLabel('Server', { exact: true }).fill(server.address);
    await app.button('Connect').click();
    await app.button('Trust this server').click();
    await app.page.getByLabel('Password').fill('wrong');
    await app.button('Install a key').click();
    await expect.poll(() => app.page.getByRole('alert').innerText()).toMatch(/password/i);
    await app.page.getByLabel('Password').fill('correct horse');
    await app.button('Install a key').click();
    await app.button('Start syncing').click();
    await expect.poll(() => readFileSync(join(server.folder, 'note.txt'), 'utf8')).toBe('hello');

    await app.electron.close();
    expect(spawnSync('grep', ['-rlF', 'correct horse', device.userHome]).status).toBe(1);
    device.write('later.txt', 'by key');
    await device.ok('sync');
    expect(readFileSync(join(server.folder, 'later.txt'), 'utf8')).toBe('by key');
  });

  test('can be tried with a folder on this computer, and pointed elsewhere later', async () => {
    const device = new Device(testSandbox());
    device.write('note.txt', 'hello');
    const app = await DesktopApp.launch(device, { tab: 'history' });
    await app.button('Set up').click();
    await app.page.getByLabel('Try it with a folder on this computer').check();
    await app.button('Connect').click();
    await app.page.getByLabel('Start at login').click();
    await app.button('Start syncing').click();
    await expect.poll(() => readFileSync(join(device.userHome, 'SYNCBOX-server/note.txt'), 'utf8')).toBe('hello');
    expect(existsSync(join(device.userHome, '.config/autostart/syncbox.desktop'))).toBe(false);

    await app.openTab('settings');
    await app.page.getByLabel('Sync', { exact: true }).check();
    await app.button('Change…').first().click();
    await app.page.getByLabel('Folder that stands in').fill(device.sandbox.path('disk', 'SYNCBOX'));
    await app.button('Connect').click();
    await app.button('Start syncing').click();
    await expect.poll(() => readFileSync(device.sandbox.path('disk/SYNCBOX/note.txt'), 'utf8')).toBe('hello');
    expect(app.errors).toEqual([]);
  });
});
