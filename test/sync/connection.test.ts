import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import ssh2 from 'ssh2';
import { describe, expect, it } from 'vitest';
import { parseAddress } from '../../src/main/server/address.ts';
import { Device } from '../support/device.ts';
import { freePort, until } from '../support/sandbox.ts';
import { makeKey, Sshd } from '../support/sshd.ts';
import { testSandbox } from '../support/test-sandbox.ts';
import { Peer, sync } from './support/peer.ts';
import { Proxy } from './support/proxy.ts';
import { shims, before } from './support/shims.ts';

async function start(...settings: string[]) {
  const sandbox = testSandbox();
  const sshd = await new Sshd(sandbox).start(...settings);
  const device = new Device(sandbox);
  const writeSshFile = (name: string, content: string) =>
    fs.writeFileSync(join(sandbox.folder('A', '.ssh'), name), content);
  return { sandbox, sshd, device, writeSshFile };
}

async function expectToSync(device: Device, sshd: Sshd) {
  device.write('f', 'x');
  await device.ok('sync');
  expect(fs.readFileSync(join(sshd.folder, 'f'), 'utf8')).toBe('x');
}

describe('addresses', () => {
  it.each([
    ['nas', { ssh: { host: 'nas' }, folder: 'SYNCBOX' }],
    [' me@nas:~/Sync/ ', { ssh: { host: 'nas', user: 'me' }, folder: 'Sync' }],
    ['me@[::1]:/srv/my box', { ssh: { host: '::1', user: 'me' }, folder: '/srv/my box' }],
    ['SSH://me@nas:2222/srv/box', { ssh: { host: 'nas', user: 'me', port: 2222 }, folder: '/srv/box' }],
    ['/media/usb/box/', { folder: '/media/usb/box' }],
  ])('%s', (typed, address) => expect(parseAddress(typed)).toEqual(address));

  it.each(['', '-oProxyCommand=x', 'me@$(id)', 'nas:2222', 'ssh://nas:99999/x', 'https://nas/x'])(
    '"%s" is refused',
    (typed) => {
      expect(() => parseAddress(typed)).toThrow(/is not a server address/);
    },
  );

  it.each(['My backup', './box', 'backups/box'])('"%s" is taken for a folder, which needs its full path', (typed) => {
    expect(() => parseAddress(typed)).toThrow(/is not the full path of a folder/);
  });
});

describe('host keys', () => {
  it('an unknown one is shown and must be accepted; a changed one stops everything', async () => {
    const { sshd, device } = await start();
    const unknown = await device.cli(['init', sshd.address(), '--identity', sshd.identity]);
    expect(unknown).toMatchObject({ code: 1, stderr: expect.stringContaining(`--host-key ${sshd.fingerprint}`) });
    const other = await device.cli([
      'init',
      sshd.address(),
      '--identity',
      sshd.identity,
      '--host-key',
      `SHA256:${'A'.repeat(43)}`,
    ]);
    expect(other).toMatchObject({ code: 1, stderr: expect.stringContaining(`is ${sshd.fingerprint}, not`) });
    expect(fs.existsSync(sshd.folder)).toBe(false);
    await device.init(sshd.initArgs());

    await sshd.stop();
    for (const file of [sshd.hostKeyFile, `${sshd.hostKeyFile}.pub`]) fs.rmSync(file);
    makeKey(sshd.hostKeyFile);
    await sshd.start();
    device.write('f', 'x');
    expect(await device.cli(['sync'])).toMatchObject({ code: 1, stderr: expect.stringContaining('has changed') });
    expect(fs.existsSync(join(sshd.folder, 'f'))).toBe(false);
    await device.init(sshd.initArgs());
    await expectToSync(device, sshd);
  });

  it('a revoked one is refused even when accepted', async () => {
    const { sshd, device, writeSshFile } = await start();
    writeSshFile('known_hosts', `@revoked * ${fs.readFileSync(`${sshd.hostKeyFile}.pub`)}`);
    expect((await device.cli(['init', ...sshd.initArgs()])).stderr).toContain('revoked');
  });
});

describe("the user's own ssh set-up", () => {
  it('an alias with User, Port, IdentityFile and ProxyJump, and a hashed known_hosts', async () => {
    const { sandbox, sshd, device, writeSshFile } = await start();
    const jump = await new Sshd(sandbox, 'jump').start();
    const link = await Proxy.start(sandbox, jump.port);
    const knownHosts = sandbox.path('A', '.ssh', 'known_hosts');
    const block = (name: string, server: Sshd, port: number) =>
      `Host ${name}\n HostName 127.0.0.1\n User ${server.user}\n Port ${port}\n IdentityFile ${server.identity}\n UserKnownHostsFile ${knownHosts}\n`;
    writeSshFile('config', `${block('gate', jump, link.port)}${block('nas', sshd, sshd.port)} ProxyJump gate\n`);
    writeSshFile(
      'known_hosts',
      `[127.0.0.1]:${link.port} ${fs.readFileSync(`${jump.hostKeyFile}.pub`)}[127.0.0.1]:${sshd.port} ${fs.readFileSync(`${sshd.hostKeyFile}.pub`)}`,
    );
    execFileSync('ssh-keygen', ['-H', '-f', knownHosts], { stdio: 'ignore' });
    await device.init('nas');
    await expectToSync(device, sshd);
    expect(link.bytes).toBeGreaterThan(0);
  });

  it('a key with a passphrase is named, and works through the agent once unlocked', async () => {
    const { sandbox, sshd, device } = await start();
    const key = makeKey(sandbox.path('locked'), 'open sesame');
    fs.copyFileSync(`${key}.pub`, sshd.authorizedKeys);
    device.env.SSH_AUTH_SOCK = sandbox.path('agent');
    sandbox.spawn('ssh-agent', ['-D', '-a', device.env.SSH_AUTH_SOCK]);
    await until(() => fs.existsSync(device.env.SSH_AUTH_SOCK!));
    const args = [sshd.address(), '--identity', key, '--host-key', sshd.fingerprint];
    expect((await device.cli(['init', ...args])).stderr).toContain('needs its passphrase');
    await device.start();
    await expect(device.engine.call('sync.unlockKey', { identity: key, passphrase: 'no' })).rejects.toThrow(
      /does not open/,
    );
    await device.engine.call('sync.unlockKey', { identity: key, passphrase: 'open sesame' });
    await device.stop();
    await device.init(args);
    await expectToSync(device, sshd);
  });

  it('a password is used once, to install a key', async () => {
    // OpenSSH checks passwords against the system's accounts, so a stand-in takes the password and runs the real shell.
    const { sandbox, sshd } = await start();
    const gate = new ssh2.Server({ hostKeys: [fs.readFileSync(sshd.hostKeyFile)] }, (client) => {
      client.on('error', () => {});
      client.on('authentication', (attempt) =>
        attempt.method === 'password' && attempt.password === 'hunter2' ? attempt.accept() : attempt.reject(),
      );
      client.on('session', (accept) =>
        accept().on('exec', (begin) => {
          const [channel, shell] = [
            begin(),
            sandbox.spawn('sh', [], { stdio: 'pipe', env: { PATH: process.env.PATH, HOME: sshd.home } }),
          ];
          channel.pipe(shell.stdin!);
          shell.stdout!.pipe(channel);
          shell.stderr!.pipe(channel.stderr);
        }),
      );
    });
    const port = await freePort();
    await once(gate.listen(port, '127.0.0.1'), 'listening');
    sandbox.defer(() => gate.close());
    const peer = new Peer(sandbox, 'P');
    const login = { server: sshd.address(port), hostKey: sshd.fingerprint };
    await expect(peer.call('sync.installKey', { ...login, password: 'wrong' })).rejects.toThrow(/refused the password/);
    const { identity } = await peer.call('sync.installKey', { ...login, password: 'hunter2' });
    await peer.call('sync.init', { ...login, server: sshd.address(), identity, folder: peer.folder });
    await sync(peer);
    expect(fs.statSync(identity).mode & 0o777).toBe(0o600);
    expect(() => execFileSync('grep', ['-rq', 'hunter2', peer.home.root])).toThrow();
  });
});

describe('each failure has its own message and remedy', () => {
  const failureOf = async (device: Device, args: string[]) => {
    const { code, stderr } = await device.cli(['init', ...args]);
    expect(code).not.toBe(0);
    expect(await device.ok('config', 'get', 'sync.server')).toBe('\n');
    return stderr;
  };

  it('nobody listens, or nobody answers', async () => {
    const { sandbox, sshd, device } = await start();
    expect(await failureOf(device, sshd.initArgs(await freePort()))).toMatch(
      /Cannot reach 127.0.0.1 .*connection was refused.*\n.*sshd runs/,
    );
    const mute = createServer().listen(0, '127.0.0.1');
    await once(mute, 'listening');
    sandbox.defer(() => mute.close());
    expect(await failureOf(device, sshd.initArgs((mute.address() as any).port))).toContain('no answer within 5 s');
  });

  it('a refused key, and a file that is no key', async () => {
    const { sandbox, sshd, device } = await start();
    expect(await failureOf(device, [...sshd.initArgs(), '--identity', makeKey(sandbox.path('other'))])).toMatch(
      /refused the key.*\n.*authorized_keys/,
    );
    expect(await failureOf(device, [...sshd.initArgs(), '--identity', `${sshd.identity}.pub`])).toContain(
      'it is a public key',
    );
  });

  it('no rsync on the server', async () => {
    const { sshd, device } = await start(before(shims(testSandbox(), ['rsync'], 'exit 127')));
    expect(await failureOf(device, sshd.initArgs())).toMatch(
      /rsync is not installed on the server.\n.*apt install rsync/,
    );
  });

  it('an account without a shell', async () => {
    const { sshd, device } = await start('ForceCommand echo This account is for SFTP only');
    expect(await failureOf(device, sshd.initArgs())).toMatch(/does not run sh .*SFTP only/);
  });

  it('a folder that cannot be written, and one inside our own', async () => {
    const { sshd, device } = await start();
    expect(await failureOf(device, sshd.initArgs(sshd.port, sshd.identity))).toMatch(
      /Cannot write to .*\n.*write permission/,
    );
    expect(await failureOf(device, sshd.initArgs(sshd.port, device.path('inner')))).toContain('lies inside the other');
    expect(await failureOf(device, [...sshd.initArgs(), '--folder', device.userHome])).toContain(
      "SYNCBOX's own folder",
    );
  });
});

it('the same server at a new address keeps its state', async () => {
  const { sandbox, sshd } = await start();
  const peer = await new Peer(sandbox, 'P').init(sshd);
  peer.write('f', 'x');
  await sync(peer);
  peer.rm('f');
  await sync(await peer.init(sshd.folder));
  expect(fs.existsSync(join(sshd.folder, 'f'))).toBe(false);
});
