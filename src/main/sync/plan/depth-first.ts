import type { Item } from './tree.ts';

/**
 * Folders to list, each followed by those that were found in it. Files are sent in the order they were seen, so
 * this keeps a subtree in one batch, where it goes into place with one rename.
 */
export class DepthFirst {
  private readonly stack: Item[] = [];
  private readonly waiting = new Set<Item>();

  constructor(folders: Iterable<Item>) {
    this.visitNext([...folders]);
  }

  /** One that is already waiting moves to the front. */
  visitNext(folders: readonly Item[]): void {
    for (const folder of folders.toReversed()) {
      this.stack.push(folder);
      this.waiting.add(folder);
    }
  }

  *[Symbol.iterator](): Generator<Item> {
    for (let folder = this.stack.pop(); folder; folder = this.stack.pop())
      if (this.waiting.delete(folder)) yield folder;
  }
}
