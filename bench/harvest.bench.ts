import { spawn } from 'node:child_process';
import { hash } from 'node:crypto';
import { once } from 'node:events';
import { appendFileSync, closeSync, createReadStream, openSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { asText } from '../test/harvest/job.ts';
import { Redis } from '../test/harvest/redis.ts';
import { DesktopApp, noDesktop } from '../test/support/desktop-app.ts';
import { CLI, Device } from '../test/support/device.ts';
import { Sandbox } from '../test/support/sandbox.ts';

const RUNS = 5;
const SPEED_KEYS = 1_000_000;
const MEMORY_KEYS = 10_000_000;
const HASHES = 100_000;
const HASH_FIELDS = 10;
const HUGE_MEMBERS = [500_000, 5_000_000];
const MOST_MEGABYTES = 300;

const valueOf = (key: string) => hash('sha256', key);
const median = (times: number[]) => times.toSorted((a, b) => a - b)[times.length >> 1]!;
const shown = (times: number[]) =>
  `${median(times).toFixed(2)} s (${Math.min(...times).toFixed(2)} to ${Math.max(...times).toFixed(2)})`;

async function seconds(work: () => Promise<unknown>) {
  const start = performance.now();
  await work();
  return (performance.now() - start) / 1000;
}

function verdict(goal: string, met: boolean) {
  console.log(`${met ? 'Met' : 'MISSED'}: ${goal}`);
  if (!met) process.exitCode = 1;
}

/** From Enter in the filled form to the first frame that says "Finished". */
async function runInWindow({ page }: DesktopApp) {
  await page.keyboard.press('Enter');
  await page.evaluate(`new Promise(function look(done) {
    requestAnimationFrame(() => (document.body.textContent.includes('Finished') ? done() : look(done)));
  })`);
}

/** `npm run bench -- harvest [speed|memory|types]` */
export default async function harvest([only]: string[]) {
  const sandbox = new Sandbox();
  try {
    const redis = await Redis.start(sandbox);
    const device = new Device(sandbox);
    const [keysFile, out, peakFile] = [sandbox.path('keys'), sandbox.path('out'), sandbox.path('peak')];
    let stored = 0;

    async function growTo(count: number) {
      for (; stored < count; stored += 10_000) {
        const keys = Array.from({ length: 10_000 }, (_, index) => `key:${stored + index}`);
        await redis.fill(keys.map((key) => [key, valueOf(key)]));
        appendFileSync(keysFile, `${keys.join('\n')}\n`);
      }
    }

    async function run(command: string, args: string[], input = keysFile) {
      const files = [openSync(input, 'r'), openSync(sandbox.path('stdout'), 'w')];
      const [code] = await once(spawn(command, args, { env: device.env, stdio: [...files, 'inherit'] }), 'exit');
      files.forEach((file) => closeSync(file));
      if (code !== 0) throw new Error(`${command} exited with ${code}`);
    }

    async function check() {
      const seen = new Uint8Array(stored);
      for await (const line of createInterface(createReadStream(join(out, 'final.res')))) {
        const [key, value] = line.split('\t');
        if (value !== valueOf(key!) || seen[Number(key!.slice(4))]!++) throw new Error(`Wrong or doubled: ${line}`);
      }
      if (seen.includes(0)) throw new Error('A key is missing');
    }

    const afresh = (work: () => Promise<unknown>) => (rmSync(out, { recursive: true, force: true }), seconds(work));
    const command = [CLI, 'harvest', keysFile, '--redis', redis.url, '--out', out, '--quiet'];

    async function measure(args: string[]) {
      const probe = sandbox.path('probe.cjs');
      writeFileSync(
        probe,
        `process.on('exit', () => require('fs').writeFileSync(${JSON.stringify(peakFile)}, String(process.resourceUsage().maxRSS)));`,
      );
      // Linux hands a process's peak on through exec, so a small shell stands between this one and the command.
      const time = await afresh(() =>
        run('sh', ['-c', '"$@"; exit $?', '-', process.execPath, '--require', probe, ...args]),
      );
      return { time, megabytes: (Number(readFileSync(peakFile, 'utf8')) * 1024) / 1e6 };
    }

    async function checkCopy() {
      const copy = await Redis.start(sandbox);
      await run('redis-cli', ['-p', String(copy.port), '--pipe'], join(out, 'final.resp'));
      if ((await copy.digest()) !== (await redis.digest())) throw new Error('The copy has another digest');
      await copy.kill();
    }

    async function hashes() {
      const keys = Array.from({ length: HASHES }, (_, index) => `hash:${index}`);
      const fieldsOf = (key: string) =>
        Array.from({ length: HASH_FIELDS }, (_, field) => [`field${field}`, valueOf(key + field).slice(0, 16)]).flat();
      for (let at = 0; at < HASHES; at += 5000)
        await Promise.all(keys.slice(at, at + 5000).map((key) => redis.send('HSET', key, ...fieldsOf(key))));
      writeFileSync(keysFile, asText(keys));
      writeFileSync(sandbox.path('lines'), asText(keys.map((key) => `HGETALL ${key}`)));
      const times = { lines: [] as number[], jsonl: [] as number[], resp: [] as number[] };
      for (let turn = 0; turn < RUNS; turn++) {
        times.lines.push(await seconds(() => run('redis-cli', ['-p', String(redis.port)], sandbox.path('lines'))));
        for (const format of ['jsonl', 'resp'] as const)
          times[format].push(
            await afresh(() => run(process.execPath, [...command, '--all-types', '--format', format])),
          );
      }
      await checkCopy();
      console.log(`100,000 hashes of ${HASH_FIELDS} fields, median of ${RUNS}:`);
      console.log(`  HGETALL lines into redis-cli  ${shown(times.lines)}`);
      console.log(`  syncbox harvest, as JSONL     ${shown(times.jsonl)}`);
      console.log(`  syncbox harvest, as RESP      ${shown(times.resp)}`);
      const share = Math.max(median(times.jsonl), median(times.resp)) / median(times.lines);
      verdict(`under half the time of redis-cli; it took ${Math.round(share * 100)}%`, share < 0.5);
    }

    async function hugeCollections(members: number) {
      await redis.send('FLUSHALL');
      const fill = `for i = ARGV[1] + 1, ARGV[1] + 100000 do
        redis.call('HSET', 'hash', 'field' .. i, 'value ' .. i) redis.call('RPUSH', 'list', 'item ' .. i)
      end`;
      for (let at = 0; at < members; at += 100_000) await redis.send('EVAL', fill, 0, at);
      writeFileSync(keysFile, asText(['hash', 'list']));
      const { time, megabytes } = await measure([...command, '--format', 'resp']);
      await checkCopy();
      console.log(`A hash and a list of ${members.toLocaleString('en')} members each: ${time.toFixed(1)} s`);
      verdict(`under ${MOST_MEGABYTES} MB; the peak was ${Math.round(megabytes)} MB`, megabytes < MOST_MEGABYTES);
    }

    if (!only || only === 'types') {
      await hashes();
      for (const members of HUGE_MEMBERS) await hugeCollections(members);
      await redis.send('FLUSHALL');
      rmSync(keysFile);
    }

    if (!only || only === 'speed') {
      await growTo(SPEED_KEYS);
      await device.start();
      const throughEngine = () =>
        new Promise((done, failed) => {
          const unsubscribe = device.engine.on('harvests', ([job]) => {
            if (job!.state === 'running') return;
            unsubscribe();
            (job!.state === 'finished' ? done : failed)(job);
          });
          device.engine.call('harvest.start', { keysFile, out, redis: redis.url }).catch(failed);
        });
      const times = { xargs: [] as number[], cli: [] as number[], engine: [] as number[] };
      for (let turn = 0; turn < RUNS; turn++) {
        times.xargs.push(
          await seconds(() => run('xargs', ['-n', '5000', 'redis-cli', '-p', String(redis.port), 'MGET'])),
        );
        times.engine.push(await afresh(throughEngine));
        times.cli.push(await afresh(() => run(process.execPath, command)));
      }
      await check();
      const share = median(times.cli) / median(times.xargs);
      console.log(`1,000,000 keys with values of 64 bytes, median of ${RUNS}:`);
      console.log(`  xargs -n 5000 redis-cli MGET  ${shown(times.xargs)}`);
      console.log(`  syncbox harvest               ${shown(times.cli)}`);
      console.log(`  through the engine            ${shown(times.engine)}`);
      if (!noDesktop) {
        const app = await DesktopApp.launch(device, { tab: 'harvest' });
        const inWindow = [];
        for (let turn = 0; turn < RUNS; turn++) {
          await app.button('Take off the list; the files stay').click();
          await app.prepareHarvest(redis.url, keysFile, out);
          inWindow.push(await afresh(() => runInWindow(app)));
        }
        console.log(`  in the window                 ${shown(inWindow)}`);
        await app.electron.close();
      }
      verdict(`at most half the time of xargs; it took ${Math.round(share * 100)}%`, share <= 0.5);
    }

    if (!only || only === 'memory') {
      await growTo(MEMORY_KEYS);
      const { time, megabytes } = await measure(command);
      await check();
      console.log(`10,000,000 keys: ${time.toFixed(1)} s`);
      verdict(`under ${MOST_MEGABYTES} MB; the peak was ${Math.round(megabytes)} MB`, megabytes < MOST_MEGABYTES);
    }
  } finally {
    await sandbox.dispose();
  }
}
