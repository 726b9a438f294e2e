import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Device } from '../test/support/device.ts';
import { Sandbox, until } from '../test/support/sandbox.ts';
import { walk } from '../test/sync/support/trees.ts';
import {
  allArrived,
  diskBytes,
  flushDisk,
  makeFiles,
  makeLargeFile,
  quantile,
  timeUntil,
  untilQuiet,
  usage,
  usageOver,
} from './sync/measure.ts';
import { Syncbox, type Tool, TOOLS } from './sync/tools.ts';
import { timeArrival, timeChange, timeSaves } from './sync/workloads.ts';

// npm run bench -- scale [CASE]… [PEER]… runs on larger and odder inputs. `million` and peers run only when named.

const seconds = (ms: number) => `${(ms / 1000).toFixed(1)} s`;
const saveTimes = ({ median, p95 }: { median: number; p95: number }) =>
  `median ${median.toFixed(0)} ms, p95 ${p95.toFixed(0)} ms`;

const withReads = ({ ms, read }: { ms: number; read: number }) =>
  `${seconds(ms)} (${(read / 1e6).toFixed(0)} MB read from disk)`;

async function timeRestart(device: Device) {
  await device.stop();
  const readBefore = diskBytes();
  const isIdle = async () => (await device.engine.call('sync.status', {})).state === 'idle';
  return { ms: await timeUntil(() => device.start(), isIdle, 50), read: diskBytes() - readBefore };
}

async function manyFiles(tool: Syncbox, count: number) {
  const prepared = tool.sandbox.folder('prepared');
  const paths = makeFiles(prepared, count, 20, 1);
  await tool.start();
  const first = await timeArrival(tool, prepared, paths);
  const [device] = tool.devices;
  const afterFirst = usage([device.process!.pid!]).megabytes;
  const ready = await timeRestart(device);
  const memory = usage([device.process!.pid!]).megabytes;
  const saves = await timeSaves(tool, paths, 12, () => sleep(300));
  const statuses = [];
  for (let run = 0; run < 9; run++)
    statuses.push(
      await timeUntil(
        () => device.ok('status'),
        () => true,
      ),
    );
  await untilQuiet(tool.devices.map(({ process }) => process!.pid!));
  const readyAgain = await timeRestart(device);
  return [
    `first sync ${withReads(first)}, ${afterFirst.toFixed(0)} MB after it`,
    `ready after a restart in ${withReads(ready)}, ${memory.toFixed(0)} MB`,
    `after another in ${withReads(readyAgain)}`,
    `save ${saveTimes(saves)}`,
    `\`syncbox status\` ${quantile(statuses, 0.5).toFixed(0)} ms`,
  ].join('; ');
}

async function flatFolder(tool: Tool, roundTrip: number) {
  const prepared = tool.sandbox.folder('prepared');
  const paths = makeFiles(prepared, 50_000, 50_000, 2);
  await tool.start(roundTrip);
  return `${seconds((await timeArrival(tool, prepared, paths)).ms)}; a save there ${saveTimes(await timeSaves(tool, paths, 8))}`;
}

async function nodeModules(tool: Tool, roundTrip: number) {
  const prepared = tool.sandbox.folder('prepared');
  execFileSync('cp', ['-a', 'node_modules/.', join(prepared, 'node_modules')]);
  const paths = walk(prepared);
  await tool.start(roundTrip);
  const { ms, bytes } = await timeArrival(tool, prepared, paths);
  return `${paths.length} names in ${seconds(ms)}, ${(bytes / 1e6).toFixed(0)} MB sent`;
}

async function gitCheckout(tool: Tool, roundTrip: number) {
  const prepared = tool.sandbox.folder('prepared');
  let repository = join(prepared, 'repository');
  const git = (...args: string[]) =>
    execFileSync(
      'git',
      ['-c', 'user.name=bench', '-c', 'user.email=bench@example.invalid', '-c', 'gc.auto=0', ...args],
      { cwd: repository, stdio: 'ignore' },
    );
  const paths = makeFiles(repository, 5000, 20, 4);
  const commit = () => (git('add', '-A'), git('commit', '-m', 'files'));
  git('init', '-b', 'one');
  commit();
  git('checkout', '-b', 'two');
  const changed = paths.filter((_, index) => index % 5 === 0);
  for (const path of changed) fs.appendFileSync(join(repository, path), 'more');
  for (const path of paths.filter((_, index) => index % 100 === 1))
    fs.renameSync(join(repository, path), join(repository, `${path}.new`));
  commit();
  git('gc');
  await tool.start(roundTrip);
  await timeArrival(tool, prepared, walk(prepared));
  repository = join(tool.a, 'repository');
  const arrived = allArrived(repository, join(tool.b, 'repository'), [...paths, '.git/HEAD', '.git/index']);
  const { ms } = await timeChange(
    tool,
    () => git('checkout', 'one'),
    () => arrived() && !fs.existsSync(join(tool.b, 'repository/d0/f1.new')),
  );
  return `1,000 edits, 50 new and 50 deleted in ${seconds(ms)}`;
}

async function scatteredEdits(tool: Tool, roundTrip: number) {
  const prepared = tool.sandbox.folder('prepared');
  const paths = makeFiles(prepared, 20_000, 20, 8);
  await tool.start(roundTrip);
  await timeArrival(tool, prepared, paths);
  const edited = paths.filter((_, index) => index % 2 === 0);
  const edit = () => edited.forEach((path) => fs.appendFileSync(join(tool.a, path), 'more'));
  return `10,000 edits in ${seconds((await timeChange(tool, edit, allArrived(tool.a, tool.b, edited))).ms)}`;
}

async function photos(tool: Tool, roundTrip: number) {
  const prepared = tool.sandbox.folder('prepared');
  const paths = Array.from({ length: 200 }, (_, index) => `photos/${index}`);
  fs.mkdirSync(join(prepared, 'photos'));
  paths.forEach((path, index) => fs.writeFileSync(join(prepared, path), randomBytes(2e6 + index * 30_000)));
  await tool.start(roundTrip);
  return `200 files of 2–8 MB in ${seconds((await timeArrival(tool, prepared, paths)).ms)}`;
}

async function besideLargeFile(tool: Syncbox) {
  const prepared = tool.sandbox.folder('prepared');
  const paths = makeFiles(prepared, 200);
  await tool.start();
  await timeArrival(tool, prepared, paths);
  makeLargeFile(join(prepared, 'large'), 2048);
  // All three sides share one disk here, so writing this file out would hold up the server's and B's flushes.
  flushDisk();
  fs.renameSync(join(prepared, 'large'), join(tool.a, 'large'));
  const times = [];
  while (!fs.existsSync(join(tool.b, 'large'))) times.push((await timeSaves(tool, paths, 1, () => sleep(50))).median);
  return `${times.length} saves while 2 GB crossed: median ${quantile(times, 0.5).toFixed(0)} ms, worst ${Math.max(...times).toFixed(0)} ms`;
}

async function tenDevices(tool: Syncbox) {
  await tool.start();
  const devices = [...tool.devices, ...Array.from({ length: 8 }, (_, index) => new Device(tool.sandbox, `D${index}`))];
  for (const device of devices.slice(2)) {
    await device.init(tool.sshd.initArgs());
    await device.start();
    await device.ok('sync');
  }
  const writeAll = async (device: Device) => {
    const times = [];
    for (let save = 0; save < 30; save++) {
      const name = `${device.name}-${save}`;
      times.push(
        await timeUntil(
          () => device.write(name, randomBytes(4096)),
          () => fs.existsSync(join(tool.sshd.folder, name)),
          5,
        ),
      );
    }
    return times;
  };
  const times = await Promise.all(devices.map(writeAll));
  await until(() => devices.every(({ folder }) => walk(folder).length === 301));
  const totals = times.map((each) => each.reduce((sum, time) => sum + time));
  return `30 saves each, back to back: first device done in ${seconds(Math.min(...totals))}, last in ${seconds(Math.max(...totals))}; slowest save ${seconds(Math.max(...times.flat()))}`;
}

async function idle(tool: Syncbox) {
  const prepared = tool.sandbox.folder('prepared');
  const paths = makeFiles(prepared, 10_000);
  await tool.start();
  await timeArrival(tool, prepared, paths);
  // The next three polls of the server still see every file as new.
  await sleep(200_000);
  const { megabytes, percent } = await usageOver(tool.pids.slice(0, 1), 180);
  return `${megabytes.toFixed(0)} MB, ${percent.toFixed(2)}% of a core over 3 minutes`;
}

const onBothLinks = (name: string, work: (tool: Tool, roundTrip: number) => Promise<string>) => ({
  [name]: (tool: Tool) => work(tool, 0),
  [`${name}-slow`]: (tool: Tool) => work(tool, 40),
});

const FOR_ANY_TOOL: Record<string, (tool: Tool) => Promise<string>> = {
  ...onBothLinks('flat', flatFolder),
  ...onBothLinks('node_modules', nodeModules),
  ...onBothLinks('git', gitCheckout),
  ...onBothLinks('scattered', scatteredEdits),
  ...onBothLinks('photos', photos),
};

const CASES: Record<string, (tool: Syncbox) => Promise<string>> = {
  idle,
  '100k': (tool) => manyFiles(tool, 100_000),
  ...FOR_ANY_TOOL,
  'beside-2gb': besideLargeFile,
  'ten-devices': tenDevices,
  million: (tool) => manyFiles(tool, 1_000_000),
};

async function report(label: string, work: (sandbox: Sandbox) => Promise<string>) {
  const sandbox = new Sandbox();
  try {
    console.log(`${label}: ${await work(sandbox)}`);
  } finally {
    await sandbox.dispose();
  }
}

export default async function run(args: string[]) {
  const peers = Object.entries(TOOLS).filter(([peer]) => peer !== 'syncbox' && args.includes(peer));
  const named = args.filter((name) => name in CASES);
  for (const [name, work] of Object.entries(CASES)) {
    if (named.length > 0 ? !named.includes(name) : name === 'million') continue;
    await report(name, (sandbox) => work(new Syncbox(sandbox)));
    for (const [peer, Peer] of name in FOR_ANY_TOOL ? peers : [])
      await report(`${name}, ${peer}`, (sandbox) => FOR_ANY_TOOL[name](new Peer(sandbox)));
  }
}
