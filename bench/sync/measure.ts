import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { until } from '../../test/support/sandbox.ts';

// Memory, processor time and loopback bytes are read from /proc, so the sync benchmarks need Linux.

export const MIB = 2 ** 20;

export function quantile(values: number[], share: number) {
  return values.toSorted((a, b) => a - b)[Math.ceil(values.length * share) - 1];
}

/** Milliseconds from the start of `change` until `arrived` holds. */
export async function timeUntil(change: () => unknown, arrived: () => unknown, every = 1) {
  const began = performance.now();
  await change();
  await until(arrived, { every, timeout: 900_000 });
  return performance.now() - began;
}

export function loopbackBytes() {
  return Number(/lo:\s*(\d+)/.exec(fs.readFileSync('/proc/net/dev', 'utf8'))![1]);
}

/** Read from disks so far, by any process. Files that are cached add nothing. */
export function diskBytes() {
  return Number(/^pgpgin (\d+)/m.exec(fs.readFileSync('/proc/vmstat', 'utf8'))![1]) * 1024;
}

function withDescendants(pid: number): number[] {
  const children = fs
    .readdirSync(`/proc/${pid}/task`)
    .flatMap((task) => fs.readFileSync(`/proc/${pid}/task/${task}/children`, 'utf8').split(' '));
  return [pid, ...children.filter(Boolean).flatMap((child) => withDescendants(Number(child)))];
}

/** Resident megabytes and processor milliseconds of these processes and all below them. */
export function usage(pids: number[]) {
  const rows = pids.flatMap(withDescendants).map((pid) =>
    fs
      .readFileSync(`/proc/${pid}/stat`, 'utf8')
      .replace(/^.*\) /s, '')
      .split(' ')
      .map(Number),
  );
  const sum = (of: (row: number[]) => number) => rows.reduce((total, row) => total + of(row), 0);
  return {
    megabytes: sum((row) => row[21] * 4096) / 1e6,
    cpuMs: sum((row) => row[11] + row[12] + row[13] + row[14]) * 10,
  };
}

/** The share of a core, in percent, that they use over the next `seconds`, and their megabytes after that. */
export async function usageOver(pids: number[], seconds: number) {
  const before = usage(pids);
  await sleep(seconds * 1000);
  const { megabytes, cpuMs } = usage(pids);
  return { megabytes, percent: (cpuMs - before.cpuMs) / (seconds * 10) };
}

/** Waits until the processes have been all but idle for half a second. */
export function untilQuiet(pids: number[]) {
  const isQuiet = async () => {
    const before = usage(pids).cpuMs;
    await sleep(500);
    return usage(pids).cpuMs - before <= 20;
  };
  return until(isQuiet, { timeout: 900_000 });
}

export function flushDisk() {
  execFileSync('sync');
}

/** Files of 1 to `maxKb` KB of noise, dated yesterday. Returns their paths. */
export function makeFiles(folder: string, count: number, perFolder = 20, maxKb = 16) {
  const yesterday = new Date(Date.now() - 86_400_000);
  return Array.from({ length: count }, (_, index) => {
    const path = `d${Math.floor(index / perFolder)}/f${index % perFolder}`;
    if (index % perFolder === 0) fs.mkdirSync(dirname(join(folder, path)), { recursive: true });
    fs.writeFileSync(join(folder, path), randomBytes(1024 + ((index * 7919) % ((maxKb - 1) * 1024 + 1))));
    fs.utimesSync(join(folder, path), yesterday, yesterday);
    return path;
  });
}

export function makeLargeFile(file: string, mebibytes: number) {
  fs.mkdirSync(dirname(file), { recursive: true });
  for (let written = 0; written < mebibytes; written += 16) fs.appendFileSync(file, randomBytes(16 * MIB));
}

/** A cheap test, to call often, that all of `paths` have the size and mtime in `to` that they have in `from`. */
export function allArrived(from: string, to: string, paths: string[]) {
  const look = (file: string) => {
    const stats = fs.lstatSync(file);
    return stats.isFile() ? `${stats.size} ${Math.floor(stats.mtimeMs / 1000)}` : '';
  };
  const left = [...paths];
  return () => {
    while (left.length > 0 && look(join(to, left.at(-1)!)) === look(join(from, left.at(-1)!))) left.pop();
    return left.length === 0;
  };
}

/** The clock stops at a cheap test; this then proves the bytes. */
export function assertSame(from: string, to: string) {
  execFileSync('diff', ['-rq', '--no-dereference', '-x', '.st*', '-x', '.syncbox-*', '-x', '.unison.*', from, to], {
    stdio: 'inherit',
  });
}
