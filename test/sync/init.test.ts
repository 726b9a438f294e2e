import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { CLI, Device } from '../support/device.ts';
import { until } from '../support/sandbox.ts';
import { testSandbox } from '../support/test-sandbox.ts';

async function twoComputers(files: Record<string, string>, ...options: string[]) {
  const sandbox = testSandbox();
  const [a, b, server] = [new Device(sandbox, 'A'), new Device(sandbox, 'B'), sandbox.path('server', 'SYNCBOX')];
  for (const [name, content] of Object.entries(files)) a.write(name, content);
  await a.init(server, ...options);
  await a.ok('sync');
  return { a, b, server, sandbox };
}

/** Runs `init` on a terminal, and gives each answer once its question has been asked. */
async function initOnTerminal(device: Device, server: string, answers: [question: string, answer: string][]) {
  const command = `'${process.execPath}' '${CLI}' init '${server}' --device A`;
  const terminal = device.sandbox.spawn('script', ['-qec', command, '/dev/null'], { env: device.env, stdio: 'pipe' });
  const closed = once(terminal, 'close');
  let screen = '';
  terminal.stdout!.on('data', (chunk) => (screen += chunk));
  for (const [question, answer] of answers) {
    await until(() => screen.includes(question), { what: question });
    terminal.stdin!.write(`${answer}\n`);
  }
  return { code: (await closed)[0], screen };
}

it('init foretells renames, edits and deletions on both sides, and sync does just that', async () => {
  const { a, b, server } = await twoComputers({ 'd/1': '1', 'd/2': '2', edited: 'old', here: 'h', there: 't' });
  expect(await b.init(server)).toMatch(/5 files to receive, 7 B[^]*Nothing is deleted[^]*Deletions: mirror/);
  await b.ok('sync');
  await a.ok('remove', a.path('there'));
  a.write('edited', 'new');
  await a.ok('sync');
  fs.renameSync(b.path('d'), b.path('e'));
  fs.rmSync(b.path('here'));
  // A removal by command spreads in either mode; a delete does not.
  expect(await b.init(server, '--deletions', 'keep')).toMatch(/on this computer: there\n {2}1 rename/);
  expect(await b.init(server, '--deletions', 'mirror')).toMatch(
    /0 files to send[^]*1 file to receive, 3 B\n.*on this computer: there\n.*on the server: here\n.*1 rename[^]*2 files will be deleted/,
  );
  expect(fs.existsSync(join(server, 'here'))).toBe(true);
  await b.ok('sync');
  expect(
    fs
      .readdirSync(server)
      .filter((name) => !name.startsWith('.'))
      .sort(),
  ).toEqual(['e', 'edited']);
  expect(await b.init(b.sandbox.path('new'))).toContain(`These stay on ${server}`);
});

it('init foretells the deletes that spread even with `keep`', async () => {
  const { a, server } = await twoComputers(
    { 'repo/tracked': 'tracked', draft: 'some text', other: '?' },
    '--deletions',
    'keep',
  );
  const git = (...args: string[]) => execFileSync('git', args, { cwd: a.path('repo'), env: a.env, stdio: 'ignore' });
  git('init', '--template=');
  git('add', 'tracked');
  await a.ok('sync');
  git('rm', '-f', 'tracked');
  fs.copyFileSync(a.path('draft'), a.path('final'));
  for (const name of ['draft', 'other']) fs.rmSync(a.path(name));
  expect(await a.init(server)).toContain('2 files to delete on the server');
  await a.ok('sync');
  expect(['repo/tracked', 'draft', 'other'].filter((name) => fs.existsSync(join(server, name)))).toEqual(['other']);
});

it('init foretells a merge with a server that was put back, but not with one of store format 1', async () => {
  const { a, server } = await twoComputers({ one: '1', two: '2' });
  const head = join(server, '../.syncbox/store/SYNCBOX/head');
  fs.rmSync(a.path('one'));
  fs.rmSync(join(server, '.syncbox-commit'));
  fs.writeFileSync(head, fs.readFileSync(head, 'utf8').replace(/^2 /, '1 '));
  expect(await a.init(server)).toContain('1 file to delete on the server: one');
  fs.rmSync(join(server, '.syncbox-commit'));
  expect(await a.init(server)).toMatch(/1 file to receive[^]*Both sides are merged/);
  await a.ok('sync');
  expect(a.read('one')).toBe('1');
});

it('init says when the files do not fit, and warns of a folder that is its own server', async () => {
  const device = new Device(testSandbox());
  const { bavail, bsize } = fs.statfsSync(device.userHome);
  device.write('huge', '');
  fs.truncateSync(device.path('huge'), 2 * bavail * bsize);
  expect(await device.init(device.sandbox.path('server'))).toContain('on the server, which does not fit');
  expect(await device.cli(['init', device.folder])).toMatchObject({
    code: 0,
    stderr: expect.stringContaining('would be its own server'),
  });
});

it('init makes one test transfer, and a preview that hangs in it can be cancelled', async () => {
  const device = new Device(testSandbox());
  const [bin, runs, hang] = [device.sandbox.folder('bin'), device.sandbox.path('runs'), device.sandbox.path('hang')];
  const noteRun = `echo run >>'${runs}'; [ ! -e '${hang}' ] || exec sleep 600`;
  const script = `#!/bin/sh\ncase "$*" in *--rsh*) ${noteRun} ;; esac\nPATH='${device.env.PATH}' exec rsync "$@"\n`;
  fs.writeFileSync(join(bin, 'rsync'), script, { mode: 0o755 });
  device.env.PATH = `${bin}:${device.env.PATH}`;
  await device.init(device.sandbox.path('server'));
  // Up, and down again.
  expect(fs.readFileSync(runs, 'utf8')).toBe('run\nrun\n');

  await device.start();
  fs.writeFileSync(hang, '');
  const probe = device.engine
    .call('sync.probe', { server: device.sandbox.path('other') })
    .catch((error) => error.problem.code);
  await until(() => fs.readFileSync(runs, 'utf8') === 'run\nrun\nrun\n');
  await device.engine.call('setup.cancel', {});
  expect(await probe).toBe('cancelled');
  expect(fs.readdirSync(device.sandbox.root)).not.toContain('other');
});

it('init catches a name that is taken, but lets a computer keep its own', async () => {
  const { a, b, server, sandbox } = await twoComputers({ f: 'x' });
  fs.rmSync(a.home, { recursive: true });
  expect(await a.cli(['init', server, '--device', 'A'])).toMatchObject({ code: 0, stderr: '' });
  expect(await b.cli(['init', server, '--device', 'a'])).toMatchObject({
    code: 0,
    stderr: expect.stringContaining('already called a.'),
  });
  const names: string[] = [];
  for (const device of [new Device(sandbox, 'C'), new Device(sandbox, 'D')]) {
    await device.ok('init', server);
    names.push((await device.ok('config', 'get', 'sync.device')).trim());
  }
  expect(names[1]).toBe(`${names[0].slice(0, 30)}-2`);
});

it.skipIf(process.platform !== 'linux')('on a terminal, init asks before it merges unrelated folders', async () => {
  const { b, server } = await twoComputers({ theirs: 'x' }, '--deletions', 'keep');
  b.write('mine', 'y');
  const answers = (merge: string): [string, string][] => [
    ['[A-2]:', ''],
    ['restored.) [y/N]', ''],
    ['Merge them?', merge],
  ];
  expect(await initOnTerminal(b, server, answers(''))).toMatchObject({
    code: 1,
    screen: expect.stringContaining('Nothing was changed'),
  });
  expect(fs.readdirSync(b.folder)).toEqual(['mine']);
  expect(await initOnTerminal(b, server, answers('y'))).toMatchObject({
    code: 0,
    screen: expect.stringMatching(/keep deleted files[^]*Deletions: keep/),
  });
  expect(await b.ok('config', 'get', 'sync.device')).toBe('A-2\n');
});
