import { execFileSync } from 'node:child_process';
import { cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { savedProgress } from '../../src/main/harvest/saved-progress.ts';
import type { Notice } from '../../src/shared/notice.ts';
import { Device } from '../support/device.ts';
import { until } from '../support/sandbox.ts';
import { testSandbox } from '../support/test-sandbox.ts';
import { asText, Job, keysOf, linesOf, problem } from './job.ts';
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
  expect(await current()).toMatchObject({
    state: 'stopped',
    result: { counts: { found: job.lines().length } },
    asksFor: ['password'],
  });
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

test('after a crash of the engine and its job, the list shows what the folder has saved', async () => {
  const { pairs, job, device, current, request } = await setUp();
  await device.engine.call('harvest.start', { ...request, rate: 100 });
  await until(() => savedProgress(job.out)!.counts.found > 0);
  await device.stop('SIGKILL');
  const { counts } = savedProgress(job.out)!;

  await device.start();
  expect(await current()).toMatchObject({ state: 'stopped', progress: { counts }, asksFor: [] });
  await device.engine.call('harvest.start', { ...request, fresh: 'if-changed' });
  await expect.poll(current).toMatchObject({ state: 'finished', result: { counts: { rounds: 2 } } });
  expect(job.lines()).toEqual(linesOf(pairs));
});

test('Resume takes a corrected key file, and reads a finished job again even if its first login fails', async () => {
  const { redis, pairs, job, device, current, request } = await setUp();
  const resume = async (state: string, password?: string) => {
    await device.engine.call('harvest.resume', { out: job.out, password });
    await expect.poll(current).toMatchObject({ state });
  };
  writeFileSync(job.keysFile, asText(['key:1', '"key:2"']));
  await device.engine.call('harvest.start', { ...request, rounds: 1 });
  await expect.poll(current).toMatchObject({ state: 'gave-up' });
  writeFileSync(job.keysFile, asText(['key:1', 'key:2']));
  await resume('finished');
  expect((await current()).result!.advice).toMatchObject([{ code: 'keys-changed' }]);
  expect(job.lines()).toEqual(linesOf(pairs.slice(1, 3)));

  await redis.send('SET', 'key:1', 'new');
  await redis.send('CONFIG', 'SET', 'requirepass', 'hunter2');
  await resume('failed');
  expect(await current()).toMatchObject({ asksFor: ['password'] });
  await resume('finished', 'hunter2');
  expect(job.lines()).toEqual(['key:1\tnew', 'key:2\tvalue 2']);
});

test('the list that version 0.1.0 left in a crash opens, with the counts of its folder', async () => {
  const sandbox = testSandbox();
  const device = new Device(sandbox);
  const written = join(import.meta.dirname, 'version-0.1.0');
  cpSync(join(written, 'crashed'), sandbox.path('crashed'), { recursive: true });
  const list = readFileSync(join(written, 'harvests.json'), 'utf8').replaceAll('/tmp/example', sandbox.root);
  writeFileSync(join(sandbox.folder('A/.syncbox/device'), 'harvests.json'), list);
  await device.start();
  expect(JSON.parse(list).jobs[0].progress.counts.found).toBe(0);
  const [job] = await device.engine.call('harvest.list', {});
  expect(job).toMatchObject({ state: 'stopped', asksFor: ['password'], progress: { counts: { total: 40 } } });
  expect(job!.progress!.counts.found).toBeGreaterThan(0);
});
