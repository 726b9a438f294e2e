import { type FSWatcher, watch } from 'chokidar';
import { messageOf, type Problem } from '../../../shared/problem.ts';
import { cannotWatch } from '../../../shared/texts/sync.ts';
import { codeOf } from './disk.ts';

/** Linux queues 16,384 events and drops the rest without a word. So many at once means that may have happened. */
const FLOOD_EVENTS = 16_000;

export interface WatchListener {
  hint(path: string, deep: boolean): void;
  skipsFolder(path: string): boolean;
}

/**
 * Turns file system events into hints. chokidar follows the folders alone, and its raw events name the files:
 * those come unthrottled, and cost no second copy of the tree.
 */
export class Watcher {
  /** Set while some folder is not watched. */
  problem?: Problem;
  private watcher?: FSWatcher;
  private eventsThisTurn = 0;
  private isClosed = false;

  constructor(
    private readonly root: string,
    private readonly listener: WatchListener,
  ) {}

  /** Watches afresh, then asks for a full scan, which covers whatever happened meanwhile. */
  async restart(): Promise<void> {
    await this.watcher?.close();
    if (this.isClosed) return;
    this.problem = undefined;
    const watcher = watch(this.root, {
      atomic: false,
      followSymlinks: false,
      ignoreInitial: true,
      ignorePermissionErrors: true,
      ignored: (file, stats) => {
        const path = this.inside(file);
        return Boolean(path && stats && (!stats.isDirectory() || this.listener.skipsFolder(path)));
      },
    });
    this.watcher = watcher;
    watcher.on('raw', (_event, name, details) => this.onEvent((details as { watchedPath: string }).watchedPath, name));
    // Files may have been put into a new folder before its watch began.
    watcher.on('addDir', (folder) => setImmediate(() => this.listener.hint(this.inside(folder) ?? '', true)));
    watcher.on('error', (error) => {
      if (['ENOSPC', 'EMFILE'].includes(codeOf(error) ?? '')) this.problem = cannotWatch(messageOf(error));
    });
    await new Promise<void>((resolve) => watcher.once('ready', resolve));
    this.listener.hint('', true);
  }

  async close(): Promise<void> {
    this.isClosed = true;
    await this.watcher?.close();
  }

  private onEvent(folder: string, name: string | null): void {
    if (this.eventsThisTurn++ === 0) {
      setImmediate(() => {
        if (this.eventsThisTurn >= FLOOD_EVENTS) void this.restart();
        this.eventsThisTurn = 0;
      });
    }
    // An event from above the root may concern the root itself; an empty hint has that checked.
    this.listener.hint(this.inside(name ? `${folder}/${name}` : folder) ?? '', !name);
  }

  private inside(file: string): string | undefined {
    return file.startsWith(`${this.root}/`) ? file.slice(this.root.length + 1) : undefined;
  }
}
