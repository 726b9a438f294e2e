import { createHash } from 'node:crypto';

// Reads git's index (versions 2 to 4; see gitformat-index). git itself is never run in a synced repository, as its
// configuration can run programs.

const STAT_BYTES = 40;
const MODE_OFFSET = 24;
const [EXTENDED, STAGE, SKIP_WORKTREE] = [0x4000, 0x3000, 0x4000];

export interface GitIndex {
  /** The files that git expects in the working tree. */
  paths: string[];
  /** Equal for two indexes that differ only in cached stats, as before and after `git status`. */
  meaning: string;
}

interface Listed {
  path: string;
  isCheckedOut: boolean;
}

/** The positions of the set bits in git's compressed bitmap. */
function bitsOf(bitmap: Buffer): Set<number> {
  const bits = new Set<number>();
  const word = (index: number): bigint => bitmap.readBigUInt64BE(8 + 8 * index);
  for (let index = 0, position = 0; index < bitmap.readUInt32BE(4);) {
    const marker = word(index++);
    const run = 64 * Number((marker >> 1n) & 0xffffffffn);
    if (position + run > bitmap.readUInt32BE(0) + 64) throw new RangeError('The bitmap overruns.');
    for (let bit = 0; marker & 1n && bit < run; bit++) bits.add(position + bit);
    position += run;
    for (let literals = Number(marker >> 33n); literals > 0; literals--, position += 64) {
      const literal = word(index++);
      for (let bit = 0; bit < 64; bit++) if ((literal >> BigInt(bit)) & 1n) bits.add(position + bit);
    }
  }
  return bits;
}

function parse(
  bytes: Buffer,
  idBytes: number,
  readShared: (id: string) => Buffer,
): { listed: Listed[]; meaning: string } {
  const version = bytes.readUInt32BE(4);
  if (bytes.toString('latin1', 0, 4) !== 'DIRC' || version < 2 || version > 4) throw new RangeError('Not an index.');
  const meaning = createHash('sha256');
  const listed: Listed[] = [];
  let [at, previous]: [number, Buffer] = [12, Buffer.alloc(0)];
  for (let count = bytes.readUInt32BE(8); count > 0; count--) {
    const start = at;
    const flags = bytes.readUInt16BE((at += STAT_BYTES + idBytes));
    const moreFlags = flags & EXTENDED ? bytes.readUInt16BE((at += 2)) : 0;
    at += 2;
    // From version 4 a name says how much of the one before it to drop, and then goes on from there.
    let dropped = version === 4 ? -1 : previous.length;
    for (let more = version === 4; more; more = bytes.readUInt8(at++) > 127)
      dropped = (dropped + 1) * 128 + (bytes.readUInt8(at) & 127);
    const end = bytes.indexOf(0, at);
    const name = Buffer.concat([previous.subarray(0, previous.length - dropped), bytes.subarray(at, end)]);
    if (end < 0 || Math.min(name.length, 0xfff) !== (flags & 0xfff)) throw new RangeError('Not an index.');
    at = version === 4 ? end + 1 : start + Math.ceil((end + 1 - start) / 8) * 8;
    previous = name;
    const mode = bytes.readUInt32BE(start + MODE_OFFSET);
    const id = bytes.toString('hex', start + STAT_BYTES, start + STAT_BYTES + idBytes);
    meaning.update(`${mode} ${id} ${flags & STAGE} ${moreFlags} ${name}\0`);
    listed.push({ path: name.toString().normalize('NFC'), isCheckedOut: !(moreFlags & SKIP_WORKTREE) });
  }
  let shared: Listed[] = [];
  for (; at < bytes.length - idBytes; at += 8 + bytes.readUInt32BE(at + 4)) {
    const id = bytes.toString('hex', at + 8, at + 8 + idBytes);
    if (bytes.toString('latin1', at, at + 4) !== 'link' || /^0+$/.test(id)) continue;
    // A split index lists only what differs from a shared one, and which of that one's entries are gone.
    const gone = bytes.readUInt32BE(at + 4) > idBytes ? bitsOf(bytes.subarray(at + 8 + idBytes)) : new Set();
    const base = parse(readShared(id), idBytes, () => Buffer.alloc(0));
    shared = base.listed.filter((_, position) => !gone.has(position));
    meaning.update(`${id} ${[...gone]}`);
  }
  if (at !== bytes.length - idBytes) throw new RangeError('Not an index.');
  return { listed: [...shared, ...listed], meaning: meaning.digest('hex') };
}

/** Nothing, if it is not a whole index. `readShared` gives the file `sharedindex.ID` beside it. */
export function parseIndex(bytes: Buffer, readShared: (id: string) => Buffer): GitIndex | undefined {
  // The file does not say whether its object ids are SHA-1 or SHA-256; only one of them fits.
  for (const idBytes of [20, 32]) {
    try {
      const { listed, meaning } = parse(bytes, idBytes, readShared);
      return { paths: listed.flatMap(({ path, isCheckedOut }) => (path && isCheckedOut ? path : [])), meaning };
    } catch {
      continue;
    }
  }
  return undefined;
}
