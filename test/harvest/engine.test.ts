import { execFileSync } from 'node:child_process';
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { Notice } from '../../src/shared/notice.ts';
import { Device } from '../support/device.ts';
import { until } from '../support/sandbox.ts';
import { testSandbox } from '../support/test-sandbox.ts';
import { Job, keysOf, linesOf, problem } from './job.ts';
import { numbered, Redis } from './redis.ts';

async function setUp() {
  const sandbox = testSandbox();
  const redis = await Redis.start(sandbox);
  const pairs = numbered(3000);
  await redis.fill(pairs);
  const job = new Job(sandbox, keysOf(pairs));
  const device = new Device(sandbox);
  await device.start();
  const current = async () => (await device.engine.call('harvest.list', {}))[0]!;
  return { redis, pairs, job, device, current, request: { keysFile: job.keysFile, out: job.out, redis: redis.url } };
}

test('a job outlives a restart of the engine; its password does not', async () => {
  const { redis, pairs, job, device, current, request } = await setUp();
  await redis.send('CONFIG', 'SET', 'requirepass', 'hunter2');
  await device.engine.call('harvest.start', { ...request, redis: redis.url.replace('//', '//:hunter2@'), rate: 100 });
  await until(async () => (await current()).progress!.counts.found > 0);
  await expect(device.engine.call('harvest.start', request)).rejects.toMatchObject(problem('harvest-running'));
  await device.ok('stop');
  await device.stop();
  rmSync(job.keysFile);

  await device.start();
  const notices: Notice[] = [];
  device.engine.on('notice', (notice) => notices.push(notice));
  expect(await current()).toMatchObject({ state: 'stopped', result: { counts: { found: job.lines().length } } });
  await device.engine.call('harvest.resume', { out: job.out });
  await expect.poll(current).toMatchObject({ state: 'failed', problem: { code: 'redis-login' } });
  await device.engine.call('harvest.start', { out: job.out, redis: redis.url, password: 'hunter2' });
  await expect.poll(current).toMatchObject({ state: 'finished' });
  expect(job.lines()).toEqual(linesOf(pairs));
  expect(notices.map(({ level, title }) => `${level} ${title.en}`)).toEqual([
    'problem Harvest failed',
    'normal Harvest finished',
  ]);
  const saved = readFileSync(join(device.home, 'device/harvests.json'), 'utf8');
  expect(saved + (await device.ok('log'))).not.toContain('hunter2');
});

test('a job is a process of its own, whose death the engine reports', async () => {
  const { job, device, current, request } = await setUp();
  await expect(device.engine.call('harvest.start', { ...request, out: 'here' })).rejects.toMatchObject(
    problem('relative-path'),
  );
  const missing = { ...request, keysFile: `${job.keysFile}.gone` };
  await expect(device.engine.call('harvest.start', missing)).rejects.toMatchObject(problem('unreadable-keys'));
  expect(await device.engine.call('harvest.list', {})).toEqual([]);

  await device.engine.call('harvest.start', { ...request, rate: 100 });
  const child = execFileSync('pgrep', ['-P', String(device.process!.pid), '-f', 'harvest.child'], { encoding: 'utf8' });
  process.kill(Number(child), 'SIGKILL');
  await expect.poll(current).toMatchObject({ state: 'failed', problem: { code: 'harvest-died' } });
  await device.engine.call('harvest.forget', { out: job.out });
  expect(await device.engine.call('harvest.list', {})).toEqual([]);
});
