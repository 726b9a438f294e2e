import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { findElectron } from '../../scripts/setup/find-electron.js';
import { DesktopApp, noDesktop, PROJECT } from '../support/desktop-app.ts';
import { Device } from '../support/device.ts';
import { testSandbox } from '../support/test-sandbox.ts';

async function pairedDevice() {
  const sandbox = testSandbox();
  const device = new Device(sandbox);
  await device.init(sandbox.path('server', 'SYNCBOX'));
  return device;
}

describe.skipIf(noDesktop)('the app and its engine', () => {
  test('a crashed engine never looks idle and is restarted; a stopped one stays stopped; Quit ends it', async () => {
    const device = await pairedDevice();
    const app = await DesktopApp.launch(device);
    await app.watchTray();
    await expect.poll(() => app.text()).toContain('Up to date');

    // Damaged settings keep it from coming back at once.
    const settings = join(device.home, 'device', 'settings.json');
    const intact = readFileSync(settings);
    writeFileSync(settings, '{');
    process.kill((await device.engine.call('engine.info', {})).pid, 'SIGKILL');
    await expect.poll(() => app.text()).toContain('Cannot read the settings');
    expect(await app.text()).not.toContain('Up to date');
    expect(await app.accessibilityProblems()).toEqual([]);
    await expect.poll(() => app.tray()).toMatchObject({ icon: 'attention' });
    await expect.poll(() => app.desktop.notifications()[0]?.title).toContain('Cannot read the settings');
    writeFileSync(settings, intact);
    await expect.poll(() => app.tray()).toMatchObject({ icon: 'idle' });
    await expect.poll(() => app.text()).toContain('Up to date');

    expect(await device.ok('log')).toMatch(/error engine: Cannot read the settings[^]*error engine: .*unexpectedly/);

    await device.ok('stop');
    await expect.poll(() => app.text()).toContain('SYNCBOX is not running');
    await expect.poll(async () => (await app.tray()).labels[0]).toBe('Not running');
    expect((await device.json('status')).state).toBe('stopped');
    await app.button('Start now').click();
    await expect.poll(() => app.text()).toContain('Up to date');

    const exited = once(app.electron.process(), 'exit');
    await app.clickTray('Quit');
    await exited;
    expect((await device.json('status')).state).toBe('stopped');
  });

  test('starts hidden beside a running engine, opens for a second launch, wakes it, and leaves that engine running', async () => {
    const device = await pairedDevice();
    await device.start();
    const app = await DesktopApp.launch(device, { args: ['--hidden'], env: { LANG: 'ja_JP.UTF-8' } });
    expect(await app.electron.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows().length)).toBe(0);

    const env = { ...device.env, ...app.desktop.env };
    const second = device.sandbox.spawn(findElectron()!, [PROJECT, '--no-sandbox'], { env });
    expect(await once(second, 'exit')).toEqual([0, null]);
    await app.window();
    await expect.poll(() => app.text()).toContain('最新の状態です');

    // Nothing announces a file that is put straight on the server, but waking looks for it.
    writeFileSync(device.sandbox.path('server/SYNCBOX/while asleep.txt'), 'new');
    await app.electron.evaluate(({ powerMonitor }) => powerMonitor.emit('resume'));
    await expect.poll(() => device.read('while asleep.txt')).toBe('new');

    await app.electron.close();
    expect(await device.engine.call('engine.info', {})).toMatchObject({ pid: device.process!.pid });
  });

  test('the page has no Node, no network, no way to leave, and only checked calls', async () => {
    const device = new Device(testSandbox());
    const app = await DesktopApp.launch(device);
    const { page } = app;
    const call = async (name, params) =>
      JSON.parse(await page.evaluate(([name, params]) => (window as any).syncbox.call(name, params), [name, params]));

    expect(await page.evaluate('[typeof require, typeof process, Object.keys(syncbox)]')).toEqual([
      'undefined',
      'undefined',
      ['call', 'subscribe', 'onEvents'],
    ]);
    expect(await page.evaluate('fetch("index.css").then(() => "fetched", () => "refused")')).toBe('refused');
    expect(await page.evaluate('Notification.requestPermission()')).toBe('denied');
    expect(await page.evaluate('open("about:blank")')).toBeNull();
    expect((await call('desktop.reveal', { path: 7 })).problem.code).toBe('bad-call');
    expect((await call('constructor', {})).problem.code).toBe('bad-call');

    const other = device.sandbox.path('other.html');
    writeFileSync(other, '<p>other</p>');
    await page.evaluate('location.href = "syncbox://app/index.css"');
    expect(await page.evaluate('location.pathname')).toBe('/index.html');
    // Were another page ever loaded, it would have the bridge but get no answer.
    await app.electron.evaluate(({ BrowserWindow }, file) => BrowserWindow.getAllWindows()[0].loadFile(file), other);
    expect((await call('settings.get', {})).problem.title.en).toContain('unknown sender');
  });
});
