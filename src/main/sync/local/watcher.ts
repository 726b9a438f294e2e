import { lstatSync, type Stats } from 'node:fs';
import { messageOf, type Problem } from '../../../shared/problem.ts';
import { cannotWatch } from '../../../shared/texts/sync.ts';
import { codeOf } from './disk.ts';
import { FolderWatcher } from './folder-watcher.ts';
import type { Reach } from './scanner.ts';

/** Linux queues 16,384 events and drops the rest without a word. So many at once means that may have happened. */
const FLOOD_EVENTS = 16_000;
/** Long enough for chokidar to have dealt with a folder that was replaced, where it does. */
const CHECK_DELAY_MS = 500;

export interface WatchListener {
  hint(path: string, reach: Reach): void;
  skipsFolder(path: string): boolean;
}

/** Tells a folder from a later one of its name, which may get the same inode. Nothing, if it is no folder. */
function identityOf(file: string, known?: Stats): string | undefined {
  try {
    const stats = known ?? lstatSync(file, { throwIfNoEntry: false });
    return stats?.isDirectory() ? `${stats.ino} ${stats.birthtimeMs}` : undefined;
  } catch {
    return undefined;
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
  /** What each folder was when chokidar took it up. */
  private followed = new Map<string, string>();
  /** Followed folders whose name has since come or gone. */
  private readonly suspects = new Set<string>();
  private checkTimer?: NodeJS.Timeout;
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
    const followed = (this.followed = new Map<string, string>());
    const follows = (file: string, stats?: Stats): boolean => {
      const path = this.inside(file);
      if (!path) return true;
      // A folder that is gone stays of interest until chokidar has let go of it.
      if (followed.has(path)) return true;
      const identity = identityOf(file, stats);
      if (!identity || this.listener.skipsFolder(path)) return false;
      followed.set(path, identity);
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
    watcher.on('raw', (event, name, details) => {
      const folder = (details as { watchedPath: string }).watchedPath;
      if (event === 'rename') this.suspect(this.inside(`${folder}/${name}`));
      this.onEvent(folder, name);
    });
    watcher.on('unlinkDir', (folder) => followed.delete(this.inside(folder) ?? ''));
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

  async close(): Promise<void> {
    this.isClosed = true;
    clearTimeout(this.checkTimer);
    await this.watcher?.close();
  }

  /** When a folder is replaced quickly, or by way of a file, chokidar may keep the dead watch of the old one. */
  private suspect(path: string | undefined): void {
    if (!path || !this.followed.has(path)) return;
    this.suspects.add(path);
    this.checkTimer ??= setTimeout(() => {
      const isDead = (each: string): boolean => {
        const [was, now] = [this.followed.get(each), identityOf(`${this.root}/${each}`)];
        return was !== undefined && now !== undefined && was !== now;
      };
      const needsRestart = [...this.suspects].some(isDead);
      this.suspects.clear();
      this.checkTimer = undefined;
      if (needsRestart) this.restart();
    }, CHECK_DELAY_MS);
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
