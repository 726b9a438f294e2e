import { here, inArgumentBatches } from '../../server/quote.ts';
import type { Server } from '../../server/server.ts';
import { asDescribed } from '../../server/stat-records.ts';
import { DepthFirst } from '../plan/depth-first.ts';
import { Observer, type Observing, type Sighting } from '../plan/observer.ts';
import { childPath, composed, type Entry, type Item, type Tree } from '../plan/tree.ts';
import { forEachInSlices } from '../time-slices.ts';
import { type Listing, readListing, splitPath } from './listing.ts';

/** Keeps the tree's server side true by looking. The journal, which is faster, goes through `Follower`. */
export class ServerView {
  readonly observer: Observer;
  /** What replayed records said of files, by stamp, for a listing that would otherwise know neither. */
  readonly described = new Map<string, Pick<Entry, 'hash' | 'author'>>();
  private readonly tree: Tree;
  /** For each look under way, the paths that the journal has since had news of. */
  private readonly overtaken = new Set<Set<string>>();

  constructor(
    private readonly server: Server,
    shared: Observing,
  ) {
    this.tree = shared.tree;
    this.observer = new Observer(shared, 'server', () => server.now());
  }

  get isLooking(): boolean {
    return this.overtaken.size > 0;
  }

  /** Keeps looks that began earlier from undoing newer knowledge of this path. */
  noteNews(path: string): void {
    for (const paths of this.overtaken) paths.add(composed(path));
  }

  async listAll(): Promise<void> {
    await this.list([this.tree.root], true);
    this.described.clear();
    this.observer.isLive = true;
  }

  async list(folders: readonly Item[], deep: boolean): Promise<void> {
    const unknown: Item[] = [];
    const byPath = new Map(folders.map((folder) => [folder.pathOn('server'), folder]));
    for (const paths of inArgumentBatches([...byPath.keys()])) {
      await this.look(
        `walk ${paths.map(here).join(' ')}${deep ? '' : ' -maxdepth 1'}`,
        async (listing, isOvertaken) => {
          // `walk` describes each starting point too; one that is no longer a readable folder lists nothing.
          const starts = paths.flatMap((path) =>
            path === '' ? [this.tree.root] : this.enter(path, listing, isOvertaken),
          );
          const queue = new DepthFirst(starts.filter((folder) => this.tree.isFolderOn(folder, 'server')));
          await forEachInSlices(queue, (folder) => {
            const path = folder.path;
            if (isOvertaken(path) || !this.tree.isFolderOn(folder, 'server')) return;
            const known = deep ? undefined : folder.usableEntries('server');
            const sightings = this.withDescriptions(listing.get(folder.pathOn('server')) ?? []);
            const subfolders = this.observer.seeAll(folder, sightings, (name) => isOvertaken(childPath(path, name)));
            if (deep) queue.visitNext(subfolders);
            else for (const subfolder of subfolders) if (!known?.has(subfolder.server)) unknown.push(subfolder);
          });
        },
      );
    }
    if (unknown.length > 0) await this.list(unknown, true);
  }

  /** Looks at these very names and the folders above them. Paths are spelled as on the server. */
  async examine(paths: readonly string[]): Promise<void> {
    const all = new Set<string>();
    const include = (path: string): void => {
      if (path === '' || all.has(path)) return;
      include(splitPath(path)[0]);
      all.add(path);
    };
    paths.forEach(include);
    const [unknown, respelled] = [new Set<Item>(), new Set<Item>()];
    for (const batch of inArgumentBatches([...all])) {
      await this.look(`examine ${batch.map(here).join(' ')}`, async (listing, isOvertaken) => {
        for (const path of batch) {
          const known = this.tree.find(path);
          const [before, fault] = [known?.server, known?.faults?.server];
          const folder = this.tree.find(splitPath(path)[0]);
          // Only a listing can tell how a name is really spelled.
          if (before ? before.name !== splitPath(path)[1] : this.server.facts.caseBlind) {
            if (folder && this.tree.isFolderOn(folder, 'server')) respelled.add(folder);
            continue;
          }
          for (const item of this.enter(path, listing, isOvertaken)) {
            if (item.server?.kind === 'folder' && (fault || item.server !== before)) unknown.add(item);
          }
        }
      });
    }
    await this.list(
      [...unknown].filter((item) => !item.ancestors().some((above) => unknown.has(above))),
      true,
    );
    await this.list([...respelled], false);
  }

  /** The same as `examine` for files that are expected to be as known, and much less work if they are. */
  async confirm(files: readonly { item: Item; entry: Entry }[]): Promise<void> {
    const paths = files.map(({ item }) => item.pathOn('server'));
    const expected = files.map(({ entry }, index) => asDescribed(entry.stamp, paths[index] ?? '')).join('');
    const commands = inArgumentBatches(paths).map((batch) => `describe ${batch.map(here).join(' ')}`);
    const { output } = await this.server.run(['cd "$root"', ...commands].join(' && '));
    if (!output.equals(Buffer.from(expected))) await this.examine(paths);
  }

  /** Finds what changed by other means than ours: the classic script, or an edit on the server itself. */
  async pollChanges(sinceMs: number): Promise<void> {
    const recent = await readListing(this.server, this.tree, `walk . -cmin -${Math.ceil(sinceMs / 60_000) + 1}`).catch(
      () => undefined,
    );
    if (!recent) return this.listAll();
    // A name that came or went changes its folder's ctime, but the root is not among the results.
    const folders = new Set([this.tree.root]);
    for (const [path, sightings] of recent) {
      for (const sighting of sightings) {
        const item = this.tree.find(childPath(path, sighting.name));
        const isKnown = sighting.kind !== 'unusable' && item?.server?.stamp === sighting.stamp;
        const folder =
          sighting.kind === 'folder' && item?.server && !item.faults
            ? item
            : isKnown
              ? undefined
              : this.tree.find(path);
        if (folder && this.tree.isFolderOn(folder, 'server')) folders.add(folder);
      }
    }
    await this.list([...folders], false);
  }

  private async look(
    command: string,
    apply: (listing: Listing, isOvertaken: (path: string) => boolean) => Promise<void>,
  ): Promise<void> {
    const paths = new Set<string>();
    this.overtaken.add(paths);
    try {
      const listing = await readListing(this.server, this.tree, command);
      await apply(listing, (path) => paths.size > 0 && paths.has(path));
    } finally {
      this.overtaken.delete(paths);
    }
  }

  /** Enters one name of a listing, or its absence. Returns its item if it is there and usable. */
  private enter(path: string, listing: Listing, isOvertaken: (path: string) => boolean): Item[] {
    const [folderPath, name] = splitPath(path);
    const folder = this.tree.find(folderPath);
    if (!folder || !this.tree.isFolderOn(folder, 'server')) return [];
    const above = [folder, ...folder.ancestors()];
    if (isOvertaken(composed(path)) || above.some((item) => item.faults?.server || isOvertaken(item.path))) return [];
    const sighting = byName(listing.get(folderPath)).get(name);
    const known = folder.children?.get(composed(name));
    if (!sighting && known) this.observer.miss(known);
    const item = sighting && this.observer.see(folder, folder.path, sighting);
    return item ? [item] : [];
  }

  private withDescriptions(sightings: Sighting[]): Sighting[] {
    if (this.described.size === 0) return sightings;
    for (const sighting of sightings) {
      if (sighting.kind === 'unusable') continue;
      const description = this.described.get(sighting.stamp ?? '');
      sighting.hash ??= description?.hash;
      sighting.author ??= description?.author;
    }
    return sightings;
  }
}

const nameIndexes = new WeakMap<Sighting[], Map<string, Sighting>>();

/** Of two sightings of one name the later counts: it is the one that calls a folder unreadable. */
function byName(sightings: Sighting[] = []): Map<string, Sighting> {
  const index = nameIndexes.get(sightings) ?? new Map(sightings.map((sighting) => [sighting.name, sighting]));
  nameIndexes.set(sightings, index);
  return index;
}
