import { readFileSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { READ_FLAGS, statOf } from '../local/disk.ts';
import { hashOf } from '../local/hashing.ts';
import type { LocalRoot } from '../local/root.ts';
import { gitFolderOf } from '../plan/repositories.ts';
import { childPath, type Item, type Tree } from '../plan/tree.ts';
import type { State } from '../state.ts';
import { type GitIndex, parseIndex } from './index-file.ts';

const MEANINGS_KEPT = 16;

/** What is stored of an index. Its list of paths, which can be long, is stored apart. */
interface Seen {
  stamp: string;
  /** By the file's hash, for its last few versions. */
  meanings: [hash: string, meaning: string][];
}

/** Never through a link. Node takes the number, although its types say otherwise. */
export function readGitFile(file: string): Buffer {
  return readFileSync(file, { flag: READ_FLAGS as unknown as string });
}

/** Follows the index of each repository in the folder, to tell the deletes that git made from the user's own. */
export class GitIndexes {
  private readonly changed = new Set<Item>();
  /** The `.git` files of submodules and further working trees, which say where their index is. */
  private readonly pointers = new Set<Item>();

  constructor(
    private readonly root: LocalRoot,
    private readonly tree: Tree,
    private readonly state: Pick<State, 'read' | 'write'>,
  ) {}

  onLocalChange(item: Item): void {
    if (item.name === 'index') this.changed.add(item);
    else if (item.name === '.git' && item.local?.kind === 'file') this.pointers.add(item);
    else if (item.name === '.git') this.pointers.delete(item);
  }

  /** Marks the absence of files that have left an index as meant for everyone. */
  followChanges(): void {
    for (const index of this.changed) {
      this.changed.delete(index);
      if (gitFolderOf(index)) this.follow(index);
    }
  }

  /** Of a version that this computer's index once had. */
  meaningOf(index: Item, hash: string | undefined): string | undefined {
    return new Map(this.state.read<Seen>(`git index ${index.path}`)?.meanings).get(hash ?? '');
  }

  /** Reads `file` as a version of `index`. */
  read(index: Item, file = this.root.fileOf(index)): (GitIndex & { hash: string }) | undefined {
    try {
      const bytes = readGitFile(file);
      const parsed = parseIndex(bytes, (id) =>
        readGitFile(join(dirname(this.root.fileOf(index)), `sharedindex.${id}`)),
      );
      return parsed && { ...parsed, hash: hashOf(bytes) };
    } catch {
      return undefined;
    }
  }

  private follow(index: Item): void {
    const { state } = this;
    const [seenName, pathsName] = [`git index ${index.path}`, `git paths ${index.path}`];
    if (index.local?.kind !== 'file') return [seenName, pathsName].forEach((name) => state.write(name, undefined));
    const [seen, stamp] = [state.read<Seen>(seenName), `${index.local.inode} ${index.local.ctime}`];
    const now = seen?.stamp === stamp ? undefined : this.read(index);
    if (!now) return;
    if (seen?.meanings.at(-1)?.[1] !== now.meaning) {
      const [listed, top] = [new Set(now.paths), this.workingTreeOf(index)];
      const left = (state.read<string[]>(pathsName) ?? []).filter((path) => !listed.has(path));
      const undecided = top ? left.filter((path) => !this.decide(top, path)) : [];
      state.write(pathsName, [...listed, ...undecided]);
    }
    const meanings: Seen['meanings'] = [...(seen?.meanings ?? []), [now.hash, now.meaning]];
    state.write(seenName, { stamp, meanings: meanings.slice(-MEANINGS_KEPT) } satisfies Seen);
  }

  /** For a path that has left the index. Returns false if git, in the middle of a rebase, may have made it again. */
  private decide(top: Item, path: string): boolean {
    const item = this.tree.find(childPath(top.path, path));
    if (!item) return true;
    // git removes the files before it writes the index, so the disk has the answer even if the scan has not.
    const isGone = (each: Item): boolean => !statOf(this.root.fileOf(each));
    if (!item.base) return !item.local;
    if (!isGone(item)) return this.root.shows(item, item.base.local);
    for (const each of [item, ...item.ancestors()]) {
      if (each === top || !isGone(each)) break;
      if (!each.base?.removal) this.tree.amendBase(each, { removal: 'removed', deletedOn: undefined, held: undefined });
    }
    return true;
  }

  private workingTreeOf({ parent: folder }: Item): Item | undefined {
    if (folder?.name === '.git') return folder.parent;
    return [...this.pointers].find((pointer) => this.targetOf(pointer) === folder?.path)?.parent;
  }

  private targetOf(pointer: Item): string | undefined {
    const file = this.root.fileOf(pointer);
    try {
      const target = /^gitdir: (.*)/.exec(readGitFile(file).toString())?.[1];
      return target && relative(this.root.path, resolve(dirname(file), target)).normalize('NFC');
    } catch {
      return undefined;
    }
  }
}
