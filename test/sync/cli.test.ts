import * as fs from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { Device } from '../support/device.ts';
import { testSandbox } from '../support/test-sandbox.ts';
import { pair, sync } from './support/peer.ts';

describe.each(['no engine', 'a running engine'])('with %s', (how) => {
  it('every sync command does its job', async () => {
    const { b, server, sandbox } = await pair({ 'd/f': 'one' });
    const device = new Device(sandbox, 'C');
    if (how !== 'no engine') await device.start();
    const resting = how === 'no engine' ? 'stopped' : 'idle';
    expect(await device.cli(['sync'])).toMatchObject({ code: 1, stderr: expect.stringContaining('syncbox init') });
    await device.init(server.folder);
    await device.ok('sync');
    await expect
      .poll(() => device.json('status'))
      .toMatchObject({ state: resting, pending: 0, conflicts: [], problems: [] });

    device.write('d/f', 'two!');
    await device.ok('sync');
    const { stdout } = await device.cli(['history', 'f', '--json'], { cwd: device.path('d') });
    const [version] = JSON.parse(stdout);
    expect(version).toEqual({
      version: expect.any(String),
      time: expect.stringMatching(/^\d{4}-.*Z$/),
      device: 'A',
      size: 3,
    });
    await device.ok('restore', device.path('d/f'), '--version', version.version);
    expect(device.read('d/f')).toBe('one');
    await device.ok('remove', device.path('d'));
    expect([fs.existsSync(device.path('d')), server.has('d')]).toEqual([false, false]);
    await device.ok('restore', device.path('d'));

    await device.ok('pause');
    await sync(b);
    b.write('d/f', 'theirs', 5);
    await sync(b);
    device.write('d/f', 'mine');
    await device.ok('resume');
    await device.ok('sync');
    expect((await device.json('status')).conflicts).toEqual(['d/f']);
    await device.ok('settle', device.path('d/f'), 'theirs');
    expect(server.files).toEqual({ 'd/f': 'theirs' });
    expect(await device.ok('log')).toContain('Conflict on "d/f"');
    expect(await device.ok('doctor')).toContain('✓ Lock');
  });
});

describe('exit codes', () => {
  it('2 for wrong usage and bad input, with nothing changed', async () => {
    const { server, sandbox } = await pair({ f: 'x' });
    const device = new Device(sandbox, 'C');
    await device.init(server.folder);
    const wrong = [
      ['frobnicate'],
      ['init'],
      ['init', 'a b'],
      ['remove', sandbox.root],
      ['remove', device.folder],
      ['remove', device.path('f'), device.path('typo')],
      ['restore', device.folder, '--as-of', 'soon'],
      ['config', 'set', 'sync.deletions', 'maybe'],
      ['config', 'get', 'nope'],
    ];
    for (const args of wrong) expect({ args, ...(await device.cli(args)) }).toMatchObject({ code: 2, stdout: '' });
    expect(server.files).toEqual({ f: 'x' });
  });

  it('3 with what is left listed, which `status` remembers; 1 from a doctor who finds something', async () => {
    const { server, sandbox } = await pair();
    const device = new Device(sandbox, 'C');
    await device.init(server.folder);
    for (const name of ['é', 'é'.normalize('NFD')]) device.write(`\x1b[2J${name}`, 'x');
    const { code, stderr } = await device.cli(['sync'], { env: { LANG: 'ja_JP.UTF-8' } });
    expect([code, stderr]).toEqual([3, expect.stringMatching(/^\\x1b\[2Jé には/)]);
    expect((await device.json('status')).problems).toMatchObject([
      { path: '\x1b[2Jé', title: expect.any(String), remedy: expect.any(String) },
    ]);
    fs.rmSync(server.path('.syncbox-folder'));
    expect(await device.cli(['doctor'])).toMatchObject({
      code: 1,
      stdout: expect.stringMatching(/✗ Folder and marker on the server.*\n.*Mount/),
    });
  });
});

describe('the engine', () => {
  it('runs once for each home, even in a very deep home', async () => {
    const device = new Device(testSandbox(), 'deep'.repeat(30));
    await device.start();
    expect(await device.cli(['run'])).toMatchObject({ code: 1, stderr: expect.stringContaining('already running') });
    await device.stop('SIGKILL');
    await device.start();
    await device.stop('SIGTERM');
    expect(device.process?.exitCode).toBe(0);
    await device.start();
    await device.ok('stop');
    await expect.poll(() => device.process?.exitCode).toBe(0);
  });

  it('takes settings as people type and save them, and names a broken file', async () => {
    const device = new Device(testSandbox());
    const file = join(device.home, 'device', 'settings.json');
    await device.ok('config', 'set', 'sync.deletions', 'Mirror');
    await device.ok('config', 'set', 'sync.historyDays', '９０');
    expect(await device.ok('config', 'get', 'sync.historyDays')).toBe('90\n');
    expect(fs.statSync(file).mode & 0o777).toBe(0o600);
    fs.writeFileSync(file, `\uFEFF${fs.readFileSync(file, 'utf8').replaceAll('\n', '\r\n')}`);
    expect(await device.ok('config', 'get', 'sync.deletions')).toBe('mirror\n');
    fs.writeFileSync(file, '{ "version": 2 }');
    expect((await device.cli(['status'])).stderr).toContain('newer SYNCBOX');
    fs.writeFileSync(file, '{ broken');
    expect(await device.cli(['status'])).toMatchObject({ code: 2, stderr: expect.stringContaining(file) });
    expect(fs.readFileSync(file, 'utf8')).toBe('{ broken');
  });
});
