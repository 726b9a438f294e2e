import { isUtf8 } from 'node:buffer';
import { bytesOf, type Key } from '../key.ts';
import { onlyItem, type TypedValue } from '../types/value.ts';
import { type ByteWriter, escapesBy } from './byte-writer.ts';
import { BASE64_MARK, JsonWriter } from './json-writer.ts';

/** Without the byte order mark, Excel takes the file for the system's old encoding, such as Shift JIS. */
export const csvHeader = (allTypes: boolean): string => `\ufeffkey,${allTypes ? 'type,value,ttlMs' : 'value'}\r\n`;

const doubleQuotes = (words: string): string => words.replaceAll('"', '""');
const ESCAPES = escapesBy(doubleQuotes);
const json = new JsonWriter(doubleQuotes);

/** How a cell begins decides how it is taken. */
const TELLING_BYTES = 256;
const FORMULA = /^[\t\r\n]|^\s*([=+\-@＝＋－＠]|$(?<=\s))/;
/** Such as 007, 1e5, 1-2, 12:30 or twenty digits, which would be shown and saved as something else. */
const NUMBER_OR_DATE = /^\s*[.(]?\d[\d\s.,:/%)eE+-]*$/;
const SHOWN_AS_IT_IS = /^(?=.{1,11}$)(0|[1-9]\d*)(\.\d*[1-9])?$/;

/** An apostrophe makes a spreadsheet take what follows as text. One is also put before the marks, to be undone. */
function needsApostrophe(bytes: Buffer): boolean {
  const start = bytes.toString('utf8', 0, TELLING_BYTES);
  if (FORMULA.test(start) || start.startsWith("'") || start.startsWith(BASE64_MARK)) return true;
  return NUMBER_OR_DATE.test(start) && !SHOWN_AS_IT_IS.test(start);
}

/** Every cell is quoted, so that none falls apart where a semicolon is the separator. */
function putCell(out: ByteWriter, bytes: Buffer): void {
  out.ascii('"');
  if (!isUtf8(bytes) || bytes.includes(0)) {
    out.ascii(BASE64_MARK);
    out.base64(bytes);
  } else {
    if (needsApostrophe(bytes)) out.ascii("'");
    out.escaped(bytes, ESCAPES);
  }
  out.ascii('"');
}

export function csvRow(out: ByteWriter, key: Key, value: Buffer): void {
  putCell(out, bytesOf(key));
  out.ascii(',');
  putCell(out, value);
  out.ascii('\r\n');
}

export function* typedCsvRow(out: ByteWriter, key: Key, value: TypedValue): Generator<void> {
  putCell(out, bytesOf(key));
  out.ascii(`,${value.type},`);
  if (value.type === 'string') putCell(out, onlyItem(value));
  else {
    out.ascii(value.isText ? '"' : `"${BASE64_MARK}`);
    yield* json.collection(out, value);
    out.ascii('"');
  }
  out.ascii(`,${value.ttlMs ?? ''}\r\n`);
}
