import { createReadStream } from 'node:fs';
import { addAbortSignal } from 'node:stream';
import { HARVEST_LIMITS } from '../../shared/harvest.ts';
import { messageOf, ProblemError } from '../../shared/problem.ts';
import { keyTooLong, unreadableKeys } from '../../shared/texts/harvest-problems.ts';
import { lineOf } from './key.ts';

const BLOCK_BYTES = 65_536;
const UTF16_MARKS: Record<string, string> = { '\xff\xfe': 'utf-16le', '\xfe\xff': 'utf-16be' };
const UTF8_MARK = '\xef\xbb\xbf';
const NEEDS_CLEANING = /[\\\t\r]|\n[\n \xef]|^[\n \xef]/;

/** Gathers a pipe's driblets into blocks. */
async function* inBlocks(input: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let parts: Buffer[] = [];
  let size = 0;
  for await (const part of input) {
    parts.push(part);
    if ((size += part.length) < BLOCK_BYTES) continue;
    yield parts.length === 1 ? part : Buffer.concat(parts);
    [parts, size] = [[], 0];
  }
  yield Buffer.concat(parts);
}

function cleaned(lines: string): string {
  if (!NEEDS_CLEANING.test(lines)) return lines;
  return (
    lines
      // A mark may begin any line of a list that was joined from several files.
      .replace(new RegExp(`(?<=^|\n)${UTF8_MARK}`, 'g'), '')
      .replace(/(?<!\r)\r+\n/g, '\n')
      .replace(/(?<=^|\n)[ \t]*\n/g, '')
      .replace(/[\\\t\r]/g, lineOf)
  );
}

/**
 * Turns a user's key file into blocks of whole lines in the form of `lineOf`. Keys are bytes, so nothing is decoded
 * unless the file is marked as UTF-16, as PowerShell writes it.
 */
export async function* parseKeys(input: AsyncIterable<Buffer>): AsyncGenerator<string> {
  let decoder: TextDecoder | undefined;
  let endsLinesWithCr: boolean | undefined;
  let rest = '';
  for await (const block of inBlocks(input)) {
    const encoding = endsLinesWithCr === undefined && UTF16_MARKS[block.toString('latin1', 0, 2)];
    if (encoding) decoder = new TextDecoder(encoding);
    const bytes = (decoder ? Buffer.from(decoder.decode(block, { stream: true })) : block).toString('latin1');
    endsLinesWithCr ??= !bytes.includes('\n') && bytes.slice(0, -1).includes('\r');
    const lines = rest + (endsLinesWithCr ? bytes.replaceAll('\r', '\n') : bytes);
    const end = lines.lastIndexOf('\n') + 1;
    rest = lines.slice(end);
    if (Math.max(rest.length, lines.indexOf('\n')) > HARVEST_LIMITS.keyBytes) throw new ProblemError(keyTooLong());
    yield cleaned(lines.slice(0, end));
  }
  yield cleaned(`${rest}\n`);
}

export async function* keysFromFile(file: string, signal: AbortSignal): AsyncGenerator<string> {
  try {
    yield* parseKeys(addAbortSignal(signal, file === '-' ? process.stdin : createReadStream(file)));
  } catch (error) {
    throw error instanceof ProblemError || signal.aborted
      ? error
      : new ProblemError(unreadableKeys(file, messageOf(error)));
  }
}
