import { bytesOf, type Key, lineOf } from '../key.ts';
import { onlyItem, type TypedValue } from '../types/value.ts';
import { type ByteWriter, escapesBy } from './byte-writer.ts';
import { BASE64_MARK, JsonWriter } from './json-writer.ts';

const TAB = 0x09;
const LF = 0x0a;
const CR = 0x0d;
const BACKSLASH = 0x5c;
/** For each byte, the letter that follows the backslash; 0 if it stands for itself. */
const ESCAPE_LETTERS = new Uint8Array(256);
for (const [special, letter] of ['\\\\', '\tt', '\rr', '\nn'])
  ESCAPE_LETTERS[special!.charCodeAt(0)] = letter!.charCodeAt(0);

let scratch = Buffer.alloc(0);

function putBytes(out: Buffer, at: number, bytes: Buffer): number {
  for (let index = 0, end = bytes.length; index < end; index++) {
    const byte = bytes[index]!;
    const letter = ESCAPE_LETTERS[byte]!;
    if (letter !== 0) out[at++] = BACKSLASH;
    out[at++] = letter || byte;
  }
  return at;
}

function putKey(out: Buffer, start: number, key: Key): number {
  if (typeof key !== 'string') return putBytes(out, start, key);
  for (let index = 0; index < key.length; index++) {
    const code = key.charCodeAt(index);
    if (code > 0x7f || ESCAPE_LETTERS[code] !== 0) return putBytes(out, start, Buffer.from(key));
    out[start + index] = code;
  }
  return start + key.length;
}

function putEscapedLines(out: Buffer, keys: Key[], values: Buffer[]): number {
  let at = 0;
  for (let index = 0; index < keys.length; index++) {
    at = putKey(out, at, keys[index]!);
    out[at++] = TAB;
    at = putBytes(out, at, values[index]!);
    out[at++] = LF;
  }
  return at;
}

/**
 * Copies the values whole and then searches them all at once, which is five times faster than looking at each byte.
 * The separators go in last, so that the search does not meet them. Returns nothing if anything needs an escape.
 */
function putPlainLines(out: Buffer, keys: Key[], values: Buffer[]): number | undefined {
  const separators = new Uint32Array(2 * keys.length);
  let at = 0;
  for (let index = 0; index < keys.length; index++) {
    const value = values[index]!;
    at = separators[2 * index] = putKey(out, at, keys[index]!);
    out[at++] = 0;
    out.set(value, at);
    at = separators[2 * index + 1] = at + value.length;
    out[at++] = 0;
  }
  const lines = out.subarray(0, at);
  if ([BACKSLASH, TAB, CR, LF].some((special) => lines.includes(special))) return undefined;
  for (let index = 0; index < separators.length; index++) out[separators[index]!] = index % 2 === 0 ? TAB : LF;
  return at;
}

export function tabSeparated(keys: Key[], values: Buffer[]): Iterable<Buffer> {
  let most = 0;
  for (let index = 0; index < keys.length; index++) most += 3 * keys[index]!.length + 2 * values[index]!.length + 2;
  if (scratch.length < most) scratch = Buffer.allocUnsafe(most);
  return [scratch.subarray(0, putPlainLines(scratch, keys, values) ?? putEscapedLines(scratch, keys, values))];
}

const ESCAPES = escapesBy(lineOf);
const json = new JsonWriter(lineOf);

export function* typedTsvLine(out: ByteWriter, key: Key, value: TypedValue): Generator<void> {
  out.escaped(bytesOf(key), ESCAPES);
  out.ascii(`\t${value.type}\t`);
  if (value.type === 'string') out.escaped(onlyItem(value), ESCAPES);
  else {
    if (!value.isText) out.ascii(BASE64_MARK);
    yield* json.collection(out, value);
  }
  out.ascii(`\t${value.ttlMs ?? ''}\n`);
}
