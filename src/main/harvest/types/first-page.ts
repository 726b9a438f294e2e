import type { Key } from '../key.ts';
import { isItems, isLastCursor, isScanPage } from './node-link.ts';
import type { ValueType } from './value.ts';

const PAGE_BYTES = 2 ** 16;
/** Most collections have fewer than `most` members, and so take one command. The first is small: members may be huge. */
export const FIRST_PAGE_MEMBERS = { least: 4, most: 256 };

export function membersThatFit(itemBytes: number): number {
  const { least, most } = FIRST_PAGE_MEMBERS;
  return Math.max(least, Math.min(most, Math.floor(PAGE_BYTES / itemBytes)));
}

/** A stream has more to it than its entries, and is always read as a long value. */
export type PagedType = Exclude<ValueType, 'stream'>;

interface FirstPage {
  /** None if the key is not there. */
  items: Buffer[];
  isAll: boolean;
}

interface Question {
  command(key: Key, members: number): Key[];
  /** Nothing if the reply has another shape. */
  page(reply: unknown, members: number): FirstPage | undefined;
}

const byScan = (name: string): Question => ({
  command: (key, members) => [name, key, '0', 'COUNT', String(members)],
  page: (reply) => (isScanPage(reply) ? { items: reply[1], isAll: isLastCursor(reply[0]) } : undefined),
});

const byRank = (name: string, width: number, ...options: string[]): Question => ({
  command: (key, members) => [name, key, '0', String(members), ...options],
  page: (reply, members) => (isItems(reply) ? { items: reply, isAll: reply.length <= members * width } : undefined),
});

export const FIRST_PAGES: Record<PagedType, Question> = {
  string: {
    command: (key) => ['GET', key],
    page: (reply) => (reply instanceof Buffer ? { items: [reply], isAll: true } : undefined),
  },
  hash: byScan('HSCAN'),
  set: byScan('SSCAN'),
  list: byRank('LRANGE', 1),
  zset: byRank('ZRANGE', 2, 'WITHSCORES'),
};
