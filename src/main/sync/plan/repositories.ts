import type { Item } from './tree.ts';

function isGitFolder({ name, children }: Item): boolean {
  return name === '.git' || Boolean(children?.has('HEAD') && children.has('objects') && children.has('refs'));
}

/** The nearest folder above `item` in which git keeps a repository: a `.git`, a submodule's, or a bare one. */
export function gitFolderOf(item: Item): Item | undefined {
  return item.ancestors().find(isGitFolder);
}

/** An item's path inside its git folder, such as `refs/heads/main`. */
export function pathInGit(item: Item): string | undefined {
  const folder = gitFolderOf(item);
  return folder && item.path.slice(folder.path.length + 1);
}

/** git takes every file there for a branch or tag, and fails on a name that it would not allow. */
export function isRef(item: Item): boolean {
  return /^(logs\/)?refs\//.test(pathInGit(item) ?? '');
}
