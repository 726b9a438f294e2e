import { writeFileSync } from 'node:fs';
import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { expect } from 'vitest';
import { GuideFile } from '../../src/main/recorder/guide/guide-file.ts';
import { restoreStrays, shieldStrays } from '../../src/main/recorder/guide/xml-strays.ts';
import { Device } from '../support/device.ts';
import { serve } from './support/broadcast.ts';
import { HOUR, inSeconds, m3u, MINUTE, xmltv } from './support/guides.ts';
import { test } from './support/rig.ts';

const start = inSeconds(3600);
const numbered = (count: number) =>
  Array.from({ length: count }, (_, index) => ({ title: `T${index}`, start: start + index * HOUR }));

test('text that a provider did not escape is read as it was meant, or costs only its own entry', async ({ rig }) => {
  const written = [
    'Tom & Jerry',
    'R&B; soul',
    'Caf&eacute;&nbsp;&amp; co',
    '<![CDATA[A & B &amp; <C>]]>',
    'I <3 Q&A',
    'One<br>two',
    'Last&',
  ];
  const guide = xmltv(
    numbered(written.length).map((show) => ({ ...show, channel: 'a&b' })),
    { 'a&b': 'Arts & Crafts' },
  )
    .replace(/T(\d)</g, (_, index) => `${written[index]}<`)
    .replace('<tv>', '<tv source-info-url="http://127.0.0.1:9/?a=1&b=2&c;">');
  expect((await rig.add(guide)).report).toMatchObject({ loaded: 5, skipped: 2, channels: 1 });
  expect(await rig.call('recorder.programmes', {})).toMatchObject(
    ['Tom & Jerry', 'Café\u00a0& co', 'A & B &amp; <C>', 'I <3 Q&A', 'Last&'].map((title) => ({
      title,
      channel: 'Arts & Crafts',
    })),
  );
});

test('an entity or a tag is the same wherever a chunk ends', async () => {
  const xml = '<a>x & y &amp; z &#38; <3 &</a>';
  const shielded = (...chunks: string[]) => text(shieldStrays(Readable.from(chunks)));
  const whole = await shielded(xml);
  expect([whole.match(/[&<]/g)!.length, restoreStrays(whole)]).toEqual([4, xml]);
  for (let at = 1; at < xml.length; at++) expect(await shielded(xml.slice(0, at), xml.slice(at))).toBe(whole);
});

test('an undeclared encoding is refused, or reported if little is garbled, and can be given', async ({ rig }) => {
  const latin = (count: number) =>
    Buffer.from(
      xmltv(numbered(40).map((show, index) => ({ ...show, description: index < count ? 'Café' : 'Tea' }))).replace(
        /^.*\n/,
        '',
      ),
      'latin1',
    );
  await expect(rig.add(latin(20))).rejects.toThrow('Add it with its encoding');
  const { id, report } = await rig.add(latin(2));
  expect(report.garbled).toBe(2);
  await expect(rig.call('recorder.changeSource', { id, encoding: 'klingon' })).rejects.toThrow('no encoding named');
  await rig.call('recorder.changeSource', { id, encoding: 'windows-1252' });
  expect((await rig.call('recorder.refresh', {}))[0].report.garbled).toBeUndefined();
  expect(await rig.titles('café')).toEqual(['T0', 'T1']);
});

test("a playlist's attributes may be in any quotes, or none", async ({ rig }) => {
  const entries = [
    `tvg-id='a' tvg-name='Bob's, TV' tvg-shift='1',Name, with comma`,
    `tvg-id=a tvg-name=Bob's TV tvg-shift=1,Name, with comma`,
    `x-tvg-id="b" TVG-ID=“a” tvg-name="Bob's TV" group-title="x,y" tvg-shift="+1.0" , Name, with comma`,
  ];
  const list = entries.map(
    (entry, index) => `#EXTINF:-1 ${entry}\n#EXTVLCOPT:http-user-agent="Box/1"\nhttp://127.0.0.1:9/${index}\n`,
  );
  await rig.add(`#EXTM3U\n${list.join('')}`, 'm3u');
  const file = new GuideFile(1, `${rig.home.device}/recorder/guide-1.db`);
  const stream = {
    id: 'a',
    guideName: expect.stringMatching(/^Bob's,? TV$/),
    name: 'Name, with comma',
    shift: HOUR,
    headers: { 'user-agent': 'Box/1' },
  };
  expect(file.streamsLike({ key: 'a', names: [] })).toMatchObject([stream, stream, stream]);
  file.close();
});

test('the guides that a playlist names are listed without their secrets, and added by number', async ({ sandbox }) => {
  const url = await serve(sandbox, ({ url }, response) =>
    response.end(url === '/epg?key=hunter2&ids=1,2' ? xmltv(numbered(1)) : ''),
  );
  const named = [
    `${url}/uk.xml.gz`,
    `${url}/epg?key=hunter2&ids=1,2`,
    `${url.replace('//', '//me:hunter2@')}/hunter2/de.xml`,
  ];
  const device = new Device(sandbox);
  writeFileSync(
    `${device.userHome}/tv.m3u`,
    m3u({ one: url }).replace('\n', ` url-tvg=${named.join(', ')} tvg-shift=0\n`),
  );
  const added = await device.cli(['guide', 'add', '--m3u', 'tv.m3u', '--json']);
  expect(JSON.parse(added.stdout).report.guides).toEqual([named[0], `${url}/…`, `${url}/…/de.xml`]);
  expect(await device.ok('guide', 'named', '1', '2')).toContain('Loaded 1 programme');
  expect(await device.cli(['guide', 'named', '1', '4'])).toMatchObject({ code: 2 });
  expect(JSON.stringify([added, await device.json('guide', 'sources'), await device.ok('log')])).not.toContain(
    'hunter2',
  );
});

test('a channel is paired by hand from suggestions, and stays paired when addresses change', async ({ sandbox }) => {
  const device = new Device(sandbox);
  const streams = (token: string) =>
    m3u({ 'UK: Dave HD': `http://127.0.0.1:9/${token}`, 'Dave +1': 'http://127.0.0.1:9/' });
  writeFileSync(`${device.userHome}/guide.xml`, xmltv(numbered(1), { one: 'Dave UK' }));
  writeFileSync(`${device.userHome}/tv.m3u`, streams('old'));
  await device.ok('guide', 'add', 'guide.xml');
  expect((await device.cli(['guide', 'add', '--m3u', 'tv.m3u'])).stderr).toContain('with a stream: 0 of 1');
  expect(await device.json('guide', 'channels', '--unpaired')).toMatchObject([
    { id: 'one', suggestions: [{ name: 'UK: Dave HD' }] },
  ]);
  expect(await device.json('reserve', 'T0')).toMatchObject({ unpairedChannel: 'one' });
  expect(await device.cli(['guide', 'pair', 'dave uk', 'Nothing'])).toMatchObject({ code: 2 });
  await device.ok('guide', 'pair', 'dave uk', 'UK: Dave HD');
  writeFileSync(`${device.userHome}/tv.m3u`, streams('new'));
  await device.ok('guide', 'refresh');
  expect((await device.json('reservations'))[0]).not.toHaveProperty('warning');
  expect(await device.json('guide', 'unpair', 'one')).not.toHaveProperty('stream');
});

test('a zone can be set and taken away, and a booking moves with its own airing', async ({ rig }) => {
  const hourlyNews = numbered(48).map((show) => ({ ...show, title: 'News' }));
  const { id } = await rig.add(xmltv(hourlyNews).replaceAll(' +0000', ''));
  await rig.call('recorder.reserveProgramme', { id: (await rig.call('recorder.programmes', {}))[24].id });
  for (const [zone, hours] of [
    ['Pacific/Kiritimati', 10],
    ['', 24],
    ['Asia/Tokyo', 15],
    ['UTC', 24],
  ] as const) {
    expect((await rig.call('recorder.changeSource', { id, zone })).zone).toBe(zone || undefined);
    expect(await rig.reservations()).toMatchObject([{ start: new Date(start + hours * HOUR).toISOString() }]);
  }
});

test("with tvg-shift every list shows the stream's time, and what is over in the guide can still be booked", async ({
  rig,
}) => {
  await rig.guide([{ title: 'show', start: start - 2 * HOUR }]);
  await rig.add(m3u({ one: 'http://127.0.0.1:9/' }).replace('#EXTM3U', '#EXTM3U tvg-shift=2'), 'm3u');
  const { channels } = await rig.call('recorder.grid', {
    from: start,
    to: start + MINUTE,
    channel: '',
    offset: 0,
    limit: 1,
  });
  const lists = [
    channels[0].programmes,
    await rig.call('recorder.programmes', {}),
    await rig.call('recorder.search', { phrase: 'show' }),
    (await rig.call('recorder.reserveProgramme', { id: channels[0].programmes[0].id })).reservations,
  ];
  expect(lists).toMatchObject(Array(4).fill([{ start: new Date(start).toISOString() }]));
});
