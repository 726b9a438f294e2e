import { randomBytes } from 'node:crypto';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { Sshd } from '../support/sshd.ts';
import { testSandbox } from '../support/test-sandbox.ts';
import { Computer, computers, MODES, syncAll } from './support/computers.ts';
import { ServerFolder } from './support/peer.ts';
import { before } from './support/shims.ts';
import { AS_USER, canMount, Clock, Disk } from './support/world.ts';

const DAY = 24 * 3600;

async function withClocks() {
  const sandbox = testSandbox();
  const [serverClock, deviceClock] = ['server', 'device'].map((name) => new Clock(sandbox, name));
  const sshd = await new Sshd(sandbox).start(before(serverClock.driveServer()));
  let devices = 0;
  /** A device's first sync thins the history. */
  const join = async () => {
    const computer = new Computer(sandbox, `D${devices++}`);
    deviceClock.driveDevice(computer);
    await computer.init(sshd.initArgs());
    await syncAll(computer);
    return computer;
  };
  const save = async (computer: Computer, content: string) => {
    computer.write('thesis', content);
    await syncAll(computer);
  };
  return { serverClock, deviceClock, join, save, server: new ServerFolder(sshd.folder) };
}

describe('history', () => {
  it('keeps what a file held at the end of a day, and drops it when its time is up', async () => {
    const { serverClock, deviceClock, join, save, server } = await withClocks();
    // At noon, so that a day does not end in the middle.
    const toNoon = DAY / 2 - ((Date.now() / 1000) % DAY);
    const goTo = (day: number) =>
      [serverClock, deviceClock].forEach((clock) => clock.shift(Math.round(toNoon) + day * DAY));
    goTo(-5);
    const a = await join();
    await save(a, 'good for months');
    goTo(-3);
    for (const content of ['spoilt', 'spoilt again']) await save(a, content);
    goTo(0);
    await join();
    expect(server.history).toContain('good for months');
    goTo(29);
    await join();
    expect(server.history).toEqual([]);
  });

  it.each(['serverClock', 'deviceClock'] as const)('outlives a wrong %s', async (which) => {
    const { join, save, server, [which]: clock } = await withClocks();
    const a = await join();
    await save(a, 'one');
    clock.shift(-60 * DAY);
    await save(a, 'two');
    clock.shift(60 * DAY);
    await save(a, 'three');
    await join();
    clock.shift(0);
    await join();
    expect(server.history.sort()).toEqual(['one', 'two']);
    expect(
      (await a.json('history', a.path('thesis'))).map(({ time }: any) => Date.now() - Date.parse(time) < 120_000),
    ).toEqual([true, true]);
  });
});

/** A time after all that has happened, and before all that follows. */
async function instant() {
  const time = new Date(Date.now() + 20);
  await expect.poll(() => Date.now()).toBeGreaterThan(time.getTime() + 20);
  return time.toISOString();
}

describe.each(MODES)('restoring as of a time (%s)', (mode) => {
  it('goes by what happened, not by mtimes', async () => {
    const { a } = await computers(
      { plain: 'good', future: 'good', gone: 'good', 'd/moved': 'good', deleted: 'good' },
      mode,
    );
    fs.utimesSync(a.path('future'), new Date(), new Date(Date.now() + 9 * 3600_000));
    a.rm('gone');
    await syncAll(a);
    const time = await instant();
    a.mv('d', 'e');
    a.rm('deleted');
    a.write('later', 'old mtime');
    fs.utimesSync(a.path('later'), 1e9, 1e9);
    await syncAll(a);
    for (const name of Object.keys(a.files)) a.write(name, 'junk');
    await syncAll(a);
    await a.ok('restore', a.folder, '--as-of', time);
    expect(a.files).toEqual({ plain: 'good', future: 'good', 'e/moved': 'good', deleted: 'good', later: 'junk' });
  });
});

it('a restore names the files whose version is gone, and does not call that a success', async () => {
  const { a, server } = await computers({ kept: 'good', thinned: 'good' });
  const time = await instant();
  for (const content of ['junk', 'more junk']) {
    for (const name of ['kept', 'thinned']) a.write(name, content);
    await syncAll(a);
  }
  const [, { version }] = await a.json('history', a.path('thinned'));
  fs.rmSync(join(server.store, 'history', version, 'thinned'));
  expect(await a.cli(['restore', a.folder, '--as-of', time])).toMatchObject({
    code: 3,
    stderr: expect.stringContaining('thinned'),
  });
  expect(a.files).toEqual({ kept: 'good', thinned: 'more junk' });
});

it('holes stay holes', async () => {
  const { a, b, server } = await computers({ image: 'x' });
  fs.truncateSync(a.path('image'), 60_000_000);
  await syncAll(a, b);
  for (const side of [server, b]) {
    const { size, blocks } = fs.statSync(side.path('image'));
    expect([size, blocks * 512 < 1_000_000]).toEqual([60_000_000, true]);
  }
});

describe.runIf(canMount)('a small disk', () => {
  it.each(['B', 'server'])('on %s keeps its reserve, and what fits still travels', async (where) => {
    const sandbox = testSandbox();
    const disk = new Disk(sandbox, sandbox.path(where), '20m');
    const { a, b } = await computers({}, undefined, sandbox);
    a.write('film', randomBytes(20_500_000));
    a.write('note', randomBytes(100_000));
    const results = [await a.cli(['sync']), await b.cli(['sync'])];
    expect(results[where === 'B' ? 1 : 0]).toMatchObject({ code: 3, stderr: expect.stringMatching(/film .*too full/) });
    expect([Object.keys(b.files), disk.free > 19_000_000]).toEqual([['note'], true]);
  });

  it("a busy file gives up its own versions, and not another file's only one", async () => {
    const sandbox = testSandbox();
    const disk = new Disk(sandbox, sandbox.path('server'), '10m');
    const { a, server } = await computers({ thesis: 'good' }, undefined, sandbox);
    a.write('thesis', 'bad edit');
    for (let edit = 0; edit < 7; edit++) {
      a.write('mail', Buffer.alloc(2_000_000, 65 + edit));
      await syncAll(a);
      expect(disk.free).toBeGreaterThan(500_000);
    }
    expect(server.history.map((content) => content.slice(0, 4))).toEqual(['good', 'AAAA', 'EEEE', 'FFFF']);
  });

  it('that is full when the engine starts is named, and sync begins once there is room', async () => {
    const sandbox = testSandbox();
    const disk = new Disk(sandbox, sandbox.path('B'), '50m');
    const { a, b } = await computers({ f: 'old' }, undefined, sandbox);
    a.write('f', 'new');
    await syncAll(a);
    disk.fill(0);
    expect((await b.cli(['sync'])).stderr).toContain('Free some space');
    await b.start();
    await b.until(({ problems }) => problems[0]?.code === 'cannot-save-state');
    disk.empty();
    await expect.poll(() => b.read('f')).toBe('new');
  });

  it('that fills in the middle of a commit shuts nobody out afterwards', async () => {
    const sandbox = testSandbox();
    const disk = new Disk(sandbox, sandbox.path('server'), '4g');
    const { a, server } = await computers({ small: 'old', other: 'x' }, undefined, sandbox);
    a.runner = [...AS_USER, ...a.runner];
    await a.run();
    disk.fill(0);
    a.write('small', 'new '.repeat(7000));
    await a.until(({ problems }) => problems.length);
    disk.empty();
    a.mv('other', 'renamed');
    await syncAll(a);
    expect(server.files).toEqual(a.files);
  });
});
