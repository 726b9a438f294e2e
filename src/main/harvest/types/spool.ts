import { closeSync, openSync, readSync, rmSync, writeFileSync } from 'node:fs';
import { crc32 } from 'node:zlib';
import { PRIVATE_FILE } from '../files.ts';
import { areText, totalBytes } from './value.ts';

const LENGTH_BYTES = 4;
const NAMES_PER_PILE = 50_000;
const MOST_UNWRITTEN_BYTES = 4 * 2 ** 20;

interface Extent {
  offset: number;
  bytes: number;
}

function packed(items: Buffer[]): Buffer {
  const bytes = Buffer.allocUnsafe(totalBytes(items) + LENGTH_BYTES * items.length);
  let at = 0;
  for (const item of items) {
    at = bytes.writeUInt32LE(item.length, at);
    bytes.set(item, at);
    at += item.length;
  }
  return bytes;
}

/** A scratch file in which the pages of long values wait until the last has come. */
export class Spool {
  private descriptor?: number;
  private size = 0;

  constructor(private readonly file: string) {}

  put(packedItems: Buffer): Extent {
    if (this.descriptor === undefined) {
      this.descriptor = openSync(this.file, 'w+', PRIVATE_FILE);
      // Without a name, it cannot outlive a kill.
      rmSync(this.file);
    }
    writeFileSync(this.descriptor, packedItems);
    this.size += packedItems.length;
    return { offset: this.size - packedItems.length, bytes: packedItems.length };
  }

  get({ offset, bytes }: Extent): Buffer[] {
    const stored = Buffer.allocUnsafe(bytes);
    readSync(this.descriptor!, stored, 0, bytes, offset);
    const items: Buffer[] = [];
    for (let at = 0; at < bytes;) {
      const start = at + LENGTH_BYTES;
      at = start + stored.readUInt32LE(at);
      items.push(stored.subarray(start, at));
    }
    return items;
  }

  /** Drops what it holds. It can be used again. */
  close(): void {
    if (this.descriptor !== undefined) closeSync(this.descriptor);
    this.descriptor = undefined;
    this.size = 0;
  }
}

/** Pages that come back in the order in which they were added. */
export class SpooledPages implements Iterable<Buffer[]> {
  isText = true;
  bytes = 0;
  private readonly extents: Extent[] = [];

  constructor(protected readonly spool: Spool) {}

  add(items: Buffer[]): void {
    if (items.length === 0) return;
    this.isText &&= areText(items);
    this.bytes += totalBytes(items);
    this.store(items);
  }

  /** Call it after the last page. */
  flush(): void {}

  *[Symbol.iterator](): Iterator<Buffer[]> {
    for (const extent of this.extents) yield this.spool.get(extent);
  }

  protected store(items: Buffer[]): void {
    this.extents.push(this.spool.put(packed(items)));
  }
}

/**
 * The pages of a scan, which may name a member twice. Equal names land on the same pile, and the names of one pile
 * fit in memory.
 */
export class DistinctPages extends SpooledPages {
  private readonly piles: { extents: Extent[]; unwritten: Buffer[] }[];
  private unwrittenBytes = 0;

  /** Each member is `width` items, of which the first is its name. */
  constructor(
    spool: Spool,
    private readonly width: number,
    expectedMembers: number,
  ) {
    super(spool);
    const length = Math.ceil((expectedMembers + 1) / NAMES_PER_PILE);
    this.piles = Array.from({ length }, () => ({ extents: [], unwritten: [] }));
  }

  override flush(): void {
    for (const { extents, unwritten } of this.piles) {
      if (unwritten.length > 0) extents.push(this.spool.put(Buffer.concat(unwritten.splice(0))));
    }
    this.unwrittenBytes = 0;
  }

  override *[Symbol.iterator](): Iterator<Buffer[]> {
    for (const { extents } of this.piles) {
      const names = new Set<string>();
      for (const extent of extents) {
        let isNew = false;
        const page = this.spool.get(extent).filter((item, at) => {
          if (at % this.width === 0) isNew = names.size < names.add(item.toString('latin1')).size;
          return isNew;
        });
        if (page.length > 0) yield page;
      }
    }
  }

  protected override store(items: Buffer[]): void {
    const { piles, width } = this;
    const shares = piles.map((): Buffer[] => []);
    for (let at = 0; at < items.length; at += width) {
      const share = shares[piles.length > 1 ? crc32(items[at]!) % piles.length : 0]!;
      for (let part = 0; part < width; part++) share.push(items[at + part]!);
    }
    for (const [pile, share] of shares.entries()) if (share.length > 0) piles[pile]!.unwritten.push(packed(share));
    this.unwrittenBytes += totalBytes(items) + LENGTH_BYTES * items.length;
    if (piles.length === 1 || this.unwrittenBytes > MOST_UNWRITTEN_BYTES) this.flush();
  }
}
