import { statOf } from '../local/disk.ts';
import { conflictName } from '../plan/conflict-names.ts';
import { gitFolderOf, pathInGit } from '../plan/repositories.ts';
import type { Item } from '../plan/tree.ts';
import { UNKNOWN_AUTHOR } from '../remote/commit-script.ts';
import { isSafePath } from '../remote/journal.ts';
import type { Context } from '../work/context.ts';
import { readGitFile } from './indexes.ts';

// When a repository was used on two computers, its files follow the server. Each commit that would then be out of
// reach gets a branch of its own, such as `main.conflict-laptop-2027-01-31`.

const OBJECT_ID = /^(?:[\da-f]{40}|[\da-f]{64})$/;
/** Written by people, or in a format that we do not read. They get an ordinary conflict copy. */
const KEPT_BESIDE = /^(?:config|description|hooks\/|info\/(?!refs$)|reftable\/)/;
/** A lock that is older was left by a git that crashed. */
const LOCK_LIFE_MS = 60_000;

export type Outcome = 'keep both' | 'take theirs' | 'keep ours';

function textOf(file: string): string {
  return statOf(file)?.isFile() ? readGitFile(file).toString().trim() : '';
}

/** The commits that a ref pointed to, oldest first. */
function commitsInLog(log: string): string[] {
  return log.split('\n').flatMap((line) => line.split(' ')[1] ?? []);
}

function packedRefs(text: string): Map<string, string> {
  return new Map([...text.matchAll(/^([\da-f]+) (refs\/.*)$/gm)].map(([, id = '', ref = '']) => [ref, id]));
}

/** Whether git is in the middle of changing this file. */
export function isLockedByGit({ root }: Context, item: Item): boolean {
  const lock = gitFolderOf(item) && statOf(`${root.fileOf(item)}.lock`);
  return lock !== undefined && Math.abs(Date.now() - lock.mtimeMs) < LOCK_LIFE_MS;
}

class Repository {
  constructor(
    private readonly context: Context,
    private readonly folder: Item,
  ) {}

  /** What a ref's own file says here, unless that is about to be replaced by the server's. */
  lastingValueOf(ref: string): string {
    const item = this.context.tree.find(`${this.folder.path}/${ref}`);
    const isOutdated = item?.server && item.server !== item.base?.server;
    return item?.local && !isOutdated ? textOf(this.context.root.fileOf(item)) : '';
  }

  hasOwnFile(ref: string): boolean {
    return Boolean(this.context.tree.find(`${this.folder.path}/${ref}`)?.local);
  }

  rescue(ref: string, id: string | undefined, device = this.context.device): void {
    const { tree, root, editor, reporter } = this.context;
    // What was fetched can be fetched again.
    if (!id || !OBJECT_ID.test(id) || /^0+$/.test(id) || ref.startsWith('refs/remotes/') || !isSafePath(ref)) return;
    const item = tree.ensure(`${this.folder.path}/${ref}`);
    const isRescue = (other: Item): boolean =>
      other.name.startsWith(`${item.name}.conflict-`) && textOf(root.fileOf(other)) === id;
    tree.unplanned.add(item);
    if (!item.parent || item.parent.someChild(isRescue)) return;
    const copy = tree.child(item.parent, conflictName(item, device, new Date()));
    editor.write(copy, `${id}\n`);
    reporter.conflict(item.path, copy.name);
  }
}

/** `git status` rewrites the index without changing what it says. That must not outweigh a commit. */
function chooseIndex({ gitIndexes }: Context, index: Item, staged: string): Outcome {
  const agreed = gitIndexes.meaningOf(index, index.base?.local.hash);
  const [ours, theirs] = [gitIndexes.read(index), gitIndexes.read(index, staged)];
  return agreed && theirs?.meaning === agreed && ours && ours.meaning !== agreed ? 'keep ours' : 'take theirs';
}

/** Prepares for `staged`, the server's version, to meet a different one here. Nothing, outside a repository. */
export function meetInRepository(context: Context, item: Item, staged: string): Outcome | undefined {
  const [folder, path] = [gitFolderOf(item), pathInGit(item)];
  if (!folder || path === undefined) return undefined;
  if (KEPT_BESIDE.test(path) || item.local?.kind !== 'file' || item.server?.kind !== 'file') return 'keep both';
  if (item.name === 'index' && !/^(refs|logs)\//.test(path)) return chooseIndex(context, item, staged);
  if (!/^(refs\/|logs\/refs\/|packed-refs$|(worktrees\/[^/]+\/)?HEAD$)/.test(path)) return 'take theirs';

  const repository = new Repository(context, folder);
  const [ours, theirs] = [textOf(context.root.fileOf(item)), textOf(staged)];
  if (path.startsWith('refs/')) repository.rescue(path, ours);
  else if (path === 'packed-refs') {
    const kept = packedRefs(theirs);
    for (const [ref, id] of packedRefs(ours))
      if (kept.get(ref) !== id && !repository.hasOwnFile(ref)) repository.rescue(ref, id);
  } else if (path.startsWith('logs/')) {
    // Once one side has packed a ref, only its log still shows that both sides moved it.
    const ref = path.slice('logs/'.length);
    const [here, there] = [commitsInLog(ours), commitsInLog(theirs)];
    const winner = repository.lastingValueOf(ref) || there.at(-1);
    // Each stash is in the log alone.
    for (const id of ref === 'refs/stash' ? here : here.slice(-1))
      if (id !== winner && !there.includes(id)) repository.rescue(ref, id);
    const theirTip = there.at(-1);
    if (theirTip && theirTip !== winner && !here.includes(theirTip))
      repository.rescue(ref, theirTip, item.server.author ?? UNKNOWN_AUTHOR);
  } else repository.rescue('refs/heads/detached', ours);
  return 'take theirs';
}
