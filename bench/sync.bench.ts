import { randomBytes } from 'node:crypto';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { Sandbox } from '../test/support/sandbox.ts';
import { allArrived, makeFiles, makeLargeFile, MIB, usageOver } from './sync/measure.ts';
import { isInstalled, type Tool, TOOLS } from './sync/tools.ts';
import { timeArrival, timeChange, timeSaves } from './sync/workloads.ts';

// npm run bench -- sync [syncbox|syncthing|unison|rclone|rsync]… With no name, SYNCBOX and every peer on PATH.

/** Fewer for those that take seconds for each. */
const SAVES: Record<string, number> = { rclone: 3, unison: 6, rsync: 6 };

function readAt(file: string, position: number, length: number) {
  const [descriptor, bytes] = [fs.openSync(file, 'r'), Buffer.alloc(length)];
  fs.readSync(descriptor, bytes, 0, length, position);
  fs.closeSync(descriptor);
  return bytes;
}

async function measure(tool: Tool, saves: number) {
  const row: Record<string, number> = {};
  const prepared = tool.sandbox.folder('prepared');
  await tool.start();
  const paths = makeFiles(prepared, 10_000);
  row['10,000 new files (ms)'] = (await timeArrival(tool, prepared, paths)).ms;

  await tool.start(40);
  ({ median: row['Save, 40 ms round trip: median (ms)'] } = await timeSaves(tool, paths, saves));
  await tool.start();
  if (tool.pids.length > 0) {
    const { megabytes, percent } = await usageOver(tool.pids.slice(0, 1), 20);
    Object.assign(row, { 'Idle memory (MB)': megabytes, 'CPU in the 20 s after a start (%)': percent });
  }
  ({ median: row['Save, loopback: median (ms)'], p95: row['Save, loopback: p95 (ms)'] } = await timeSaves(
    tool,
    paths,
    saves,
  ));

  makeLargeFile(join(prepared, 'large/file'), 512);
  row['512 MB file (ms)'] = (await timeArrival(tool, prepared, ['large/file'])).ms;

  const [patch, position] = [randomBytes(MIB), 300 * MIB + 777];
  const edit = () => {
    const descriptor = fs.openSync(join(tool.a, 'large/file'), 'r+');
    fs.writeSync(descriptor, patch, 0, MIB, position);
    fs.closeSync(descriptor);
  };
  const edited = await timeChange(tool, edit, () =>
    readAt(join(tool.b, 'large/file'), position, 64).equals(patch.subarray(0, 64)),
  );
  Object.assign(row, { '1 MB edit in it (ms)': edited.ms, '1 MB edit in it (KB sent)': edited.bytes / 1000 });

  const arrived = allArrived(tool.a, tool.b, ['renamed/file']);
  const rename = () => fs.renameSync(join(tool.a, 'large'), join(tool.a, 'renamed'));
  const renamed = await timeChange(tool, rename, () => arrived() && !fs.existsSync(join(tool.b, 'large/file')), 1);
  return Object.assign(row, {
    'Rename its folder (ms)': renamed.ms,
    'Rename its folder (KB sent)': renamed.bytes / 1000,
  });
}

export default async function run(args: string[]) {
  const names = Object.keys(TOOLS).filter((name) =>
    args.length > 0 ? args.includes(name) : name === 'syncbox' || isInstalled(name),
  );
  const table: Record<string, Record<string, number>> = {};
  for (const name of names) {
    const sandbox = new Sandbox();
    try {
      const row = await measure(new TOOLS[name as keyof typeof TOOLS](sandbox), SAVES[name] ?? 20);
      for (const [work, value] of Object.entries(row)) (table[work] ??= {})[name] = Number(value.toPrecision(3));
    } catch (error) {
      console.error(`${name} could not be measured.`, error);
      process.exitCode = 1;
    } finally {
      await sandbox.dispose();
    }
  }
  for (const cells of Object.values(table)) {
    const best = Math.min(...['syncthing', 'unison', 'rclone'].map((peer) => cells[peer] ?? Infinity));
    if ('syncbox' in cells && best < Infinity) cells['to best peer'] = Number((cells.syncbox / best).toPrecision(2));
  }
  console.table(table);
}
