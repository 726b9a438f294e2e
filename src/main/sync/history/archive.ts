import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Home } from '../../platform/home.ts';
import { localLink } from '../../server/link.ts';
import { here, inArgumentBatches, quote } from '../../server/quote.ts';
import type { Server } from '../../server/server.ts';
import { type Reply, ShellPool } from '../../server/shell.ts';
import { parseStatRecords } from '../../server/stat-records.ts';
import { workFolderFor } from '../local/editor.ts';
import type { Tree } from '../plan/tree.ts';
import { isSafePath } from '../remote/journal.ts';
import { byPath, type Kept, readVersionName, versionsToDrop } from './versions.ts';

/** The disk counts as low below this share, or this many bytes if that is less. */
const LOW_DISK = { share: 0.05, bytes: 5e9 };

/** A history folder, read and thinned by the same scripts whether it is the server's or this device's. */
export class Archive {
  constructor(
    private readonly run: (script: string) => Promise<Reply>,
    readonly folder: string,
    readonly isOnDevice: boolean,
  ) {}

  /** Every version at or below `path`, whichever way its accents are spelled. */
  async list(path: string): Promise<(Kept & { archive: Archive })[]> {
    const spellings = [...new Set([path, path.normalize('NFC'), path.normalize('NFD')])];
    const { output } = await this.run(
      spellings.map((each) => `list_history ${quote(this.folder)} ${quote(each)}`).join('\n'),
    );
    const records = new Map(parseStatRecords(output).map((record) => [record.path, record]));
    return [...records.values()].flatMap(({ path: full, kind, size, mode, mtime, validName }) => {
      const [version, keptPath] = [full.slice(0, full.indexOf('/')), full.slice(full.indexOf('/') + 1)];
      const named = readVersionName(version);
      if (!named || !validName || kind === 'special' || !isSafePath(keptPath)) return [];
      return [{ ...named, version, path: keptPath, isLink: kind === 'link', size, mode, mtime, archive: this }];
    });
  }

  async thin(now: number, days: number, bytesWanted: number): Promise<number> {
    const dropped = versionsToDrop(await this.list(''), now, days, bytesWanted);
    for (const paths of inArgumentBatches(dropped.map(({ version, path }) => `${version}/${path}`))) {
      await this.run(`drop_history ${quote(this.folder)} ${paths.map(here).join(' ')}`);
    }
    await this.run(`drop_empty_history ${quote(this.folder)}`);
    return dropped.length;
  }
}

function serverArchive(server: Server): Archive {
  return new Archive((script) => server.run(script), `${server.facts.store}/history`, false);
}

/** Runs `work` with the server's history and, if it has one, this device's. */
export async function withArchives<T>(
  home: Home,
  server: Server,
  folder: string,
  work: (archives: Archive[]) => Promise<T>,
): Promise<T> {
  const link = localLink();
  const shells = new ShellPool(link);
  const own = existsSync(folder)
    ? [new Archive((script) => shells.run(script), join(workFolderFor(home, folder), 'history'), true)]
    : [];
  try {
    return await work([serverArchive(server), ...own]);
  } finally {
    link.close();
  }
}

export function thinHistory(home: Home, server: Server, folder: string, days: number): Promise<number> {
  return withArchives(home, server, folder, async (archives) => {
    const space = await server.space();
    const wanted = space ? Math.min(space.total * LOW_DISK.share, LOW_DISK.bytes) - space.free : 0;
    let dropped = 0;
    for (const archive of archives)
      dropped += await archive.thin(
        archive.isOnDevice ? Date.now() : server.now(),
        days,
        archive.isOnDevice ? 0 : wanted,
      );
    return dropped;
  });
}

/** After a gap in the journal, the history tells which vanished files a device removed, as opposed to an accident. */
export async function markRemovalsFromHistory(server: Server, tree: Tree, since: number): Promise<void> {
  if (!tree.root.some((item) => item.base !== undefined && !item.server && !item.base.deletedOn)) return;
  for (const [path, [newest]] of byPath(await serverArchive(server).list(''))) {
    const item = tree.find(path);
    if (!item?.base || item.server || newest?.kind !== 'removed' || newest.time < since - 1000) continue;
    for (const gone of [item, ...item.ancestors()]) if (!gone.server) tree.amendBase(gone, { removal: 'removed' });
  }
}
