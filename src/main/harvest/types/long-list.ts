import type { Key } from '../key.ts';
import { isItems } from './node-link.ts';
import { changedWhileRead, type Pager } from './pager.ts';
import type { SpooledPages } from './spool.ts';

const ANCHOR_ITEMS = 4;
/** How far around its old place the anchor is sought, in pages. */
const REACHES = [0, 1, 10];

/** Where `anchor` begins in `page`, nearest to `expected`. */
function placeOf(anchor: Buffer[], page: Buffer[], expected: number, reach: number): number | undefined {
  for (let distance = 0; distance <= reach; distance++) {
    for (const at of [expected - distance, expected + distance]) {
      if (anchor.every((item, index) => page[at + index]?.equals(item))) return at;
    }
  }
  return undefined;
}

/**
 * A list is read by index, and a push or a pop at its head shifts every index. So each page begins with the last items
 * of the one before, its anchor, which shows where to go on.
 */
export async function readList(key: Key, pager: Pager, pages: SpooledPages): Promise<void> {
  let anchor: Buffer[] = [];
  let next = 0;
  for (let misses = 0; misses < REACHES.length;) {
    const reach = REACHES[misses]! * pager.count;
    const [start, end] = [Math.max(0, next - anchor.length - reach), next + pager.count + reach];
    const page = await pager.ask(['LRANGE', key, String(start), String(end - 1)], isItems);
    const at = placeOf(anchor, page, next - anchor.length - start, reach);
    misses = at === undefined ? misses + 1 : 0;
    if (at === undefined) continue;
    pages.add(page.slice(at + anchor.length));
    next = start + page.length;
    if (next < end) return;
    anchor = page.slice(-ANCHOR_ITEMS);
    pager.fit(page, page.length);
  }
  throw changedWhileRead();
}
