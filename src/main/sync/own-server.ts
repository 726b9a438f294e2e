import { SIDES, type Item } from './plan/tree.ts';
import type { Context } from './work/context.ts';

const QUIET_MS = 200;
const LONGEST_WAIT_MS = 3000;
const PATHS_PER_RECORD = 1000;

function isAsServerShows(item: Item): boolean {
  const [local, server] = SIDES.map((side) => item[side]);
  if (!local || !server) return !local && !server;
  return local.inode === server.inode && (local.kind === 'folder' || Math.abs(local.ctime - server.ctime) < 0.01);
}

/** A folder that is its own server has nothing to transfer. Its changes are only announced to the other devices. */
export class OwnServer {
  private readonly changed = new Set<Item>();
  private timer?: NodeJS.Timeout;
  private firstChangeAt = 0;
  private isAnnouncing = false;

  constructor(
    private readonly context: Context,
    private readonly wake: () => void,
    private readonly abort: (error: unknown) => void,
  ) {}

  get hasWork(): boolean {
    return this.changed.size > 0 || this.isAnnouncing;
  }

  noteChanges(): void {
    const { tree } = this.context;
    const items = [...tree.unplanned];
    tree.unplanned.clear();
    const news = items.filter((item) => !item.faults && !isAsServerShows(item) && !this.changed.has(item));
    for (const item of items) tree.prune(item);
    if (news.length === 0) return;
    if (this.changed.size === 0) this.firstChangeAt = performance.now();
    for (const item of news) this.changed.add(item);
    clearTimeout(this.timer);
    this.timer = setTimeout(
      () => void this.announce(),
      Math.min(QUIET_MS, this.firstChangeAt + LONGEST_WAIT_MS - performance.now()),
    );
  }

  close(): void {
    clearTimeout(this.timer);
  }

  private async announce(): Promise<void> {
    // What another device has just committed shows on the disk before its record arrives.
    const paths = [...this.changed].filter((item) => !isAsServerShows(item)).map((item) => item.pathOn('local'));
    this.changed.clear();
    this.isAnnouncing = true;
    try {
      for (let start = 0; start < paths.length; start += PATHS_PER_RECORD) {
        const some = paths.slice(start, start + PATHS_PER_RECORD);
        await this.context.committer.commit({ write: (script) => some.forEach((path) => script.look(path)) });
      }
    } catch (error) {
      this.abort(error);
    }
    this.isAnnouncing = false;
    this.wake();
  }
}
