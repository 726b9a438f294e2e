import { writeFileSync } from 'node:fs';
import { expect } from 'vitest';
import { readingsOf, requestIn } from '../../src/main/recorder/requests/phrase.ts';
import { Device } from '../support/device.ts';
import { HOUR, inSeconds, type Show, xmltv } from './support/guides.ts';
import { type Rig, test } from './support/rig.ts';

const start = inSeconds(3600);
const hourly = (...shows: (string | Omit<Show, 'start'>)[]): Show[] =>
  shows.map((show, index) => ({ ...(typeof show === 'string' ? { title: show } : show), start: start + index * HOUR }));
const wouldBook = async (rig: Rig, phrase: string) =>
  (await rig.call('recorder.reserve', { phrase, dryRun: true })).reservations.map(({ title }) => title);

test('an exact title comes first, and once it is booked no other show is taken in its place', async ({ rig }) => {
  const thomas = { title: 'Thomas and Friends', description: 'Friends on rails.' };
  await rig.guide(hourly(thomas, 'Friends Reunited', 'New: Friends', 'FRIENDS', 'Friends #2', 'Girlfriends'));
  expect(await rig.titles('Friends')).toEqual([
    'FRIENDS',
    'New: Friends',
    thomas.title,
    'Friends Reunited',
    'Friends #2',
  ]);
  expect(await wouldBook(rig, 'record every Friends')).toEqual(['New: Friends', 'FRIENDS', 'Friends #2']);
  for (const title of ['FRIENDS', 'New: Friends', 'Friends #2']) {
    expect((await rig.reserve('record Friends')).reservations).toMatchObject([{ title }]);
  }
  await expect(rig.reserve('record Friends')).rejects.toThrow('already booked (3 programmes)');
});

test('otherwise a title must hold the words whole and in order, and near ones are offered', async ({ rig }) => {
  await rig.guide(
    hourly(
      { title: 'Sky News', description: 'The headlines at night.' },
      'Night at the Sky Bar',
      'Party Time',
      'Modern Art: Now',
      'Spider-Man',
      'Paper Chase',
      'Doctor Who Christmas Special',
      { title: 'Life', description: 'With David Attenborough.' },
      'Show #12',
      '劇場版アートの旅',
      'BBCニュース',
    ),
  );
  const expected = {
    'record Art': ['Modern Art: Now'],
    'record every art': ['Modern Art: Now'],
    'record Spiderman': ['Spider-Man'],
    'record every spider man': ['Spider-Man'],
    'record Doctor Who special': ['Doctor Who Christmas Special'],
    'record the news': ['Sky News'],
    'record Life Attenborough': ['Life'],
    'record every Show #1': [],
    あーと録画して: ['劇場版アートの旅'],
    'record BBC': ['BBCニュース'],
  };
  for (const [phrase, titles] of Object.entries(expected)) expect(await wouldBook(rig, phrase), phrase).toEqual(titles);
  await expect(rig.reserve('record The Sky at Night')).rejects.toThrow(/matches "The Sky at Night".*nearest:.*Sky Bar/);
  await expect(rig.reserve('record The Chase')).rejects.toThrow('The nearest: "Paper Chase"');
  await expect(rig.reserve('record Spidre-Man')).rejects.toThrow('The nearest: "Spider-Man"');
  expect((await rig.reserve('record David Attenborough')).warnings[0].en).toContain('found by its description');
});

test('marks that are typed choose between versions of one title', async ({ rig }) => {
  await rig.guide(hourly('名作[字]', '名作🈞', '名作[吹]'));
  expect(await wouldBook(rig, '名作［吹］録画して')).toEqual(['名作[吹]']);
  expect(await wouldBook(rig, '毎週名作録画して [再]を除く')).toEqual(['名作[字]', '名作[吹]']);
});

test.for([
  ['record every Night Sky -Shopping', { words: 'Night Sky', every: true, except: ['Shopping'] }],
  [
    'record Night Sky -"Late Shop" -Extra on BBC One',
    { words: 'Night Sky', except: ['Late Shop', 'Extra'], channel: 'BBC One' },
  ],
  [
    'record Night Sky except Shopping and Extra on BBC One',
    { words: 'Night Sky', except: ['Shopping', 'Extra'], channel: 'BBC One' },
  ],
  [
    'record Night Sky on BBC One, but not Shopping, please',
    { words: 'Night Sky', except: ['Shopping'], channel: 'BBC One' },
  ],
  [
    'record Friends except Thomas and Friends every week',
    { words: 'Friends', every: true, except: ['Thomas and Friends'] },
  ],
  ['record Life on Mars', { words: 'Life on Mars' }],
  ['record Life on Mars on BBC One', { words: 'Life on Mars', channel: 'BBC One' }],
  ['毎週うぽって録画して 特番を除く', { words: 'うぽって', every: true, except: ['特番'] }],
  ['毎週うぽって録画して、特番は除く', { words: 'うぽって', every: true, except: ['特番'] }],
  ['特番を除くうぽってを毎週録画して', { words: 'うぽって', every: true, except: ['特番'] }],
  ['毎週特番と総集編以外のうぽって録画して', { words: 'うぽって', every: true, except: ['特番', '総集編'] }],
  ['うぽってを特番を除いて毎週録画して', { words: 'うぽって', every: true, except: ['特番'] }],
  ['うぽって、特番を除く、毎週録画して', { words: 'うぽって', every: true, except: ['特番'] }],
  ['毎週うぽって（特番を除く）録画して', { words: 'うぽって', every: true, except: ['特番'] }],
  ['毎週うぽって －特番 録画して', { words: 'うぽって', every: true, except: ['特番'] }],
  ['毎週NHKのニュース録画して', { words: 'ニュース', every: true, channel: 'NHK' }],
  ['NHKのニュースを毎日録画して', { words: 'ニュース', every: true, channel: 'NHK' }],
  ['ニュースをNHKで録画して', { words: 'ニュース', channel: 'NHK' }],
  ['黒執事 -寄宿学校編- 録画して', { words: '黒執事 -寄宿学校編-' }],
] as const)('%s is understood', ([phrase, meaning]) => {
  const readings = readingsOf(phrase, (name) => (['BBC One', 'NHK'].includes(name) ? 'whole' : undefined));
  const { words, every, except, channel } = readings.findLast(({ unsure }) => !unsure)!;
  expect({ words, every, except, channel }).toEqual({ every: false, ...meaning });
});

test('a post may end in what it rules out', () => {
  expect(requestIn('毎週うぽって録画して 特番を除く')).toBe('毎週うぽって録画して 特番を除く');
  expect(requestIn('特番を除く')).toBeUndefined();
});

test('a phrase names a channel and rules words out, unless they belong to a title', async ({ rig }) => {
  const on = (channel: string, title: string) => ({ channel, title });
  await rig.guide(
    hourly(
      ...[on('plus', 'Night Sky #1'), on('four', 'Night Sky Shopping'), on('four', 'Night Sky #2')],
      ...[on('plus', 'Tonight on Channel 4'), on('four', 'Tonight'), on('four', 'Dear -Moments')],
      ...[on('ntv', 'ニュース 1'), on('nhk', 'ニュース 2'), on('nhk', '日本の話芸'), on('ntv', '話芸')],
    ),
    { four: 'Channel 4', plus: 'Channel 4+1', nhk: 'ＮＨＫ東京 総合', ntv: '日本テレビ' },
  );
  const expected = {
    'record every Night Sky -Shopping': ['Night Sky #1', 'Night Sky #2'],
    'record Night Sky on channel 4 except shopping': ['Night Sky #2'],
    'record every Night Sky except on Channel 4': ['Night Sky #1'],
    'record Tonight on Channel 4': ['Tonight on Channel 4'],
    'record Dear -Moments': ['Dear -Moments'],
    NHKのニュース録画して: ['ニュース 2'],
    毎週NHK総合のニュース録画して: ['ニュース 2'],
    日本の話芸録画して: ['日本の話芸'],
  };
  for (const [phrase, titles] of Object.entries(expected)) expect(await wouldBook(rig, phrase), phrase).toEqual(titles);
  await expect(rig.reserve('record Shopping on Channel 4+1')).rejects.toThrow(
    /"Shopping" on Channel 4\+1.*Shopping" on Channel 4\./,
  );
  expect([await rig.reservations(), await rig.call('recorder.rules', {})]).toEqual([[], []]);
});

test('on the command line a word with a dash is ruled out, and a misspelt option is still refused', async ({
  sandbox,
}) => {
  const device = new Device(sandbox);
  writeFileSync(`${device.userHome}/guide.xml`, xmltv(hourly('Sky news', 'Sky Shopping', 'Sky Watch')));
  await device.ok('guide', 'add', 'guide.xml');
  expect(await device.json('guide', 'search', 'Sky', '-news', '-n', '1')).toMatchObject([{ title: 'Sky Shopping' }]);
  expect(await device.json('reserve', 'Sky', '-news', '-Shopping')).toMatchObject({ title: 'Sky Watch' });
  expect(await device.cli(['reserve', 'Sky', '--jsno'])).toMatchObject({ code: 2 });
});
