import type { Key } from '../key.ts';

const PIECE_BYTES = 2 ** 20;
const SLICE_BYTES = 3 * 2 ** 14;
/** Up to this length a loop is faster than a call into Node. */
const SHORT_BYTES = 64;
const LONGEST_ESCAPE = 8;

/** For each byte, what is written in its place; nothing if it stands for itself. */
export type Escapes = (string | undefined)[];

export function escapesBy(escape: (character: string) => string): Escapes {
  return Array.from({ length: 256 }, (_, byte) => {
    const character = String.fromCharCode(byte);
    return byte > 0x7f || escape(character) === character ? undefined : escape(character);
  });
}

/** Gathers output in one buffer, with no string made of each item. */
export class ByteWriter {
  private buffer = Buffer.allocUnsafe(SLICE_BYTES);
  private length = 0;

  get isFull(): boolean {
    return this.length >= PIECE_BYTES;
  }

  /** What was written. It is valid until the next write. */
  take(): Buffer {
    const piece = this.buffer.subarray(0, this.length);
    this.length = 0;
    return piece;
  }

  ascii(words: string): void {
    const buffer = this.room(words.length);
    for (let index = 0; index < words.length; index++) buffer[this.length++] = words.charCodeAt(index);
  }

  raw(bytes: Key): void {
    if (typeof bytes === 'string') {
      this.length += this.room(3 * bytes.length).write(bytes, this.length);
      return;
    }
    const buffer = this.room(bytes.length);
    if (bytes.length > SHORT_BYTES) buffer.set(bytes, this.length);
    else for (let index = 0; index < bytes.length; index++) buffer[this.length + index] = bytes[index]!;
    this.length += bytes.length;
  }

  escaped(bytes: Buffer, escapes: Escapes): void {
    for (let start = 0; start < bytes.length; start += SLICE_BYTES) {
      const end = Math.min(bytes.length, start + SLICE_BYTES);
      const buffer = this.room(LONGEST_ESCAPE * (end - start));
      let at = this.length;
      for (let index = start; index < end; index++) {
        const escape = escapes[bytes[index]!];
        if (escape === undefined) buffer[at++] = bytes[index]!;
        else for (let part = 0; part < escape.length; part++) buffer[at++] = escape.charCodeAt(part);
      }
      this.length = at;
    }
  }

  base64(bytes: Buffer): void {
    this.room(Math.ceil(bytes.length / 3) * 4);
    for (let at = 0; at < bytes.length; at += SLICE_BYTES)
      this.length += this.buffer.write(bytes.toString('base64', at, at + SLICE_BYTES), this.length, 'latin1');
  }

  private room(bytes: number): Buffer {
    if (this.length + bytes > this.buffer.length) {
      const larger = Buffer.allocUnsafe(
        Math.max(this.length + bytes + SLICE_BYTES, Math.floor(1.5 * this.buffer.length)),
      );
      this.buffer.copy(larger, 0, 0, this.length);
      this.buffer = larger;
    }
    return this.buffer;
  }
}

/** Writes one key. It yields wherever the output may be cut, so that a huge value is never in memory whole. */
export type KeyWriter<Value> = (out: ByteWriter, key: Key, value: Value) => Iterable<void> | void;

export function encoderOf<Value>(write: KeyWriter<Value>): (keys: Key[], values: Value[]) => Iterable<Buffer> {
  return function* (keys, values) {
    const out = new ByteWriter();
    for (let index = 0; index < keys.length; index++) {
      const steps = write(out, keys[index]!, values[index]!)?.[Symbol.iterator]();
      do if (out.isFull) yield out.take();
      while (steps && !steps.next().done);
    }
    yield out.take();
  };
}
