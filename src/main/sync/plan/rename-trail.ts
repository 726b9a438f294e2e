import type { Entry, Item, Tree } from './tree.ts';

/**
 * Renames are recognised by inode, but most editors save by making a new file. When that happens to a file whose
 * rename has not been sent yet, this points the old name's agreement at the new inode.
 */
export class RenameTrail {
  private readonly vanished = new Map<number, Item>();
  /** The old name of each renamed file that was last seen being taken away, by its new path. */
  private readonly interrupted = new Map<string, Item>();

  constructor(private readonly tree: Tree) {}

  onLocalChange(item: Item, before: Entry | undefined): void {
    const { local, base } = item;
    if (base) return void (!local && base.local.kind === 'file' && this.vanished.set(base.local.inode, item));
    if (this.vanished.size === 0 || local?.inode === before?.inode) return;
    const source = before ? this.vanished.get(before.inode) : this.interrupted.get(item.path);
    if (!source?.base || source.local || (before && before.born !== source.base.local.born)) return;
    if (!local) return void this.interrupted.set(item.path, source);
    this.interrupted.delete(item.path);
    if (local.kind !== 'file') return;
    this.vanished.set(local.inode, source);
    this.tree.amendBase(source, { local: { ...source.base.local, inode: local.inode, born: local.born, ctime: 0 } });
  }

  /** For when nothing waits to be sent. */
  clear(): void {
    this.vanished.clear();
    this.interrupted.clear();
  }
}
