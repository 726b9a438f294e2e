import { expect, test } from 'vitest';
import { DistinctPages, Spool } from '../../src/main/harvest/types/spool.ts';
import { testSandbox } from '../support/test-sandbox.ts';
import { type Fault, FlakyProxy, seeded } from './flaky-proxy.ts';
import { Job, keysOf, problem } from './job.ts';
import { numbered, Redis } from './redis.ts';

const EVERY_BYTE = Buffer.from(Array.from({ length: 256 }, (_, byte) => byte));
const JSONL = { allTypes: true, format: 'jsonl' } as const;
const COPY = { match: '*', format: 'resp' } as const;

async function setUp(fault?: Fault) {
  const sandbox = testSandbox();
  const redis = await Redis.start(sandbox);
  const proxy = await FlakyProxy.start(sandbox, redis.port, fault);
  const job = (keys: string[] = [], name?: string) => new Job(sandbox, keys, name);
  const loaded = async (from: Job) => {
    const copy = await Redis.start(sandbox);
    expect(copy.load(from.read('final.resp'))).toMatch(/^errors: 0,/);
    return copy;
  };
  return { redis, proxy, job, loaded };
}

/** One collection of each type, named after it. */
function fillLong(redis: Redis, members: number) {
  const script = `for i = 1, ARGV[1] do
    redis.call('HSET', 'hash', 'f' .. i, i) redis.call('RPUSH', 'list', i) redis.call('SADD', 'set', 'm' .. i)
    redis.call('ZADD', 'zset', i / 7, 'm' .. i) redis.call('XADD', 'stream', i .. '-1', 'n', i)
  end`;
  return redis.send('EVAL', script, 0, members);
}

async function fillSmall(redis: Redis) {
  await redis.send('SET', 'string', '語\t"\\', 'PX', 500_000);
  await redis.send('HSET', 'hash', 'a', '1', '__proto__', '');
  await redis.send('RPUSH', 'list', 'b', 'a', 'b');
  await redis.send('SADD', 'set', 'x');
  await redis.send('ZADD', 'zset', '0.1', 'low', '+inf', 'high');
  await redis.send('XADD', 'stream', '1-1', 'f', '1', 'f', '2');
  await redis.send('XGROUP', 'CREATE', 'stream', 'workers', '0');
  await redis.send('XREADGROUP', 'GROUP', 'workers', 'aiko', 'STREAMS', 'stream', '>');
  await redis.send('HSET', 'binary', Buffer.of(0xff), 'text');
}

test('every type comes out as JSON, with its expiry; a key that is not there is absent', async () => {
  const { redis, job: jobOf } = await setUp();
  await fillSmall(redis);
  const job = jobOf(['string', 'hash', 'list', 'set', 'zset', 'stream', 'binary', 'missing']);
  expect((await job.run(redis.url, JSONL)).counts).toMatchObject({ found: 7, absent: 1, wrongType: 0 });
  const rows = job.rows();
  expect(rows.string).toEqual({ key: 'string', type: 'string', value: '語\t"\\', ttlMs: expect.any(Number) });
  expect(rows.string.ttlMs).toBeGreaterThanOrEqual(await redis.send('PTTL', 'string'));
  expect(rows.string.ttlMs).toBeLessThanOrEqual(500_000);
  expect(Object.entries(rows.hash.value)).toEqual([
    ['a', '1'],
    ['__proto__', ''],
  ]);
  expect(rows.list).toEqual({ key: 'list', type: 'list', value: ['b', 'a', 'b'] });
  expect(rows.set.value).toEqual(['x']);
  expect(rows.zset.value).toEqual([
    { member: 'low', score: 0.1 },
    { member: 'high', score: 'inf' },
  ]);
  expect(rows.stream).toMatchObject({
    value: [
      {
        id: '1-1',
        fields: [
          ['f', '1'],
          ['f', '2'],
        ],
      },
    ],
    groups: [{ name: 'workers', lastDeliveredId: '1-1', pending: [{ id: '1-1', consumer: 'aiko', deliveries: 1 }] }],
  });
  expect(rows.binary).toEqual({ key: 'binary', type: 'hash', valueBase64: { '/w==': 'dGV4dA==' } });
  await expect(job.run(redis.url, { allTypes: false })).rejects.toMatchObject(problem('other-types'));
});

test('the tables hold a collection as JSON in one cell', async () => {
  const { redis, job } = await setUp();
  await redis.send('RPUSH', 'list', '="a"\n');
  await redis.send('SADD', 'set', Buffer.of(0xff));
  const [tsv, csv] = [job(['list', 'set'], 'tsv'), job(['list', 'set'], 'csv')];
  await tsv.run(redis.url, { allTypes: true });
  expect(tsv.lines()).toEqual([String.raw`list	list	["=\\"a\\"\\n"]	`, 'set\tset\tbase64:["/w=="]\t']);
  await csv.run(redis.url, { allTypes: true, format: 'csv' });
  expect(String(csv.read('final.csv')).split('\r\n')).toEqual([
    '\ufeffkey,type,value,ttlMs',
    String.raw`"list",list,"[""=\""a\""\n""]",`,
    '"set",set,"base64:[""/w==""]",',
    '',
  ]);
});

test('the RESP makes the same data in another server, even when loaded twice', async () => {
  const { redis, job: jobOf, loaded } = await setUp();
  await fillLong(redis, 12_000);
  await redis.fill([...numbered(600), [EVERY_BYTE, EVERY_BYTE], ['', ''], ['語', '0']]);
  await redis.send('PFADD', 'visitors', 'a', 'b');
  await redis.send('ZADD', 'scores', '-inf', EVERY_BYTE, '1e-320', 'tiny', '0.30000000000000004', 'sum');
  await redis.send('XADD', 'emptied', 'MAXLEN', 0, '5-5', 'f', 'v');
  await redis.send('XGROUP', 'CREATE', 'never used', 'idle', '$', 'MKSTREAM');
  await redis.send('XDEL', 'stream', '12000-1');
  await redis.send('XGROUP', 'CREATE', 'stream', EVERY_BYTE, '0');
  await redis.send('XREADGROUP', 'GROUP', EVERY_BYTE, 'aiko', 'COUNT', 100, 'STREAMS', 'stream', '>');
  await redis.send('XGROUP', 'CREATECONSUMER', 'stream', EVERY_BYTE, 'ben');
  for (const key of ['list', 'key:1', 'stream']) await redis.send('EXPIRE', key, 1000);
  const job = jobOf();
  expect((await job.run(redis.url, COPY)).counts).toMatchObject({ found: await redis.send('DBSIZE'), rounds: 1 });

  const copy = await loaded(job);
  expect(copy.load(job.read('final.resp'))).toMatch(/^errors: 0,/);
  expect(await copy.digest()).toBe(await redis.digest());
  const details = async (server: Redis) => [
    await server.send('XINFO', 'GROUPS', 'stream'),
    await server.send('XPENDING', 'stream', EVERY_BYTE),
    await server.send('XINFO', 'GROUPS', 'never used'),
    (await server.send('XINFO', 'STREAM', 'emptied')).slice(6, 12),
  ];
  expect(await details(copy)).toEqual(await details(redis));
  // An expiry is the time of asking plus what was left, so it is off by as long as the answer took.
  const drift = (await copy.send('PEXPIRETIME', 'key:1')) - (await redis.send('PEXPIRETIME', 'key:1'));
  expect(Math.abs(drift)).toBeLessThan(10_000);
});

test('a hash keeps the expiry of its fields, on a server that has such', async ({ skip }) => {
  const { redis, job: jobOf, loaded } = await setUp();
  skip(!(await redis.send('COMMAND', 'INFO', 'HEXPIRE'))[0]);
  await fillLong(redis, 1000);
  await redis.send('HSET', 'small', 'f1', 'a', 'f2', 'b');
  for (const key of ['small', 'hash']) await redis.send('HEXPIRE', key, 1000, 'FIELDS', 1, 'f2');
  const [job, json] = [jobOf(), jobOf(['small', 'hash'], 'json')];
  await job.run(redis.url, COPY);
  expect(await (await loaded(job)).digest()).toBe(await redis.digest());
  await json.run(redis.url, JSONL);
  expect(Object.values(json.rows()).map((row) => Object.keys(row.fieldTtlMs))).toEqual([['f2'], ['f2']]);
});

test('long collections come in pieces, whole and once, through a server that fails every few requests', async () => {
  const random = seeded(4);
  let mostItems = 0;
  const faults = ['drop', 'cut', { wire: '-LOADING wait\r\n' }, { wire: '+OK\r\n' }] as const;
  const {
    redis,
    proxy,
    job: jobOf,
  } = await setUp(({ name, reply }) => {
    mostItems = Math.max(mostItems, (name.endsWith('SCAN') ? reply.items?.[1] : reply)?.items?.length ?? 0);
    return !['TYPE', 'PTTL'].includes(name) && faults[Math.floor(random() * 20)];
  });
  await fillLong(redis, 16_000);
  const job = jobOf(['hash', 'list', 'set', 'zset', 'stream']);
  await job.run(proxy.url, JSONL);
  const { hash, list, set, zset, stream } = job.rows();
  const numbers = Array.from({ length: 16_000 }, (_, at) => String(at + 1));
  expect(hash.value).toEqual(Object.fromEntries(numbers.map((number) => [`f${number}`, number])));
  expect(list.value).toEqual(numbers);
  expect(set.value.sort()).toEqual(numbers.map((number) => `m${number}`).sort());
  expect(zset.value.map(({ member }: any) => member).sort()).toEqual(set.value);
  expect(stream.value.map(({ id }: any) => id)).toEqual(numbers.map((number) => `${number}-1`));
  expect(mostItems).toBeLessThan(11_000);
});

test('large members are asked for a few at a time, and a sorted set that fits in a page keeps its order', async () => {
  let mostBytes = 0;
  const {
    redis,
    proxy,
    job: jobOf,
  } = await setUp(({ reply }) => void (mostBytes = Math.max(mostBytes, reply.wire.length)));
  await fillLong(redis, 1000);
  await redis.send('RPUSH', 'large', ...Array.from({ length: 60 }, (_, at) => String(at).padEnd(100_000)));
  const job = jobOf(['large', 'zset']);
  await job.run(proxy.url, JSONL);
  expect(job.rows().large.value.map(Number)).toEqual([...Array(60).keys()]);
  expect(job.rows().zset.value.map(({ member }: any) => member)).toEqual(await redis.send('ZRANGE', 'zset', 0, -1));
  expect(mostBytes).toBeLessThan(2_000_000);
});

/** Does `change` at the server just before the `nth` command of that name gets there. */
function before(proxy: FlakyProxy, name: string, nth: number, change: () => void) {
  let seen = 0;
  proxy.fault = (exchange) => void (exchange.name === name && ++seen === nth - 1 && change());
}

const command = (...words: string[]) =>
  `*${words.length}\r\n${words.map((word) => `$${word.length}\r\n${word}\r\n`).join('')}`;

test.each([
  ['pushed to', command('LPUSH', 'list', 'a', 'b', 'c')],
  ['popped', command('LPOP', 'list', '700')],
])('a list that is %s at its head between two pages loses and doubles nothing', async (_, change) => {
  const { redis, proxy, job: jobOf } = await setUp();
  await fillLong(redis, 12_000);
  before(proxy, 'LRANGE', 3, () => redis.load(change));
  const job = jobOf(['list']);
  await job.run(proxy.url, JSONL);
  expect(await redis.send('LLEN', 'list')).not.toBe(12_000);
  expect(job.rows().list.value).toEqual(Array.from({ length: 12_000 }, (_, at) => String(at + 1)));
});

test.each([
  ['hash', 'HSCAN'],
  ['list', 'LRANGE'],
  ['stream', 'XRANGE'],
])('a %s that is deleted between two pages is not passed off as a short one', async (key, name) => {
  const { redis, proxy, job: jobOf } = await setUp();
  await fillLong(redis, 12_000);
  before(proxy, name, 3, () => redis.load(command('DEL', key)));
  const job = jobOf([key]);
  expect((await job.run(proxy.url, JSONL)).counts).toMatchObject({ found: 0, absent: 1 });
  expect(job.lines('final.jsonl')).toEqual([]);
});

test('a swallowed reply gives no key the value of another', async () => {
  let swallowed = 0;
  const {
    redis,
    proxy,
    job: jobOf,
  } = await setUp(({ name, args }) => name !== 'TYPE' && args[0] === 'key:3' && swallowed++ < 2 && { wire: '' });
  await redis.fill(numbered(10));
  const job = jobOf(keysOf(numbered(10)));
  await job.run(proxy.url, { ...JSONL, timeoutSeconds: 0.3 });
  expect(Object.values(job.rows()).map(({ key, value }) => [key, value])).toEqual(numbered(10));
});

test('false nils prove no collection absent, and a control is not read again', async () => {
  const random = seeded(9);
  const scanned: string[] = [];
  const {
    redis,
    proxy,
    job: jobOf,
  } = await setUp(({ name, args }) => {
    if (name === 'SSCAN' && args[0] !== 'missing') scanned.push(args[0]!);
    if (name === 'TYPE' && random() < 0.3) return { wire: '+none\r\n' };
  });
  for (const [key] of numbered(200)) await redis.send('SADD', key, 'member');
  const job = jobOf([...keysOf(numbered(200)), 'missing']);
  expect((await job.run(proxy.url, JSONL)).counts).toMatchObject({ found: 200, absent: 1 });
  expect(scanned).toHaveLength(200);
});

test('a user with only read commands gets every type but the forbidden keys', async () => {
  const { redis, job: jobOf } = await setUp();
  await fillSmall(redis);
  await redis.send('ACL', 'SETUSER', 'reader', 'on', '>pw', '~s*', '~hash', '+@read');
  const job = jobOf(['string', 'set', 'stream', 'hash', 'list']);
  const { counts, advice } = await job.run(redis.url.replace('//', '//reader:pw@'), JSONL);
  expect([counts.found, job.lines('unresolved.keys'), advice[0]!.code]).toEqual([4, ['list'], 'keys-refused']);
});

test('a member that a scan names twice is kept once, on any number of piles', () => {
  const spool = new Spool(testSandbox().path('spool'));
  const page = (...words: string[]) => words.map((word) => Buffer.from(word));
  for (const expectedMembers of [3, 1_000_000]) {
    const pages = new DistinctPages(spool, 2, expectedMembers);
    pages.add(page('a', 'b', 'b', '1'));
    pages.add(page('b', '2', 'c', 'a'));
    pages.flush();
    expect([...pages].flat().map(String).sort()).toEqual(['1', 'a', 'a', 'b', 'b', 'c']);
  }
  spool.close();
});
