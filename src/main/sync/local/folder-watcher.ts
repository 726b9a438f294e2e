import { FSWatcher } from 'chokidar';
import { lstatSync, readdirSync, statfsSync, type Stats } from 'node:fs';
import { Readable } from 'node:stream';
import { setImmediate as nextTurn } from 'node:timers/promises';

/** chokidar would otherwise start on every folder at once, and the engine would answer nothing meanwhile. */
const FOLDERS_PER_TURN = 32;
/** ext4 and XFS, where a folder with exactly two links has no subfolders. */
const COUNTING_DISKS = [0xef53, 0x58465342];

/** Where each folder needs its own watch, chokidar would stat every file just to learn that we ignore it. */
export class FolderWatcher extends FSWatcher {
  /** Called just after a folder's watch has been started or renewed. */
  onWatched?: (folder: string) => void;
  private countsLinks?: boolean;
  private foldersFound = 0;
  private lastInLine: Promise<unknown> = Promise.resolve();

  override createScanStream(
    ...args: Parameters<FSWatcher['createScanStream']>
  ): ReturnType<FSWatcher['createScanStream']> {
    this.onWatched?.(args[0]);
    if (process.platform !== 'linux') return super.createScanStream(...args);
    return Readable.from(this.subfoldersOf(args[0])) as ReturnType<FSWatcher['createScanStream']>;
  }

  private async *subfoldersOf(folder: string): AsyncGenerator<{ path: string; fullPath: string; stats?: Stats }> {
    this.countsLinks ??= COUNTING_DISKS.includes(statfsSync(folder).type);
    if (this.countsLinks && lstatSync(folder).nlink === 2) return;
    const subfolders = readdirSync(folder, { withFileTypes: true }).filter((entry) => entry.isDirectory());
    for (const { name } of subfolders) {
      if (++this.foldersFound % FOLDERS_PER_TURN === 0) this.lastInLine = this.lastInLine.then(() => nextTurn());
      await this.lastInLine;
      if (this.closed) return;
      const fullPath = `${folder}/${name}`;
      yield { path: name, fullPath, stats: lstatSync(fullPath, { throwIfNoEntry: false }) };
    }
  }
}
