import { expect, test } from 'vitest';
import { testSandbox } from '../support/test-sandbox.ts';
import { falseNils, type Fault, FlakyProxy, seeded } from './flaky-proxy.ts';
import { Job, keysOf, linesOf } from './job.ts';
import { numbered, Redis } from './redis.ts';

const LOADING = { wire: '-LOADING Redis is loading the dataset in memory\r\n' };

async function setUp(present: number, absent: number, fault: Fault) {
  const sandbox = testSandbox();
  const redis = await Redis.start(sandbox);
  const pairs = numbered(present);
  await redis.fill(pairs);
  const missing = keysOf(numbered(absent, 'missing'));
  const random = seeded(1);
  const keys = [...keysOf(pairs), ...missing].map((key) => ({ key, rank: random() })).sort((a, b) => a.rank - b.rank);
  const job = new Job(
    sandbox,
    keys.map(({ key }) => key),
  );
  const proxy = await FlakyProxy.start(sandbox, redis.port, fault);
  const expectExact = () => {
    expect(job.lines()).toEqual(linesOf(pairs));
    expect(job.lines('absent.keys')).toEqual(missing.sort());
    expect(job.lines('unresolved.keys')).toEqual([]);
  };
  return { redis, pairs, job, proxy, url: proxy.url, expectExact };
}

test('a swallowed reply times out, and the next round uses a new connection', async () => {
  const { job, url, proxy, expectExact } = await setUp(1, 0, ({ connection }) => connection === 1 && 'stall');
  const troubles: unknown[] = [];
  const result = await job.run(url, { timeoutSeconds: 1 }, { onRoundEnd: ({ trouble }) => troubles.push(trouble) });
  expect(troubles).toEqual([expect.stringContaining('No answer'), undefined]);
  expect([result.leftByRound, proxy.connections]).toEqual([[1, 0], 2]);
  expectExact();
});

test('a server that swallows everything ends each round soon, and proves nothing absent', async () => {
  const { job, url, proxy } = await setUp(20_000, 5, () => 'stall');
  const { counts, advice } = await job.run(url, { timeoutSeconds: 0.1, rounds: 2 });
  expect(counts).toMatchObject({ absent: 0, unresolved: 20_005, rounds: 2 });
  expect(advice[0]!.title.en).toContain('No answer');
  expect(proxy.connections).toBeLessThan(20);
});

test('LOADING for two rounds gives the full result', async () => {
  const { job, url, proxy, expectExact } = await setUp(3000, 7, () => LOADING);
  const onRoundEnd = ({ counts }: any) => counts.rounds === 2 && (proxy.fault = () => undefined);
  expect((await job.run(url, {}, { onRoundEnd })).leftByRound.slice(0, 3)).toEqual([3007, 3007, 7]);
  expectExact();
});

test('LOADING for ever leaves the keys unresolved, never absent, and a later run resumes', async () => {
  const { job, url, proxy, expectExact } = await setUp(30, 2, () => LOADING);
  const result = await job.run(url, { patienceSeconds: 0.6 });
  expect(result).toMatchObject({ ending: 'gave-up', counts: { absent: 0, unresolved: 32 } });
  expect(job.lines('unresolved.keys')).toHaveLength(32);
  proxy.fault = () => undefined;
  await job.run(url);
  expectExact();
});

test.each([
  ['one key', (key: string) => key === 'key:7'],
  ['every key', () => true],
])('nil twice and then the value is found: %s', async (_, isShy) => {
  let round = 1;
  const { job, url, expectExact } = await setUp(
    50,
    0,
    falseNils((key) => round <= 2 && isShy(key)),
  );
  expect((await job.run(url, {}, { onRoundEnd: () => round++ })).counts.rounds).toBe(3);
  expect(job.lines('steps/step3.res')).toContain('key:7\tvalue 7');
  expectExact();
});

test('with 30% false nils, 100,000 keys come out exactly right', async () => {
  const random = seeded(30);
  const { job, url, expectExact } = await setUp(
    97_000,
    3000,
    falseNils(() => random() < 0.3),
  );
  const { counts } = await job.run(url);
  expect(counts).toMatchObject({ total: 100_000, found: 97_000, absent: 3000, wrongType: 0, unresolved: 0 });
  expectExact();
  const steps = Array.from({ length: counts.rounds }, (_, round) => job.lines(`steps/step${round + 1}.res`));
  expect(steps[0]!.length / 97_000).toBeCloseTo(0.7, 1);
  expect(steps.flat().sort()).toEqual(job.lines());
});

test('connections that reach an empty twin of the server prove nothing absent', async () => {
  const { job, url, expectExact } = await setUp(
    4000,
    40,
    falseNils((_, { connection }) => connection % 5 < 2),
  );
  await job.run(url, { batch: 500 });
  expectExact();
});

test('a server that lost everything in mid-job proves nothing absent', async () => {
  let round = 1;
  const { job, url } = await setUp(
    100,
    0,
    falseNils((key) => round > 1 || key.endsWith('0')),
  );
  const { counts, advice } = await job.run(url, { rounds: 5 }, { onRoundEnd: () => round++ });
  expect(counts).toMatchObject({ found: 90, absent: 0, unresolved: 10 });
  expect(advice.map(({ code }) => code)).toEqual(['nils-in-doubt']);
});

test('a key that always reads as nil, but that the server admits to, stays unresolved', async () => {
  const lie = falseNils((key) => key === 'key:3');
  const { job, url } = await setUp(20, 1, (exchange) => exchange.name === 'MGET' && lie(exchange));
  expect((await job.run(url, { rounds: 5 })).counts).toMatchObject({ found: 19, absent: 1, unresolved: 1 });
  expect(job.lines('unresolved.keys')).toEqual(['key:3']);
});

test('drops, stalls, half replies, short replies and false nils together', async () => {
  const random = seeded(5);
  const lie = falseNils(() => random() < 0.1);
  const faults = ['drop', 'cut', 'stall', { wire: '*1\r\n$5\r\nwrong\r\n' }, LOADING] as const;
  const fault: Fault = (exchange) =>
    (exchange.name === 'MGET' && exchange.args.length > 1 && faults[Math.floor(random() * 25)]) || lie(exchange);
  const { job, url, expectExact } = await setUp(10_000, 100, fault);
  await job.run(url, { timeoutSeconds: 0.3, batch: 1000 });
  expectExact();
});

test.each(['drop', 'stall', { wire: '-ERR cannot read that\r\n' }] as const)(
  'a bad key costs only itself: %j',
  async (fault) => {
    const { job, url } = await setUp(6000, 0, ({ args }) => args.includes('key:4321') && fault);
    await job.run(url, { rounds: 4, timeoutSeconds: fault === 'stall' ? 0.3 : 10 });
    expect(job.lines('unresolved.keys')).toEqual(['key:4321']);
    expect(job.lines()).toHaveLength(5999);
  },
);

test('bad keys in every batch do not hide the good ones', async () => {
  const { job, url } = await setUp(2000, 0, ({ args }) => args.some((key) => key.endsWith('77')) && 'drop');
  const stop = new AbortController();
  await job.run(url, {}, { signal: stop.signal, onRoundEnd: ({ counts }) => counts.found === 1980 && stop.abort() });
  expect(job.lines('unresolved.keys')).toEqual(
    keysOf(numbered(2000))
      .filter((key) => key.endsWith('77'))
      .sort(),
  );
});

test('a pattern is listed in full across broken connections', async () => {
  let scans = 0;
  const { job, url, pairs, redis } = await setUp(3000, 0, ({ name }) => name === 'SCAN' && ++scans % 3 === 0 && 'cut');
  await redis.fill(numbered(10, 'other'));
  expect((await job.run(url, { match: 'key:*', batch: 400 })).counts.total).toBe(3000);
  expect(job.lines()).toEqual(linesOf(pairs));
});

test('a listing starts over when the server was restarted, and names each key once', async () => {
  let scans = 0;
  const cursors: string[] = [];
  const { job, url, pairs } = await setUp(3000, 0, ({ name, args, connection }) => {
    if (name === 'INFO') return { wire: `$8\r\nrun_id:${connection}\r\n` };
    return name === 'SCAN' && cursors.push(args[0]!) > 0 && ++scans === 3 && 'drop';
  });
  await job.run(url, { match: '*', batch: 400 });
  expect(cursors.filter((cursor) => cursor === '0')).toHaveLength(2);
  expect(job.lines()).toEqual(linesOf(pairs));
});

test('batches hold 5,000 keys, and fewer when the values are large', async () => {
  const sizes: number[] = [];
  const { job, url, redis, proxy } = await setUp(20_000, 0, ({ args }) => void sizes.push(args.length));
  await job.run(url);
  expect([Math.max(...sizes), proxy.connections]).toEqual([5000, 4]);

  await redis.fill(numbered(800).map(([key]) => [key, 'x'.repeat(50_000)]));
  const large = new Job(testSandbox(), keysOf(numbered(800)));
  await redis.takeCommands();
  await large.run(redis.url, { parallel: 1 });
  expect(await redis.send('INFO', 'commandstats')).toContain('cmdstat_mget:calls=6,');
});

test('large values are read again as controls only a few at a time', async () => {
  const { job, redis, url, proxy } = await setUp(1, 1, () => undefined);
  await redis.fill([['key:0', 'x'.repeat(1_000_000)]]);
  await job.run(redis.url, { rounds: 1 });
  const sizes: number[] = [];
  proxy.fault = ({ name, args }) => void (name === 'MGET' && sizes.push(args.length));
  await job.run(url, { rounds: 1 });
  expect(sizes).toEqual([10]);
});
