import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { expect } from 'vitest';
import { Device } from '../support/device.ts';
import { HOUR, inSeconds } from './support/guides.ts';
import { storeRecordings } from './support/recordings.ts';
import { test } from './support/rig.ts';

test('the command line lists, plays, reveals and deletes recordings, and says when one is gone', async ({
  sandbox,
}) => {
  const device = new Device(sandbox);
  const opened = sandbox.path('opened');
  for (const name of ['xdg-open', 'open']) {
    writeFileSync(`${sandbox.folder('bin')}/${name}`, `#!/bin/sh\necho "$@" > ${opened}\n`, { mode: 0o755 });
  }
  device.env.PATH = `${sandbox.path('bin')}:${device.env.PATH}`;
  const [first, second] = storeRecordings(device.home, sandbox.folder('tv'), [{ title: 'First' }, { title: 'Second' }]);
  await device.ok('recordings', 'play', '1');
  expect(readFileSync(opened, 'utf8')).toBe(`${first}\n`);
  await device.ok('recordings', 'reveal', '1');
  expect(readFileSync(opened, 'utf8')).toBe(process.platform === 'darwin' ? `-R ${first}\n` : `${dirname(first)}\n`);
  rmSync(second);
  expect(await device.json('recordings')).toMatchObject([
    { id: 2, gone: true },
    { id: 1, size: 5 },
  ]);
  expect(await device.cli(['recordings', 'play', '2'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('is gone'),
  });
  await device.ok('recordings', 'delete', '1');
  expect(existsSync(first)).toBe(false);
  expect(await device.ok('reservations')).toMatch(/was deleted[^]*file is gone/);
});

test('a rule keeps its last recordings; a partial one displaces no whole one, and a split film counts once', async ({
  rig,
}) => {
  mkdirSync(rig.videos, { recursive: true });
  const half = (index: number) => ({ title: `Half ${index}`, rule: 1, piece: { index, count: 2 } });
  storeRecordings(rig.home.root, rig.videos, [
    { title: 'By hand' },
    { title: 'Oldest', rule: 1 },
    { title: 'Whole', rule: 1 },
    { title: 'Partial', rule: 1, state: 'partial' },
    half(0),
    half(1),
  ]);
  await rig.set({ marginSeconds: 0, command: 'sh -c "while :; do echo tick; sleep 0.1; done"' });
  await rig.start();
  await rig.call('recorder.saveRule', { rule: { words: 'Show', keep: 2 } });
  await rig.guide([{ title: 'Show', start: inSeconds(0) - HOUR, stop: inSeconds(6) }]);
  const all = await rig.finished();
  expect(readdirSync(rig.videos).sort()).toEqual([
    'By hand.ts',
    'Half 0.ts',
    'Half 1.ts',
    expect.stringMatching(/^Show/),
    'Whole.ts',
  ]);
  expect(all.filter(({ deleted }) => deleted)).toMatchObject([
    { title: 'Oldest', state: 'recorded' },
    { title: 'Partial' },
  ]);
});
