import { execFile } from 'node:child_process';
import { readdirSync, readFileSync, readlinkSync, realpathSync, statSync } from 'node:fs';
import { basename } from 'node:path';
import { forEachInSlices } from '../time-slices.ts';
import { statOf } from './disk.ts';

/** Processes come and go, and other users' are closed to us. */
function orNothing<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

async function askProc(files: readonly string[], folder: string): Promise<Set<string>> {
  const byInode = new Map(files.map((file) => [statOf(file)?.ino, file]));
  const names = new Set(files.map((file) => basename(file)));
  const open = new Set<string>();
  const note = (inode: number | undefined): void => {
    const file = inode && byInode.get(inode);
    if (file) open.add(file);
  };
  // Locks show whoever holds them, and SQLite always holds one.
  for (const [, inode] of (orNothing(() => readFileSync('/proc/locks', 'utf8')) ?? '').matchAll(/ \w+:\w+:(\d+) /g))
    note(Number(inode));
  const processes = readdirSync('/proc').filter((name) => /^\d+$/.test(name));
  await forEachInSlices(processes, (id) => {
    for (const descriptor of orNothing(() => readdirSync(`/proc/${id}/fd`)) ?? []) {
      const link = `/proc/${id}/fd/${descriptor}`;
      // The name is read first, as a look at the file itself could hang on a dead network disk.
      const target = orNothing(() => readlinkSync(link)) ?? '';
      const mayBeOurs = target.startsWith(`${folder}/`) || names.has(basename(target)) || target.endsWith(' (deleted)');
      if (mayBeOurs) note(orNothing(() => statSync(link).ino));
    }
    const maps = orNothing(() => readFileSync(`/proc/${id}/maps`, 'latin1')) ?? '';
    for (const [, inode] of maps.matchAll(/ .w.s \S+ \S+ (\d+) /g)) note(Number(inode));
  });
  return open;
}

async function askLsof(files: readonly string[]): Promise<Set<string>> {
  // lsof fails when some file is not open, which is the usual answer.
  const output = await new Promise<string>((resolve) =>
    execFile('lsof', ['-w', '-Fi', '-u', String(process.getuid?.())], { maxBuffer: 1e9 }, (_, found) => resolve(found)),
  );
  const inodes = new Set(output.split('\n'));
  return new Set(files.filter((file) => inodes.has(`i${statOf(file)?.ino}`)));
}

/** Those of `files` that some program has open or mapped, as far as this user may see. All their names lie in `folder`. */
export async function openAmong(files: readonly string[], folder: string): Promise<Set<string>> {
  if (files.length === 0) return new Set();
  return process.platform === 'linux' ? askProc(files, realpathSync(folder)) : askLsof(files);
}
