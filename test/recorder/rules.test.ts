import { readFileSync, writeFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { expect, onTestFinished, vi } from 'vitest';
import { Device } from '../support/device.ts';
import { HOUR, inSeconds, MINUTE, type Show, xmltv } from './support/guides.ts';
import { event, mockMirakurun, service } from './support/mirakurun.ts';
import { type Rig, test } from './support/rig.ts';

const start = inSeconds(3600);
const DAY = 24 * HOUR;
const minutesIn = (time: string) => (Date.parse(time) - start) / MINUTE;
const open = async (rig: Rig) => (await rig.reservations()).filter(({ state }) => state !== 'cancelled');
const openTitles = async (rig: Rig) => (await open(rig)).map(({ title }) => title);
const skips = async (rig: Rig) => (await rig.call('recorder.rules', {}))[0].skipped.map(({ reason }) => reason.en);
const sub = (title: string) => `<sub-title>${title}</sub-title>`;
const NUMBER = '<episode-num system="xmltv_ns">1.4.</episode-num>';

test('whether a rule wants the exact title is fixed when it is made', async ({ rig }) => {
  const shows = (...titles: string[]) => titles.map((title, index) => ({ title, start: start + index * HOUR }));
  await rig.guide(shows('Friends', 'Art Now'));
  await rig.reserve('record every Friends');
  await rig.reserve('record every Art');
  await rig.guide(shows('Thomas and Friends', 'Art Now', 'Art', 'Modern Art'));
  expect(await openTitles(rig)).toEqual(['Art Now', 'Art', 'Modern Art']);
  expect(await skips(rig)).toEqual(['It is not the exact title.']);
  expect((await rig.reserve('record every Friends')).rule).toMatchObject({ id: 1, match: 'exact' });
});

test('only a sure rerun is skipped, and the rule says which airing has it', async ({ rig }) => {
  const story = { extra: sub('Final'), description: 'A boat is found.' };
  const pairs: [string, Partial<Show>, Partial<Show>, number][] = [
    ['Same story', story, story, 1],
    ['Same number', { extra: NUMBER, description: 'One.' }, { extra: NUMBER, description: 'Also in HD.' }, 1],
    ['Marked', { extra: sub('Final') }, { extra: `${sub('Final')}<previously-shown/>` }, 1],
    ['Other story', story, { ...story, description: 'The closing session.' }, 2],
    ['No story', { extra: sub('Final') }, { extra: sub('Final') }, 2],
    ['Live Darts', story, story, 2],
    ['Said to be new', story, { ...story, extra: `${story.extra}<new/>` }, 2],
    ['Longer', story, { ...story, stop: start + DAY + 3 * HOUR }, 2],
    ['Other name', { extra: NUMBER + sub('A') }, { extra: NUMBER + sub('B') }, 2],
  ];
  await rig.guide(
    pairs.flatMap(([title, first, second]) => [
      { title, start, ...first },
      { title, start: start + DAY, ...second },
    ]),
  );
  for (const [title, , , count] of pairs)
    expect((await rig.reserve(`record every ${title}`)).reservations, title).toHaveLength(count);
  expect(await skips(rig)).toEqual([expect.stringMatching(/^The same episode is booked on one, /)]);

  vi.useFakeTimers({ toFake: ['Date'], now: start + 2 * DAY });
  onTestFinished(() => void vi.useRealTimers());
  await rig.guide([{ title: 'Other', start: start + 3 * DAY }]);
  expect(await skips(rig)).toHaveLength(1);
});

const slots = (from: number, ...shows: [string, number, Partial<Show>?][]) =>
  shows.map(([title, minutes, more]) => ({ title, start: from, stop: (from += minutes * MINUTE), ...more }));

test.for([
  ['an episode number', { extra: NUMBER }],
  ['a sub-title', { extra: sub('The Key'), description: 'A boat.' }],
  ['only a description', { description: 'A boat.' }],
  ['nothing but its title', {}],
] as const)('a film with %s is booked on both sides of the news', async ([, film], { rig }) => {
  await rig.guide(slots(start, ['Film', 60, film], ['News Update', 5], ['Film', 60, film]));
  for (const phrase of ['record Film', 'record every Film']) {
    const { reservations } = await rig.call('recorder.reserve', { phrase, dryRun: true });
    expect(
      reservations.map(({ piece }) => piece),
      phrase,
    ).toEqual([
      { number: 1, of: 2 },
      { number: 2, of: 2 },
    ]);
  }
});

test('the rerun of a split film is skipped whole, and the next episode or bulletin is no second half', async ({
  rig,
}) => {
  const film = (from: number) =>
    slots(from, ['Film', 60, { extra: NUMBER }], ['News', 35], ['Film', 50, { extra: NUMBER }]);
  const same = { channel: 'two', description: 'The latest.' };
  await rig.guide([
    ...[start, start + DAY].flatMap(film),
    ...slots(start, ['World News', 15, same], ['Talk', 10, same], ['World News', 15, same]),
    ...slots(start + DAY, ['Crime', 55, { ...same, description: 'One.' }], ['News', 5, same], ['Crime', 55, same]),
  ]);
  expect((await rig.reserve('record every Film')).reservations.map((one) => minutesIn(one.start))).toEqual([0, 95]);
  for (const title of ['World News', 'Crime']) expect((await rig.reserve(title)).reservations).toHaveLength(1);
});

test('a film that a refresh splits gets its second half', async ({ rig }) => {
  await rig.guide(slots(start, ['Film', 120]));
  await rig.reserve('Film');
  await rig.guide(slots(start, ['Film', 60], ['News', 5], ['Film', 60]));
  expect((await open(rig)).map(({ stop }) => minutesIn(stop))).toEqual([60, 125]);
});

test('a cancelled airing stays cancelled when it is moved, retitled, or left out for a while', async ({ rig }) => {
  const other = { title: 'Night Sky', start: start + 3 * HOUR };
  await rig.guide([{ title: 'Night Sky', start }, other]);
  await rig.call('recorder.saveRule', { rule: { words: 'Night Sky', match: 'words' } });
  await rig.call('recorder.cancel', { id: 1 });
  for (const shows of [
    [{ title: 'Night Sky', start: start + 50 * MINUTE }],
    [{ title: 'Night Sky: Comets', start: start + 55 * MINUTE }],
    [],
    [{ title: 'The Night Sky Special', start: start + HOUR }],
  ]) {
    await rig.guide([...shows, other]);
    expect(await open(rig)).toMatchObject([{ id: 2 }]);
  }
  expect(await skips(rig)).toEqual(['You cancelled it.']);
});

test('but another episode in its place is booked', async ({ rig }) => {
  await rig.guide([{ title: 'Show #1', start }]);
  await rig.reserve('record every Show');
  await rig.call('recorder.cancel', { id: 1 });
  await rig.guide([{ title: 'Show #12', start }]);
  expect(await openTitles(rig)).toEqual(['Show #12']);
});

test("a tuner server's cancelled event stays cancelled too", async ({ rig, sandbox }) => {
  const data = { services: [service(1)], programs: [event(1, 1, { name: 'アニメ', startAt: start })] };
  await rig.call('recorder.addSource', { kind: 'mirakurun', location: (await mockMirakurun(sandbox, data)).url });
  await rig.reserve('毎週アニメ録画して');
  await rig.call('recorder.cancel', { id: 1 });
  data.programs = [event(1, 1, { name: 'アニメ「春」', startAt: start + 2 * HOUR, genres: [{ lv1: 7, lv2: 0 }] })];
  await rig.call('recorder.refresh', {});
  expect(await rig.states()).toEqual(['cancelled']);
  expect(await rig.call('recorder.genres', {})).toEqual(['アニメ／特撮 (Anime)']);
});

test('a rerun stands in for an airing in conflict for just as long as the conflict lasts', async ({ rig }) => {
  await rig.set({ tuners: 1 });
  await rig.guide([
    { title: 'Match', start, channel: 'two' },
    { title: 'Show #1', start },
    { title: 'Show #1', start: start + DAY },
  ]);
  await rig.start();
  await rig.reserve('Match');
  await rig.reserve('record every Show');
  const shown = () => expect.poll(async () => (await open(rig)).map((one) => `${one.title} ${one.state}`));
  const inConflict = ['Match waiting', 'Show #1 conflict', 'Show #1 waiting'];
  await shown().toEqual(inConflict);
  await rig.call('recorder.cancel', { id: 1 });
  expect(await open(rig)).toMatchObject([{ id: 2, state: 'waiting' }]);
  await rig.call('recorder.undo', { cancelled: 1 });
  await shown().toEqual(inConflict);
  await rig.set({ tuners: 2 });
  await shown().toEqual(['Match waiting', 'Show #1 waiting']);
});

test('the command line previews, narrows and edits a rule', async ({ sandbox }) => {
  const device = new Device(sandbox);
  device.env.TZ = 'Asia/Tokyo';
  // The first is a Monday.
  const quiz = (time: string, genre = 'Game show') => ({
    title: 'Quiz',
    start: Date.parse(`2099-01-${time}+09:00`),
    extra: `<category>${genre}</category>`,
  });
  writeFileSync(
    `${device.userHome}/guide.xml`,
    xmltv([quiz('05T23:00'), quiz('06T01:00'), quiz('06T12:00'), quiz('07T23:00', 'Film'), quiz('10T23:00')]),
  );
  await device.ok('guide', 'add', 'guide.xml');
  const narrowing = ['--genre', 'game', '--days', 'mon-fri', '--hours', '22-26', '--keep', '3'];
  expect(await device.ok('rules', 'add', 'Quiz', ...narrowing, '--dry-run')).toMatch(
    /Would book 2:[^]*outside the hours[^]*genre is not game[^]*another day/,
  );
  expect([await device.json('rules'), await device.json('reservations')]).toEqual([[], []]);
  expect((await device.json('rules', 'add', 'Quiz', ...narrowing)).reservations).toHaveLength(2);
  expect(await device.ok('rules', 'edit', '1', '--days', '土、日', '--no-genre')).toMatch(
    /1 booked.*Dropped 2 bookings/,
  );
  const { reservations, skipped, ...rule } = await device.json('rules', 'show', '1');
  expect(rule).toEqual({
    id: 1,
    words: 'Quiz',
    match: 'exact',
    days: [6, 0],
    hours: { from: '22:00', to: '02:00' },
    keep: 3,
    upcoming: 1,
  });
  expect([reservations.length, skipped.length]).toEqual([1, 4]);
  for (const wrong of [
    ['--days', 'someday'],
    ['--channel', 'none'],
  ]) {
    expect(await device.cli(['rules', 'edit', '1', ...wrong])).toMatchObject({ code: 2 });
  }
});

test('what version 0.1.0 stored opens whole, and its rules match as they did', async ({ rig, sandbox }) => {
  const folder = sandbox.folder('home', 'device', 'recorder');
  for (const name of ['recorder.db', 'guide-1.db', 'guide-2.db']) {
    writeFileSync(`${folder}/${name}`, gunzipSync(readFileSync(`${import.meta.dirname}/released/${name}.gz`)));
  }
  expect((await rig.reservations()).map(({ id, title, state, warning }) => [id, title, state, warning])).toEqual([
    [1, 'Art', 'waiting', undefined],
    [2, 'Party Time', 'waiting', undefined],
    [4, 'うぽって #1', 'cancelled', undefined],
    [3, 'Darts', 'waiting', undefined],
    [5, 'うぽって #2', 'waiting', undefined],
  ]);
  const sources = await rig.call('recorder.sources', {});
  expect(sources[1].report.guides).toEqual(['http://127.0.0.1:9/…/a.xml', 'http://127.0.0.1:9/b.xml']);
  expect(await rig.titles('Friends')).toEqual(['Friends', 'Tom and Friends']);
  expect(await rig.titles('art')).toEqual(['Art']);
  await rig.guide([{ title: 'Smart Homes', start }]);
  expect(await openTitles(rig)).toEqual([
    'Smart Homes',
    'Art',
    'Party Time',
    'Darts',
    'うぽって #2',
    'Darts',
    '[再]うぽって #1',
  ]);
  expect(await rig.call('recorder.rules', {})).toMatchObject(Array(3).fill({ match: 'anywhere' }));
});
