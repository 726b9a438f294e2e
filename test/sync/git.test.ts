import * as fs from 'node:fs';
import { describe, expect, it } from 'vitest';
import { parseIndex } from '../../src/main/sync/git/index-file.ts';
import { testSandbox } from '../support/test-sandbox.ts';
import { Computer, computers, type Mode, MODES, syncAll } from './support/computers.ts';
import { numbered } from './support/peer.ts';

function create(computer: Computer, files: Record<string, string>, ...options: string[]) {
  fs.mkdirSync(computer.path('repo'), { recursive: true });
  computer.git('init', '-qb', 'main', '--template=', ...options);
  computer.commit('base', files);
}

async function withRepository(files = numbered(3, 'src'), mode?: Mode) {
  const made = await computers({}, mode);
  create(made.a, files);
  await syncAll(made.a, made.b);
  return made;
}

const subjects = (computer: Computer) => computer.git('log', '--all', '--format=%s').trim().split('\n').sort();

describe.each(MODES)('a working tree (%s)', (mode) => {
  it("follows git's deletes unasked, and nobody else's", async () => {
    const { a, b } = await withRepository({ ...numbered(120, 'gone'), ...numbered(120, 'src') }, mode);
    a.git('checkout', '-qb', 'small');
    a.git('rm', '-rq', 'gone');
    a.git('commit', '-qm', 'smaller');
    await syncAll(a, b);
    expect([b.git('status', '--porcelain'), fs.existsSync(b.path('repo/gone'))]).toEqual(['', false]);
    a.rm('repo/src');
    await a.cli(['sync']);
    await syncAll(b);
    expect(fs.readdirSync(b.path('repo/src'))).toHaveLength(120);
    a.git('commit', '-qam', 'empty');
    await syncAll(a, b);
    expect([b.git('status', '--porcelain'), fs.readdirSync(b.path('repo'))]).toEqual(['', ['.git']]);
  });
});

describe('one commit on each computer', () => {
  it.each([
    ['neither', []],
    ['the first', ['A']],
    ['the second', ['B']],
    ['each', ['A', 'B']],
  ])('leaves both within reach, when %s has packed its refs', async (_who, packing) => {
    const { a, b } = await withRepository();
    for (const computer of [a, b]) {
      computer.commit(`from ${computer.name}`);
      if (packing.includes(computer.name)) computer.git('gc', '-q');
    }
    await syncAll(a, b, a);
    for (const computer of [a, b]) {
      computer.git('gc', '-q');
      computer.git('fsck');
      expect(subjects(computer)).toEqual(['base', 'from A', 'from B']);
      expect(computer.git('branch').trim().split('\n')).toHaveLength(2);
    }
  });

  it('is listed as a conflict, and settling it leaves git working', async () => {
    const { a, b } = await withRepository();
    for (const computer of [a, b]) computer.commit(`from ${computer.name}`);
    await syncAll(a, b, a);
    const ref = 'repo/.git/refs/heads/main';
    expect((await a.json('status')).conflicts).toEqual([ref]);
    await a.ok('settle', a.path(ref), 'both');
    await syncAll(b);
    expect(b.git('branch')).toMatch(/^\* main\n {2}main\.B-[\d-]+\n$/);
    expect((await b.json('status')).conflicts).toEqual([]);
  });

  it('keeps stashes and detached commits', async () => {
    const { a, b } = await withRepository();
    for (const computer of [a, b]) {
      computer.git('checkout', '-q', '--detach');
      computer.commit(`from ${computer.name}`);
      computer.write('repo/src/f0', computer.name);
      computer.git('stash', 'push', '-qm', `stash ${computer.name}`);
    }
    await syncAll(a, b, a);
    expect(subjects(a).join()).toMatch(/stash A.*stash B.*from A,from B/);
  });
});

it('an index that was merely refreshed elsewhere does not undo a commit', async () => {
  const { a, b } = await withRepository();
  b.git('status');
  a.commit('second');
  await syncAll(b, a, b);
  for (const computer of [a, b]) expect(computer.git('status', '--porcelain')).toBe('');
});

it.each([
  ['version 2', [], []],
  ['version 4', [], ['--index-version=4']],
  ['split', [], ['--split-index']],
  ['SHA-256', ['--object-format=sha256'], []],
])('reads an index: %s', (_kind, initOptions, indexOptions) => {
  const computer = new Computer(testSandbox());
  create(computer, { ...numbered(150, 'd'), [`${'long/'.repeat(60)}é`]: 'x' }, ...initOptions);
  computer.git('config', 'splitIndex.maxPercentChange', '100');
  computer.git('update-index', ...indexOptions);
  computer.git('rm', '-q', 'd/f1*');
  computer.commit('more', { 'd/f2': 'changed', added: 'x' });
  const read = (name: string) => fs.readFileSync(computer.path(`repo/.git/${name}`));
  const parsed = parseIndex(read('index'), (id) => read(`sharedindex.${id}`));
  expect(parsed?.paths.sort()).toEqual(computer.git('ls-files', '-z').split('\0').slice(0, -1).sort());
  expect(parseIndex(read('index').subarray(0, -30), read)).toBeUndefined();
});
