import type { StatementSyncInstance } from '@photostructure/sqlite';
import type { Database } from '../../platform/database.ts';
import { type FoldedUnits, kindOf, UNSPACED } from './fold.ts';

/*
 * Finds the programmes that may hold a word. FTS5's trigram index misses two-character words, which Japanese is
 * full of, and takes several times as long to build. Here every character, every pair and every ASCII triple has a
 * list of programmes. Pairs and triples are hashed, so a hit must be checked against the text; a miss is certain.
 * From format 2 on, so do short words, the first and last letters of longer ones, and whole titles: "art" is inside
 * too many other words to check them all.
 *
 * Lists are written in segments, to bound memory, and packed into pages: SLOTS lengths, then the lists themselves.
 */

export const TITLE = 0;
export const DESCRIPTION = 1;
export type Field = typeof TITLE | typeof DESCRIPTION;

const KEYS = 1 << 18;
const PAGES = 4096;
const SLOTS = KEYS / PAGES;
const SEGMENT_ROWS = 0xffff;
const SEGMENT_GRAMS = 5_000_000;
/** More than the grams of one programme, whose text is capped. */
const HEADROOM = 1_000_000;
const MAX_GRAMS_READ = 4;
const RECENT_KEPT = 24;

export const GRAM_TABLE = 'CREATE TABLE grams (page INTEGER, base INTEGER, lists BLOB, PRIMARY KEY (page, base))';

const single = (a: number): number => a;
const pair = (a: number, b: number): number => 0x10000 | (Math.imul((a << 16) | b, 0x9e3779b1) >>> 16);
const triple = (a: number, b: number, c: number): number => pair(0xd800 | a, (b << 7) | c);
const keyOf = (gram: number, field: Field): number => gram * 2 + field;

const [SHORT_WORD, HEAD, TAIL] = [1, 2, 3];
/** Two hashes of a title, as one may be shared with a common gram. */
const NAME_SALTS = [4, 5];
const EDGE_LENGTH = 4;

/** Shares the keys of single characters beyond Latin, which a guide full of Latin words has little use for. */
function hashed(salt: number, units: ArrayLike<number>, from: number, to: number): number {
  let hash = Math.imul(salt, 0x85ebca6b);
  for (let at = from; at < to; at++)
    if (units[at] !== 0x20) hash = Math.imul(hash ^ units[at]!, 0x9e3779b1) ^ (hash >>> 15);
  return 0x100 + ((hash >>> 8) % 0xff00);
}

function scatter(keys: Uint32Array, rowEnds: number[], next: Uint32Array, packed: Uint16Array): void {
  for (let row = 0, at = 0; row < rowEnds.length; row++) {
    for (const end = rowEnds[row]!; at < end; at++) packed[next[keys[at]!]!++] = row;
  }
}

export class GramWriter {
  private readonly keys = new Uint32Array(SEGMENT_GRAMS + HEADROOM);
  private readonly rowEnds: number[] = [];
  /** For each key, in one word to spare the cache: the last row of the segment that had it, plus 1, and its count. */
  private readonly tallies = new Int32Array(KEYS);
  private used = 0;
  private base = 0;

  constructor(private readonly database: Database) {}

  /** Adds folded text to the current row. Rows count from 0. */
  add(text: FoldedUnits, field: Field): void {
    const { units } = text;
    const row = this.rowEnds.length + 1;
    if (field === TITLE)
      for (const salt of NAME_SALTS) this.note(keyOf(hashed(salt, units, 0, units.length), field), row);
    this.addEdges(text, field, row);
    for (let at = 0, a = 0, b = 0; at < units.length; at++) {
      const c = units[at]!;
      this.note(keyOf(single(c), field), row);
      if (b > 0x20 && c > 0x20) {
        this.note(keyOf(pair(b, c), field), row);
        if (a > 0x20 && (a | b | c) < 0x80) this.note(keyOf(triple(a, b, c), field), row);
      }
      a = b;
      b = c;
    }
  }

  endRow(): void {
    this.rowEnds.push(this.used);
    if (this.rowEnds.length === SEGMENT_ROWS || this.used >= SEGMENT_GRAMS) this.flush();
  }

  flush(): void {
    const { keys, tallies } = this;
    const packed = new Uint16Array(KEYS + this.used);
    const next = new Uint32Array(KEYS);
    const pageStarts = [0];
    for (let page = 0, end = 0; page < PAGES; page++) {
      const header = end;
      end += SLOTS;
      for (let slot = 0; slot < SLOTS; slot++) {
        const key = slot * PAGES + page;
        next[key] = end;
        end += packed[header + slot] = tallies[key]! & 0xffff;
      }
      pageStarts.push(end);
    }
    scatter(keys, this.rowEnds, next, packed);
    const insert = this.database.prepare('INSERT INTO grams VALUES (?, ?, ?)');
    for (let page = 0; page < PAGES; page++) {
      const lists = packed.subarray(pageStarts[page], pageStarts[page + 1]);
      if (lists.length > SLOTS)
        insert.run(page, this.base, Buffer.from(lists.buffer, lists.byteOffset, lists.byteLength));
    }
    this.base += this.rowEnds.splice(0).length;
    this.used = 0;
    tallies.fill(0);
  }

  private addEdges({ units, edges }: FoldedUnits, field: Field, row: number): void {
    for (let at = 0; at < units.length; at++) {
      const begins = edges[at];
      const ends = edges[at + 1];
      if (!(begins || ends) || kindOf(units[at]!) === UNSPACED) continue;
      const tail = at + 1 - EDGE_LENGTH;
      if (ends && tail >= 0) this.note(keyOf(hashed(TAIL, units, tail, at + 1), field), row);
      if (!begins) continue;
      for (let to = at + 1; to <= units.length && to <= at + EDGE_LENGTH && units[to - 1] !== 0x20; to++) {
        const salt = to === at + EDGE_LENGTH ? HEAD : SHORT_WORD;
        if (salt === HEAD || edges[to]) this.note(keyOf(hashed(salt, units, at, to), field), row);
      }
    }
  }

  private note(key: number, row: number): void {
    const tally = this.tallies[key]!;
    if (tally >>> 16 === row) return;
    this.tallies[key] = (row << 16) | ((tally & 0xffff) + 1);
    this.keys[this.used++] = key;
  }
}

const unitsOf = (word: string): number[] => Array.from({ length: word.length }, (_, at) => word.charCodeAt(at));

/** A few of the most telling grams of a folded word, wherever it stands. */
export function gramsOf(word: string, most = MAX_GRAMS_READ): number[] {
  const units = unitsOf(word);
  const grams = units.slice(1).flatMap((c, at) => {
    const [a, b] = [units[at - 1], units[at]!];
    if ((b | c) >= 0x80 || units.length === 2) return pair(b, c);
    return a !== undefined && a < 0x80 ? triple(a, b, c) : [];
  });
  if (grams.length < 2) grams.push(...units.slice(0, 2).map(single));
  const step = Math.max(1, (grams.length - 1) / (most - 1));
  return grams.slice(0, most).map((_, at) => grams[Math.round(at * step)]!);
}

/** The same for a word that must stand whole. */
export function gramsOfWhole(word: string): number[] {
  const units = unitsOf(word);
  const { length } = units;
  const [head, tail] = [units[0]!, units.at(-1)!].map((unit) => kindOf(unit) !== UNSPACED);
  const short = length < EDGE_LENGTH;
  const edges = [
    ...(head ? [hashed(short ? SHORT_WORD : HEAD, units, 0, Math.min(length, EDGE_LENGTH))] : []),
    ...(tail && !short ? [hashed(TAIL, units, length - EDGE_LENGTH, length)] : []),
  ];
  // The first and last grams say less than the edges do.
  const inner = edges.length === 2 ? gramsOf(word).slice(1, -1) : gramsOf(word, MAX_GRAMS_READ - edges.length);
  return [...edges, ...inner];
}

export function gramsOfName(name: string): number[] {
  return NAME_SALTS.map((salt) => hashed(salt, unitsOf(name), 0, name.length));
}

export class GramReader {
  private readonly read: StatementSyncInstance;
  /** One request looks for the same words several times over. */
  private readonly recent = new Map<string, Int32Array>();

  constructor(
    database: Database,
    private readonly rows: number,
  ) {
    this.read = database.prepare('SELECT base, lists FROM grams WHERE page = ?');
  }

  /** A bit for each row, set if its field may have all these grams. */
  rowsWith(grams: number[], field: Field): Int32Array {
    const asked = `${field} ${grams}`;
    if (this.recent.has(asked)) return this.recent.get(asked)!;
    let common = new Int32Array(Math.ceil(this.rows / 32)).fill(-1);
    for (const gram of grams) {
      const key = keyOf(gram, field);
      const narrowed = new Int32Array(common.length);
      for (const { base, lists } of this.read.all(key % PAGES) as { base: number; lists: Uint8Array }[]) {
        const page = new Uint16Array(lists.buffer, lists.byteOffset, lists.byteLength / 2);
        keepListed(common, narrowed, base, listIn(page, Math.floor(key / PAGES)));
      }
      common = narrowed;
      if (isEmpty(common)) break;
    }
    if (this.recent.size >= RECENT_KEPT) this.recent.clear();
    this.recent.set(asked, common);
    return common;
  }
}

export function isEmpty(bits: Int32Array): boolean {
  for (let block = 0; block < bits.length; block++) if (bits[block] !== 0) return false;
  return true;
}

function listIn(page: Uint16Array, slot: number): Uint16Array {
  const first = page.subarray(0, slot).reduce((sum, length) => sum + length, SLOTS);
  return page.subarray(first, first + page[slot]!);
}

function keepListed(from: Int32Array, into: Int32Array, base: number, list: Uint16Array): void {
  for (let at = 0; at < list.length; at++) {
    const row = base + list[at]!;
    into[row >> 5]! |= from[row >> 5]! & (1 << row);
  }
}
