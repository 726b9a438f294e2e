import { spawn } from 'node:child_process';
import { hash } from 'node:crypto';
import { once } from 'node:events';
import { appendFileSync, closeSync, createReadStream, openSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { Redis } from '../test/harvest/redis.ts';
import { DesktopApp, noDesktop } from '../test/support/desktop-app.ts';
import { CLI, Device } from '../test/support/device.ts';
import { Sandbox } from '../test/support/sandbox.ts';

const RUNS = 5;
const SPEED_KEYS = 1_000_000;
const MEMORY_KEYS = 10_000_000;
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

/** `npm run bench -- harvest [speed|memory]` */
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

    async function run(command: string, args: string[]) {
      const files = [openSync(keysFile, 'r'), openSync(sandbox.path('stdout'), 'w')];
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

    if (only !== 'memory') {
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

    if (only !== 'speed') {
      await growTo(MEMORY_KEYS);
      const probe = sandbox.path('probe.cjs');
      writeFileSync(
        probe,
        `process.on('exit', () => require('fs').writeFileSync(${JSON.stringify(peakFile)}, String(process.resourceUsage().maxRSS)));`,
      );
      // Linux hands a process's peak on through exec, so a small shell stands between this one and the command.
      const time = await afresh(() =>
        run('sh', ['-c', '"$@"; exit $?', '-', process.execPath, '--require', probe, ...command]),
      );
      await check();
      const megabytes = (Number(readFileSync(peakFile, 'utf8')) * 1024) / 1e6;
      console.log(`10,000,000 keys: ${time.toFixed(1)} s`);
      verdict(`under ${MOST_MEGABYTES} MB; the peak was ${Math.round(megabytes)} MB`, megabytes < MOST_MEGABYTES);
    }
  } finally {
    await sandbox.dispose();
  }
}
