import fc from 'fast-check';
import { expect, test } from 'vitest';
import { slotOf } from '../../src/main/harvest/slot.ts';
import { freePort, until } from '../support/sandbox.ts';
import { testSandbox } from '../support/test-sandbox.ts';
import { FlakyProxy } from './flaky-proxy.ts';
import { Job, keysOf, linesOf, problem } from './job.ts';
import { Cluster, makeCertificate, numbered, Redis } from './redis.ts';

const pairs = numbered(6000);

/** Hooks that do `event` once, when a part of the keys has been read. */
function midJob(event: () => Promise<unknown>) {
  let happening: Promise<unknown> | undefined;
  return { onProgress: ({ read }: { read: number }) => void (read > 0 && (happening ??= event())) };
}

test('a three-master cluster is read in full, by list and by pattern, while a slot is on the move', async () => {
  const sandbox = testSandbox();
  const cluster = await Cluster.start(sandbox);
  const all: [string, string][] = [...pairs, ...numbered(4, '{moving}'), ['日本語{}{x}', '値']];
  await cluster.fill(all);
  await cluster.masterOf(await cluster.slotOf('list')).send('RPUSH', 'list', 'item');
  const slot = await cluster.slotOf('moving');
  const from = cluster.masterOf(slot);
  const to = cluster.masters.find((master) => master !== from)!;
  await to.send('CLUSTER', 'SETSLOT', slot, 'IMPORTING', await from.send('CLUSTER', 'MYID'));
  await from.send('CLUSTER', 'SETSLOT', slot, 'MIGRATING', await to.send('CLUSTER', 'MYID'));
  await from.send('MIGRATE', '127.0.0.1', to.port, '{moving}:1', 0, 5000);

  const job = new Job(sandbox, [...keysOf(all), 'list', 'missing', '{moving}:missing']);
  const { counts, leftByRound } = await job.run(to.url);
  expect(counts).toMatchObject({ found: all.length, absent: 2, wrongType: 1, unresolved: 0 });
  expect(leftByRound[0]).toBe(2);
  expect(job.lines()).toEqual(linesOf(all));

  const matched = new Job(sandbox, [], 'matched');
  await matched.run(to.url, { match: 'key:*' });
  expect(matched.lines()).toEqual(linesOf(pairs));

  const keys = fc.oneof(
    fc.string({ unit: fc.constantFrom(...'{}aé語') }),
    fc.uint8Array().map((bytes) => Buffer.from(bytes)),
  );
  await fc.assert(
    fc.asyncProperty(keys, async (key) => slotOf(key) === (await cluster.slotOf(key))),
    { seed: 1, numRuns: 300 },
  );
});

test("a cluster's master, the one in the address, dies in mid-job", async () => {
  const sandbox = testSandbox();
  const cluster = await Cluster.start(sandbox, 1);
  const [master, replica] = [cluster.masters[0]!, cluster.spares[0]!];
  await cluster.fill(pairs);
  const id = await master.send('CLUSTER', 'MYID');
  await until(() => replica.send('CLUSTER', 'REPLICATE', id));
  await master.awaitReplica(replica);
  for (const node of cluster.masters) await until(async () => (await node.send('CLUSTER', 'REPLICAS', id)).length > 0);
  const job = new Job(sandbox, [...keysOf(pairs), 'missing']);
  const { leftByRound } = await job.run(
    master.url,
    { rate: 6000, batch: 200 },
    midJob(() => master.kill()),
  );
  expect(leftByRound[0]).toBeGreaterThan(1);
  expect(job.lines()).toEqual(linesOf(pairs));
  expect(job.lines('absent.keys')).toEqual(['missing']);
});

test("a Sentinel's master dies in mid-job", async () => {
  const sandbox = testSandbox();
  const master = await Redis.start(sandbox);
  await master.send('SELECT', 2);
  await master.fill(pairs);
  const replica = await Redis.start(sandbox, [`replicaof 127.0.0.1 ${master.port}`]);
  await replica.send('SELECT', 2);
  await master.awaitReplica(replica);
  const watch = [
    `monitor main 127.0.0.1 ${master.port} 1`,
    'down-after-milliseconds main 1000',
    'failover-timeout main 2000',
  ];
  const sentinel = await Redis.start(
    sandbox,
    watch.map((line) => `sentinel ${line}`),
    ['--sentinel'],
  );
  await until(async () => (await sentinel.send('SENTINEL', 'REPLICAS', 'main'))[0].includes('ok'));
  await sentinel.send('ACL', 'SETUSER', 'default', '>watchword');
  const sentinels = `redis+sentinel://127.0.0.1:${await freePort()},127.0.0.1:${sentinel.port}`;
  const job = new Job(sandbox, keysOf(pairs));
  const login = { sentinelPassword: 'watchword' };

  await expect(job.run(`${sentinels}/main/2`)).rejects.toMatchObject(problem('redis-login'));
  await expect(job.run(`redis+sentinel://127.0.0.1:${sentinel.port}/mian`, login)).rejects.toMatchObject(
    problem('unknown-master'),
  );
  await expect(job.run(sentinel.url, { password: 'watchword' })).rejects.toMatchObject(problem('no-mget'));
  const { leftByRound } = await job.run(
    `${sentinels}/main/2`,
    { ...login, rate: 6000, batch: 200 },
    midJob(() => master.kill()),
  );
  expect(leftByRound[0]).toBeGreaterThan(0);
  expect(job.lines()).toEqual(linesOf(pairs));
});

test('TLS checks the certificate, and can present one', async () => {
  const sandbox = testSandbox();
  const { cert, key } = makeCertificate(sandbox);
  const port = await freePort();
  const redis = await Redis.start(sandbox, [
    `tls-port ${port}`,
    `tls-cert-file ${cert}`,
    `tls-key-file ${key}`,
    `tls-ca-cert-file ${cert}`,
  ]);
  await redis.fill(pairs);
  const job = new Job(sandbox, keysOf(pairs));
  const url = `rediss://localhost:${port}`;
  const files = { ca: cert, cert, key };
  await expect(job.run(url)).rejects.toMatchObject(problem('redis-tls'));
  await expect(job.run(`rediss://127.0.0.1:${port}`, files)).rejects.toMatchObject(problem('redis-tls'));
  await expect(job.run(redis.url, files)).rejects.toMatchObject(problem('certificates-without-tls'));
  await expect(job.run(url, { cert: job.keysFile })).rejects.toMatchObject(problem('bad-certificates'));
  await job.run(url, files);
  expect(job.lines()).toEqual(linesOf(pairs));
});

test('an ACL login reads what it may, and a refused one fails in its first round', async () => {
  const sandbox = testSandbox();
  const redis = await Redis.start(sandbox);
  await redis.fill([...pairs, ['secret', 'x']]);
  await redis.send('SADD', 'key:set', 'member');
  await redis.send('ACL', 'SETUSER', 'reader', 'on', '>p@ss/w#rd', '~key:*', '+mget', '+get');
  await redis.send('ACL', 'SETUSER', 'nobody', 'on', '>p@ss/w#rd', '~*', '+ping');
  await redis.send('CONFIG', 'SET', 'requirepass', 'other');
  const as = (user: string) => redis.url.replace('//', `//${user}@`);
  const job = new Job(sandbox, [...keysOf(pairs), 'secret', 'key:set', 'key:missing']);
  const once = { rounds: 1 };

  await expect(job.run(redis.url, once)).rejects.toMatchObject(problem('redis-login'));
  await expect(job.run(as('reader:wrong'), once)).rejects.toMatchObject(problem('redis-login'));
  await expect(job.run(as('nobody:p@ss/w#rd'), once)).rejects.toMatchObject(problem('redis-permission'));
  const forbidden = new Job(sandbox, ['secret'], 'forbidden');
  await expect(forbidden.run(as('reader:p@ss/w#rd'))).rejects.toMatchObject(problem('redis-permission'));
  const { counts, advice } = await job.run(as('reader:p%40ss%2Fw%23rd'));
  expect(counts).toMatchObject({ found: 6000, absent: 1, wrongType: 1, unresolved: 1 });
  expect(advice.map(({ code }) => code)).toEqual(['keys-refused']);

  await redis.send('ACL', 'SETUSER', 'reader', '~secret');
  expect((await job.run(as('reader'), { password: 'p@ss/w#rd' })).counts).toMatchObject({ found: 6001, unresolved: 0 });
});

test("a server's echo of the password is not passed on", async () => {
  const sandbox = testSandbox();
  const redis = await Redis.start(sandbox);
  const echo = { wire: "-ERR unknown command 'AUTH', with args beginning with: 'hunter2' \r\n" };
  const proxy = await FlakyProxy.start(sandbox, redis.port, () => echo);
  const error = await new Job(sandbox, ['a']).run(proxy.url, { password: 'hunter2' }).catch((error) => error);
  expect(error).toMatchObject(problem('redis-login'));
  expect(JSON.stringify(error.problem)).not.toContain('hunter2');
});

test('the wrong database is pointed out, and the same folder then takes the right one', async () => {
  const sandbox = testSandbox();
  const redis = await Redis.start(sandbox, [`unixsocket ${sandbox.path('redis.sock')}`]);
  await redis.send('SELECT', 3);
  await redis.fill(pairs);
  const job = new Job(sandbox, keysOf(pairs));
  await expect(job.run(`${redis.url}/99`)).rejects.toMatchObject(problem('redis-database'));
  expect(await job.run(redis.url)).toMatchObject({
    counts: { absent: 6000, rounds: 3 },
    advice: [{ code: 'nothing-found' }],
  });
  expect((await job.run(`unix://${sandbox.path('redis.sock')}?db=3`)).counts).toMatchObject({ found: 6000, rounds: 1 });
  expect(job.lines('absent.keys')).toEqual([]);
  await expect(job.run(`${redis.url}/4`)).rejects.toMatchObject(problem('other-database'));
});

test('it only reads, and keeps to the rate', async () => {
  const sandbox = testSandbox();
  const redis = await Redis.start(sandbox);
  await redis.fill(pairs);
  await redis.send('HSET', 'hash', 'field', 'value');
  await redis.takeCommands();
  const started = performance.now();
  await new Job(sandbox, [...keysOf(pairs), 'hash']).run(redis.url, { rate: 6000 });
  // The last batch, a fifth of a second's worth at most, is not waited for.
  expect(performance.now() - started).toBeGreaterThan(790);
  expect(await redis.takeCommands()).toEqual(['exists', 'mget', 'type']);
});
