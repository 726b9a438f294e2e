import { entriesOf, type TypedValue } from '../types/value.ts';
import { type ByteWriter, type Escapes, escapesBy } from './byte-writer.ts';

/** Begins a cell of a table that holds Base64, or JSON whose strings are. */
export const BASE64_MARK = 'base64:';

/** Writes values as JSON. `embed` escapes that once more, for JSON that stands in a cell of a table. */
export class JsonWriter {
  private readonly escapes: Escapes;
  private readonly quote: string;

  constructor(private readonly embed: (json: string) => string = (json) => json) {
    this.escapes = escapesBy((character) => embed(JSON.stringify(character).slice(1, -1)));
    this.quote = embed('"');
  }

  string(out: ByteWriter, bytes: Buffer, isText: boolean): void {
    out.ascii(this.quote);
    if (isText) out.escaped(bytes, this.escapes);
    else out.base64(bytes);
    out.ascii(this.quote);
  }

  /** A hash is an object, and the other collections are arrays. Unless all of it is text, every string is Base64. */
  *collection(out: ByteWriter, { type, pages, isText }: TypedValue): Generator<void> {
    let comma = '';
    out.ascii(type === 'hash' ? '{' : '[');
    for (const page of pages) {
      out.ascii(comma);
      comma = ',';
      if (type === 'stream') this.entries(out, page, isText);
      else if (type === 'zset') this.scored(out, page, isText);
      else this.strings(out, page, isText, type === 'hash' ? ':' : ',');
      yield;
    }
    out.ascii(type === 'hash' ? '}' : ']');
  }

  /** `inPair` stands between the first and the second, the third and the fourth, and so on; a comma elsewhere. */
  strings(out: ByteWriter, items: Buffer[], isText: boolean, inPair = ','): void {
    for (let at = 0; at < items.length; at++) {
      if (at > 0) out.ascii(at % 2 === 1 ? inPair : ',');
      this.string(out, items[at]!, isText);
    }
  }

  private scored(out: ByteWriter, items: Buffer[], isText: boolean): void {
    const [member, score] = [this.embed('{"member":'), this.embed(',"score":')];
    for (let at = 0; at < items.length; at += 2) {
      const written = items[at + 1]!.toString('latin1');
      out.ascii(at > 0 ? `,${member}` : member);
      this.string(out, items[at]!, isText);
      // JSON has no number for "inf" and "-inf".
      out.ascii(`${score}${Number.isFinite(Number(written)) ? Number(written) : this.embed(`"${written}"`)}}`);
    }
  }

  /** An entry may have a field twice, so its fields are pairs and no object. */
  private entries(out: ByteWriter, page: Buffer[], isText: boolean): void {
    let comma = '';
    for (const { id, fields } of entriesOf(page)) {
      out.ascii(this.embed(`${comma}{"id":"${String(id)}","fields":[`));
      comma = ',';
      for (let at = 0; at < fields.length; at += 2) {
        out.ascii(at > 0 ? ',[' : '[');
        this.strings(out, fields.slice(at, at + 2), isText);
        out.ascii(']');
      }
      out.ascii(']}');
    }
  }
}
