import { isUtf8 } from 'node:buffer';
import { createHash } from 'node:crypto';
import { closeSync, openSync, readSync } from 'node:fs';
import { HARVEST_LIMITS } from '../../shared/harvest.ts';
import { ProblemError } from '../../shared/problem.ts';
import { tooManyKeys } from '../../shared/texts/harvest-problems.ts';
import { type Key, keyOf } from './key.ts';

/** Lets a round read only the parts of the list that still hold open keys. */
export interface Block {
  offset: number;
  bytes: number;
  firstId: number;
  keys: number;
}

export interface KeyIndex {
  /** Of the keys alone, so that the same list saved another way is still the same. */
  sha256: string;
  total: number;
  blocks: Block[];
}

/** Some keys, and their places in the list. */
export interface Selection {
  ids: number[];
  keys: Key[];
}

export async function indexKeys(
  source: AsyncIterable<string>,
  onBlock: (bytes: Buffer, total: number) => void,
): Promise<KeyIndex> {
  const hash = createHash('sha256');
  const blocks: Block[] = [];
  let [offset, total] = [0, 0];
  for await (const lines of source) {
    let keys = 0;
    for (let at = lines.indexOf('\n'); at >= 0; at = lines.indexOf('\n', at + 1)) keys++;
    if (keys === 0) continue;
    const bytes = Buffer.from(lines, 'latin1');
    blocks.push({ offset, bytes: bytes.length, firstId: total, keys });
    offset += bytes.length;
    if ((total += keys) > HARVEST_LIMITS.keys) throw new ProblemError(tooManyKeys());
    hash.update(bytes);
    onBlock(bytes, total);
  }
  return { sha256: hash.digest('hex'), total, blocks };
}

/** The job's own copy of the keys. It stays on disk, so that memory does not grow with their number. */
export class KeyList {
  private readonly descriptor: number;

  constructor(
    file: string,
    readonly blocks: Block[],
  ) {
    this.descriptor = openSync(file, 'r');
  }

  close(): void {
    closeSync(this.descriptor);
  }

  select(block: Block, wanted: (id: number) => boolean): Selection {
    const ids: number[] = [];
    for (let id = block.firstId; id < block.firstId + block.keys; id++) if (wanted(id)) ids.push(id);
    if (ids.length === 0) return { ids, keys: [] };
    const bytes = Buffer.allocUnsafe(block.bytes);
    readSync(this.descriptor, bytes, 0, block.bytes, block.offset);
    const isPlain = !bytes.includes('\\') && isUtf8(bytes);
    const lines = bytes.toString(isPlain ? 'utf8' : 'latin1', 0, block.bytes - 1).split('\n');
    const chosen = ids.length === block.keys ? lines : ids.map((id) => lines[id - block.firstId]!);
    return { ids, keys: isPlain ? chosen : chosen.map(keyOf) };
  }
}
