import type { Entry, Item, Tree } from '../plan/tree.ts';
import { timeSlices } from '../time-slices.ts';
import { flush } from './flush.ts';
import { hashAnySize } from './hashing.ts';
import type { LocalRoot } from './root.ts';

/** Systems write changed pages out within about half of this. */
const UNSEEN_WRITES_MS = 60_000;

function mayChangeUnseen({ kind, mtime }: Entry): boolean {
  return kind === 'file' && Math.abs(Date.now() - mtime) < UNSEEN_WRITES_MS;
}

/**
 * A write through a memory map changes a file's times only if its page had been written out since the last. So a
 * hash taken soon after a write proves nothing, and is taken again once the file is on the disk.
 */
export class Proofs {
  private readonly due = new Set<Item>();

  constructor(
    private readonly root: LocalRoot,
    private readonly tree: Tree,
  ) {}

  noteHashed(item: Item, entry: Entry): void {
    entry.unproven ||= mayChangeUnseen(entry);
    this.onLocalChange(item);
  }

  onLocalChange(item: Item): void {
    if (item.local?.unproven) this.due.add(item);
  }

  /** Hashes again those whose time has come or, with `all`, every one. */
  async run(all: boolean, signal: AbortSignal): Promise<void> {
    const files = [...this.due].flatMap((item) => {
      const entry = item.local;
      if (!entry?.unproven || !entry.hash || entry.journal) {
        this.due.delete(item);
        return [];
      }
      const isFinal = !mayChangeUnseen(entry);
      return all || isFinal ? [{ item, entry, isFinal, file: this.root.fileOf(item) }] : [];
    });
    await flush(
      files.flatMap(({ file, isFinal }) => (isFinal ? file : [])),
      this.root.path,
    );
    const breathe = timeSlices();
    for (const { item, entry, isFinal, file } of files) {
      const hash = await hashAnySize(file, entry, signal).catch(() => undefined);
      await breathe();
      if (signal.aborted) return;
      if (!hash || item.local !== entry || !this.root.shows(item, entry)) continue;
      if (hash !== entry.hash) this.tree.set(item, 'local', { ...entry, hash: undefined, unsure: false });
      else if (isFinal) {
        entry.unproven = false;
        this.tree.unsaved.set(item.path, item);
      }
    }
  }
}
