import { bytesOf, type Key } from '../key.ts';
import { entriesOf, onlyItem, type Pages, type StreamState, type TypedValue } from '../types/value.ts';
import type { ByteWriter } from './byte-writer.ts';

const ADDERS = { hash: 'HSET', list: 'RPUSH', set: 'SADD', zset: 'ZADD' };
/** Even, so that no pair is parted. */
const ITEMS_PER_COMMAND = 1000;

/** Words given as strings are ASCII. */
function put(out: ByteWriter, command: Key[]): void {
  out.ascii(`*${command.length}\r\n`);
  for (const word of command) {
    out.ascii(`$${word.length}\r\n`);
    if (typeof word === 'string') out.ascii(word);
    else out.raw(word);
    out.ascii('\r\n');
  }
}

function* commandsOf(
  out: ByteWriter,
  pages: Pages,
  width: number,
  command: (items: Buffer[]) => Key[],
): Generator<void> {
  for (const page of pages) {
    for (let at = 0; at < page.length; at += width) put(out, command(page.slice(at, at + width)));
    yield;
  }
}

/** The commands are those by which Redis itself rebuilds a stream from its append-only file. */
function* putStream(out: ByteWriter, key: Buffer, pages: Pages, stream: StreamState): Generator<void> {
  let isEmpty = true;
  for (const page of pages) {
    for (const { id, fields } of entriesOf(page)) put(out, ['XADD', key, id, ...fields]);
    isEmpty = false;
    yield;
  }
  if (isEmpty) put(out, ['XADD', key, 'MAXLEN', '0', '0-1', 'x', 'y']);
  const { lastId, entriesAdded, maxDeletedId } = stream;
  const history = maxDeletedId ? ['ENTRIESADDED', String(entriesAdded), 'MAXDELETEDID', maxDeletedId] : [];
  put(out, ['XSETID', key, lastId, ...history]);
  for (const { name, lastDeliveredId, entriesRead, consumers, pending } of stream.groups) {
    const progress = entriesRead === undefined ? [] : ['ENTRIESREAD', String(entriesRead)];
    put(out, ['XGROUP', 'CREATE', key, name, lastDeliveredId, ...progress]);
    for (const consumer of consumers) put(out, ['XGROUP', 'CREATECONSUMER', key, name, consumer]);
    yield* commandsOf(out, pending, 4, ([id, consumer, time, deliveries]) => [
      ...['XCLAIM', key, name, consumer!, '0', id!],
      ...['TIME', time!, 'RETRYCOUNT', deliveries!, 'JUSTID', 'FORCE'],
    ]);
  }
}

const scoresFirst = (items: Buffer[]): Buffer[] => items.map((_, at) => items[at ^ 1]!);

/** The commands that make the key anew, so that loading them twice does no harm. */
export function* respCommands(out: ByteWriter, typedKey: Key, value: TypedValue): Generator<void> {
  const { type, pages, ttlMs, fieldExpiries = [] } = value;
  const key = bytesOf(typedKey);
  put(out, type === 'string' ? ['SET', key, onlyItem(value)] : ['DEL', key]);
  if (type === 'stream') yield* putStream(out, key, pages, value.stream!);
  else if (type !== 'string') {
    const adding = (items: Buffer[]): Key[] => [ADDERS[type], key, ...(type === 'zset' ? scoresFirst(items) : items)];
    yield* commandsOf(out, pages, ITEMS_PER_COMMAND, adding);
  }
  yield* commandsOf(out, fieldExpiries, 2, ([field, time]) => ['HPEXPIREAT', key, time!, 'FIELDS', '1', field!]);
  if (ttlMs === undefined) return;
  put(out, ['PEXPIREAT', key, String(Math.min(Number.MAX_SAFE_INTEGER, value.readAt + ttlMs))]);
}
