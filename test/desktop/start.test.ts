import { once } from 'node:events';
import { cpSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { PROJECT } from '../support/desktop-app.ts';
import { Device } from '../support/device.ts';
import { testSandbox } from '../support/test-sandbox.ts';

test.skipIf(process.platform !== 'linux')(
  'with no display, npm start builds and syncs with a local folder',
  async () => {
    const device = new Device(testSandbox());
    // A copy, as building here would take dist/ away from the other tests.
    const copy = device.sandbox.folder('checkout');
    for (const name of ['assets', 'bin', 'scripts', 'src', 'package.json', 'package-lock.json', 'tsconfig.json']) {
      cpSync(join(PROJECT, name), join(copy, name), { recursive: true });
    }
    symlinkSync(join(PROJECT, 'node_modules'), join(copy, 'node_modules'));
    device.write('note.txt', 'hello');

    const start = device.sandbox.spawn(process.execPath, ['scripts/start.js'], {
      cwd: copy,
      env: device.env,
      stdio: 'pipe',
    });
    let said = '';
    start.stderr!.on('data', (words) => (said += words));
    await expect.poll(() => readFileSync(join(device.userHome, 'SYNCBOX-server/note.txt'), 'utf8')).toBe('hello');
    expect(said).toMatch(/no display[^]*init user@host/);
    start.kill();
    expect(await once(start, 'exit')).toEqual([0, null]);
    expect((await device.json('status')).state).toBe('stopped');
  },
);
