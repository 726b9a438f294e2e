import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { FORMATS } from '../../src/main/harvest/formats/index.ts';
import { CLI, Device } from '../support/device.ts';
import { testSandbox } from '../support/test-sandbox.ts';
import { asText, Job, keysOf, linesOf } from './job.ts';
import { numbered, Redis } from './redis.ts';

test.each([
  ['plain 語', '"plain 語"'],
  ['a,b;"c"\r\nd', '"a,b;""c""\r\nd"'],
  ['', '""'],
  ...['0', '42', '3.14', '1st'].map((kept) => [kept, `"${kept}"`]),
  ...['=1+1', '+1', '-1', '@SUM(A1)', '＝1', '\tx', '\rx', '  =1', "'x", 'base64:x'].map((v) => [v, `"'${v}"`]),
  ...['007', '1e5', '1.50', '1-2', '12:30', '12345678901234567890'].map((number) => [number, `"'${number}"`]),
  ['a\0', '"base64:YQA="'],
])('a CSV cell stays text: %j', (written, cell) => {
  const row = Buffer.concat([...FORMATS.csv.encode([written], [Buffer.from(written)])]);
  expect(String(row)).toBe(`${cell},${cell}\r\n`);
});

async function setUp(count: number) {
  const sandbox = testSandbox();
  const redis = await Redis.start(sandbox);
  const pairs = numbered(count);
  await redis.fill(pairs);
  const device = new Device(sandbox);
  const temporary = sandbox.folder('tmp');
  /** In `line`, `harvest` stands for the command that writes every key to stdout. */
  const shell = (line: string) => {
    const harvest = `harvest() { "$NODE" "$CLI" harvest --match '*' --redis ${redis.url} --out - "$@"; }`;
    const env = { ...device.env, TMPDIR: temporary, NODE: process.execPath, CLI };
    return spawnSync('bash', ['-o', 'pipefail', '-c', `${harvest}; ${line}`], {
      env,
      cwd: temporary,
      encoding: 'utf8',
    });
  };
  return { sandbox, redis, pairs, device, shell, temporary };
}

test('a CSV has one heading, however many rounds it took', async () => {
  const { sandbox, redis } = await setUp(1);
  const job = new Job(sandbox, ['key:0', 'late']);
  await job.run(redis.url, { format: 'csv', rounds: 1 });
  await redis.fill([['late', Buffer.of(0xff)]]);
  await job.run(redis.url);
  expect(String(job.read('final.csv'))).toBe('\ufeffkey,value\r\n"key:0","value 0"\r\n"late","base64:/w=="\r\n');
});

test('--out - gives stdout the values and nothing else, and leaves no file', async () => {
  const { sandbox, redis, pairs, shell, temporary } = await setUp(20_000);
  const { status, stdout, stderr } = shell('harvest | cat');
  expect([status, stdout.split('\n').slice(0, -1).sort()]).toEqual([0, linesOf(pairs)]);
  expect(stderr).toContain('20,000 found');

  const copy = await Redis.start(sandbox);
  await redis.send('RPUSH', 'list', Buffer.of(0, 0xff));
  expect(shell(`harvest --format resp --json | redis-cli -p ${copy.port} --pipe`)).toMatchObject({
    status: 0,
    stderr: expect.stringContaining('"found":20001'),
  });
  expect(await copy.digest()).toBe(await redis.digest());
  expect(shell('harvest --quiet --format csv | head -1')).toMatchObject({
    status: 141,
    stdout: '\ufeffkey,value\r\n',
    stderr: '',
  });
  expect(readdirSync(temporary)).toEqual([]);
});

test.skipIf(process.platform !== 'linux')('a full disk behind stdout is a failure', async () => {
  const { shell } = await setUp(5);
  expect(shell('harvest > /dev/full')).toMatchObject({ status: 1, stderr: expect.stringContaining('ENOSPC') });
});

test('with --out - the keys left are named on stderr', async () => {
  const { redis, pairs, device } = await setUp(2);
  const input = asText([...keysOf(pairs), 'missing']);
  expect(await device.cli(['harvest', '-', '--redis', redis.url, '--out', '-', '--rounds', '1'], { input })).toEqual({
    code: 3,
    stdout: asText(linesOf(pairs)),
    stderr: expect.stringContaining('Keys left:\n  missing\n'),
  });
});
