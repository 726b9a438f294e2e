import * as fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, it } from 'vitest';
import { computers, syncAll } from './support/computers.ts';
import { numbered } from './support/peer.ts';

/** Has the command line run `code` first. */
const preloading = (code: string) => ({
  env: {
    NODE_OPTIONS: `--import data:text/javascript,${encodeURIComponent(
      `import fs from 'node:fs'; import { syncBuiltinESMExports } from 'node:module'; ${code}; syncBuiltinESMExports();`,
    )}`,
  },
});

describe('what a program writes to a file that has been replaced', () => {
  it.each(['one sync', 'a kill', 'a pause', 'a running engine'])('shows as a conflict, with %s', async (how) => {
    const { a, b } = await computers({ log: 'one' });
    if (how !== 'one sync') await b.run();
    const descriptor = fs.openSync(b.path('log'), 'a');
    a.write('log', 'replaced');
    await syncAll(a, b);
    if (how === 'a kill') await b.stop('SIGKILL');
    if (how === 'a pause') await b.ok('pause');
    fs.writeSync(descriptor, ' and two');
    if (how === 'a running engine') await b.until(({ conflicts }) => conflicts.length);
    await syncAll(b);
    fs.writeSync(descriptor, ' and three');
    fs.closeSync(descriptor);
    await syncAll(b, a);
    expect(Object.values(a.files).sort()).toEqual(['one and two and three', 'replaced']);
    expect((await a.json('status')).conflicts).toEqual(['log']);
  });

  it.each(['a', 'server'] as const)('or removed on %s is kept, also past emptying the history', async (where) => {
    const { a, b, server } = await computers({ log: 'one' });
    const descriptor = fs.openSync(b.path('log'), 'a');
    ({ a, server })[where].rm('log');
    await syncAll(a, b);
    await b.ok('history', '--empty');
    fs.writeSync(descriptor, ' and two');
    fs.closeSync(descriptor);
    await syncAll(b, a);
    expect(Object.values(a.files)).toEqual(['one and two']);
  });
});

it.each([
  ['replaced', ['from A', 'racing']],
  ['removed', ['racing']],
  ['renamed', ['base', 'racing']],
])('a save that lands between the check and the change of a %s file is kept', async (change, expected) => {
  const { a, b } = await computers({ f: 'base' });
  if (change === 'replaced') a.write('f', 'from A');
  else if (change === 'removed') a.rm('f');
  else a.mv('f', 'g');
  await syncAll(a);
  // The ledger of spares is written after the last check.
  const race = `const append = fs.appendFileSync; let done; fs.appendFileSync = (file, ...rest) => {
    if (file.endsWith('spares.jsonl') && !done) {
      done = fs.writeFileSync('${b.userHome}/new', 'racing') ?? fs.renameSync('${b.userHome}/new', '${b.path('f')}') ?? true;
    }
    return append(file, ...rest);
  }`;
  expect((await b.cli(['sync'], preloading(race))).code).toBe(0);
  await syncAll(a);
  expect(Object.values(a.files).sort()).toEqual(expected);
});

it('a name is never absent while it is replaced', async () => {
  const { a, b } = await computers(numbered(3));
  for (const name of Object.keys(numbered(3))) a.write(name, 'new');
  await syncAll(a);
  const watch = `const rename = fs.renameSync; fs.renameSync = (...args) => {
    rename(...args);
    if (fs.readdirSync('${b.path('many')}').length !== 3) process.exit(9);
  }`;
  expect((await b.cli(['sync'], preloading(watch))).code).toBe(0);
  expect(b.files).toEqual(a.files);
});

it('a write that changes none of the times, as through a memory map, is found', async () => {
  const { a, b } = await computers({ f: 'first' });
  const before = fs.statSync(a.path('f'));
  a.write('f', 'later');
  const frozenTimes = `for (const name of ['lstatSync', 'fstatSync']) { const real = fs[name]; fs[name] = (...args) => {
    const stats = real(...args);
    return stats?.ino === ${before.ino} ? Object.assign(stats, { mtimeMs: ${before.mtimeMs}, ctimeMs: ${before.ctimeMs} }) : stats;
  } }`;
  expect((await a.cli(['sync'], preloading(frozenTimes))).code).toBe(0);
  await syncAll(b);
  expect(b.files).toEqual({ f: 'later' });
});

it('settling a conflict does not write over a file that is ignored by now', async () => {
  const { a, b } = await computers({ s: 'base' });
  a.write('s', 'from A');
  fs.utimesSync(a.path('s'), 1e9, 1e9);
  b.write('s', 'from B');
  await syncAll(b, a);
  a.write('.syncboxignore', '/s\n');
  a.write('s', 'precious');
  const copy = Object.keys(a.files).find((name) => name.includes('conflict'))!;
  expect(await a.cli(['settle', a.path(copy), 'mine'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('ignored'),
  });
  expect(a.files).toMatchObject({ s: 'precious', [copy]: 'from A' });
});

it('where link() follows a symbolic link, a conflict on one does not send its target', async () => {
  const { a, b, server, sandbox } = await computers();
  fs.writeFileSync(sandbox.path('outside'), 'private');
  fs.symlinkSync(sandbox.path('outside'), a.path('l'));
  fs.lutimesSync(a.path('l'), 1e9, 1e9);
  b.write('l', 'a file');
  await syncAll(b);
  await a.cli(
    ['sync'],
    preloading('const link = fs.linkSync; fs.linkSync = (from, to) => link(fs.realpathSync(from), to)'),
  );
  expect(Object.values(server.files).sort()).toEqual([`-> ${sandbox.path('outside')}`, 'a file']);
});

describe('changes that raise no event', () => {
  it('a folder that was briefly a file is watched again', async () => {
    const pauses = [0, 5, 10, 20, 40, 300];
    const { a, server } = await computers(Object.fromEntries(pauses.map((pause) => [`${pause}/out/old`, 'x'])));
    await a.run();
    for (const pause of pauses) {
      a.rm(`${pause}/out`);
      a.write(`${pause}/out`, 'a file');
      await sleep(pause);
      a.rm(`${pause}/out`);
      a.write(`${pause}/out/first`, '1');
    }
    const holds = (name: string) => pauses.every((pause) => server.has(`${pause}/out/${name}`));
    await expect.poll(() => holds('first') && !server.has('300/out/old')).toBe(true);
    for (const pause of pauses) a.write(`${pause}/out/later`, '2');
    // Sooner than a sweep could have found them.
    await expect.poll(() => holds('later'), { timeout: 20_000 }).toBe(true);
  });

  it('a write through another link is found within a minute', async () => {
    const { a, server } = await computers({ f: 'old' });
    fs.linkSync(a.path('f'), `${a.userHome}/elsewhere`);
    await a.run();
    fs.writeFileSync(`${a.userHome}/elsewhere`, 'new');
    await expect.poll(() => server.read('f'), { timeout: 60_000, interval: 250 }).toBe('new');
  }, 90_000);

  it('a log that never stops growing goes out', async () => {
    const { a, server } = await computers({ log: Buffer.alloc(5_000_000, 'x') });
    await a.run();
    const writer = setInterval(() => fs.appendFileSync(a.path('log'), 'a line\n'), 5);
    try {
      const size = () => fs.statSync(server.path('log')).size;
      await expect.poll(size).toBeGreaterThan(5_000_000);
      const first = size();
      await expect.poll(size).toBeGreaterThan(first);
      expect(a.read('log').startsWith(server.read('log'))).toBe(true);
      expect(await a.cli(['sync'])).toMatchObject({ code: 3, stderr: expect.stringContaining('log keeps changing') });
    } finally {
      clearInterval(writer);
    }
    await expect.poll(() => server.read('log') === a.read('log')).toBe(true);
  }, 120_000);
});
