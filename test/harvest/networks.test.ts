import { once } from 'node:events';
import { createServer } from 'node:net';
import { expect, test } from 'vitest';
import { type Sandbox, until } from '../support/sandbox.ts';
import { testSandbox } from '../support/test-sandbox.ts';
import { FlakyProxy } from './flaky-proxy.ts';
import { Job, keysOf, linesOf, problem } from './job.ts';
import { Cluster, noTwemproxy, numbered, Redis, startTwemproxy } from './redis.ts';

const pairs = numbered(300);
const bulk = (words: string) => `$${words.length}\r\n${words}\r\n`;

test('a cluster is read through tunnels, and never from another server at the address that it announces', async () => {
  const sandbox = testSandbox();
  const cluster = await Cluster.start(sandbox);
  await cluster.fill(pairs);
  const stranger = await Redis.start(sandbox);
  await stranger.fill(pairs.map(([key]) => [key, 'not of this cluster']));
  const [first] = cluster.masters as [Redis];
  // The ports are rewritten in the reply, as announcing them for real would break the cluster's own links.
  const announcing = async (port: (own: number) => number, node = first) => {
    const rewrite = (wire: string) =>
      cluster.masters.reduce(
        (words, master) => words.replaceAll(`:${master.port}\r\n`, `:${port(master.port)}\r\n`),
        wire,
      );
    return FlakyProxy.start(
      sandbox,
      node.port,
      ({ args, reply }) => args[0] === 'SLOTS' && { wire: rewrite(reply.wire) },
    );
  };
  let jobs = 0;
  const run = async (url: string, more = {}) => {
    const job = new Job(sandbox, keysOf(pairs), `job${jobs++}`);
    return { ...(await job.run(url, more)), lines: job.lines() };
  };

  // Tunnels to every master, while another Redis listens at the address that they announce.
  const tunnels = await Promise.all(cluster.masters.map((node) => announcing(() => stranger.port, node)));
  const all = `redis://${tunnels.map(({ url }) => new URL(url).host).join()}`;
  for (const more of [{}, { match: '*' }]) expect((await run(all, more)).lines).toEqual(linesOf(pairs));

  // A tunnel to one master only.
  const deadEnd = Number(new URL((await FlakyProxy.start(sandbox, first.port, () => 'drop')).url).port);
  const partial = await run((await announcing(() => deadEnd)).url, { rounds: 1 });
  expect(partial.counts.found).toBe(await first.send('DBSIZE'));
  expect(partial.advice.at(-1)).toMatchObject({ code: 'unreachable-nodes' });
});

/** As in Docker: each port is published on the host, but announced with an address at which no server answers. */
async function announcingElsewhere(sandbox: Sandbox, announcer: Redis, masters: Redis[]) {
  for (const { port } of masters) {
    const deadEnd = createServer((socket) => socket.destroy());
    await once(deadEnd.listen(port, '127.0.0.2'), 'listening');
    sandbox.defer(() => void deadEnd.close());
  }
  const { url } = await FlakyProxy.start(sandbox, announcer.port, ({ reply }) => ({
    wire: reply.wire.replaceAll(bulk('127.0.0.1'), bulk('127.0.0.2')),
  }));
  return new URL(url).host;
}

const hasOneLoopbackAddress = process.platform !== 'linux';

test.skipIf(hasOneLoopbackAddress)('a cluster’s masters are found on the host that was named', async () => {
  const sandbox = testSandbox();
  const cluster = await Cluster.start(sandbox);
  await cluster.fill(pairs);
  const job = new Job(sandbox, []);
  await job.run(await announcingElsewhere(sandbox, cluster.masters[0]!, cluster.masters), { match: '*', rounds: 1 });
  expect(job.lines()).toEqual(linesOf(pairs));
});

test('all types are read from a cluster, with a slot on the move', async () => {
  const sandbox = testSandbox();
  const cluster = await Cluster.start(sandbox);
  await cluster.fill(pairs);
  const slot = await cluster.slotOf('list');
  const from = cluster.masterOf(slot);
  const to = cluster.masters.find((master) => master !== from)!;
  await from.send('RPUSH', 'list', ...keysOf(pairs));
  await to.send('CLUSTER', 'SETSLOT', slot, 'IMPORTING', await from.send('CLUSTER', 'MYID'));
  await from.send('CLUSTER', 'SETSLOT', slot, 'MIGRATING', await to.send('CLUSTER', 'MYID'));
  await from.send('MIGRATE', '127.0.0.1', to.port, 'list', 0, 5000);
  const job = new Job(sandbox, [...keysOf(pairs), 'list', 'missing']);
  expect((await job.run(to.url, { allTypes: true, format: 'jsonl' })).counts).toMatchObject({ found: 301, absent: 1 });
  expect(job.rows().list.value).toEqual(keysOf(pairs));
});

test.skipIf(hasOneLoopbackAddress)('a Sentinel’s master is found on the Sentinel’s host', async () => {
  const sandbox = testSandbox();
  const master = await Redis.start(sandbox);
  await master.fill(pairs);
  const sentinel = await Redis.start(sandbox, [`sentinel monitor main 127.0.0.1 ${master.port} 1`], ['--sentinel']);
  await until(async () => /runid,\w/.test(String(await sentinel.send('SENTINEL', 'MASTER', 'main'))));
  const host = await announcingElsewhere(sandbox, sentinel, [master]);
  const job = new Job(sandbox, keysOf(pairs));
  await job.run(`redis+sentinel://${host}/main`, { rounds: 1 });
  expect(job.lines()).toEqual(linesOf(pairs));
});

test.skipIf(noTwemproxy)('twemproxy is read, and what it cannot do is named', async () => {
  const sandbox = testSandbox();
  const redis = await Redis.start(sandbox);
  await redis.fill(pairs);
  await redis.send('HSET', 'hash', ...pairs.flat(), 'long', 'x'.repeat(100));
  await redis.send('XADD', 'stream', '*', 'f', 'v');
  const url = await startTwemproxy(sandbox, redis);
  const job = new Job(sandbox, [...keysOf(pairs), 'hash', 'stream']);
  await expect(job.run(url, { match: '*' })).rejects.toMatchObject(problem('no-scan'));
  await expect(job.run(`${url}/2`)).rejects.toMatchObject(problem('redis-database'));
  expect(await job.run(url, { allTypes: true })).toMatchObject({
    counts: { found: 301, unresolved: 1 },
    advice: [{ code: 'streams-behind-proxy' }],
  });
});

test('a proxy that answers SCAN with an error is named at once', async () => {
  const sandbox = testSandbox();
  const redis = await Redis.start(sandbox, ['rename-command SCAN ""']);
  await expect(new Job(sandbox, []).run(redis.url, { match: '*' })).rejects.toMatchObject(problem('no-scan'));
});
