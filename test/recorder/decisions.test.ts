import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { fillCommand } from '../../src/main/recorder/capture/command.ts';
import { fileNameOf } from '../../src/main/recorder/capture/destination.ts';
import { judge } from '../../src/main/recorder/capture/verdict.ts';
import { fold } from '../../src/main/recorder/guide/fold.ts';
import { urgencyOf } from '../../src/main/recorder/guide/refresher.ts';
import { XmltvClock } from '../../src/main/recorder/guide/xmltv-time.ts';
import { redact } from '../../src/main/recorder/redact.ts';
import { readingsOf, requestIn } from '../../src/main/recorder/requests/phrase.ts';
import { planWindows } from '../../src/main/recorder/schedule/plan.ts';
import { splitCommand } from '../../src/shared/settings/recorder-command.ts';
import { HOUR, MINUTE } from './support/guides.ts';

test.each([
  ['うぽって録画して', 'うぽって', false],
  ['うぽってを録画', 'うぽって', false],
  ['うぽって予約して！', 'うぽって', false],
  ['うぽって　録画しといてね🙏', 'うぽって', false],
  ['うぽっての録画をお願いします。', 'うぽって', false],
  ['うぽってを録画予約してください', 'うぽって', false],
  ['きもの録画して', 'きもの', false],
  ['うぽって', 'うぽって', false],
  ['毎週うぽって録画して', 'うぽって', true],
  ['うぽってを毎週録画して', 'うぽって', true],
  ['うぽって全部録画して', 'うぽって', true],
  ['Please RECORD the news, please.', 'news', false],
  ['record every Doctor Who', 'Doctor Who', true],
  ['record every episode of Doctor Who', 'Doctor Who', true],
  ['record Doctor Who every week', 'Doctor Who', true],
])('%s asks for %s', (phrase, words, every) => {
  expect(readingsOf(phrase, () => undefined).at(-1)).toMatchObject({ words, every });
});

test.each([
  ['@bot うぽって録画して #anime https://t.example/x', 'うぽって録画して'],
  ['出かけます。うぽってを録画\nよろしく', 'うぽってを録画'],
  ['record The Sky at Night', 'record The Sky at Night'],
  ['うぽって', undefined],
  ['うぽって録画してない', undefined],
  ['うぽって録画しておいた', undefined],
  ['I broke the record today', undefined],
])('the post %j asks %s', (post, request) => expect(requestIn(post)).toBe(request));

test.each([
  ['ｳﾎﾟｯﾃ', 'うぽって!!'],
  ['ＮＨＫ　ニュース７', 'nhkニュース7'],
  ['🈞相棒🈑', '［再］相棒[字]'],
  ['か\u3099っこう〜', 'ガッコウ～'],
  ['Pokémon', 'POKEMON'],
  ['Gardeners’ World', "gardeners' world"],
])('%s and %s fold alike', (one, other) => expect(fold(one)).toBe(fold(other)));

test.each([
  ['20270101200000 +0900', undefined, '2027-01-01T11:00:00Z'],
  ['202701012000-0430', undefined, '2027-01-02T00:30:00Z'],
  ['20270701200000 BST', 'Asia/Tokyo', '2027-07-01T19:00:00Z'],
  ['20270701200000', undefined, '2027-07-01T20:00:00Z'],
  ['20270328005900', 'Europe/London', '2027-03-28T00:59:00Z'],
  ['20270328020000', 'Europe/London', '2027-03-28T01:00:00Z'],
  ['20270230200000', undefined, 'never'],
  ['20270101200000 XYZ', undefined, 'never'],
])('%s in %s is %s', (written, zone, time) => expect(new XmltvClock(zone).read(written)).toBe(Date.parse(time)));

describe('planning', () => {
  const claim = (id: number, start: number, stop: number, tuning?: any) => ({ id, start, stop, tuning });

  test('margins give way before any programme does', () => {
    const windows = planWindows([claim(1, 100, 200), claim(2, 100, 200), claim(3, 200, 300)], 0, 10, 2);
    expect([...windows.values()]).toEqual([
      { from: 90, until: 210 },
      { from: 90, until: 200 },
      { from: 200, until: 310 },
    ]);
  });

  test('services on one frequency share a tuner, and a tuner for two bands is given to whichever needs it', () => {
    const on = (band: string, frequency: string) => ({ server: 1, tuners: [['GR', 'BS'], ['GR']], band, frequency });
    const wanted = [on('GR', '27'), on('GR', '27'), on('BS', '15'), on('GR', '26')];
    const windows = planWindows(
      wanted.map((tuning, id) => claim(id, 100, 200, tuning)),
      0,
      10,
      0,
    );
    expect([...windows.keys()]).toEqual([0, 1, 2]);
  });

  test('no plan exceeds the tuners, cuts a programme, or depends on the margin for who records', () => {
    const slots = fc.array(fc.tuple(fc.integer({ min: 1, max: 60 }), fc.integer({ min: 1, max: 20 })), {
      maxLength: 12,
    });
    const property = fc.property(slots, fc.integer({ min: 1, max: 3 }), (pairs, limit) => {
      const claims = pairs.map(([start, length], id) => claim(id, start, start + length));
      const windows = planWindows(claims, 0, 7, limit);
      expect([...windows.keys()]).toEqual([...planWindows(claims, 0, 0, limit).keys()]);
      for (const [id, { from, until }] of windows) {
        expect(from <= claims[id].start && until >= claims[id].stop).toBe(true);
        expect(
          [...windows.values()].filter((other) => other.from <= from && other.until > from).length,
        ).toBeLessThanOrEqual(limit);
      }
    });
    fc.assert(property, { seed: 4, numRuns: 300 });
  });
});

test.each([
  ['whole', [[-10, 1810]], 'recorded'],
  [
    'broken in the margin',
    [
      [-10, -8],
      [-7, 1810],
    ],
    'recorded',
  ],
  [
    'broken for a moment',
    [
      [-10, 900],
      [901, 1810],
    ],
    'partial',
  ],
  ['joined late', [[60, 1810]], 'partial'],
  ['cut short', [[-10, 1700]], 'partial'],
  ['empty', [], 'failed'],
])('a recording that is %s', (_name, spans, state) => {
  const parts = spans.map(([from, to]) => ({ from: from * 1000, to: to * 1000 }));
  expect(judge(parts, 0, 30 * MINUTE).state).toBe(state);
});

test('a guide is due after its interval, forced after four, and left alone just after a failure', () => {
  const source: any = { kind: 'xmltv', loadedAt: 0, triedAt: 0 };
  expect([1, 6, 24].map((hours) => urgencyOf(source, hours * HOUR, 6 * HOUR, false))).toEqual([
    'none',
    'due',
    'forced',
  ]);
  expect(urgencyOf({ ...source, problem: {}, triedAt: 24 * HOUR }, 24 * HOUR + MINUTE, 6 * HOUR, false)).toBe('none');
});

test('any title makes a short, visible name inside the folder', () => {
  const titles = fc.oneof(
    fc.string({ unit: 'binary', maxLength: 300 }),
    fc.constantFrom('../../x', '.syncbox-a', '-rf', 'あ'.repeat(200)),
  );
  const property = fc.property(titles, (title) => {
    const name = fileNameOf(title, 0);
    expect(name).toMatch(/^[^.\-/][^/\\:\p{Cc}]*$/u);
    expect(Buffer.byteLength(name)).toBeLessThan(170);
  });
  fc.assert(property, { seed: 4 });
});

test('a command is split before values go in, and a value is neither expanded nor an option', () => {
  const words = splitCommand(`rec "two words" --name={title} {title} '{channel}'`)!;
  const title = '-x $(id) {channel}';
  expect(fillCommand(words, { title, channel: '27' })).toEqual([
    'rec',
    'two words',
    `--name=${title}`,
    '－x $(id) {channel}',
    '27',
  ]);
  expect(splitCommand('rec "open')).toBeUndefined();
});

test('an address keeps only its host', () => {
  expect(redact("Opening 'http://me:p@ss@tv.example:80/live/me/pass/1.ts?token=x' failed")).toBe(
    "Opening 'http://tv.example:80/…' failed",
  );
});
