import fc from 'fast-check';
import { Readable } from 'node:stream';
import { describe, expect, test } from 'vitest';
import { parseAddress } from '../../src/main/harvest/address.ts';
import { FORMATS } from '../../src/main/harvest/formats/index.ts';
import { bytesOf, keyOf, lineOf } from '../../src/main/harvest/key.ts';
import { parseKeys } from '../../src/main/harvest/key-input.ts';
import { Ledger, weightOfNil } from '../../src/main/harvest/ledger.ts';
import { Backoff } from '../../src/main/harvest/pace.ts';
import { seeded } from './flaky-proxy.ts';
import { problem } from './job.ts';

describe('addresses', () => {
  test.each([
    ['localhost', { endpoints: [{ host: 'localhost', port: 6379 }], database: 0, tls: false }],
    [
      ' REDISS://me:a:b@c%@[::1]:7/2 ',
      {
        endpoints: [{ host: '::1', port: 7 }],
        database: 2,
        tls: true,
        password: 'a:b@c%',
        shown: 'rediss://me@[::1]:7/2',
      },
    ],
    ['valkey://:p%20w@db/?db=4', { username: undefined, password: 'p w', database: 4 }],
    [
      'redis+sentinel://a,b:1/main/3',
      { endpoints: [{ port: 26_379 }, { port: 1 }], sentinelMaster: 'main', database: 3 },
    ],
    [
      'unix://:pw@/run/r.sock?db=1',
      { endpoints: [{ path: '/run/r.sock' }], password: 'pw', shown: 'unix:///run/r.sock?db=1' },
    ],
  ])('%s', (written, expected) => expect(parseAddress(written)).toMatchObject(expected));

  test.each([
    '',
    'http://a',
    'redis://',
    'redis://a:0',
    'redis://a:70000',
    'redis://a/x',
    'redis://a/1/2',
    'redis://a?password=x',
    'redis+sentinel://a',
  ])('refuses "%s"', (written) => expect(() => parseAddress(written)).toThrow('not a Redis address'));
});

describe('key files', () => {
  async function keysIn(bytes: Buffer, piece = 50_001) {
    const pieces = Array.from({ length: Math.ceil(bytes.length / piece) }, (_, at) =>
      bytes.subarray(at * piece, (at + 1) * piece),
    );
    let lines = '';
    for await (const block of parseKeys(Readable.from(pieces))) lines += block;
    return lines.split('\n').slice(0, -1).map(keyOf);
  }
  const keys = Array.from(
    { length: 20_000 },
    (_, index) => [`a b ${index}`, `語\\n\t${index}`, ` ${index} `][index % 3]!,
  );

  test.each([
    ['no last line feed', Buffer.from(keys.join('\n'))],
    ['CRLF and a BOM', Buffer.from(`\ufeff${keys.join('\r\n')}\r\n`)],
    ['CR', Buffer.from(keys.join('\r'))],
    ['blank lines', Buffer.from(`\n${keys.join('\n\n \t\r\n')}\n\n`)],
    ['UTF-16 LE', Buffer.from(`\ufeff${keys.join('\r\n')}`, 'utf16le')],
    ['UTF-16 BE', Buffer.from(`\ufeff${keys.join('\n')}`, 'utf16le').swap16()],
  ])('%s', async (_, bytes) => expect(await keysIn(bytes)).toEqual(keys));

  test('an endless line is refused', async () => {
    await expect(keysIn(Buffer.alloc(2_000_000, 'a'))).rejects.toMatchObject(problem('key-too-long'));
  });
});

test('any keys and values survive both formats', () => {
  const bytes = fc
    .oneof(fc.uint8Array(), fc.string({ unit: fc.constantFrom(...'\\\t\r\nnt語😀"') }), fc.string())
    .map((data) => Buffer.from(data));
  const property = fc.property(fc.array(fc.tuple(bytes, bytes), { maxLength: 4 }), (pairs) => {
    const keys = pairs.map(([key]) => keyOf(lineOf(key.toString('latin1'))));
    const lines = (format: 'tsv' | 'jsonl', encoding: BufferEncoding) =>
      Buffer.concat([
        ...FORMATS[format].encode(
          keys,
          pairs.map(([, value]) => value),
        ),
      ])
        .toString(encoding)
        .split('\n')
        .slice(0, -1);
    expect(lines('tsv', 'latin1').map((line) => line.split('\t').map(keyOf).map(bytesOf))).toEqual(pairs);
    const field = (row: any, name: string) =>
      name in row ? Buffer.from(row[name]) : Buffer.from(row[`${name}Base64`], 'base64');
    expect(lines('jsonl', 'utf8').map((line) => ['key', 'value'].map((name) => field(JSON.parse(line), name)))).toEqual(
      pairs,
    );
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test('a value of many megabytes is one line of JSON', () => {
  const value = Buffer.alloc(7_000_001, 0xfe);
  const lines = Buffer.concat([...FORMATS.jsonl.encode(['a', 'b'], [value, Buffer.from('x')])])
    .toString()
    .split('\n');
  expect(Buffer.from(JSON.parse(lines[0]!).valueBase64, 'base64').equals(value)).toBe(true);
  expect(lines.slice(1)).toEqual(['{"key":"b","value":"x"}', '']);
});

describe('the verdict', () => {
  test('needs three nils, however telling each is', () => {
    const ledger = new Ledger(new Uint16Array(2));
    ledger.markFound(0, 1);
    const verdicts = [1, 2, 3].map(() => (ledger.addNil(1, 1e9), ledger.judge(), ledger.counts.absent));
    expect(verdicts).toEqual([0, 0, 1]);
  });

  test('with nothing found, waits for keys that were never answered', () => {
    const ledger = new Ledger(new Uint16Array(2));
    for (let round = 0; round < 3; round++) ledger.addNil(0, 1);
    ledger.judge();
    expect(ledger.counts.absent).toBe(0);
  });

  test.each([0.3, 0.6, 0.9])(
    'is wrong in under 1 job of 1,000 when %d of nils are false, even with 8 controls',
    (rate) => {
      const random = seeded(7);
      let wrong = 0;
      for (let job = 0; job < 20_000; job++) {
        const ledger = new Ledger(new Uint16Array(2));
        ledger.markFound(0, 1);
        while (ledger.open > 0 && random() < rate) {
          ledger.addNil(1, weightOfNil(8, Array.from({ length: 8 }, random).filter((draw) => draw < rate).length));
          ledger.judge();
        }
        wrong += ledger.counts.absent;
      }
      expect(wrong).toBeLessThan(20);
    },
  );
});

test('pauses start at 100 ms and stay under 2 s while the server answers; patience ends after a minute', () => {
  let now = 0;
  const backoff = new Backoff({}, () => now);
  const pauses: number[] = [];
  for (let pause; (pause = backoff.next({ advanced: false, answered: true })); now += pause) pauses.push(pause);
  expect([pauses[0], Math.max(...pauses), Math.floor(now / 1000)]).toEqual([100, 1500, 60]);
});
