import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { Device } from '../support/device.ts';
import { until } from '../support/sandbox.ts';
import { Sshd } from '../support/sshd.ts';
import { testSandbox } from '../support/test-sandbox.ts';
import { linkedPair } from './support/linked-pair.ts';
import { pair, Peer, sync } from './support/peer.ts';
import { fingerprints } from './support/trees.ts';

async function running<T extends { a: Peer; b: Peer }>(world: Promise<T>) {
  const { a, b } = await world;
  await Promise.all([a.run(), b.run()]);
  return world;
}

const changesSeenBy = async (peer: Peer) =>
  (await peer.call('sync.activity', { limit: 100 })).map(({ change, path }) => `${change} ${path}`);

it("two running devices converge on this project's node_modules, and a further cycle does nothing", async () => {
  const sandbox = testSandbox();
  const sshd = await new Sshd(sandbox).start();
  const [a, b] = [new Device(sandbox, 'A'), new Device(sandbox, 'B')];
  for (const device of [a, b]) {
    await device.init(sshd.initArgs());
    await device.start();
  }
  // Vitest's own caches change meanwhile.
  execFileSync('rsync', ['-a', '--exclude=/.vite*', 'node_modules/', a.path('node_modules')]);
  const isIdle = async ({ engine }: Device) => (await engine.call('sync.status', {})).state === 'idle';
  const expected = fingerprints(a.folder);
  expect(expected.length).toBeGreaterThan(5000);
  await until(async () => (await isIdle(a)) && (await isIdle(b)) && fingerprints(b.folder).length === expected.length, {
    timeout: 200_000,
    every: 500,
  });
  for (const folder of [b.folder, sshd.folder]) expect(fingerprints(folder)).toEqual(expected);
  for (const device of [a, b]) expect(await device.ok('sync')).toBe('Up to date.\n');
}, 240_000);

describe.each(['keep', 'mirror'] as const)('an editor (%s)', (mode) => {
  it('that saves by rename-over, or moves the original aside, updates one file', async () => {
    const { a, b, server } = await running(pair({ 'over.txt': 'old', 'aside.txt': 'old' }, mode));
    const before = (await changesSeenBy(b)).length;
    a.write('over.txt.tmp81', 'new');
    a.mv('aside.txt', 'aside.txt.bak');
    await sleep(100);
    a.mv('over.txt.tmp81', 'over.txt');
    a.write('aside.txt', 'new');
    a.rm('aside.txt.bak');
    await expect.poll(() => b.files).toEqual({ 'over.txt': 'new', 'aside.txt': 'new' });
    await sync(a, b);
    expect((await changesSeenBy(b)).slice(0, -before).sort()).toEqual(['changed aside.txt', 'changed over.txt']);
    expect(server.files).toEqual(b.files);
  });
});

describe('running devices', () => {
  it('an emptied file is not sent in mid-save', async () => {
    const { a, b, server } = await running(pair({ f: 'old' }));
    a.write('f', '');
    await sleep(300);
    a.write('f', 'new');
    await expect.poll(() => b.read('f')).toBe('new');
    expect(server.history).toEqual(['old']);
  });

  it('follow a renamed folder, and keep watching inside it', async () => {
    const { a, b } = await running(pair({ 'd/e/f': 'old' }, 'keep'));
    const inode = b.inode('d/e/f');
    a.mv('d', 'moved');
    await expect.poll(() => b.files).toEqual({ 'moved/e/f': 'old' });
    expect(b.inode('moved/e/f')).toBe(inode);
    await Promise.all([a.until('idle'), b.until('idle')]);
    a.write('moved/e/f', 'from A');
    b.write('moved/e/g', 'from B');
    for (const peer of [a, b])
      await expect.poll(() => peer.files).toEqual({ 'moved/e/f': 'from A', 'moved/e/g': 'from B' });
  });

  it('finish a rename whose new name is deleted while the move still waits', async () => {
    const { a, server } = await running(pair({ old: 'moved' }));
    a.mv('old', 'new');
    await sleep(200);
    a.rm('new');
    await expect.poll(() => server.files).toEqual({});
    expect(server.history).toEqual(['moved']);
  });

  it('a save every 200 ms on a slow link ends with the last one, and no copies', async () => {
    const world = await linkedPair({ f: 'base' });
    for (const link of [world.linkA, world.linkB]) link.delayMs = 150;
    const { a, b } = await running(Promise.resolve(world));
    for (let save = 1; save <= 12; save++) {
      a.write('f', `save ${save}`.padEnd(save % 3 ? 10 : 100_000));
      await sleep(200);
    }
    await expect.poll(() => b.files).toEqual(a.files);
    expect(Object.keys(a.files)).toEqual(['f']);
  });

  it('a small save overtakes a large transfer, which keeps to the bandwidth limit', async () => {
    const { a, b, server } = await running(linkedPair());
    await a.set('sync.bandwidthKBps', 100);
    const startedAt = Date.now();
    a.write('large', randomBytes(8_000_000));
    await until(async () => (await a.status()).transfers[0]?.bytes > 50_000);
    a.write('small', 'x');
    await expect.poll(() => b.has('small')).toBe(true);
    expect((await a.status()).transfers[0].bytes).toBeLessThan((Date.now() - startedAt) * 100 + 30_000);
    expect(server.has('large')).toBe(false);
    await a.set('sync.bandwidthKBps', 0);
    await expect.poll(() => b.has('large')).toBe(true);
  });

  it('offline, say so, count what waits, and catch up by themselves', async () => {
    const { a, b, sshd, linkA } = await running(linkedPair());
    await sshd.stop();
    linkA.cut();
    await a.until('offline');
    a.write('f', 'x');
    await expect.poll(async () => (await a.status()).pending).toBe(1);
    await sshd.start();
    await expect.poll(() => b.files).toEqual({ f: 'x' });
  });

  it('a link that goes silent is given up within 30 s', async () => {
    vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
    onTestFinished(() => void vi.useRealTimers());
    const { a, b, linkA } = await running(linkedPair());
    linkA.freeze();
    b.write('f', 'x');
    vi.advanceTimersByTime(30_000);
    await expect.poll(() => a.files).toEqual({ f: 'x' });
    expect((await a.call('log.tail', { limit: 20 })).map(({ message }) => message).join()).toContain('went silent');
  });

  it('notice within a minute what changed on the server by other means', async () => {
    const { a, server } = await pair({ 'd/edited': 'old', 'd/gone': 'x' });
    vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
    onTestFinished(() => void vi.useRealTimers());
    await a.run();
    server.write('d/edited', 'new');
    server.write('n/e/w', 'new');
    server.rm('d/gone');
    vi.advanceTimersByTime(60_000);
    await expect.poll(() => a.files).toEqual({ 'd/edited': 'new', 'n/e/w': 'new' });
  });

  it('pause holds both directions, and resume catches up', async () => {
    const { a, b, server } = await running(pair());
    await a.call('sync.pause', {});
    a.write('mine', 'x');
    b.write('theirs', 'x');
    await sync(b);
    expect([(await a.status()).state, a.has('theirs'), server.has('mine')]).toEqual(['paused', false, false]);
    await a.call('sync.resume', {});
    for (const peer of [a, b]) await expect.poll(() => peer.files).toEqual({ mine: 'x', theirs: 'x' });
  });

  it('take up a changed .syncboxignore', async () => {
    const { a, b } = await running(pair({ '.syncboxignore': 'build\n', 'build/f': 'x' }));
    await a.call('sync.setIgnores', { patterns: 'secret\n' });
    a.write('secret', 'x');
    await expect.poll(() => b.has('build/f')).toBe(true);
    await a.until('idle');
    a.write('build/g', 'x');
    await expect.poll(() => Object.keys(b.files)).toEqual(['.syncboxignore', 'build/f', 'build/g']);
  });

  it('a folder that is its own server is only watched', async () => {
    const { a, server, sandbox } = await pair({ f: 'old' });
    const own = await new Peer(sandbox, 'S', server.folder).init(server.folder);
    await Promise.all([a.run(), own.run()]);
    own.write('d/new', 'x');
    a.write('f', 'new');
    for (const peer of [a, own]) await expect.poll(() => peer.files).toEqual({ f: 'new', 'd/new': 'x' });
    await own.until('idle');
  });
});

describe('notices', () => {
  const titles = (peer: Peer, ...levels: string[]) =>
    peer.notices.filter(({ level }) => levels.includes(level)).map(({ title }) => title.en);

  it('what arrives is batched; own uploads show only at the level "all"', async () => {
    const { a, b } = await running(pair());
    for (const name of ['one', 'two', 'three']) a.write(name, 'x');
    await expect.poll(() => titles(b, 'normal')).toEqual(['Received 3 changes from A']);
    await expect.poll(() => titles(a, 'verbose')).toEqual(['Sending', 'Sent 3 changes']);
    expect(titles(a, 'normal', 'problem')).toEqual([]);
  });

  it('the first delete that stays here is explained, once', async () => {
    const { a } = await running(pair({ one: '1', two: '2' }, 'keep'));
    for (const name of ['one', 'two']) {
      a.rm(name);
      await sync(a);
    }
    expect(a.notices.map(({ body }) => body.en)).toEqual([expect.stringContaining('Settings can make deletes spread')]);
  });

  it('an interrupted transfer is announced', async () => {
    const { a, linkA } = await running(linkedPair());
    linkA.after(500_000, () => linkA.cut());
    a.write('f', randomBytes(3_000_000));
    await expect.poll(() => titles(a, 'normal')).toContain('Sending was interrupted');
  });
});

it('a look for news does not fetch the last record again', async () => {
  const { a, b, linkB } = await linkedPair();
  await b.run();
  a.write('f', randomBytes(60_000));
  await sync(a);
  await expect.poll(() => b.has('f')).toBe(true);
  await b.until('idle');
  const before = linkB.bytes;
  await sync(b);
  expect(linkB.bytes - before).toBeLessThan(60_000);
});

it('files that come to be ignored on their way, or while they wait their turn, do not arrive', async () => {
  const { a, server } = await linkedPair();
  await a.set('sync.bandwidthKBps', 20);
  await a.run();
  a.write('first', randomBytes(1_000_000), 7200);
  await until(async () => (await a.status()).transfers.length > 0);
  a.write('secret', randomBytes(100_000), 7200);
  await expect.poll(async () => (await a.status()).pending).toBe(2);
  // Long enough for it to have been taken into a batch.
  await sleep(400);
  a.write('.syncboxignore', 'secret\nfirst\n');
  await expect.poll(() => server.has('.syncboxignore')).toBe(true);
  await a.set('sync.bandwidthKBps', 0);
  await a.until('idle');
  expect(Object.keys(server.files)).toEqual(['.syncboxignore']);
});
