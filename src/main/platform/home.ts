import { existsSync, mkdirSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';

/** Where a device keeps its own things. `LOCK` and `store/`, a server's things, may lie beside them. */
export interface Home {
  root: string;
  /** Settings, state and logs. */
  device: string;
  /** Sockets, pipes and process locks. */
  run: string;
}

export function openHome(root: string = process.env.SYNCBOX_HOME || join(homedir(), '.syncbox')): Home {
  const home = { root: resolve(root), device: resolve(root, 'device'), run: resolve(root, 'run') };
  for (const folder of [home.device, home.run]) mkdirSync(folder, { recursive: true, mode: 0o700 });
  return home;
}

export function expandTilde(path: string): string {
  return path.replace(/^~(?=\/|$)/, () => homedir());
}

/** Resolves links in as much of a path as exists. */
export function physicalPath(path: string): string {
  return existsSync(path) ? realpathSync(path) : join(physicalPath(dirname(path)), basename(path));
}
