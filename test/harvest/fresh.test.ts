import { once } from 'node:events';
import { cpSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { savedProgress } from '../../src/main/harvest/saved-progress.ts';
import { CLI, Device } from '../support/device.ts';
import { until } from '../support/sandbox.ts';
import { testSandbox } from '../support/test-sandbox.ts';
import { asText, Job, keysOf, linesOf, problem } from './job.ts';
import { numbered, Redis } from './redis.ts';

const FRESH = { fresh: true };

async function setUp(count = 3) {
  const sandbox = testSandbox();
  const [redis, other] = [await Redis.start(sandbox), await Redis.start(sandbox)];
  const old = numbered(count);
  const changed = old.map(([key]): [string, string] => [key, 'new']);
  await redis.fill(old);
  await other.fill(changed);
  return { sandbox, redis, other, old, changed, job: new Job(sandbox, keysOf(old)), device: new Device(sandbox) };
}

test('a finished folder refuses another server, knows its own by any spelling, and --fresh moves it', async () => {
  const { redis, other, old, changed, job, device } = await setUp();
  await job.run(redis.url);
  expect(await device.cli(job.args(other.url))).toMatchObject({ code: 2, stderr: expect.stringContaining('--fresh') });
  expect((await job.run(`LOCALHOST:${redis.port}/0`)).ending).toBe('already-finished');
  rmSync(join(job.out, 'final.res'));
  await expect(job.run(other.url)).rejects.toMatchObject(problem('other-server'));
  await job.run(redis.url);
  expect(job.lines()).toEqual(linesOf(old));

  expect(await device.ok(...job.args(other.url, '--fresh'))).toContain(`Values: ${join(job.out, 'final.res')}`);
  expect(job.lines()).toEqual(linesOf(changed));
  await expect(job.run(redis.url)).rejects.toMatchObject(problem('other-server'));
});

test('an unfinished job may move to another host, and says that it did', async () => {
  const { sandbox, redis, other } = await setUp();
  await other.fill([['late', 'here']]);
  const job = new Job(sandbox, ['key:0', 'late']);
  await job.run(redis.url, { rounds: 1 });
  expect((await job.run(other.url)).advice).toMatchObject([{ code: 'several-servers' }]);
  expect(job.lines()).toEqual(['key:0\tvalue 0', 'late\there']);
});

test('the old results outlast a kill of a fresh reading, which the same command resumes', async () => {
  const { sandbox, redis, old, changed, job, device } = await setUp(5000);
  await job.run(redis.url, FRESH);
  await redis.fill(changed);
  const child = sandbox.spawn(process.execPath, [CLI, ...job.args(redis.url, '--fresh', '--rate', '100')], {
    env: device.env,
  });
  await until(() => savedProgress(job.out)!.counts.found % 5000 > 0);
  child.kill('SIGKILL');
  await once(child, 'exit');
  expect(job.lines()).toEqual(linesOf(old));

  expect((await job.run(redis.url, FRESH)).counts).toMatchObject({ found: 5000, rounds: 2 });
  expect(job.lines()).toEqual(linesOf(changed));
  expect((await job.run(redis.url, FRESH)).counts.rounds).toBe(1);
  expect(readdirSync(join(job.out, 'steps'))).toEqual(['step1.res']);
  expect(readdirSync(join(job.out, '.harvest')).sort()).toEqual(['keys', 'lock', 'state']);
});

test('a fresh reading that is not whole says so, and replaces nothing', async () => {
  const { redis, old, job, device } = await setUp();
  await job.run(redis.url);
  await redis.send('DEL', 'key:0');
  expect(await device.cli(job.args(redis.url, '--fresh', '--rounds', '1'))).toMatchObject({
    code: 3,
    stdout: expect.stringContaining('keeps its earlier results'),
  });
  expect([job.lines(), job.lines('unresolved.keys')]).toEqual([linesOf(old), []]);
  await job.run(redis.url);
  expect([job.lines(), job.lines('absent.keys')]).toEqual([linesOf(old.slice(1)), ['key:0']]);
});

test('a kill while the new results are moved in is made good by the next run', async () => {
  const { sandbox, redis, other, changed, job } = await setUp();
  await job.run(redis.url);
  const whole = join(job.out, '.harvest/whole');
  await new Job(sandbox, keysOf(changed), 'new').run(other.url, { out: whole, format: 'jsonl' });
  renameSync(join(whole, 'final.jsonl'), join(job.out, 'final.jsonl'));
  expect((await job.run(other.url)).ending).toBe('already-finished');
  expect(readdirSync(job.out).filter((name) => name.startsWith('final'))).toEqual(['final.jsonl']);
  expect(readdirSync(join(job.out, 'steps'))).toEqual(['step1.jsonl']);
});

test('--fresh lists a pattern again, takes other keys from stdin but not none, and spares a file of the user’s', async () => {
  const { redis, job, device } = await setUp(1);
  await job.run(redis.url, { match: 'key:*' });
  await redis.fill([['key:new', '1']]);
  await job.run(redis.url, { ...FRESH, keysFile: undefined });
  expect(job.lines()).toEqual(['key:0\tvalue 0', 'key:new\t1']);

  writeFileSync(join(job.out, 'final.csv'), 'mine');
  await expect(job.run(redis.url, { ...FRESH, format: 'csv' })).rejects.toMatchObject(problem('foreign-results'));
  await expect(job.run(redis.url, { ...FRESH, keysFile: '/dev/null' })).rejects.toMatchObject(
    problem('empty-key-list'),
  );
  await device.cli(['harvest', '-', '--redis', redis.url, '--out', job.out, '--fresh'], { input: asText(['key:new']) });
  expect([job.lines(), String(job.read('final.csv'))]).toEqual([['key:new\t1'], 'mine']);
});

test('a key that stays forbidden does not keep the others from being refreshed', async () => {
  const { redis, changed, job } = await setUp();
  await redis.send('ACL', 'SETUSER', 'reader', 'on', '>pw', '~key:[01]', '+@read');
  const url = redis.url.replace('//', '//reader:pw@');
  await job.run(url, FRESH);
  await redis.fill(changed);
  expect((await job.run(url, FRESH)).counts.unresolved).toBe(1);
  expect(job.lines()).toEqual(linesOf(changed.slice(0, 2)));
});

test('folders that version 0.1.0 wrote are resumed, kept and read again', async () => {
  const { sandbox, redis, other, old } = await setUp(40);
  const [crashed, finished] = ['crashed', 'finished'].map((name) => {
    cpSync(join(import.meta.dirname, 'version-0.1.0', name), sandbox.path(name), { recursive: true });
    return new Job(sandbox, keysOf(old), name);
  }) as [Job, Job];
  expect((await crashed.run(redis.url)).counts).toMatchObject({ found: 40, rounds: 2 });
  expect(crashed.lines()).toEqual(linesOf(old));
  await expect(finished.run(other.url)).rejects.toMatchObject(problem('other-server'));
  expect(finished.rows()['key:7']).toEqual({ key: 'key:7', value: 'value 7' });
  await finished.run(other.url, FRESH);
  expect(finished.rows()['key:7']).toEqual({ key: 'key:7', value: 'new' });
});
