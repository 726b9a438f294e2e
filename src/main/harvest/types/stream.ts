import type { Key } from '../key.ts';
import { isItems } from './node-link.ts';
import type { Pager } from './pager.ts';
import { type Spool, SpooledPages } from './spool.ts';
import { areText, type ConsumerGroup, numberItem, type StreamState } from './value.ts';

/** A row of XRANGE or XPENDING, which begins with an entry's id; or one of XINFO, which begins with a name. */
type Row = [first: Buffer, ...rest: unknown[]];

const LAST_SEQUENCE = 2n ** 64n - 1n;

const isRow = (reply: unknown): reply is Row => Array.isArray(reply) && reply[0] instanceof Buffer;
const isRows = (reply: unknown): reply is Row[] => Array.isArray(reply) && reply.every(isRow);
const isEntries = (reply: unknown): reply is [Buffer, Buffer[]][] =>
  isRows(reply) && reply.every(([, fields]) => isItems(fields));

/** XINFO gives names and values by turns. */
function field<Type>(row: Row, name: string): Type | undefined {
  const at = row.findIndex((item, place) => place % 2 === 0 && String(item) === name);
  return at < 0 ? undefined : ((row[at + 1] ?? undefined) as Type | undefined);
}

/** Ranges that leave out their start came only with Redis 6.2. */
function idAfter(id: Buffer): string {
  const [time, sequence] = String(id).split('-').map(BigInt);
  return sequence === LAST_SEQUENCE ? `${time! + 1n}-0` : `${time}-${sequence! + 1n}`;
}

interface Range<Kind extends Row> {
  lastId: string;
  ask(start: string, count: string): Promise<Kind[]>;
  itemsOf(row: Kind): Buffer[];
}

async function readRange<Kind extends Row>(range: Range<Kind>, pager: Pager, pages: SpooledPages): Promise<void> {
  for (let start = '-'; ;) {
    const { count } = pager;
    const rows = await range.ask(start, String(count));
    const items = rows.flatMap(range.itemsOf);
    pages.add(items);
    pager.isInDoubt ||= rows.length === 0;
    if (rows.length < count || String(rows.at(-1)![0]) === range.lastId) return;
    start = idAfter(rows.at(-1)![0]);
    pager.fit(items, rows.length);
  }
}

async function readGroup(key: Key, row: Row, pager: Pager, spool: Spool): Promise<ConsumerGroup> {
  const name = field<Buffer>(row, 'name')!;
  const lastId = String(field(row, 'last-delivered-id'));
  const consumers = await pager.ask(['XINFO', 'CONSUMERS', key, name], isRows);
  const pending = new SpooledPages(spool);
  const range: Range<Row> = {
    lastId: '+',
    ask: (start, count) => pager.ask(['XPENDING', key, name, start, '+', count], isRows),
    itemsOf: ([id, consumer, idleMs, deliveries]) => [
      id,
      consumer as Buffer,
      numberItem(Date.now() - Number(idleMs)),
      numberItem(Number(deliveries)),
    ],
  };
  if (field(row, 'pending')) await readRange(range, pager, pending);
  return {
    name,
    lastDeliveredId: lastId,
    entriesRead: field(row, 'entries-read'),
    consumers: consumers.map((consumer) => field<Buffer>(consumer, 'name')!),
    pending,
  };
}

/** Reads the groups before the entries, so that none has got past the last entry read. Later entries are left. */
export async function readStream(key: Key, pager: Pager, pages: SpooledPages, spool: Spool): Promise<StreamState> {
  const groups: ConsumerGroup[] = [];
  for (const row of await pager.ask(['XINFO', 'GROUPS', key], isRows))
    groups.push(await readGroup(key, row, pager, spool));
  const info = await pager.ask(['XINFO', 'STREAM', key], isRow);
  const lastId = String(field(info, 'last-generated-id'));
  const range: Range<[Buffer, Buffer[]]> = {
    lastId,
    ask: (start, count) => pager.ask(['XRANGE', key, start, lastId, 'COUNT', count], isEntries),
    itemsOf: ([id, fields]) => [id, numberItem(fields.length), ...fields],
  };
  // The pages of the groups' pending entries say nothing of the size of the entries themselves.
  pager.startSmall();
  await readRange(range, pager, pages);
  return {
    lastId,
    entriesAdded: field(info, 'entries-added'),
    maxDeletedId: field<Buffer>(info, 'max-deleted-entry-id')?.toString(),
    groups,
  };
}

export const hasTextNames = ({ groups }: StreamState): boolean =>
  groups.every(({ name, consumers }) => areText([name, ...consumers]));
