import { isUtf8 } from 'node:buffer';
import type { HarvestFormat } from '../../shared/harvest.ts';
import type { Key } from './key.ts';

const TAB = 0x09;
const LF = 0x0a;
const CR = 0x0d;
const BACKSLASH = 0x5c;
/** For each byte, the letter that follows the backslash; 0 if it stands for itself. */
const ESCAPE_LETTERS = new Uint8Array(256);
for (const [special, letter] of ['\\\\', '\tt', '\rr', '\nn'])
  ESCAPE_LETTERS[special!.charCodeAt(0)] = letter!.charCodeAt(0);

/** Escaped as JSON, more than this might not fit in a string. */
const MOST_TEXT_BYTES = 64 * 2 ** 20;
const BASE64_PIECE_BYTES = 3 * 2 ** 20;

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

function tabSeparated(keys: Key[], values: Buffer[]): Iterable<Buffer> {
  let most = 0;
  for (let index = 0; index < keys.length; index++) most += 3 * keys[index]!.length + 2 * values[index]!.length + 2;
  if (scratch.length < most) scratch = Buffer.allocUnsafe(most);
  return [scratch.subarray(0, putPlainLines(scratch, keys, values) ?? putEscapedLines(scratch, keys, values))];
}

function* jsonLines(keys: Key[], values: Buffer[]): Iterable<Buffer> {
  let lines = '';
  for (let index = 0; index < keys.length; index++) {
    const [key, value] = [keys[index]!, values[index]!];
    lines += typeof key === 'string' ? `{"key":${JSON.stringify(key)}` : `{"keyBase64":"${key.toString('base64')}"`;
    if (value.length <= MOST_TEXT_BYTES && isUtf8(value)) {
      lines += `,"value":${JSON.stringify(value.toString())}}\n`;
    } else {
      lines += ',"valueBase64":"';
      for (let at = 0; at < value.length; at += BASE64_PIECE_BYTES) {
        if (at > 0) yield Buffer.from(lines);
        lines = (at > 0 ? '' : lines) + value.toString('base64', at, at + BASE64_PIECE_BYTES);
      }
      lines += '"}\n';
    }
    if (lines.length < BASE64_PIECE_BYTES) continue;
    yield Buffer.from(lines);
    lines = '';
  }
  yield Buffer.from(lines);
}

interface Format {
  extension: string;
  /** Each piece is valid only until the next is asked for. */
  encode(keys: Key[], values: Buffer[]): Iterable<Buffer>;
}

export const FORMATS: Record<HarvestFormat, Format> = {
  tsv: { extension: 'res', encode: tabSeparated },
  jsonl: { extension: 'jsonl', encode: jsonLines },
};
