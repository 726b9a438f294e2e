import { DecodeStream } from 'encoding-sniffer';
import { createReadStream } from 'node:fs';
import { pipeline, Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { ProblemError } from '../../../shared/problem.ts';
import { formatBytes } from '../../../shared/text.ts';
import { emptySource, tooLarge } from '../../../shared/texts/recorder-guide.ts';
import { request } from '../http.ts';
import { MINUTE } from '../time.ts';
import type { SourceSpec } from './types.ts';

type Whence = Pick<SourceSpec, 'location' | 'encoding'>;

async function* rawBytes(location: string): AsyncGenerator<Uint8Array> {
  if (location.startsWith('/')) return yield* createReadStream(location, { highWaterMark: 1 << 18 });
  const silence = new AbortController();
  const timer = setTimeout(() => silence.abort(new Error('no answer for a minute')), MINUTE);
  try {
    const { body } = await request(location, { signal: silence.signal });
    for await (const chunk of (body ?? []) as AsyncIterable<Uint8Array>) {
      timer.refresh();
      yield chunk;
    }
  } finally {
    clearTimeout(timer);
  }
}

/** The text of a file or an address, unpacked if it starts as gzip does, in the encoding that it declares. */
export async function* readSource({ location, encoding }: Whence, maxLength: number): AsyncGenerator<string> {
  const rest = rawBytes(location);
  let head = Buffer.alloc(0);
  for (let next; head.length < 2 && !(next = await rest.next()).done;) head = Buffer.concat([head, next.value]);
  const bytes = Readable.from(
    (async function* () {
      yield head;
      yield* rest;
    })(),
  );
  const decoder = new DecodeStream({ userEncoding: encoding, defaultEncoding: 'utf-8' });
  const unpack = head[0] === 0x1f && head[1] === 0x8b ? [createGunzip({ chunkSize: 1 << 16 })] : [];
  pipeline([bytes, ...unpack, decoder], () => {}); // An error comes out of the loop below.
  let length = 0;
  for await (const chunk of decoder as AsyncIterable<string>) {
    if ((length += chunk.length) > maxLength) throw new ProblemError(tooLarge(formatBytes(maxLength)));
    yield chunk;
  }
  if (length === 0) throw new ProblemError(emptySource());
}

export async function readWholeSource(whence: Whence): Promise<string> {
  let whole = '';
  for await (const chunk of readSource(whence, 250e6)) whole += chunk;
  return whole;
}
