import { randomBytes } from 'node:crypto';
import { renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { DesktopApp, noDesktop } from '../support/desktop-app.ts';
import { Device } from '../support/device.ts';
import { until } from '../support/sandbox.ts';
import { Sshd } from '../support/sshd.ts';
import { testSandbox } from '../support/test-sandbox.ts';
import { Proxy } from '../sync/support/proxy.ts';

const SIZE = 12e6;

test.skipIf(noDesktop)('progress is true through a silent server, a pause and an outage', async () => {
  const device = new Device(testSandbox());
  const server = await new Sshd(device.sandbox).start();
  const proxy = await Proxy.start(device.sandbox, server.port);
  await device.init(server.initArgs(proxy.port));
  const app = await DesktopApp.launch(device);
  await app.watchTray();
  const shows = (words: string | RegExp) => expect.poll(() => app.text()).toMatch(words);
  const transfer = async () => (await device.engine.call('sync.status', {})).transfers[0];
  const limit = (value: number) => device.engine.call('settings.set', { key: 'sync.bandwidthKBps', value });
  await shows('Nothing has moved yet');

  for (const direction of ['up', 'down']) {
    await limit(2000);
    writeFileSync(device.sandbox.path('video'), randomBytes(SIZE));
    renameSync(
      device.sandbox.path('video'),
      direction === 'up' ? device.path('up.mp4') : join(server.folder, 'down.mp4'),
    );
    device.engine.call('sync.now', {}).catch(() => {});
    await until(async () => (await transfer()).bytes > SIZE / 3);
    // So slow that it cannot finish, and that only the earlier part can account for a megabyte.
    await limit(20);
    await shows(/B\/s · .* left/);
    expect(await app.text()).not.toContain('Nothing has moved yet');
    if (direction === 'down') {
      const thaw = proxy.freeze();
      await limit(2000);
      await shows(/12.0 MB · waiting/);
      await limit(20);
      thaw();
    }
    await app.button('Pause').click();
    await shows('Paused · 1 file waiting');
    await expect.poll(async () => (await app.tray()).labels).toContain('Paused · 1 file waiting');
    expect(await app.accessibilityProblems()).toEqual([]);
    await app.button('Resume').click();
    expect(await until(transfer)).toMatchObject({ direction, bytes: expect.toSatisfy((bytes) => bytes > 1e6) });
    await limit(0);
    await shows('Up to date');
  }

  await server.stop();
  proxy.cut();
  for (const name of ['one', 'two']) device.write(name, name);
  await shows(/Offline, .* · 2 files waiting/);
  expect(await app.accessibilityProblems()).toEqual([]);
  expect(await device.ok('status')).toContain('2 files waiting');
  expect(app.errors).toEqual([]);
});
