import { expect } from 'vitest';
import { Device } from '../support/device.ts';
import { HOUR, inSeconds, MINUTE, xmltv } from './support/guides.ts';
import { event, mockMirakurun, service } from './support/mirakurun.ts';
import { test } from './support/rig.ts';
import { writeFileSync } from 'node:fs';

const start = inSeconds(3600);
const at = (time: number) => new Date(time).toISOString();
const daily = (title: string, count: number, more = {}) =>
  Array.from({ length: count }, (_, day) => ({ title, start: start + day * 24 * HOUR, ...more }));

test('asking again books the next: by score, then start, then GR, CS, BS', async ({ rig }) => {
  await rig.guide([
    { title: 'ended うぽって', start: start - 3 * HOUR },
    { title: 'f', description: 'うぽって', start: start - 10 * MINUTE },
    { title: 'e うぽって', start: start + HOUR },
    { title: 'd うぽって', start, channel: 'BS101' },
    { title: 'c うぽって', start, channel: 'CS300' },
    { title: 'b うぽって', start, channel: 'GR27' },
    { title: 'a うぽって', description: 'ウポッテ', start: start + 2 * HOUR },
  ]);
  let order = '';
  for (let times = 0; times < 6; times++) order += (await rig.reserve('うぽって録画して')).reservations[0].title[0];
  expect(order).toBe('abcdef');
  await expect(rig.reserve('うぽって録画して')).rejects.toThrow('already booked (6 programmes)');
  await expect(rig.reserve('ないもの録画して')).rejects.toThrow('No upcoming programme matches "ないもの"');
  await expect(rig.reserve('録画して')).rejects.toThrow('names no programme');
  await expect(rig.reserve('x'.repeat(501))).rejects.toThrow('500 characters');
});

test('marks, width, kana and short words do not hide a programme, and titles are not mistaken for commands', async ({
  rig,
}) => {
  const titles = [
    '［二］タイニーハウス〜小さな家',
    '🈞相棒🈑',
    'Record Breakers',
    'Ice Breakers',
    '毎日が発見',
    '100% "Q" OR *',
  ];
  await rig.guide(titles.map((title, index) => ({ title, start: start + index * HOUR })));
  for (const phrase of ['タイニーハウス録画して', 'ﾀｲﾆｰﾊｳｽ', 'たいにーはうす[字]を録画', '家'])
    expect(await rig.titles(phrase)).toEqual([titles[0]]);
  expect(await rig.titles('相棒予約して')).toEqual([titles[1]]);
  expect(await rig.titles('再相棒')).toEqual([]);
  expect(await rig.titles('record breakers')).toEqual([titles[2]]);
  expect(await rig.titles('100% "q')).toEqual([titles[5]]);
  expect(await rig.reserve('毎日が発見録画して')).not.toHaveProperty('rule');
});

test('20 commands at once, with no engine, book 20 different programmes', async ({ sandbox }) => {
  const device = new Device(sandbox);
  writeFileSync(`${device.userHome}/guide.xml`, xmltv(daily('うぽって', 20)));
  expect(await device.ok('guide', 'add', 'guide.xml')).toBe('Loaded 20 programmes on 1 channel.\n');
  const booked = await Promise.all(Array.from({ length: 20 }, () => device.json('reserve', 'うぽって録画して')));
  expect(new Set(booked.map((one) => one.start)).size).toBe(20);
  expect(await device.cli(['reserve', 'うぽって録画して', '--json'])).toMatchObject({ code: 1, stdout: '' });
  expect(await device.cli(['cancel', '99'])).toMatchObject({ code: 2 });
  await device.ok('cancel', String(booked[0].id));
  expect(await device.json('reservations')).toContainEqual(
    expect.objectContaining({ id: booked[0].id, state: 'cancelled' }),
  );
  expect((await device.json('guide', 'search', 'ウポッテ'))[0]).toMatchObject({
    title: 'うぽって',
    channel: 'one',
    start: at(start),
  });
});

test('JSON listings are whole, and a rule that would book hundreds is refused', async ({ sandbox }) => {
  const device = new Device(sandbox);
  writeFileSync(`${device.userHome}/guide.xml`, xmltv(daily('News', 1500)));
  await device.ok('guide', 'add', 'guide.xml');
  expect(await device.json('guide', 'list')).toHaveLength(1500);
  expect(await device.cli(['reserve', 'record', 'every', 'news'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('over 500'),
  });
});

test('a rule books five daily programmes titled News, and each later one', async ({ rig }) => {
  await rig.guide([
    ...daily('News', 5, { description: 'The latest.' }),
    { title: 'Film', description: 'news', start: start + HOUR },
  ]);
  expect((await rig.reserve('record every News')).reservations).toHaveLength(5);
  await rig.guide(daily('News', 7));
  expect(await rig.call('recorder.rules', {})).toMatchObject([{ id: 1, words: 'News', upcoming: 7 }]);
  const lines = await rig.call('log.tail', { limit: 100 });
  expect(lines.filter(({ feature, ja }) => feature === 'recorder' && !ja)).toEqual([]);
  await rig.call('recorder.removeRule', { id: 1 });
  expect(await rig.reservations()).toEqual([]);
});

test('a rule books each episode once', async ({ rig }) => {
  const numbered = (number: string) => ({
    title: 'うぽって',
    extra: `<episode-num system="xmltv_ns">${number}</episode-num>`,
  });
  const shows = [
    { title: 'うぽって #1[新]' },
    { title: '[再]うぽって　＃１' },
    { title: 'うぽって #2' },
    numbered('0.4.'),
    numbered('0 . 4 .'),
    numbered('1..'),
    numbered('1..'),
  ];
  await rig.guide(shows.map((show, index) => ({ ...show, start: start + index * HOUR })));
  const { reservations } = await rig.reserve('うぽって全部録画して');
  expect(reservations.map((one) => (Date.parse(one.start) - start) / HOUR)).toEqual([0, 2, 3, 5, 6]);
});

test('a programme booked by hand and by a rule is one reservation after a restart', async ({ rig }) => {
  await rig.guide(daily('うぽって', 1));
  await rig.reserve('うぽって録画して');
  await rig.reserve('毎週うぽって録画して');
  await rig.start();
  await rig.call('recorder.refresh', {});
  expect(await rig.states()).toEqual(['waiting']);
});

test('a booking follows its programme, but not to a namesake that was always there', async ({ rig }) => {
  const news = { title: 'News', start: start + 2 * HOUR, channel: 'two' };
  await rig.guide([{ title: 'Drama', start }, { ...news, start: start + HOUR }, news]);
  await rig.reserve('Drama');
  await rig.reserve('News');
  await rig.guide([{ title: 'Drama[字]', start: start + 30 * MINUTE }, news]);
  expect(await rig.reservations()).toMatchObject([
    { id: 1, start: at(start + 30 * MINUTE), reason: undefined },
    { id: 2, start: at(start + HOUR), reason: { en: expect.stringContaining('No longer in the guide') } },
  ]);
});

test("a booking is warned of a conflict by the tuner server's own count", async ({ rig, sandbox }) => {
  const services = [service(1, 'GR', '27'), service(2, 'GR', '27'), service(3, 'GR', '26'), service(4, 'BS')];
  const programs = services.map(({ serviceId }) => event(serviceId, 1, { name: `show${serviceId}`, startAt: start }));
  const { url } = await mockMirakurun(sandbox, {
    services,
    programs,
    tuners: [{ types: ['GR'] }, { types: ['BS', 'CS'] }],
  });
  await rig.call('recorder.addSource', { kind: 'mirakurun', location: url });
  const warned = [];
  for (const { name } of programs as any[])
    warned.push((await rig.reserve(name)).warnings.some(({ en }) => en.includes('No tuner')));
  expect(warned).toEqual([false, false, true, false]);
  expect(await rig.states()).toEqual(['waiting', 'waiting', 'conflict', 'waiting']);
});
