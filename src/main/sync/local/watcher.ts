import { lstatSync, type Stats } from 'node:fs';
import { messageOf, type Problem } from '../../../shared/problem.ts';
import { cannotWatch } from '../../../shared/texts/sync.ts';
import { codeOf } from './disk.ts';
import { FolderWatcher } from './folder-watcher.ts';
import type { Reach } from './scanner.ts';

/** Linux queues 16,384 events and drops the rest without a word. So many at once means that may have happened. */
const FLOOD_EVENTS = 16_000;
const RESTART_DELAY_MS = 1000;

export interface WatchListener {
  hint(path: string, reach: Reach): void;
  skipsFolder(path: string): boolean;
}

function isFolder(file: string): boolean {
  try {
    return lstatSync(file, { throwIfNoEntry: false })?.isDirectory() ?? false;
  } catch {
    return false;
  }
}

/**
 * Turns file system events into hints. chokidar follows the folders alone, and its raw events name the files:
 * those come unthrottled, and cost no second copy of the tree.
 */
export class Watcher {
  /** Set while some folder is not watched. */
  problem?: Problem;
  private watcher?: FolderWatcher;
  private restartTimer?: NodeJS.Timeout;
  private eventsThisTurn = 0;
  private isClosed = false;

  constructor(
    private readonly root: string,
    private readonly listener: WatchListener,
  ) {}

  /** Watches afresh, then asks for a full scan, which covers whatever happened meanwhile. */
  restart(): void {
    void this.watcher?.close();
    if (this.isClosed) return;
    this.problem = undefined;
    const followed = new Set<string>();
    const follows = (file: string, stats?: Stats): boolean => {
      const path = this.inside(file);
      if (!path) return true;
      // A folder that is gone stays of interest until chokidar has let go of it.
      if (!followed.has(path) && (!(stats?.isDirectory() ?? isFolder(file)) || this.listener.skipsFolder(path)))
        return false;
      followed.add(path);
      return true;
    };
    const watcher = new FolderWatcher({
      atomic: false,
      followSymlinks: false,
      ignoreInitial: true,
      ignorePermissionErrors: true,
      ignored: (file, stats) => !follows(file, stats),
    });
    this.watcher = watcher;
    watcher.on('raw', (_event, name, details) => this.onEvent((details as { watchedPath: string }).watchedPath, name));
    watcher.on('unlinkDir', (folder) => followed.delete(this.inside(folder) ?? ''));
    // A file has taken a folder's name. chokidar would go on watching that file, and miss a folder made there later.
    watcher.on('add', () => this.restartSoon());
    watcher.on('error', (error) => {
      if (['ENOSPC', 'EMFILE'].includes(codeOf(error) ?? '')) this.problem = cannotWatch(messageOf(error));
    });
    watcher.once('ready', () => {
      // What came before a folder's watch has had no event.
      watcher.onWatched = (folder) => this.listener.hint(this.inside(folder) ?? '', 'contents');
      this.listener.hint('', 'all');
    });
    watcher.add(this.root);
  }

  restartSoon(): void {
    this.restartTimer ??= setTimeout(() => {
      this.restartTimer = undefined;
      this.restart();
    }, RESTART_DELAY_MS);
  }

  async close(): Promise<void> {
    this.isClosed = true;
    clearTimeout(this.restartTimer);
    await this.watcher?.close();
  }

  private onEvent(folder: string, name: string | null): void {
    if (this.eventsThisTurn++ === 0) {
      setImmediate(() => {
        if (this.eventsThisTurn >= FLOOD_EVENTS) this.restart();
        this.eventsThisTurn = 0;
      });
    }
    // Our own writes to the seal come with every save; one by a restore shows at the next look.
    if (name?.startsWith('.syncbox-seal-')) return;
    // An event from above the root may concern the root itself; an empty hint has that checked.
    this.listener.hint(this.inside(name ? `${folder}/${name}` : folder) ?? '', name ? 'name' : 'all');
  }

  private inside(file: string): string | undefined {
    return file.startsWith(`${this.root}/`) ? file.slice(this.root.length + 1) : undefined;
  }
}
