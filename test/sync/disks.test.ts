import { execFileSync, spawnSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { CLI, Device } from '../support/device.ts';
import type { Sandbox } from '../support/sandbox.ts';
import { testSandbox } from '../support/test-sandbox.ts';
import { numbered, pair, Peer, ServerFolder, sync } from './support/peer.ts';

const isRoot = process.getuid?.() === 0;
// Mounting takes root, which CI has.
const canMount = isRoot && process.platform === 'linux';
const hasExfat = canMount && fs.existsSync('/dev/fuse') && spawnSync('mkfs.exfat', ['-V']).status !== null;

function mount(sandbox: Sandbox, folder: string, ...args: string[]) {
  fs.mkdirSync(folder, { recursive: true });
  execFileSync('mount', [...args, folder], { stdio: 'ignore' });
  sandbox.defer(() => spawnSync('umount', ['-l', folder]));
  return folder;
}

const mountSmallDisk = (sandbox: Sandbox, folder: string) =>
  mount(sandbox, folder, '-t', 'tmpfs', '-o', 'size=3m', 'none');

function fill(disk: string) {
  expect(() => fs.writeFileSync(join(disk, 'filler'), Buffer.alloc(4_000_000))).toThrow(/ENOSPC/);
  return (bytes = Infinity) =>
    fs.truncateSync(join(disk, 'filler'), Math.max(0, fs.statSync(join(disk, 'filler')).size - bytes));
}

describe('permissions', () => {
  /** Root is made to obey permissions like anyone else. */
  const syncAsUser = (device: Device) => {
    const command = [
      ...(isRoot ? ['setpriv', '--bounding-set=-dac_override,-dac_read_search'] : []),
      process.execPath,
      CLI,
      'sync',
    ];
    return spawnSync(command[0], command.slice(1), { env: device.env, encoding: 'utf8' });
  };

  it.each([
    ['device', 'd', 0o000],
    ['device', 'd', 0o400],
    ['server', 'd', 0o000],
    ['server', 'd', 0o400],
    ['device', 'd/f', 0o000],
    ['server', 'd/f', 0o000],
  ])('on the %s, %s with mode %i is a problem and not a deletion', async (where, name, mode) => {
    const { server, sandbox } = await pair({ 'd/f': 'x', 'd/e/g': 'y' });
    const device = new Device(sandbox, 'U');
    await device.init(server.folder, '--deletions', 'mirror');
    await device.ok('sync');
    const locked = (where === 'device' ? device : server).path(name);
    fs.chmodSync(locked, mode);
    device.write('other', 'z');
    expect(syncAsUser(device)).toMatchObject({
      status: 3,
      stderr: expect.stringMatching(new RegExp(`Cannot read ${name} .*\\n.*permission`)),
    });
    fs.chmodSync(locked, 0o755);
    expect(syncAsUser(device).status).toBe(0);
    expect(server.files).toEqual({ 'd/f': 'x', 'd/e/g': 'y', other: 'z' });
    expect(device.read('d/e/g')).toBe('y');
  });

  it('a folder on the server that cannot be written holds up only its own files', async () => {
    const { server, sandbox } = await pair({ 'locked/f': 'old', 'open/f': 'old' });
    const device = new Device(sandbox, 'U');
    await device.init(server.folder);
    await device.ok('sync');
    fs.chmodSync(server.path('locked'), 0o555);
    for (const name of ['locked/f', 'open/f']) device.write(name, 'new');
    expect(syncAsUser(device)).toMatchObject({
      status: 3,
      stderr: expect.stringMatching(/^Cannot sync locked\/f .*Permission denied/),
    });
    expect([server.files, server.history]).toEqual([{ 'locked/f': 'old', 'open/f': 'new' }, ['old']]);
    fs.chmodSync(server.path('locked'), 0o755);
  });
});

describe.runIf(canMount)('a full disk', () => {
  const NEWS = { small: 'new'.repeat(9000), medium: randomBytes(300_000).toString('hex') };

  it.each([0, 24_000])('on the server, with %i bytes left, spoils nothing and recovers', async (left) => {
    const sandbox = testSandbox();
    const disk = mountSmallDisk(sandbox, sandbox.path('disk'));
    const server = new ServerFolder(join(disk, 'box'));
    const a = await new Peer(sandbox, 'A').init(server.folder);
    a.write('small', 'old');
    await sync(a);
    const free = fill(disk);
    free(left);
    for (const [name, content] of Object.entries(NEWS)) a.write(name, content);
    expect((await a.sync()).left.map(({ code }) => code)).toEqual(['disk-full', 'disk-full']);
    expect(server.files).toEqual({ small: 'old' });
    free();
    await sync(a);
    expect(server.files).toEqual(NEWS);
  });

  it('on the device, under the folder and the state, spoils nothing and recovers', async () => {
    const { a, server, sandbox } = await pair({ small: 'old' });
    const disk = mountSmallDisk(sandbox, sandbox.path('C'));
    const c = await new Peer(sandbox, 'C').init(server.folder);
    await c.run();
    const free = fill(disk);
    for (const [name, content] of Object.entries(NEWS)) a.write(name, content);
    await sync(a);
    await expect
      .poll(async () => (await c.status()).problems.map(({ code }) => code).sort())
      .toEqual(['cannot-save-state', 'disk-full', 'disk-full']);
    expect(c.files).toEqual({ small: 'old' });
    free();
    await c.until('idle');
    expect(c.files).toEqual(NEWS);
    await c.call('sync.pause', {});
  });
});

describe.runIf(canMount)('other disks', () => {
  it('the root of a disk is offered a subfolder', async () => {
    const sandbox = testSandbox();
    const disk = mountSmallDisk(sandbox, sandbox.path('usb'));
    await expect(new Peer(sandbox, 'A').init(disk)).rejects.toMatchObject({
      problem: { details: { server: `${disk}/SYNCBOX` } },
    });
  });

  it.each(['device', 'server'])('one mounted over a subfolder on the %s deletes nothing', async (where) => {
    const { a, server, sandbox } = await pair(numbered(2));
    const [covered, other] = where === 'device' ? [a, server] : [server, a];
    mountSmallDisk(sandbox, covered.path('many'));
    expect((await a.sync()).left.map(({ code }) => code)).toEqual(['other-disk']);
    expect(other.files).toEqual(numbered(2));
  });
});

describe.runIf(hasExfat)('exFAT, which has no letter case, links or modes', () => {
  it.each(['device', 'server'])('as the %s', async (role) => {
    const sandbox = testSandbox();
    const image = sandbox.path('image');
    execFileSync('truncate', ['-s', '32M', image]);
    execFileSync('mkfs.exfat', [image], { stdio: 'ignore' });
    const blind = join(mount(sandbox, sandbox.path('usb'), '-t', 'exfat-fuse', '-o', 'loop', image), 'box');
    const server = new ServerFolder(role === 'server' ? blind : sandbox.path('server', 'box'));
    const a = await new Peer(sandbox, 'A').init(server.folder);
    const b = await new Peer(sandbox, 'B', role === 'device' ? blind : undefined).init(server.folder);
    for (const [name, content] of Object.entries({ ...numbered(20), 'FOO.txt': 'foo', 'Test/f': 'upper' }))
      a.write(name, content, 60);
    await sync(a, b);
    a.mv('FOO.txt', 'foo.txt');
    a.write('many/f1', 'edited');
    await sync(a, b);
    b.mv('many', 'Many');
    await sync(b, a);
    expect(b.files).toEqual(a.files);
    expect(
      fs
        .readdirSync(b.folder)
        .filter((name) => !name.startsWith('.'))
        .sort(),
    ).toEqual(['Many', 'Test', 'foo.txt']);
    expect(server.history).toEqual(['content 1']);
    expect(fs.statSync(a.path('foo.txt')).mode & 0o777).toBe(0o644);

    a.write('test/f', 'lower');
    const left = [...(await a.sync()).left, ...(await b.sync()).left];
    expect(left.map(({ code, path }) => [code, path])).toEqual([['case-clash', 'test']]);
    expect([a.read('test/f'), a.read('Test/f'), b.read('Test/f')]).toEqual(['lower', 'upper', 'upper']);
  });
});
