import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import {
  appendFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { loadState } from '../../src/main/harvest/saved-state.ts';
import { CLI, Device } from '../support/device.ts';
import { freePort, until } from '../support/sandbox.ts';
import { testSandbox } from '../support/test-sandbox.ts';
import { asText, Job, keysOf, linesOf, problem } from './job.ts';
import { numbered, type Pair, Redis } from './redis.ts';

async function setUp(count = 20) {
  const sandbox = testSandbox();
  const redis = await Redis.start(sandbox);
  const pairs = numbered(count);
  await redis.fill(pairs);
  return { sandbox, redis, pairs, job: new Job(sandbox, keysOf(pairs)), device: new Device(sandbox) };
}

const savedBytes = (job: Job) => loadState(join(job.out, '.harvest/state')).record.steps.at(-1)!.bytes;

test('four outcomes sum to the input, and a finished job is a no-op', async () => {
  const { sandbox, redis, device } = await setUp(2);
  await redis.send('RPUSH', 'a list', 'item');
  const job = new Job(sandbox, Buffer.from('\ufeffkey:0\r\n\r\na list\r\nkey:1\r\nkey:0\r\n  \r\nkey:1 '));
  const first = await device.cli(job.args(redis.url, '--json'));
  expect(first.code).toBe(0);
  expect(JSON.parse(first.stdout)).toEqual({ total: 5, found: 3, absent: 1, wrongType: 1, unresolved: 0, rounds: 3 });
  expect(first.stderr).toMatch(/^Round 1: 5 read, 3 with a value, 1 left, [\d,]+\/s\n/);
  expect(first.stderr).toContain('1 absent key has spaces');
  expect(job.lines()).toEqual(['key:0\tvalue 0', 'key:0\tvalue 0', 'key:1\tvalue 1']);
  expect([job.lines('absent.keys'), job.lines('wrong-type.keys')]).toEqual([['key:1 '], ['a list']]);
  expect(statSync(join(job.out, 'final.res')).mode & 0o777).toBe(0o600);

  await redis.takeCommands();
  const written = statSync(join(job.out, 'final.res')).ctimeMs;
  expect(await device.cli(job.args(redis.url, '--json'))).toMatchObject({ code: 0, stdout: first.stdout });
  expect(await device.cli(job.args(redis.url, '--quiet'))).toEqual({ code: 0, stdout: '', stderr: '' });
  expect([await redis.takeCommands(), statSync(join(job.out, 'final.res')).ctimeMs]).toEqual([[], written]);
});

test('0, the empty string and every byte are found, and exact in both formats', async () => {
  const { sandbox, redis } = await setUp(0);
  const everyByte = Buffer.from(Array.from({ length: 256 }, (_, byte) => byte));
  const values: Pair[] = [
    ['zero', '0'],
    ['empty', ''],
    ['bytes', everyByte],
    ['a\\b\t語', 'x\r\n"語"'],
    [Buffer.of(0xff, 0x41), 'nil'],
  ];
  await redis.fill(values);
  const keys = Buffer.concat(values.flatMap(([key]) => [Buffer.from(key), Buffer.from('\n')]));
  const job = new Job(sandbox, keys);
  await job.run(redis.url);
  const bytes = everyByte
    .toString('latin1')
    .replace('\\', '\\\\')
    .replace('\t', '\\t')
    .replace('\r', '\\r')
    .replace('\n', '\\n');
  const japanese = Buffer.from('a\\\\b\\t語\tx\\r\\n"語"').toString('latin1');
  expect(job.lines('final.res', 'latin1')).toEqual([japanese, `bytes\t${bytes}`, 'empty\t', 'zero\t0', '\xffA\tnil']);

  await redis.fill([['line\nbreak', '1']]);
  const json = new Job(sandbox, [], 'json');
  await json.run(redis.url, { format: 'jsonl', match: '*' });
  expect(json.lines('final.jsonl').map((line) => JSON.parse(line))).toEqual([
    { key: 'a\\b\t語', value: 'x\r\n"語"' },
    { key: 'bytes', valueBase64: everyByte.toString('base64') },
    { key: 'empty', value: '' },
    { key: 'line\nbreak', value: '1' },
    { key: 'zero', value: '0' },
    { keyBase64: '/0E=', value: 'nil' },
  ]);
});

test.each([
  ['SIGINT', 130],
  ['SIGKILL', null],
] as const)('after %s it resumes with no line lost or doubled; meanwhile a second run leaves', async (signal, code) => {
  const { sandbox, redis, pairs, job, device } = await setUp(30_000);
  const child = sandbox.spawn(process.execPath, [CLI, ...job.args(redis.url, '--rate', '1000')], { env: device.env });
  await until(() => savedBytes(job) > 0);
  expect(await device.cli(job.args(redis.url))).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('already running'),
  });
  child.kill(signal);
  expect((await once(child, 'exit'))[0]).toBe(code);
  const kept = savedBytes(job);
  appendFileSync(join(job.out, 'steps/step1.res'), 'key:29999\tvalue 29999\nkey:29998\tval');

  expect(await device.json(...job.args(redis.url))).toMatchObject({ found: 30_000, rounds: 2 });
  expect(job.lines()).toEqual(linesOf(pairs));
  expect(statSync(join(job.out, 'steps/step1.res')).size).toBe(kept);
});

test('after a write fails for lack of room it resumes', async () => {
  const { redis, pairs, job, device } = await setUp(30_000);
  const limited = (kilobytes: number) =>
    spawnSync('bash', ['-c', `ulimit -f ${kilobytes}; exec "$@"`, '-', process.execPath, CLI, ...job.args(redis.url)], {
      env: device.env,
      encoding: 'utf8',
    });
  // The limit strikes the copy of the keys, then a step file, then the final file.
  for (const kilobytes of [100, 400, 400]) {
    expect(limited(kilobytes)).toMatchObject({ status: 1, stderr: expect.stringContaining('no room left') });
    expect(existsSync(join(job.out, 'final.res'))).toBe(false);
  }
  expect((await job.run(redis.url)).counts).toMatchObject({ found: 30_000, rounds: 2 });
  expect(job.lines()).toEqual(linesOf(pairs));
});

test('a folder that is not this job’s is refused and left alone', async () => {
  const { sandbox, redis, pairs, job } = await setUp();
  await job.run(redis.url);
  const other = new Job(sandbox, ['key:1'], 'other');
  await expect(other.run(redis.url, { out: job.out })).rejects.toMatchObject(problem('other-key-list'));
  await expect(job.run(redis.url, { match: '*' })).rejects.toMatchObject(problem('other-key-list'));
  await expect(job.run(redis.url, { format: 'jsonl' })).rejects.toMatchObject(problem('other-format'));
  expect(job.lines()).toEqual(linesOf(pairs));

  mkdirSync(join(other.out, 'steps'), { recursive: true });
  writeFileSync(join(other.out, 'steps/step1.res'), 'from a script\n');
  await expect(other.run(redis.url)).rejects.toMatchObject(problem('foreign-results'));
  expect(readdirSync(other.out)).toEqual(['steps']);
  await expect(other.run(redis.url, { out: other.keysFile })).rejects.toMatchObject(problem('unusable-folder'));
});

test('a lost final file is made again, but not from a damaged step', async () => {
  const { redis, pairs, job } = await setUp();
  await job.run(redis.url);
  rmSync(join(job.out, 'final.res'));
  await job.run(redis.url, { keysFile: undefined });
  expect(job.lines()).toEqual(linesOf(pairs));
  rmSync(join(job.out, 'final.res'));
  truncateSync(join(job.out, 'steps/step1.res'), 10);
  await expect(job.run(redis.url)).rejects.toMatchObject(problem('damaged-harvest'));
});

test('keys come from stdin and the password from the environment; it is never shown or saved', async () => {
  const { redis, pairs, job, device } = await setUp();
  await redis.send('CONFIG', 'SET', 'requirepass', 'hunter2');
  const args = (url: string) => ['harvest', '-', '--redis', url, '--out', job.out, '--rounds', '1'];
  const input = asText([...keysOf(pairs), 'missing']);
  const runs = [
    await device.cli(args(redis.url.replace('//', '//:hunter2x@')), { input }),
    await device.cli(args('http://:hunter2@127.0.0.1'), { input }),
    await device.cli(args(redis.url), { input, env: { SYNCBOX_REDIS_PASSWORD: 'hunter2' } }),
    await device.cli(args(redis.url.replace('//', '//:hunter2@')), { input, env: { LANG: 'ja_JP.UTF-8' } }),
  ];
  expect(runs.map(({ code }) => code)).toEqual([1, 2, 3, 3]);
  expect(runs[3]!.stdout).toContain('取得 20');
  expect(job.lines()).toEqual(linesOf(pairs));
  expect(JSON.stringify([runs, loadState(join(job.out, '.harvest/state')).record])).not.toContain('hunter2');
});

test('bad usage exits with 2, and a server that is not there with 3', async () => {
  const { job, device, redis } = await setUp();
  const usages = [
    job.args(redis.url, '--batch', '0'),
    job.args(redis.url, '--match', '*'),
    job.args(redis.url, '--confirm'),
    ['harvest', 'no-such-file', '--redis', redis.url, '--out', 'a'],
    ['harvest', '--redis', redis.url, '--out', 'b'],
  ];
  for (const args of usages) expect((await device.cli(args)).code, args.join(' ')).toBe(2);
  const away = await device.cli(job.args(`127.0.0.1:${await freePort()}`, '--rounds', '2'));
  expect(away).toMatchObject({
    code: 3,
    stderr: expect.stringContaining('ECONNREFUSED'),
    stdout: expect.stringContaining('20 unresolved'),
  });
});

test.skipIf(process.platform !== 'linux')(
  'on a terminal there is a bar, and --confirm asks before each round',
  async () => {
    const { sandbox, redis, job, device } = await setUp();
    appendFileSync(job.keysFile, 'missing\n');
    const command = [process.execPath, CLI, ...job.args(redis.url, '--confirm')].map((word) => `'${word}'`).join(' ');
    const terminal = sandbox.spawn('script', ['-qec', command, '/dev/null'], { env: device.env, stdio: 'pipe' });
    let screen = '';
    terminal.stdout!.on('data', (words) => (screen += words));
    await until(() => screen.includes('Read 21 keys in round 1?'));
    expect(existsSync(join(job.out, 'steps/step1.res'))).toBe(false);
    terminal.stdin!.write('y\r');
    await until(() => screen.includes('Read 1 key in round 2?'));
    terminal.stdin!.write('n\r');
    expect((await once(terminal, 'close'))[0]).toBe(3);
    expect(screen).toMatch(/[█░]{12} Round 1: /);
    expect(readFileSync(join(job.out, 'unresolved.keys'), 'utf8')).toBe('missing\n');
  },
);

test('an empty list is finished at once, and leaves the folder free for a real one', async () => {
  const { sandbox, redis, pairs, job } = await setUp();
  const empty = await new Job(sandbox, [], 'empty').run(redis.url, { out: job.out });
  expect([empty.ending, empty.counts.total, job.lines()]).toEqual(['finished', 0, []]);
  await job.run(redis.url);
  expect(job.lines()).toEqual(linesOf(pairs));
});
