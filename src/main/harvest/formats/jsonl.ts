import { isUtf8 } from 'node:buffer';
import type { Key } from '../key.ts';
import { type ConsumerGroup, onlyItem, type Pages, type TypedValue } from '../types/value.ts';
import type { ByteWriter } from './byte-writer.ts';
import { JsonWriter } from './json-writer.ts';

/** Escaped as JSON, more than this might not fit in a string. */
const MOST_TEXT_BYTES = 64 * 2 ** 20;
const BASE64_PIECE_BYTES = 3 * 2 ** 20;

const json = new JsonWriter();

const opening = (key: Key): string =>
  typeof key === 'string' ? `{"key":${JSON.stringify(key)}` : `{"keyBase64":"${key.toString('base64')}"`;

export function* jsonLines(keys: Key[], values: Buffer[]): Iterable<Buffer> {
  let lines = '';
  for (let index = 0; index < keys.length; index++) {
    const [key, value] = [keys[index]!, values[index]!];
    lines += opening(key);
    if (value.length <= MOST_TEXT_BYTES && isUtf8(value)) {
      lines += `,"value":${JSON.stringify(value.toString())}}\n`;
    } else {
      lines += ',"valueBase64":"';
      for (let at = 0; at < value.length; at += BASE64_PIECE_BYTES) {
        if (at > 0) yield Buffer.from(lines);
        lines = (at > 0 ? '' : lines) + value.toString('base64', at, at + BASE64_PIECE_BYTES);
      }
      lines += '"}\n';
    }
    if (lines.length < BASE64_PIECE_BYTES) continue;
    yield Buffer.from(lines);
    lines = '';
  }
  yield Buffer.from(lines);
}

/** Writes each `width` items as one member, with commas between. */
function* members(out: ByteWriter, pages: Pages, width: number, write: (items: Buffer[]) => void): Generator<void> {
  let comma = '';
  for (const page of pages) {
    for (let at = 0; at < page.length; at += width) {
      out.ascii(comma);
      comma = ',';
      write(page.slice(at, at + width));
    }
    yield;
  }
}

function* consumerGroups(out: ByteWriter, groups: ConsumerGroup[], isText: boolean): Generator<void> {
  for (const [place, { name, lastDeliveredId, consumers, pending }] of groups.entries()) {
    out.ascii(place > 0 ? ',{"name":' : '{"name":');
    json.string(out, name, isText);
    out.ascii(`,"lastDeliveredId":"${lastDeliveredId}","consumers":[`);
    json.strings(out, consumers, isText);
    out.ascii('],"pending":[');
    yield* members(out, pending, 4, ([id, consumer, , deliveries]) => {
      out.ascii(`{"id":"${String(id)}","consumer":`);
      json.string(out, consumer!, isText);
      out.ascii(`,"deliveries":${String(deliveries)}}`);
    });
    out.ascii(']}');
  }
}

export function* typedJsonLine(out: ByteWriter, key: Key, value: TypedValue): Generator<void> {
  const { type, ttlMs, fieldExpiries, stream } = value;
  const isText = value.isText && (type !== 'string' || value.bytes <= MOST_TEXT_BYTES);
  out.raw(`${opening(key)},"type":"${type}","${isText ? 'value' : 'valueBase64'}":`);
  if (type === 'string') json.string(out, onlyItem(value), isText);
  else yield* json.collection(out, value);
  if (ttlMs !== undefined) out.ascii(`,"ttlMs":${ttlMs}`);
  if (fieldExpiries) {
    out.ascii(',"fieldTtlMs":{');
    yield* members(out, fieldExpiries, 2, ([field, time]) => {
      json.string(out, field!, isText);
      out.ascii(`:${Math.max(0, Number(String(time)) - value.readAt)}`);
    });
    out.ascii('}');
  }
  if (stream) {
    out.ascii(`,"lastId":"${stream.lastId}","groups":[`);
    yield* consumerGroups(out, stream.groups, isText);
    out.ascii(']');
  }
  out.ascii('}\n');
}
