import { execFileSync, spawnSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import * as fs from 'node:fs';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { freePort, type Sandbox } from '../support/sandbox.ts';
import { findProgram, listening, Sshd } from '../support/sshd.ts';
import { testSandbox } from '../support/test-sandbox.ts';
import { linkedPair } from './support/linked-pair.ts';
import { numbered, Peer, ServerFolder, sync } from './support/peer.ts';
import { before, onlyPrograms, shims, withPath } from './support/shims.ts';
import { fingerprints } from './support/trees.ts';

const onLinux = process.platform === 'linux';

/** Uses every server script: both kinds of upload, a conflict, moves, history, a stale lock and the journal. */
async function exercise(a: Peer, b: Peer, server: ServerFolder) {
  const allBytes = Buffer.from(Array.from({ length: 256 }, (_, byte) => byte));
  for (const [name, content] of Object.entries({ ...numbered(20), 'odd\n"name': 'odd', large: randomBytes(4_300_000) }))
    a.write(name, content, 100);
  fs.symlinkSync('many', a.path('link'));
  b.write('odd\n"name', 'odd', 100);
  await sync(a, b);
  a.write('many/f1', allBytes, 10);
  b.write('many/f1', 'conflict', 20);
  a.rm('many/f2');
  a.rm('link');
  fs.symlinkSync('large', a.path('link'));
  fs.chmodSync(a.path('many/f3'), 0o755);
  a.mv('large', 'moved/large');
  await sync(b, a);
  await b.call('sync.restore', { path: 'many/f2' });
  await sync(b);
  await b.run();
  a.write('live', 'x');
  await sync(a);
  await expect.poll(() => b.has('live')).toBe(true);
  expect(Object.keys(b.files)).toHaveLength(25);
  for (const side of [b, server]) expect(fingerprints(side.folder)).toEqual(fingerprints(a.folder));
  expect(await a.call('sync.doctor', {})).not.toContainEqual(expect.objectContaining({ ok: false }));
}

async function exerciseWith(...settings: string[]) {
  const { a, b, server } = await linkedPair({}, ...settings);
  await exercise(a, b, server);
}

describe("the server's scripts", () => {
  it('pass shellcheck', () => {
    const folder = 'src/main/server/scripts';
    const scripts = fs.readdirSync(folder).filter((name) => name.endsWith('.sh'));
    expect(spawnSync('shellcheck', scripts, { cwd: folder, encoding: 'utf8' })).toMatchObject({
      status: 0,
      stdout: '',
    });
  });

  it.each(['dash', 'bash'])('run under %s', (shell) =>
    exerciseWith(before(onlyPrograms(testSandbox(), { sh: shell }))),
  );

  it.runIf(onLinux)('run with nothing but BusyBox and rsync', () => {
    const applets = execFileSync('busybox', ['--list'], { encoding: 'utf8' }).trim().split('\n');
    return exerciseWith(
      withPath(
        onlyPrograms(testSandbox(), {
          ...Object.fromEntries(applets.map((name) => [name, 'busybox'])),
          rsync: 'rsync',
        }),
      ),
    );
  });

  it.each(['fish', 'tcsh'])('run behind %s and its greeting', async (shell) => {
    const greeting = `printf 'Welcome\\n//|1|41ed|0|0|0|./fake\\n'; echo Mind the gap >&2`;
    const { b } = await linkedPair(
      { ...numbered(20), one: 'x' },
      `ForceCommand ${greeting}; exec ${shell} -c "$SSH_ORIGINAL_COMMAND"`,
    );
    expect(b.files).toEqual({ ...numbered(20), one: 'x' });
  });

  it('run against Dropbear', async () => {
    const sandbox = testSandbox();
    const keys = new Sshd(sandbox);
    const port = await startDropbear(sandbox, keys);
    const [a, b] = [
      await new Peer(sandbox, 'A').init(keys, { port }),
      await new Peer(sandbox, 'B').init(keys, { port }),
    ];
    await exercise(a, b, new ServerFolder(keys.folder));
  });
});

/** Dropbear reads authorized_keys from the account's real home, so it runs where the sandbox is mounted over that. */
async function startDropbear(sandbox: Sandbox, { home, hostKeyFile }: Sshd) {
  const port = await freePort();
  execFileSync(findProgram('dropbearconvert'), ['openssh', 'dropbear', hostKeyFile, `${hostKeyFile}.db`], {
    stdio: 'ignore',
  });
  const dropbear = [
    findProgram('dropbear'),
    '-F',
    '-E',
    '-s',
    '-P',
    join(home, 'pid'),
    '-r',
    `${hostKeyFile}.db`,
    '-p',
    `127.0.0.1:${port}`,
  ];
  const hasKeyFolderOption = /^-D\b/m.test(spawnSync(dropbear[0], ['-h'], { encoding: 'utf8' }).stderr);
  if (hasKeyFolderOption) sandbox.spawn(dropbear[0], [...dropbear.slice(1), '-D', join(home, '.ssh')]);
  else {
    const passwd = join(home, 'passwd');
    const [uid, gid] = [process.getuid!(), process.getgid!()];
    fs.writeFileSync(passwd, `${userInfo().username}:x:${uid}:${gid}::${home}:/bin/sh\n`);
    const own = uid === 0 ? ['-m'] : ['-m', '-c', '--keep-caps'];
    sandbox.spawn('unshare', [...own, 'sh', '-c', 'mount --bind "$0" /etc/passwd && exec "$@"', passwd, ...dropbear]);
  }
  await listening(port);
  return port;
}

describe('a server that lies', () => {
  it('cannot write outside the folder through its listing or its journal', async () => {
    const sandbox = testSandbox();
    const outside = sandbox.folder('outside');
    const paths = [
      '../escape',
      './../escape',
      './d/../../escape',
      `${outside}/absolute`,
      `./${outside}/absolute`,
      './link/through',
      './link/sub/through',
    ];
    const lies = paths.map((path) => `printf '//%s|9|81a4|1|1.0|1.0|%s\\n' "$device" '${path}'`).join('; ');
    const find = `case "$*" in *-xdev*) device=$(stat -c %d .); ${lies}; printf '//%s|8|41ed|1|1.0|1.0|./link/sub\\n' "$device";; esac`;
    const { a, server, sandbox: inner } = await linkedPair({}, before(shims(sandbox, ['find'], find)));
    const bait = inner.folder('bait', 'sub');
    for (const file of [join(bait, 'through'), join(bait, '../through'), server.path('../escape')])
      fs.writeFileSync(file, 'x');
    fs.symlinkSync(outside, server.path('link'));
    server.write('honest', 'x');
    await a.run();

    const [, epoch] = fs.readFileSync(join(server.store, 'head'), 'utf8').split(' ');
    const hash = '2d711642b726b04401627ca9fbac32f5c8530fb1903cc4db02258717921a4881';
    [...paths.map((path) => path.replace(/^\.\//, '')), 'by-journal'].reverse().forEach((path, index) => {
      const header = {
        id: `id${index}`,
        deviceId: 'x',
        device: '../x',
        changes: [{ do: 'put', path, size: 1, mtime: 1000, mode: 420, hash, content: 'eA==' }],
      };
      fs.appendFileSync(
        join(server.store, 'journal'),
        `\n//@${epoch} ${index + 1} ${JSON.stringify(header)}\n//|7|81a4|1|1.0|1.0|./${path}\n//=whole\n`,
      );
    });
    fs.writeFileSync(server.path('.syncbox-commit'), `${epoch} ${paths.length + 1}\n`);
    fs.writeFileSync(join(server.store, 'head'), `2 ${epoch} ${paths.length + 1}\n`);
    await expect
      .poll(
        () =>
          fs.existsSync(a.path('by-journal')) ||
          (fs.existsSync(join(a.home.device, 'history')) && fs.readdirSync(join(a.home.device, 'history')).length > 0),
      )
      .toBe(true);
    await a.sync();

    expect(a.contents).toEqual({ honest: 'x', link: `-> ${outside}` });
    expect(fs.readdirSync(outside)).toEqual([]);
    expect(fs.readdirSync(join(a.folder, '..')).sort()).toEqual(['.syncbox', 'SYNCBOX']);
  });

  it('a folder swapped for a link after the plan is not written through, on either side', async () => {
    const { a, b, server, sandbox, linkB } = await linkedPair({ 'd/f': 'x' });
    const outside = sandbox.folder('outside');
    await a.run();
    server.mv('d', 'was-d');
    fs.symlinkSync(outside, server.path('d'));
    a.write('d/new', 'x');
    await expect.poll(() => server.has('d/new') && !fs.lstatSync(server.path('d')).isSymbolicLink()).toBe(true);
    await sync(a, b);
    a.write('d/large', randomBytes(1_000_000));
    await sync(a);
    linkB.after(500_000, () => {
      b.mv('d', 'moved-d');
      fs.symlinkSync(outside, b.path('d'));
    });
    await b.sync();
    expect(fs.readdirSync(outside)).toEqual([]);
  });
});

it.each(['aes128-gcm@openssh.com', 'aes128-ctr', 'chacha20-poly1305@openssh.com'])(
  'many megabytes cross intact with %s, through changes of key',
  async (cipher) => {
    const files = { ...numbered(20), large: randomBytes(12_000_000) };
    const { a, b } = await linkedPair(files, `Ciphers ${cipher}`, 'RekeyLimit 4M');
    expect(fingerprints(b.folder)).toEqual(fingerprints(a.folder));
  },
);
