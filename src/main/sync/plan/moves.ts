import { type Entry, type Item, type Side, SIDES } from './tree.ts';

function hasVanished(item: Item, side: Side): boolean {
  return item.base !== undefined && item.base.deletedOn !== side && !item[side];
}

/** Inodes are reused at once, so an equal number alone proves nothing. */
function isSameObject(source: Item, side: Side, now: Entry | undefined): boolean {
  const was = source.base?.[side];
  if (!was || !now || was.inode !== now.inode || was.kind !== now.kind) return false;
  if (was.born && now.born) return was.born === now.born;
  if (side === 'server' && source.base?.removal === 'moved') return true;
  return now.kind !== 'folder' && was.size === now.size && was.mtime === now.mtime;
}

/** Pairs names that vanished from a side with names that appeared there, by the file behind them. */
export class Moves {
  private readonly vanished = { local: new Map<number, Item>(), server: new Map<number, Item>() };
  private readonly appeared = { local: new Map<number, Item>(), server: new Map<number, Item>() };

  /** Call for every changed item before planning any. Returns the other half of a pair that it completes. */
  note(item: Item): Item | undefined {
    let partner: Item | undefined;
    for (const side of SIDES) {
      const [entry, was] = [item[side], item.base?.[side]];
      if (was && hasVanished(item, side) && this.vanished[side].get(was.inode) !== item) {
        this.vanished[side].set(was.inode, item);
        partner ??= this.destinationOf(item, side);
      } else if (entry && entry.inode !== was?.inode && this.appeared[side].get(entry.inode) !== item) {
        this.appeared[side].set(entry.inode, item);
        partner ??= this.sourceOf(item, side);
      }
    }
    return partner;
  }

  sourceOf(item: Item, side: Side): Item | undefined {
    const entry = item[side];
    const source = entry && this.vanished[side].get(entry.inode);
    if (!source || this.appeared[side].get(entry.inode) !== item) return undefined;
    return hasVanished(source, side) && isSameObject(source, side, entry) ? source : undefined;
  }

  destinationOf(item: Item, side: Side): Item | undefined {
    if (!item.base || !hasVanished(item, side)) return undefined;
    const destination = this.appeared[side].get(item.base[side].inode);
    return destination && this.sourceOf(destination, side) === item ? destination : undefined;
  }

  /** Names that have appeared on this computer since all was last in sync. */
  get newHere(): Item[] {
    return [...this.appeared.local.values()];
  }

  clear(): void {
    for (const side of SIDES) {
      this.vanished[side].clear();
      this.appeared[side].clear();
    }
  }
}
