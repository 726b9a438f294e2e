import * as fs from 'node:fs';
import { expect, it } from 'vitest';
import { Device } from '../support/device.ts';
import { testSandbox } from '../support/test-sandbox.ts';

/** Both computers are called `twin`. In `newer` B's version keeps the name, and in `older` A's. */
async function twinsInConflict() {
  const sandbox = testSandbox();
  const [a, b] = [new Device(sandbox, 'A'), new Device(sandbox, 'B')];
  for (const device of [a, b]) {
    await device.init(sandbox.path('server'), '--device', 'twin');
    for (const name of ['newer', 'older']) device.write(name, `by ${device.name}`);
  }
  fs.utimesSync(a.path('newer'), 1e9, 1e9);
  fs.utimesSync(b.path('older'), 1e9, 1e9);
  for (const device of [a, b, a]) await device.ok('sync');
  return { a, b };
}

it.each(['a', 'b'] as const)('"mine" is really that of computer %s, though both have one name', async (who) => {
  const device = (await twinsInConflict())[who];
  const contents = () => ['newer', 'older'].map((name) => device.read(name));
  expect(await device.ok('sync')).toMatch(/^Conflict: [^]*mine: +twin \(this computer\) · .* · 4 B/);
  expect(await device.ok('settle', device.folder, 'mine')).toContain('Settled 2 conflicts');
  expect(contents()).toEqual([`by ${device.name}`, `by ${device.name}`]);
  expect(await device.ok('settle', '--undo')).toContain('Reopened 2 conflicts');
  expect(contents()).toEqual(['by B', 'by A']);
  await device.ok('settle', device.path('newer'), device.path('older'), 'theirs');
  expect(contents()).toEqual(Array(2).fill(who === 'a' ? 'by B' : 'by A'));
  expect((await device.json('status')).conflicts).toEqual([]);
});

it('a merge by hand is "mine", and is replaced only by force', async () => {
  const { b } = await twinsInConflict();
  for (const name of ['newer', 'older']) b.write(name, 'merged');
  await b.ok('settle', b.path('older'), 'mine');
  expect(await b.cli(['settle', b.path('newer'), 'theirs'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('--force'),
  });
  expect([b.read('newer'), b.read('older')]).toEqual(['merged', 'merged']);
  await b.ok('settle', b.path('newer'), 'theirs', '--force');
  expect(b.read('newer')).toBe('by A');
  b.write('newer', 'and edited');
  expect(await b.cli(['settle', '--undo'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('has changed since'),
  });
  expect((await b.cli(['settle', b.path('newer')])).code).toBe(2);
});
