import { isUtf8 } from 'node:buffer';

/** A key is bytes. One that is UTF-8 travels as a string, which is several times faster. */
export type Key = string | Buffer;

const ESCAPES: Record<string, string> = { '\\': '\\\\', '\t': '\\t', '\r': '\\r', '\n': '\\n' };
const UNESCAPES = Object.fromEntries(Object.entries(ESCAPES).map(([plain, escaped]) => [escaped, plain]));

/** A key as one line of the job's own list. Lines are Latin-1 strings, with one character for each byte. */
export function lineOf(bytes: string): string {
  return bytes.replace(/[\\\t\r\n]/g, (special) => ESCAPES[special]!);
}

export function keyOf(line: string): Key {
  const bytes = Buffer.from(
    line.replace(/\\./g, (escaped) => UNESCAPES[escaped]!),
    'latin1',
  );
  return isUtf8(bytes) ? bytes.toString() : bytes;
}

export function bytesOf(key: Key): Buffer {
  return typeof key === 'string' ? Buffer.from(key) : key;
}
