import { deepStrictEqual } from 'node:assert';
import { once } from 'node:events';
import { falseNils, FlakyProxy, seeded } from '../../test/harvest/flaky-proxy.ts';
import { Job, keysOf, linesOf } from '../../test/harvest/job.ts';
import { numbered, Redis } from '../../test/harvest/redis.ts';
import { CLI, Device } from '../../test/support/device.ts';
import type { Sandbox } from '../../test/support/sandbox.ts';

export default async function harvest(sandbox: Sandbox) {
  console.log('\n## Harvest');
  const redis = await Redis.start(sandbox);
  const pairs: [string, string][] = [...numbered(49_899), ['zero', '0']];
  const missing = keysOf(numbered(99, 'missing'));
  await redis.fill(pairs);
  await redis.send('RPUSH', 'queue', 'not a string');
  const random = seeded(3);
  const lie = falseNils(() => random() < 0.2);
  let requests = 0;
  const proxy = await FlakyProxy.start(sandbox, redis.port, (exchange) =>
    exchange.name === 'MGET' && ++requests % 10 === 0 ? 'cut' : lie(exchange),
  );
  const job = new Job(sandbox, [...keysOf(pairs), ...missing, 'queue']);
  console.log('This Redis answers nil for 20% of the keys that it has, and breaks off every tenth reply.');
  console.log('Of the 50,000 keys asked for, 99 do not exist and one is a list.\n');

  console.log(`$ syncbox harvest keys.txt --redis ${proxy.url} --out results`);
  const command = sandbox.spawn(process.execPath, [CLI, ...job.args(proxy.url)], {
    env: new Device(sandbox).env,
    stdio: ['ignore', 'inherit', 'inherit'],
  });
  deepStrictEqual(await once(command, 'exit'), [0, null]);
  deepStrictEqual(job.lines(), linesOf(pairs));
  deepStrictEqual([job.lines('absent.keys'), job.lines('wrong-type.keys')], [missing.sort(), ['queue']]);
  console.log('\nEvery value is exact, and the keys called absent are the 99.');
}
