// `npm run check-installs` installs SYNCBOX three ways outside the checkout, and syncs each through a real sshd.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Device } from '../test/support/device.ts';
import { Sandbox, until } from '../test/support/sandbox.ts';
import { Sshd } from '../test/support/sshd.ts';
import { VirtualDesktop } from '../test/support/virtual-desktop.ts';
import { PROJECT } from './setup/shell.js';

interface Installed {
  cli: string;
  /** Starts whatever keeps the folder in sync. */
  start(device: Device): Promise<unknown>;
}

// npm tells the scripts that it runs about this project, which a user's shell would know nothing of.
const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^npm_/.test(name)));

function run(cwd: string, program: string, ...args: string[]) {
  return execFileSync(program, args, { cwd, env, encoding: 'utf8', stdio: 'pipe' }).trim();
}

function installGlobally(sandbox: Sandbox, source: string): Installed {
  const prefix = sandbox.folder('prefix');
  run(sandbox.root, 'npm', 'install', '--global', '--prefix', prefix, source);
  assert(!existsSync(join(prefix, 'lib/node_modules/syncbox/node_modules/electron')), 'Electron was installed');
  const cli = join(prefix, 'bin/syncbox');
  return { cli, start: async (device) => sandbox.spawn(cli, ['run'], { env: device.env, cwd: sandbox.root }) };
}

const INSTALLS: Record<string, (sandbox: Sandbox) => Installed> = {
  app(sandbox) {
    const output = sandbox.folder('release');
    run(
      PROJECT,
      process.execPath,
      'scripts/package.js',
      '--linux',
      'tar.gz',
      '-c.compression=store',
      `-c.directories.output=${output}`,
    );
    const archive = readdirSync(output).find((file) => file.endsWith('.tar.gz'))!;
    const app = sandbox.folder('app');
    run(app, 'tar', '-xf', join(output, archive), '--strip-components=1');
    const flags = process.getuid?.() === 0 ? ['--no-sandbox'] : [];
    assert.match(run(app, join(app, 'syncbox-app'), ...flags, '--cli', '--version'), /^\d+\.\d+/);
    const start = async (device: Device) => {
      const desktop = await new VirtualDesktop(sandbox).start();
      sandbox.spawn(join(app, 'syncbox-app'), flags, { env: { ...device.env, ...desktop.env, TMPDIR: sandbox.root } });
      await until(() => desktop.run('xdotool', ['search', '--onlyvisible', '--name', '^SYNCBOX$']), {
        what: 'the window',
      });
    };
    return { cli: join(app, 'resources/bin/syncbox'), start };
  },
  tarball(sandbox) {
    const tarball = run(PROJECT, 'npm', 'pack', '--silent', '--pack-destination', sandbox.root);
    return installGlobally(sandbox, sandbox.path(tarball));
  },
  git(sandbox) {
    run(sandbox.root, 'git', 'clone', '--quiet', PROJECT, 'clone');
    return installGlobally(sandbox, `git+file://${sandbox.path('clone')}`);
  },
};

async function syncsBothWays(sandbox: Sandbox, { cli, start }: Installed) {
  const server = await new Sshd(sandbox).start();
  const device = new Device(sandbox);
  mkdirSync(server.folder);
  writeFileSync(join(server.folder, 'down.txt'), 'from the server');
  execFileSync(cli, ['init', ...server.initArgs(), '--folder', device.folder], { env: device.env, cwd: sandbox.root });
  await start(device);
  await until(() => device.read('down.txt') === 'from the server', { what: 'the download' });
  // Electron would take this for a folder.
  device.write('up.asar', 'from the device');
  await until(() => readFileSync(join(server.folder, 'up.asar'), 'utf8') === 'from the device', { what: 'the upload' });
  const state = () => JSON.parse(execFileSync(cli, ['status', '--json'], { env: device.env, encoding: 'utf8' })).state;
  await until(() => state() === 'idle', { what: 'the status to be idle' });
}

const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(INSTALLS);
for (const name of chosen) {
  assert(INSTALLS[name], `There is no install "${name}". Choose from: ${Object.keys(INSTALLS).join(', ')}.`);
  const sandbox = new Sandbox();
  try {
    console.log(`${name}: installing`);
    await syncsBothWays(sandbox, INSTALLS[name](sandbox));
    console.log(`${name}: synced both ways through sshd`);
  } finally {
    await sandbox.dispose();
  }
}
