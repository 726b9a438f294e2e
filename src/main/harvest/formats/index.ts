import type { HarvestFormat } from '../../../shared/harvest.ts';
import type { Key } from '../key.ts';
import type { TypedValue, Value } from '../types/value.ts';
import { encoderOf } from './byte-writer.ts';
import { csvHeader, csvRow, typedCsvRow } from './csv.ts';
import { jsonLines, typedJsonLine } from './jsonl.ts';
import { respCommands } from './resp.ts';
import { tabSeparated, typedTsvLine } from './tsv.ts';

/** Each piece is valid only until the next is asked for. */
type Encoder<Kind> = (keys: Key[], values: Kind[]) => Iterable<Buffer>;

interface Format {
  extension: string;
  /** Begins the final file. */
  header?(allTypes: boolean): string;
  /** A format that has none always reads all types. */
  encode?: Encoder<Buffer>;
  encodeTyped: Encoder<TypedValue>;
}

export const FORMATS = {
  tsv: { extension: 'res', encode: tabSeparated, encodeTyped: encoderOf(typedTsvLine) },
  jsonl: { extension: 'jsonl', encode: jsonLines, encodeTyped: encoderOf(typedJsonLine) },
  csv: { extension: 'csv', header: csvHeader, encode: encoderOf(csvRow), encodeTyped: encoderOf(typedCsvRow) },
  resp: { extension: 'resp', encodeTyped: encoderOf(respCommands) },
} satisfies Record<HarvestFormat, Format>;

/** How a job writes its values. */
export interface Shape {
  format: HarvestFormat;
  allTypes: boolean;
}

export function headerOf({ format, allTypes }: Shape): Buffer {
  return Buffer.from((FORMATS[format] as Format).header?.(allTypes) ?? '');
}

export function encode({ format, allTypes }: Shape, keys: Key[], values: Value[]): Iterable<Buffer> {
  const { encode, encodeTyped }: Format = FORMATS[format];
  return allTypes ? encodeTyped(keys, values as TypedValue[]) : encode!(keys, values as Buffer[]);
}
