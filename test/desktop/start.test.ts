import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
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

test('installing the dependencies is one line, and shows why when it fails', () => {
  const sandbox = testSandbox();
  const copy = sandbox.folder('checkout');
  for (const name of ['scripts', 'package.json', 'package-lock.json']) {
    cpSync(join(PROJECT, name), join(copy, name), { recursive: true });
  }
  // Stands in for npm, as the real one would need the network.
  const installWith = (ending: string) => {
    const npm = `#!/bin/sh\nseq -f 'npm warn EBADENGINE %g' 500 >&2\n${ending}\n`;
    writeFileSync(join(sandbox.folder('bin'), 'npm'), npm, { mode: 0o755 });
    const code = "import('./scripts/setup/dependencies.js').then((setup) => setup.ensureDependencies())";
    const env = { PATH: `${sandbox.path('bin')}:${process.env.PATH}` };
    const { status, stdout, stderr } = spawnSync(process.execPath, ['-e', code], { cwd: copy, env, encoding: 'utf8' });
    return { status, lines: (stdout + stderr).trim().split('\n') };
  };
  expect(installWith('echo added 500 packages')).toEqual({ status: 0, lines: [expect.stringContaining('Installing')] });
  const { status, lines } = installWith('echo npm error ENOTFOUND >&2; exit 1');
  expect(status).toBe(1);
  expect(lines.slice(-2)).toEqual(['npm error ENOTFOUND', expect.stringContaining('could not install')]);
  expect(lines.length).toBeLessThan(40);
});
