import type { Key } from '../key.ts';
import { fieldExpiriesOf, fieldTtlCommand, isFieldTtls } from './field-expiry.ts';
import { readList } from './long-list.ts';
import { isItems, isLastCursor, isNumber, isScanPage } from './node-link.ts';
import { changedWhileRead, type Pager } from './pager.ts';
import { DistinctPages, type Spool, SpooledPages } from './spool.ts';
import { hasTextNames, readStream } from './stream.ts';
import { entriesOf, type Pages, type TypedValue, type ValueType } from './value.ts';

export type CollectionType = Exclude<ValueType, 'string'>;

const LENGTH_COMMANDS = { hash: 'HLEN', list: 'LLEN', set: 'SCARD', zset: 'ZCARD', stream: 'XLEN' };
/** A scan misses no member that stays. Reading by rank would miss one whose score falls meanwhile. */
const SCAN_COMMANDS = { hash: 'HSCAN', set: 'SSCAN', zset: 'ZSCAN' };

const widthOf = (type: CollectionType): number => (type === 'hash' || type === 'zset' ? 2 : 1);

function membersIn(pages: Pages, type: CollectionType): number {
  let members = 0;
  for (const page of pages) members += type === 'stream' ? [...entriesOf(page)].length : page.length / widthOf(type);
  return members;
}

export interface LongKey {
  key: Key;
  type: CollectionType;
  /** Its first items, by which to size the pages. */
  sample: Buffer[];
}

async function* scan(key: Key, type: keyof typeof SCAN_COMMANDS, pager: Pager): AsyncGenerator<Buffer[]> {
  for (let cursor: Key = '0'; ;) {
    const question: Key[] = [SCAN_COMMANDS[type], key, cursor, 'COUNT', String(pager.count)];
    const [next, items] = await pager.ask(question, isScanPage);
    if (items.length > 0) yield items;
    if (isLastCursor(next)) return void (pager.isInDoubt ||= items.length === 0);
    cursor = next;
    pager.fit(items, items.length / widthOf(type));
  }
}

/** A sorted set that fits in one page comes in its order, which a scan would not keep. */
async function* inOrderOrScanned(key: Key, members: number, pager: Pager): AsyncGenerator<Buffer[]> {
  const { count } = pager;
  const items = members <= count && (await pager.ask(['ZRANGE', key, '0', String(count), 'WITHSCORES'], isItems));
  if (items && items.length <= 2 * count) yield items;
  else yield* scan(key, 'zset', pager);
}

/** Reads a collection in pages, into the spool. Nothing if it went meanwhile. Throws a `Failure`. */
export async function readLongValue(
  { key, type, sample }: LongKey,
  tools: { pager: Pager; spool: Spool; withFieldExpiries: boolean },
): Promise<TypedValue | undefined> {
  const { pager, spool } = tools;
  const length = (): Promise<number> => pager.ask([LENGTH_COMMANDS[type], key], isNumber);
  const lengthBefore = await length();
  pager.fit(sample, sample.length / widthOf(type));
  let pages = new SpooledPages(spool);
  const more: Pick<TypedValue, 'stream' | 'fieldExpiries'> = {};
  if (type === 'stream') more.stream = await readStream(key, pager, pages, spool);
  else if (type === 'list') await readList(key, pager, pages);
  else {
    pages = new DistinctPages(spool, widthOf(type), lengthBefore);
    const expiries = type === 'hash' && tools.withFieldExpiries && new DistinctPages(spool, 2, lengthBefore);
    for await (const items of type === 'zset' ? inOrderOrScanned(key, lengthBefore, pager) : scan(key, type, pager)) {
      pages.add(items);
      if (expiries) expiries.add(fieldExpiriesOf(items, await pager.ask(fieldTtlCommand(key, items), isFieldTtls)));
    }
    pages.flush();
    if (expiries && expiries.bytes > 0) (more.fieldExpiries = expiries).flush();
  }
  // A key that goes in the middle looks like one that has ended.
  const ttl = await pager.ask(['PTTL', key], isNumber);
  const readAt = Date.now();
  const isEmpty = type !== 'stream' && pages[Symbol.iterator]().next().done;
  if (ttl === -2 || isEmpty) return undefined;
  if (pager.isInDoubt && membersIn(pages, type) < Math.min(lengthBefore, await length())) throw changedWhileRead();
  const isText = pages.isText && (!more.stream || hasTextNames(more.stream));
  return { type, pages, isText, bytes: pages.bytes, readAt, ttlMs: ttl < 0 ? undefined : ttl, ...more };
}
