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
import { byPath, type Kept, readVersionName } from './versions.ts';

/** A history folder, read and thinned by the same scripts whether it is the server's or this device's. */
export class Archive {
  constructor(
    private readonly run: (script: string) => Promise<Reply>,
    readonly folder: string,
    readonly isOnDevice: boolean,
  ) {}

  /** Every version at or below `path`, whichever way its accents are spelled. */
  async list(path: string): Promise<Found[]> {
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

  async drop(dropped: readonly Kept[]): Promise<void> {
    for (const paths of inArgumentBatches(dropped.map(({ version, path }) => `${version}/${path}`))) {
      await this.run(`drop_history ${quote(this.folder)} ${paths.map(here).join(' ')}`);
    }
    await this.run(`drop_empty_history ${quote(this.folder)}`);
  }
}

function serverArchive(server: Server): Archive {
  return new Archive((script) => server.run(script), `${server.facts.store}/history`, false);
}

export type Found = Kept & { archive: Archive };

/** The versions of each path at or below `path`, newest first. */
export async function findVersions(archives: Archive[], path: string): Promise<Map<string, Found[]>> {
  const found = byPath((await Promise.all(archives.map((archive) => archive.list(path)))).flat());
  for (const [each, versions] of found) {
    // A device that was away keeps its own copy of what the server's history has too.
    const isRepeated = ({ archive, size, mtime }: Found): boolean =>
      archive.isOnDevice &&
      versions.some(
        (other) => !other.archive.isOnDevice && other.size === size && Math.abs(other.mtime - mtime) < 0.01,
      );
    found.set(
      each,
      versions.filter((kept) => !isRepeated(kept)),
    );
  }
  return found;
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

/** Where the lasting record does not reach back far enough, the history tells which vanished files a device removed, as opposed to an accident. */
export async function markRemovalsFromHistory(server: Server, tree: Tree, since: number): Promise<void> {
  if (!tree.root.some((item) => item.base !== undefined && !item.server && !item.base.deletedOn)) return;
  for (const [path, [newest]] of byPath(await serverArchive(server).list(''))) {
    const item = tree.find(path);
    if (!item?.base || item.server || newest?.kind !== 'removed' || newest.time < since - 1000) continue;
    for (const gone of [item, ...item.ancestors()]) if (!gone.server) tree.amendBase(gone, { removal: 'removed' });
  }
}
