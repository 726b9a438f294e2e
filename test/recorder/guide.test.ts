import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { expect } from 'vitest';
import { foldWords } from '../../src/main/recorder/guide/fold.ts';
import { GuideFile } from '../../src/main/recorder/guide/guide-file.ts';
import { GuideWriter } from '../../src/main/recorder/guide/guide-writer.ts';
import { Words } from '../../src/main/recorder/guide/words.ts';
import { serve } from './support/broadcast.ts';
import { HOUR, inSeconds, programmeXml, xmltv, xmltvTime } from './support/guides.ts';
import { event, mockMirakurun, service } from './support/mirakurun.ts';
import { test } from './support/rig.ts';

const start = inSeconds(3600);
const plain = xmltv([{ title: 'うぽって', start }]);
const [before, after] = plain.replace('UTF-8', 'Shift_JIS').split('うぽって');
const shiftJis = (head: string) =>
  Buffer.concat([Buffer.from(head), Buffer.from('82a482db82c182c4', 'hex'), Buffer.from(after)]);

test.for([
  ['a BOM and CRLF', `\ufeff${plain.replaceAll('\n', '\r\n')}`],
  ['blank lines first', `\n\n${plain}`],
  ['Shift_JIS', shiftJis(before)],
  ['UTF-16', Buffer.from(`\ufeff${plain}`, 'utf16le')],
] as const)('a guide with %s is read', async ([, content], { rig }) => {
  await rig.add(content);
  expect(await rig.titles('うぽって')).toEqual(['うぽって']);
});

test('a gzipped guide whose address has no .gz is read, and its password is shown nowhere', async ({
  rig,
  sandbox,
}) => {
  const url = await serve(sandbox, ({ headers }, response) =>
    headers.authorization === `Basic ${btoa('me:hunter2')}`
      ? response.end(gzipSync(plain))
      : response.writeHead(401).end(),
  );
  const source = await rig.call('recorder.addSource', {
    kind: 'xmltv',
    location: `${url.replace('//', '//me:hunter2@')}/epg?key=hunter2`,
  });
  expect(await rig.titles('うぽって')).toEqual(['うぽって']);
  expect(JSON.stringify(source) + (await rig.log())).not.toContain('hunter2');
  const folder = `${rig.home.device}/recorder`;
  expect(new Set(readdirSync(folder).map((name) => statSync(`${folder}/${name}`).mode & 0o777))).toEqual(
    new Set([0o600]),
  );
});

test('bad entries are skipped and counted, and a missing end is the next start', async ({ rig }) => {
  const open = (title: string, time: number) =>
    `<programme start="${xmltvTime(time)}" channel="one"><title>${title}</title></programme>\n`;
  const { report } = await rig.add(
    `<!DOCTYPE tv [<!ENTITY secret SYSTEM "file://${rig.home.device}/settings.json">]><tv>\n` +
      `${open('Last', start + HOUR)}${open('First', start)}${open('First', start)}${open('&secret;', start)}${open(' ', start)}` +
      `${programmeXml({ title: 'Instant', start, stop: start })}<programme start="soon" channel="one"><title>X</title></programme></tv>`,
  );
  expect(report).toMatchObject({ loaded: 2, duplicates: 1, skipped: 4 });
  expect(report.skips.map(({ en }) => /line (\d)/.exec(en)![1])).toEqual(['5', '6', '7', '8']);
  expect(await rig.call('recorder.programmes', {})).toMatchObject([
    { title: 'First', stop: new Date(start + HOUR).toISOString() },
    { title: 'Last', openEnded: true },
  ]);
});

test('an empty, cut-off or broken refresh names its fault and keeps the old guide and all bookings', async ({
  rig,
}) => {
  const { location } = await rig.add(plain);
  const { reservations } = await rig.reserve('うぽって');
  const other = xmltv([
    { title: 'Other', start },
    { title: 'More', start: start + HOUR },
  ]);
  const faults = [
    ['<tv></tv>', 'empty'],
    ['', 'empty'],
    ['<html><body>Log in</body></html>', 'not an XMLTV guide'],
    [other.slice(0, -30), 'line 4'],
    [other.replace('</programme>', ''), 'line 3'],
    [gzipSync(other).subarray(0, -20), 'unexpected end'],
    [shiftJis(before.replace('Shift_JIS', 'UTF-8')), 'encoding'],
  ] as const;
  for (const [content, fault] of faults) {
    writeFileSync(location, content);
    expect((await rig.call('recorder.refresh', {}))[0].problem?.title.en).toContain(fault);
    expect(await rig.call('recorder.programmes', {})).toMatchObject([{ title: 'うぽって' }]);
    expect(await rig.reservations()).toEqual(reservations);
  }
  expect(readdirSync(`${rig.home.device}/recorder`).filter((name) => name.startsWith('loading'))).toEqual([]);
});

test('a source that cannot be loaded is not added', async ({ rig }) => {
  await expect(rig.add(plain, 'xmltv', 'Mars/Olympus')).rejects.toThrow('no time zone');
  await expect(rig.add(plain, 'm3u')).rejects.toThrow('not an M3U');
  await expect(rig.call('recorder.addSource', { kind: 'xmltv', location: `${rig.home.root}/none` })).rejects.toThrow(
    'ENOENT',
  );
  expect(await rig.call('recorder.sources', {})).toEqual([]);
});

test('a playlist is matched by id or name, may shift a channel, and cannot name a local file', async ({ rig }) => {
  const channels = ['a.jp', 'b', 'c', 'd'];
  await rig.guide(
    channels.map((channel) => ({ title: `show ${channel}x`, start, channel })),
    { b: 'Channel B', c: 'ＣＨ　Ｃ' },
  );
  const entries = [
    '#EXTINF:-1 tvg-id="A.jp@SD",whatever\r\nhttp://127.0.0.1:9/a',
    '#EXTINF:-1 tvg-id="" tvg-name="Channel_B" tvg-shift="1",x\r\nhttp://127.0.0.1:9/b|User-Agent=x',
    '#EXTINF:-1 group-title="a,b",CH C (720p)\r\n\r\nrtsp://127.0.0.1:9/c',
    ...['file:///tmp/x.ts', '/tmp/x.ts', 'concat:http://a|/tmp/x.ts', 'subfile://x', '-i'].map(
      (url) => `#EXTINF:-1 tvg-id="d",d\r\n${url}`,
    ),
  ];
  expect((await rig.add(`\ufeff\r\n#EXTM3U\r\n${entries.join('\r\n')}`, 'm3u')).report).toMatchObject({
    loaded: 3,
    skipped: 5,
  });
  const bookings = [];
  for (const channel of channels) bookings.push(await rig.reserve(`${channel}x`));
  expect(bookings.map(({ warnings }) => warnings.some(({ en }) => en.includes('No stream')))).toEqual([
    false,
    false,
    false,
    true,
  ]);
  expect(Date.parse(bookings[1].reservations[0].start)).toBe(start + HOUR);
});

test('a tuner server: relays stay, shared copies and nameless events go, an undetermined end is open', async ({
  rig,
  sandbox,
}) => {
  const shared = [1, 2].map((serviceId) => ({ type: 'shared', serviceId, eventId: 1 }));
  const programs = [
    event(2, 1, { name: 'shared', startAt: start, relatedItems: shared }),
    event(1, 1, { name: 'shared', startAt: start, relatedItems: shared }),
    event(2, 2, {
      name: 'relayed',
      startAt: start + HOUR,
      relatedItems: [{ type: 'relay', serviceId: 1, eventId: 1 }],
    }),
    event(1, 3, { startAt: start }),
    event(1, 4, { name: 'overrun', startAt: start + 2 * HOUR, duration: 1, extended: { 出演者: '山田' } }),
    event(1, 5, { name: 'mirakc overrun', startAt: start + 3 * HOUR, duration: null }),
    event(1, 6, { name: 'mirakc unscheduled', startAt: null }),
  ];
  const { url } = await mockMirakurun(sandbox, { services: [service(1), service(2)], programs });
  const { report } = await rig.call('recorder.addSource', { kind: 'mirakurun', location: `${url}/` });
  expect(report).toMatchObject({ loaded: 4, duplicates: 1, skipped: 2 });
  expect(await rig.call('recorder.search', { phrase: 'shared' })).toMatchObject([{ channel: 'GR 1' }]);
  expect(await rig.titles('relayed')).toEqual(['relayed']);
  expect(await rig.call('recorder.search', { phrase: '山田' })).toMatchObject([{ title: 'overrun', openEnded: true }]);
});

test('a guide file that has changed is loaded again by itself', async ({ rig }) => {
  const { location } = await rig.add(plain);
  writeFileSync(location, readFileSync(location, 'utf8').replace('うぽって', 'changed'));
  await rig.start();
  await expect.poll(() => rig.titles('changed')).toEqual(['changed']);
});

test('the index finds exactly what reading every programme finds, also across segments', ({ sandbox }) => {
  const letters = fc.constantFrom(...'aaabbcé- 猫犬あアｱ😀!1');
  const texts = fc.sample(fc.string({ unit: letters, minLength: 1, maxLength: 10 }), { seed: 4, numRuns: 1200 });
  const writer = new GuideWriter(sandbox.path('guide.db'));
  const add = (start: number, title: string, description: string) =>
    writer.add({ channel: 'one', start, stop: start + 1, title, description, otherTitles: '', episode: '' }, 0);
  const entries = texts
    .slice(0, 600)
    .map((title, index) => ({ start: 600 - index, title, description: texts[600 + index] }));
  entries.forEach(({ start, title, description }, index) => {
    if (index === 300) for (let filler = 0; filler < 66_000; filler++) add(1000 + filler, 'z', '');
    add(start, title, description);
  });
  writer.finish();
  const guide = new GuideFile(1, sandbox.path('guide.db'));
  const property = fc.property(fc.string({ unit: letters, maxLength: 6 }), (phrase) => {
    const words = foldWords(phrase);
    fc.pre(words.length > 0);
    const expected = entries
      .map(({ start, title, description }) => ({
        start,
        scores: words.map((word) => 5 * +new Words(title).holds(word) + +new Words(description).holds(word)),
      }))
      .filter(({ start, scores }) => start >= 100 && !scores.includes(0))
      .map(({ start, scores }) => [scores.reduce((a, b) => a + b), start])
      .sort((a, b) => b[0] - a[0] || a[1] - b[1]);
    expect([...guide.search({ words, now: 100 })].map(({ score, listing }) => [score, listing.start])).toEqual(
      expected,
    );
  });
  fc.assert(property, { seed: 4, numRuns: 200 });
  guide.close();
});
