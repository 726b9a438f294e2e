import { expect, test } from 'vitest';
import { DesktopApp, noDesktop } from '../support/desktop-app.ts';
import { Device } from '../support/device.ts';
import { testSandbox } from '../support/test-sandbox.ts';

test.skipIf(noDesktop)('a setting changed in the window reaches the engine', async () => {
  const device = new Device(testSandbox());
  const app = await DesktopApp.launch(device, { tab: 'settings' });
  await app.page.getByLabel('Language').selectOption('ja');
  await expect.poll(() => app.text()).toContain('ログイン時に起動');
  expect(await device.ok('config', 'get', 'language')).toBe('ja\n');
  expect(await app.accessibilityProblems()).toEqual([]);
  expect(app.errors).toEqual([]);
});
