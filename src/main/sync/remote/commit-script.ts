import { here, quote } from '../../server/quote.ts';
import { asDescribed } from '../../server/stat-records.ts';
import type { Dating } from '../history/dating.ts';
import { versionName, versionSuffix, type VersionKind } from '../history/versions.ts';
import { FLUSH_SINGLY_UP_TO } from '../local/flush.ts';
import { childPath, type Entry, type Item } from '../plan/tree.ts';
import type { Change } from './journal.ts';
import { splitPath } from './listing.ts';

/** Who a version is put down to when the journal did not say. */
export const UNKNOWN_AUTHOR = 'server';

export interface Put {
  item: Item;
  entry: Entry;
  /** The path under the staging folder. */
  staged: string;
  /** Keeps what it replaces under this name, not in history. */
  conflictName?: string;
  /** Whether `entry` is this device's own file. */
  isLocal: boolean;
  content?: Buffer;
}

export const inStaging = (batch: string, path = ''): string => `"$store"/staging/${quote(childPath(batch, path))}`;
const inRoot = (path: string): string => `"$root"/${quote(path)}`;

export function setMtime(mtime: number): string {
  const time = new Date(Math.floor(mtime)).toISOString();
  const microseconds = String(Math.floor((mtime - Math.floor(mtime)) * 1000)).padStart(3, '0');
  return `set_mtime ${time.replace('Z', `${microseconds}Z`)} ${time
    .slice(0, 19)
    .replace(/[-T]|:(?=.*:)/g, '')
    .replace(':', '.')}`;
}

/**
 * One commit, as sh. It is written against the tree's view of the server, which it checks again under the lock:
 * if anything differs, nothing is changed. Names in one folder share a process, as each costs a millisecond.
 */
export class CommitScript {
  readonly changes: Change[] = [];
  private readonly expected = new Map<string, Entry | undefined>();
  private readonly suffix: string;
  private readonly realFolders = new Set<Item>();
  private readonly newFolders = new Set<Item>();
  private readonly historyFolders = new Set<string>();
  private readonly changedFolders = new Set<string>();
  private readonly results = new Set<string>();
  /** Commands in order, each with the names that follow it as arguments. */
  private readonly commands = new Map<string, string[]>();

  constructor(readonly dating: Dating) {
    this.suffix = versionSuffix(dating.keepFrom);
  }

  put(batch: string, { item, entry, staged, conflictName, isLocal, content }: Put): void {
    const path = item.pathOn('server');
    const old = item.server;
    const missing = this.missingFolders(item);
    // A new folder goes in whole, with one rename.
    const top = missing.at(-1) ?? item;
    const stagedTop = staged
      .split('/')
      .slice(0, top.ancestors().length + 1)
      .join('/');
    const [stagedFolder, stagedName] = splitPath(stagedTop);
    const [folder, name] = splitPath(top.pathOn('server'));
    const isFirstForTop = !this.expected.has(top.pathOn('server'));
    this.expect(top);
    for (const each of missing.toReversed()) this.announceFolder(each, isLocal);
    if (entry.kind === 'folder') this.announceFolder(item, isLocal);
    else
      this.announce(path, entry, isLocal, {
        replaces: old?.hash,
        isNew: !old || undefined,
        content: content?.toString('base64'),
      });
    if (!isFirstForTop) return;

    const from = inStaging(batch, stagedFolder);
    if (stagedName !== name) this.run(`cd ${from} && mv -f ${here(stagedName)} ${here(name)}`);
    if (!old) this.run(`add ${from} ${inRoot(folder)}`, name);
    else if (!conflictName)
      this.run(`replace ${from} ${inRoot(folder)} ${this.historyFor(folder, old, 'replaced')}`, name);
    else {
      const copy = childPath(folder, conflictName);
      this.expected.set(copy, undefined);
      this.announce(copy, old, false, { isNew: true });
      this.run(`replace_one ${from}/${quote(name)} ${inRoot(folder)} ${here(name)} ${inRoot(copy)}`);
    }
  }

  remove(item: Item, old: Entry): void {
    const path = item.pathOn('server');
    const [folder, name] = splitPath(path);
    this.expect(item);
    this.results.add(path);
    this.changes.push({ do: 'remove', path, replaces: old.hash, isFolder: old.kind === 'folder' || undefined });
    if (old.kind === 'folder') this.run('remove_folders', path);
    else this.run(`add ${inRoot(folder)} ${this.historyFor(folder, old, 'removed')}`, name);
  }

  /** `onlyCase` is for a disk on which both names are the same. */
  move(from: Item, to: Item, path: string, { repeats, onlyCase }: { repeats: boolean; onlyCase: boolean }): void {
    const source = from.pathOn('server');
    const [[sourceFolder, sourceName], [folder, name]] = [splitPath(source), splitPath(path)];
    this.expect(from);
    for (const missing of this.missingFolders(to).toReversed()) {
      if (this.newFolders.has(missing)) continue;
      this.expect(missing);
      this.announceFolder(missing, true);
      this.run(`mkdir -m ${((missing.local?.mode ?? 0o755) | 0o700).toString(8)} ${here(missing.pathOn('server'))}`);
    }
    this.requireFoldersAbove(to);
    if (!onlyCase) this.expected.set(path, undefined);
    this.results.add(path);
    this.changedFolders.add(folder);
    this.changes.push({ do: 'move', from: source, path, repeats });
    if (sourceName === name) this.run(`add ${inRoot(sourceFolder)} ${inRoot(folder)}`, name);
    else if (!onlyCase) this.run(`mv -n ${here(source)} ${here(path)}`);
    else {
      // Directly, mv would find the new name taken, or put a folder inside itself.
      const between = here(childPath(folder, `renaming-${this.suffix}-${this.changes.length}`));
      this.run(`mv -n ${here(source)} ${between} && mv -n ${between} ${here(path)}`);
    }
  }

  retouch(item: Item, old: Entry, mode: number, mtime: number): void {
    const path = item.pathOn('server');
    this.expect(item);
    this.results.add(path);
    this.changes.push({ do: 'retouch', path, hash: old.hash });
    if (mtime !== old.mtime) this.run(setMtime(mtime), path);
    if (mode !== old.mode) this.run(`chmod ${mode.toString(8)}`, path);
  }

  look(path: string): void {
    this.changes.push({ do: 'look', path });
  }

  /** What the commit relies on, for a look after a refusal. */
  get reliesOn(): string[] {
    return [...this.expected.keys(), ...[...this.realFolders].map((folder) => folder.pathOn('server'))];
  }

  /** Folders to make before the lock is taken. */
  get foldersToMake(): string[] {
    return [...this.historyFolders];
  }

  /** Defines the functions that `commit` calls. */
  toString(): string {
    const paths = [...this.expected.keys()];
    const stamps = [...this.expected].map(([path, entry]) => (entry ? asDescribed(entry.stamp, path) : ''));
    const folders = [...this.realFolders].map((folder) => here(folder.pathOn('server')));
    const commands = [...this.commands].map(
      ([command, names]) => `cd "$root" && ${[command, ...names.map(here)].join(' ')} || outcome=partial`,
    );
    const toFlush = [
      '"$store/head"',
      '"$store/journal"',
      ...[...this.changedFolders].map(here),
      ...this.historyFolders,
      '"$root/$seal"',
    ];
    return `plan_still_holds() { are_real_folders ${folders.join(' ')} && unchanged ${quote(`\n${stamps.join('')}`)} ${paths.map(here).join(' ')}; }
make_changes() {\n${[...commands, 'true'].join('\n')}\n}
describe_results() { ${this.results.size > 0 ? `describe ${[...this.results].map(here).join(' ')}` : 'true'}; }
flush_changes() { ${toFlush.length > FLUSH_SINGLY_UP_TO ? 'flush_disk_of "$store"' : `flush ${toFlush.join(' ')}`}; }`;
  }

  private run(command: string, name?: string): void {
    const names = this.commands.get(command) ?? [];
    if (name !== undefined) names.push(name);
    this.commands.set(command, names);
  }

  private missingFolders(item: Item): Item[] {
    return item.ancestors().filter((folder) => !folder.server);
  }

  private requireFoldersAbove(item: Item): void {
    for (const folder of item.ancestors()) if (folder.server) this.realFolders.add(folder);
  }

  private expect(item: Item): void {
    this.requireFoldersAbove(item);
    const path = item.pathOn('server');
    // A folder's stamp changes with its contents, so it need only still be a folder.
    if (item.server?.kind === 'folder') this.realFolders.add(item);
    else this.expected.set(path, item.server);
    if (item.parent?.server || !item.parent?.parent) this.changedFolders.add(splitPath(path)[0]);
  }

  private announceFolder(folder: Item, isLocal: boolean): void {
    if (this.newFolders.has(folder)) return;
    this.newFolders.add(folder);
    const entry = folder.local?.kind === 'folder' ? folder.local : undefined;
    const path = folder.pathOn('server');
    this.announce(path, entry ?? { size: 0, mtime: 0, mode: 0o755, inode: 0 }, isLocal && entry !== undefined, {
      isNew: true,
    });
  }

  private announce(
    path: string,
    { size, mtime, mode, hash, inode, born }: Pick<Entry, 'size' | 'mtime' | 'mode' | 'hash' | 'inode' | 'born'>,
    isLocal: boolean,
    more: { replaces?: string; isNew?: boolean; content?: string },
  ): void {
    this.results.add(path);
    this.changes.push({
      do: 'put',
      path,
      size,
      mtime,
      mode,
      hash,
      source: isLocal ? [inode, born ?? 0] : undefined,
      ...more,
    });
  }

  private historyFor(folder: string, old: Entry, kind: VersionKind): string {
    const version = versionName(this.dating.time, this.suffix, kind, old.author ?? UNKNOWN_AUTHOR);
    const word = `"$store"/history/${quote(childPath(version, folder))}`;
    this.historyFolders.add(word);
    return word;
  }
}
