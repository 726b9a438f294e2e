import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { Device } from '../support/device.ts';
import { testSandbox } from '../support/test-sandbox.ts';
import { linkedPair } from './support/linked-pair.ts';
import { numbered, pair, Peer, sync, today } from './support/peer.ts';
import { before, shims } from './support/shims.ts';

const noise = (bytes: number) => randomBytes(bytes / 2).toString('hex');

describe('a folder that is not the one we knew', () => {
  it.each(['device', 'server'])("the %s's, swapped for an empty one, halts sync until it is back", async (which) => {
    const { a, b, server } = await pair(numbered(3));
    const side = which === 'device' ? a : server;
    await a.run();
    fs.renameSync(side.folder, `${side.folder}.away`);
    fs.mkdirSync(side.folder);
    await expect(a.sync()).rejects.toThrow(/nothing was deleted/);
    await a.until('attention');
    expect((await a.status()).problems[0].remedy.en).toMatch(/Mount/);
    expect(fs.readdirSync(side.folder)).toEqual([]);
    fs.renameSync(`${side.folder}.away`, side.folder);
    b.write('later', 'x');
    await sync(b);
    await expect.poll(() => a.files).toEqual({ ...numbered(3), later: 'x' });
  });

  it.each(['device', 'server'])("the %s's, emptied with its marker, halts; `init` then refills it", async (which) => {
    const { a, b, server } = await pair(numbered(3));
    const side = which === 'device' ? a : server;
    for (const name of fs.readdirSync(side.folder)) side.rm(name);
    await expect(a.sync()).rejects.toThrow(/nothing was deleted/);
    await a.init(server.folder);
    await sync(b, a, b);
    for (const each of [a, b, server]) expect(each.files).toEqual(numbered(3));
  });

  it.each(['device', 'server'])("the %s's, replaced by an older copy, is merged", async (which) => {
    const { a, server } = await pair({ old: 'x' });
    const side = which === 'device' ? a : server;
    execFileSync('cp', ['-a', side.folder, `${side.folder}.backup`]);
    a.write('newer', 'x');
    await sync(a);
    fs.renameSync(side.folder, `${side.folder}.broken`);
    fs.renameSync(`${side.folder}.backup`, side.folder);
    await sync(a);
    for (const each of [a, server]) expect(each.files).toEqual({ old: 'x', newer: 'x' });
  });

  it.each([0, 3])('a server rolled back in place is merged, with %i commits since', async (since) => {
    const { a, b, server } = await pair({ f: 'old' });
    const saved = [join(server.store, 'head'), join(server.store, 'journal'), server.path('.syncbox-commit')].map(
      (file) => [file, fs.readFileSync(file)] as const,
    );
    a.write('newer', 'x');
    await sync(a);
    for (const [file, content] of saved) fs.writeFileSync(file, content);
    server.rm('newer');
    for (let commit = 0; commit < since; commit++) {
      b.write('f', `edit ${commit}`);
      await sync(b);
    }
    await sync(a);
    for (const each of [a, server]) expect(each.read('newer')).toBe('x');
  });

  it.each(['is new', 'lost its state', 'has a damaged state'])('a device that %s merges', async (how) => {
    const { b, server, sandbox } = await pair({ equal: 'same', differs: 'theirs', theirs: 'x' });
    const peer = how === 'is new' ? await new Peer(sandbox, 'C').init(server.folder) : b;
    if (peer === b) b.rm('theirs');
    if (peer === b)
      for (const name of ['sync.db', 'sync.db-wal', 'sync.db-shm'])
        fs.rmSync(join(b.home.device, name), { force: true });
    if (how === 'has a damaged state') fs.writeFileSync(join(b.home.device, 'sync.db'), randomBytes(8192));
    peer.write('equal', 'same');
    peer.write('differs', 'mine!!');
    await sync(peer);
    const merged = {
      equal: 'same',
      differs: 'mine!!',
      [`differs (conflict from A ${today()})`]: 'theirs',
      theirs: 'x',
    };
    for (const each of [peer, server]) expect(each.files).toEqual(merged);
  });
});

describe('things that happen in mid-transfer', () => {
  it('a file that is rewritten while being sent never shows torn', async () => {
    const { a, server, linkA } = await linkedPair();
    const [first, second] = [noise(12_000_000), noise(12_000_000)];
    a.write('f', first);
    linkA.after(500_000, () => fs.writeFileSync(a.path('f'), second, { flag: 'r+' }));
    await sync(a);
    expect(server.read('f') === second).toBe(true);
    expect(server.history).toHaveLength(0);
  });

  it('nor does one that is rewritten on the server while being fetched', async () => {
    const { a, server, linkA } = await linkedPair();
    const [first, second] = [noise(12_000_000), noise(12_000_000)];
    server.write('f', first);
    linkA.after(500_000, () => fs.writeFileSync(server.path('f'), second, { flag: 'r+' }));
    await sync(a);
    expect(a.read('f') === second).toBe(true);
    expect(await a.call('sync.history', { path: 'f' })).toEqual([]);
  });

  it('a save during a download keeps both versions', async () => {
    const { a, b, linkB } = await linkedPair({ f: 'base' });
    a.write('f', noise(1_000_000), 60);
    await sync(a);
    linkB.after(300_000, () => b.write('f', 'saved meanwhile'));
    await sync(b, a);
    expect(
      Object.values(a.files)
        .map(({ length }) => length)
        .sort(),
    ).toEqual([1_000_000, 15]);
  });

  it('one of three new files vanishes; the other two sync', async () => {
    const sandbox = testSandbox();
    const victim = sandbox.path('victim');
    const { a, server } = await linkedPair(
      {},
      before(shims(sandbox, ['rsync'], `[ "$1" = --version ] || rm -f "$(cat ${victim})"`)),
    );
    fs.writeFileSync(victim, a.path('d/two'));
    for (const name of ['one', 'two', 'three']) a.write(`d/${name}`, noise(100_000));
    await sync(a);
    expect(Object.keys(server.files)).toEqual(['d/one', 'd/three']);
  });

  it('a device frozen in mid-upload blocks nobody, and both edits survive', async () => {
    const { a, b, linkA, server } = await linkedPair({ f: 'base' });
    a.write('f', noise(2_000_000), 60);
    const frozen = new Promise<() => void>((resolve) => linkA.after(500_000, () => resolve(linkA.freeze())));
    const uploading = sync(a);
    const thaw = await frozen;
    b.write('f', 'from B');
    await sync(b);
    expect(server.read('f')).toBe('from B');
    thaw();
    await uploading;
    await sync(b);
    expect(
      Object.values(b.files)
        .map(({ length }) => length)
        .sort(),
    ).toEqual([2_000_000, 6]);
  });

  it('an edit made by hand on the server during an upload is not overwritten', async () => {
    const { a, linkA, server } = await linkedPair({ f: 'base' });
    a.write('f', noise(1_000_000), 60);
    linkA.after(500_000, () => server.write('f', 'by hand'));
    await sync(a);
    expect(
      Object.values(server.files)
        .map(({ length }) => length)
        .sort(),
    ).toEqual([1_000_000, 7]);
  });

  it('a transfer that falls silent on a live link is given up and retried', async () => {
    const sandbox = testSandbox();
    const fuse = sandbox.path('fuse');
    const swallowsOnce = `[ "$1" != --version ] && rm ${fuse} 2>/dev/null && cat 3>&1 >/dev/null`;
    const { a, server } = await linkedPair({}, before(shims(sandbox, ['rsync'], swallowsOnce)));
    await a.run();
    fs.writeFileSync(fuse, '');
    a.write('f', noise(200_000));
    await expect.poll(() => server.has('f'), { timeout: 70_000, interval: 250 }).toBe(true);
    expect(JSON.stringify(await a.call('log.tail', { limit: 20 }))).toMatch(/timeout/);
  }, 90_000);

  it('a large transfer resumes after a cut, in both directions, and an edit sends little', async () => {
    const { a, b, linkA, linkB } = await linkedPair();
    const content = randomBytes(24_000_000);
    a.write('large', content);
    for (const [peer, link] of [
      [a, linkA],
      [b, linkB],
    ] as const) {
      link.after(18_000_000, () => link.cut());
      await expect(peer.sync()).rejects.toThrow(/connection/);
      const sent = link.bytes;
      await sync(peer);
      expect(link.bytes - sent).toBeLessThan(16_000_000);
    }
    const sent = linkA.bytes + linkB.bytes;
    a.write('large', content.fill(7, 5_000_000, 5_100_000));
    await sync(a, b);
    expect(linkA.bytes + linkB.bytes - sent).toBeLessThan(1_000_000);
    expect(fs.readFileSync(b.path('large')).equals(content)).toBe(true);
  });
});

describe('kills', () => {
  it('after the commit but before the state is saved, a further edit is no conflict', async () => {
    const { server, sandbox, b } = await pair();
    const device = new Device(sandbox, 'K');
    await device.init(server.folder, '--deletions', 'mirror');
    device.write('f', 'first');
    await device.ok('sync');
    device.write('f', 'second');
    const dying = shims(sandbox, ['mv'], `"$real" "$@"; status=$?; kill -9 $(ps -o ppid= -p $PPID); exit $status`);
    expect((await device.cli(['sync'], { env: { PATH: `${dying}:${process.env.PATH}` } })).code).toBe(null);
    await expect.poll(() => server.read('f') === 'second' && !fs.existsSync(server.lock)).toBe(true);
    device.write('f', 'third');
    await device.ok('sync');
    await sync(b);
    expect(b.files).toEqual({ f: 'third' });
  });

  it("the server's script, killed between its renames, needs no repair", async () => {
    const sandbox = testSandbox();
    const fuse = sandbox.path('fuse');
    const { a, b, server } = await linkedPair(
      { 'd/f': 'old', 'e/f': 'old' },
      before(shims(sandbox, ['mv'], `if rm ${fuse} 2>/dev/null; then "$real" "$@"; kill -9 $PPID; exit; fi`)),
    );
    await b.run();
    for (const name of ['d/f', 'e/f']) a.write(name, 'new');
    fs.writeFileSync(fuse, '');
    await expect(a.sync()).rejects.toThrow(/connection/);
    expect(Object.values(server.files).sort()).toEqual(['new', 'old']);
    expect(fs.readdirSync(server.lock)).toHaveLength(1);
    await sync(a);
    await expect.poll(() => b.files).toEqual({ 'd/f': 'new', 'e/f': 'new' });
  });
});

it('the journal stays bounded', async () => {
  const { a, b, server } = await pair();
  await b.run();
  await a.run();
  for (let save = 0; save < 110; save++) {
    a.write(`f${save}`, randomBytes(60_000));
    await expect.poll(() => server.has(`f${save}`), { interval: 2 }).toBe(true);
  }
  await expect.poll(() => Object.keys(b.files).length).toBe(110);
  for (const name of ['journal', 'journal.old'])
    expect(fs.statSync(join(server.store, name)).size).toBeLessThan(4_100_000);
});

it('staging that nobody has touched for a day is cleared', async () => {
  const sandbox = testSandbox();
  // No program can backdate a ctime, so this server finds nothing recent under one name.
  const { a, server } = await linkedPair({}, before(shims(sandbox, ['find'], 'case $1 in */abandoned) exit ;; esac')));
  for (const name of ['abandoned', 'in-use']) fs.mkdirSync(join(server.store, 'staging', name));
  await sync(a);
  expect(fs.readdirSync(join(server.store, 'staging'))).toEqual(['in-use']);
});

it('staged data is flushed before it gets its name, and the commit before it is reported', async () => {
  const sandbox = testSandbox();
  const calls = sandbox.path('calls');
  const { a } = await linkedPair({}, before(shims(sandbox, ['sync', 'mv'], `echo "\${0##*/} $*" >>${calls}`)));
  await sync(a);
  for (const size of [10, 100_000]) {
    fs.writeFileSync(calls, '');
    a.write(`f${size}`, noise(size));
    await sync(a);
    expect(fs.readFileSync(calls, 'utf8')).toMatch(
      new RegExp(`^sync ./f${size}\\nmv .*f${size}.*\\nsync .*/journal \\. .*\\n$`),
    );
  }
});

it('a large upload is called off when its file is deleted', async () => {
  const { a, server } = await linkedPair();
  await a.set('sync.bandwidthKBps', 50);
  await a.run();
  a.write('large', randomBytes(20_000_000));
  await expect.poll(async () => (await a.status()).transfers).toHaveLength(1);
  a.rm('large');
  await a.until('idle');
  expect(server.files).toEqual({});
});
