import { isUtf8 } from 'node:buffer';

export const VALUE_TYPES = ['string', 'hash', 'list', 'set', 'zset', 'stream'] as const;
export type ValueType = (typeof VALUE_TYPES)[number];

/**
 * A value's items, a page at a time, so that a huge one is never in memory whole. It can be gone through again.
 * A hash has field and value by turns, a sorted set member and score, and a stream the form of `entriesOf`.
 */
export type Pages = Iterable<Buffer[]>;

export interface ConsumerGroup {
  name: Buffer;
  lastDeliveredId: string;
  entriesRead?: number;
  consumers: Buffer[];
  /** Entries delivered and not acknowledged, in fours: id, consumer, time of delivery, number of deliveries. */
  pending: Pages;
}

export interface StreamState {
  lastId: string;
  /** Servers before Redis 7 keep neither. */
  entriesAdded?: number;
  maxDeletedId?: string;
  groups: ConsumerGroup[];
}

/** What `--all-types` reads of a key. */
export interface TypedValue {
  type: ValueType;
  pages: Pages;
  /** Whether every string in it is UTF-8. */
  isText: boolean;
  bytes: number;
  /** By this computer's clock. */
  readAt: number;
  ttlMs?: number;
  /** A hash's fields that expire by themselves, in pairs: field, time of expiry. */
  fieldExpiries?: Pages;
  stream?: StreamState;
}

/** A string as MGET gives it, or a key of any type. One job has only one of the two. */
export type Value = Buffer | TypedValue;

export const sizeOf = (value: Value): number => ('pages' in value ? value.bytes : value.length);

/** The bytes of a value whose type is `string`. */
export const onlyItem = ({ pages }: TypedValue): Buffer => [...pages][0]![0]!;

export function totalBytes(items: Buffer[]): number {
  let bytes = 0;
  for (const item of items) bytes += item.length;
  return bytes;
}

export const areText = (items: Buffer[]): boolean => items.every((item) => isUtf8(item));

export const numberItem = (number: number): Buffer => Buffer.from(String(number));

/** A stream's page holds, for each entry: its id, how many items follow, then field and value by turns. */
export function* entriesOf(page: Buffer[]): Generator<{ id: Buffer; fields: Buffer[] }> {
  for (let at = 0; at < page.length;) {
    const end = at + 2 + Number(String(page[at + 1]));
    yield { id: page[at]!, fields: page.slice(at + 2, end) };
    at = end;
  }
}
