import { randomBytes } from 'node:crypto';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { allArrived, assertSame, diskBytes, flushDisk, loopbackBytes, quantile, timeUntil } from './measure.ts';
import type { Tool } from './tools.ts';

/** From a change on A until it has arrived on B, with the bytes of both hops and those read from disk. */
export async function timeChange(tool: Tool, change: () => unknown, arrived: () => unknown, every = 5) {
  flushDisk();
  await tool.settle();
  const [sentBefore, readBefore] = [loopbackBytes(), diskBytes()];
  let pushing;
  const ms = await timeUntil(async () => (await change(), void (pushing = tool.push())), arrived, every);
  const [bytes, read] = [loopbackBytes() - sentBefore, diskBytes() - readBefore];
  await pushing;
  await tool.settle();
  assertSame(tool.a, tool.b);
  return { ms, bytes, read };
}

/** Moves what was prepared in `folder` into A, and waits for all of `paths` on B. */
export function timeArrival(tool: Tool, folder: string, paths: string[]) {
  const moveIn = () => fs.readdirSync(folder).forEach((name) => fs.renameSync(join(folder, name), join(tool.a, name)));
  return timeChange(tool, moveIn, allArrived(tool.a, tool.b, paths));
}

/** Saves 4 KB over each of `count` of the files, at uneven moments. */
export async function timeSaves(tool: Tool, paths: string[], count: number, pause = () => tool.settle()) {
  const times = [];
  for (let index = 0; index < count; index++) {
    const [path, content] = [paths[Math.floor(Math.random() * paths.length)], randomBytes(4096)];
    await pause();
    await sleep(Math.random() * 500);
    let pushing;
    const save = () => (fs.writeFileSync(join(tool.a, path), content), void (pushing = tool.push()));
    times.push(await timeUntil(save, () => fs.readFileSync(join(tool.b, path)).equals(content)));
    await pushing;
  }
  return { median: quantile(times, 0.5), p95: quantile(times, 0.95) };
}
