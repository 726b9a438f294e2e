import type { IncomingMessage } from 'node:http';
import { pipeline, type Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';

/** HLS and DASH streams are lists that name pieces of media, to be fetched one by one. */
export interface Manifest {
  format: 'hls' | 'dash';
  text: string;
}

export type Body = Manifest | { format: 'media'; bytes: AsyncIterable<Buffer> };

const TELLING_BYTES = 2048;
const MAX_MANIFEST_BYTES = 20e6;

function formatOf(head: string): Body['format'] {
  if (head.startsWith('#EXTM3U')) return 'hls';
  return head.startsWith('<') && /<(\w+:)?MPD\b/.test(head) ? 'dash' : 'media';
}

/** Tells by its first bytes what a response is. Addresses and content types say too little, or lie. */
export async function bodyOf(response: IncomingMessage): Promise<Body> {
  const packed = response.headers['content-encoding'] === 'gzip';
  const source: Readable = packed ? pipeline(response, createGunzip(), () => {}) : response;
  const rest: AsyncIterableIterator<Buffer> = source[Symbol.asyncIterator]();
  const chunks: Buffer[] = [];
  let length = 0;
  const readUpTo = async (limit: number): Promise<string> => {
    for (let next; length < limit && !(next = await rest.next()).done; length += next.value.length) {
      chunks.push(next.value);
    }
    return Buffer.concat(chunks).toString().trimStart();
  };
  const format = formatOf(await readUpTo(TELLING_BYTES));
  if (format === 'media') {
    const bytes = async function* (): AsyncGenerator<Buffer> {
      yield* chunks;
      yield* rest;
    };
    return { format, bytes: bytes() };
  }
  const text = await readUpTo(MAX_MANIFEST_BYTES);
  if (length >= MAX_MANIFEST_BYTES) throw new Error('the list of segments is over 20 MB');
  return { format, text };
}
