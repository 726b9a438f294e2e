import { execFileSync, spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import { join } from 'node:path';
import type { Device } from '../../support/device.ts';
import type { Sandbox } from '../../support/sandbox.ts';
import { shims } from './shims.ts';

// What happens to computers in ordinary life: backups are put back, disks fill, and clocks are wrong.

const isRoot = process.getuid?.() === 0;
export const canMount = isRoot && process.platform === 'linux';

/** Put before a command, it makes root obey permissions like anyone else. */
export const AS_USER = isRoot ? ['setpriv', '--bounding-set=-dac_override,-dac_read_search,-fowner'] : [];

export type Part = 'folder' | 'state';

/** Makes `to` a copy of `from` in place, as a restore does, so that unchanged files keep their inodes. */
export function copyOver(from: string, to: string, ...spared: string[]) {
  fs.mkdirSync(to, { recursive: true });
  const options = ['-aH', '--checksum', '--delete', ...spared.map((path) => `--exclude=/${path}`)];
  execFileSync('rsync', [...options, `${from}/`, `${to}/`]);
}

/** A device's folder and state at one moment. */
export class Backup {
  private static made = 0;
  readonly folder: string;
  private readonly home: string;

  constructor(device: Device) {
    const top = device.sandbox.folder(`backup-${Backup.made++}`);
    [this.folder, this.home] = [join(top, 'folder'), join(top, 'home')];
    copyOver(device.folder, this.folder);
    copyOver(device.home, this.home, 'run');
  }

  /** The device's own history and its log stay, as a test needs them to tell what was lost. */
  putBack(device: Device, parts: readonly Part[] = ['folder', 'state']) {
    if (parts.includes('folder')) copyOver(this.folder, device.folder);
    if (parts.includes('state')) copyOver(this.home, device.home, 'run', 'device/history', 'device/log.jsonl');
  }
}

/** A disk of its own at `folder`, whose size can change. */
export class Disk {
  constructor(
    sandbox: Sandbox,
    readonly folder: string,
    private readonly size = '2g',
  ) {
    fs.mkdirSync(folder, { recursive: true });
    execFileSync('mount', ['-t', 'tmpfs', '-o', `size=${size},mode=755`, 'none', folder]);
    sandbox.defer(() => {
      // A sandbox that is kept must still hold the files.
      if (sandbox.isKept) spawnSync('cp', ['-a', folder, `${folder}-disk`]);
      spawnSync('umount', ['-l', folder]);
    });
  }

  get free() {
    const { bavail, bsize } = fs.statfsSync(this.folder);
    return bavail * bsize;
  }

  /** Returns false if something was written meanwhile, so that it cannot be made that small. */
  fill(leaving: number) {
    const { blocks, bavail, bsize } = fs.statfsSync(this.folder);
    return this.resize(String((blocks - bavail) * bsize + leaving));
  }

  empty() {
    this.resize(this.size);
  }

  private resize(size: string) {
    return spawnSync('mount', ['-o', `remount,size=${size}`, this.folder]).status === 0;
  }
}

/** A wall clock that can be set wrong. */
export class Clock {
  private readonly file: string;

  constructor(
    private readonly sandbox: Sandbox,
    name: string,
  ) {
    this.file = sandbox.path(`clock-${name}`);
    this.shift(0);
  }

  shift(seconds: number) {
    fs.writeFileSync(`${this.file}.new`, String(seconds));
    fs.renameSync(`${this.file}.new`, this.file);
  }

  driveDevice(device: Device) {
    device.runner = [...device.runner, '--import', new URL('shifted-clock.js', import.meta.url).href];
    device.env.CLOCK_SHIFT = this.file;
    return this;
  }

  /** Returns a folder for the server's PATH. */
  driveServer() {
    return shims(this.sandbox, ['date'], `set -- -d "$(cat '${this.file}') seconds" "$@"`);
  }
}
