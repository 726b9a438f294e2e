import type { Endpoint } from './address.ts';
import type { KeyList, Selection } from './key-list.ts';
import { isOpen, type Ledger } from './ledger.ts';
import { slotOf } from './slot.ts';
import type { Layout } from './topology.ts';

/** Keys are sorted by slot this many at a time, so that several share each MGET. */
const CLUSTER_WINDOW_KEYS = 131_072;
const WINDOW_CHARACTERS = 8 * 2 ** 20;

export interface Batch extends Selection {
  /** Nothing if no node serves these keys now. */
  node: Endpoint | undefined;
  /** Part of a batch that failed. */
  isPiece?: boolean;
}

export function sliceOf(batch: Batch, start: number, end?: number): Batch {
  return { node: batch.node, ids: batch.ids.slice(start, end), keys: batch.keys.slice(start, end) };
}

/** Every open key once, beginning at `startId` and wrapping around. */
function* openKeys(list: KeyList, { entries }: Ledger, startId: number): Generator<Selection> {
  for (const block of list.blocks) {
    if (block.firstId + block.keys > startId) yield list.select(block, (id) => id >= startId && isOpen(entries[id]!));
  }
  for (const block of list.blocks) {
    if (block.firstId < startId) yield list.select(block, (id) => id < startId && isOpen(entries[id]!));
  }
}

function byNode({ ids, keys }: Selection, slots: (Endpoint | undefined)[]): Batch[] {
  const order = Float64Array.from(keys, (key, place) => slotOf(key) * keys.length + place).sort();
  const batches = new Map<Endpoint | undefined, Batch>();
  for (const rank of order) {
    const [node, place] = [slots[Math.floor(rank / keys.length)], rank % keys.length];
    if (!batches.has(node)) batches.set(node, { node, ids: [], keys: [] });
    batches.get(node)!.ids.push(ids[place]!);
    batches.get(node)!.keys.push(keys[place]!);
  }
  return [...batches.values()];
}

/** Cuts the open keys into batches for one node each. `size` is asked anew for every batch. */
export function* batchesOf(
  list: KeyList,
  ledger: Ledger,
  layout: Layout,
  startId: number,
  size: () => number,
): Generator<Batch> {
  let window: Batch = { node: layout.masters[0], ids: [], keys: [] };
  function* drain(leaveRemainder: boolean): Generator<Batch> {
    for (const batch of layout.slots ? byNode(window, layout.slots) : [window]) {
      let at = 0;
      while (batch.ids.length - at >= (leaveRemainder ? size() : 1)) yield sliceOf(batch, at, (at += size()));
      window = sliceOf(batch, at);
    }
  }
  let characters = 0;
  for (const { ids, keys } of openKeys(list, ledger, startId)) {
    for (let place = 0; place < ids.length; place++) {
      window.ids.push(ids[place]!);
      window.keys.push(keys[place]!);
      characters += keys[place]!.length;
    }
    const isBulky = characters > WINDOW_CHARACTERS;
    if (!isBulky && window.ids.length < (layout.slots ? CLUSTER_WINDOW_KEYS : size())) continue;
    yield* drain(!isBulky && !layout.slots);
    characters = 0;
  }
  yield* drain(false);
}
