import { writeFileSync } from 'node:fs';
import { expect, onTestFinished, vi } from 'vitest';
import { Engine } from '../../src/main/engine/engine.ts';
import type { Notice } from '../../src/shared/notice.ts';
import { until } from '../support/sandbox.ts';
import { serve } from './support/broadcast.ts';
import { HOUR, inSeconds } from './support/guides.ts';
import { type Rig, test } from './support/rig.ts';

const start = inSeconds(3600);
const ticker = `sh -c "while :; do echo tick; sleep 0.1; done"`;
const told = (rig: Rig) => rig.notices.map(({ title, body }) => `${title.en}\n${body.en}`);

test('a booking that a command makes without reaching the engine is acted on at once', async ({ rig }) => {
  await rig.set({ command: ticker });
  await rig.guide([{ title: 'show', start: inSeconds(-5) }]);
  await rig.start();
  // After this the engine has looked at the reservations, and has no reason to look again for a minute.
  await Promise.all([
    new Promise((resolve) => rig.engine.on('recorder.changed', resolve)),
    rig.call('engine.wake', {}),
  ]);
  const recording = new Promise((resolve) =>
    rig.engine.on('recorder.status', ({ recording }) => recording[0] && resolve(recording)),
  );
  const command = new Engine(rig.home);
  await command.call('recorder.reserve', { phrase: 'show' });
  await command.close();
  expect(await recording).toMatchObject([{ title: 'show' }]);
});

test("a rule's conflict is notified once, names what holds the tuner, and shows in the grid", async ({ rig }) => {
  await rig.set({ command: ticker, tuners: 1 });
  const match = { title: 'Match', start, channel: 'two' };
  await rig.guide([match]);
  await rig.start();
  await rig.reserve('Match');
  await rig.reserve('record every Show');
  for (let times = 0; times < 2; times++) await rig.guide([match, { title: 'Show', start }]);
  await rig.call('engine.wake', {});
  expect(told(rig)).toEqual([expect.stringMatching(/^Not enough tuners\n.*"Show".*"Match" holds the tuner/)]);
  expect((await rig.reservations())[1]).toMatchObject({
    heldBy: [1],
    reason: { en: expect.stringContaining('"Match"') },
  });
  const { channels } = await rig.call('recorder.grid', {
    from: start,
    to: start + HOUR,
    channel: '',
    offset: 0,
    limit: 9,
  });
  expect(channels.map(({ programmes }) => programmes[0].state)).toEqual(['waiting', 'conflict']);
});

test('what was missed with no engine is told to the first listener of the next one, many as one', async ({ rig }) => {
  await rig.guide([0, 1, 2, 3].map((hour) => ({ title: `show ${hour}`, start: start + hour * HOUR })));
  await rig.reserve('record every show');
  vi.useFakeTimers({ toFake: ['Date'], now: start + 4 * HOUR, shouldAdvanceTime: true });
  onTestFinished(() => void vi.useRealTimers());
  expect(await rig.states()).toEqual(Array(4).fill('missed'));
  await rig.engine.close();
  rig.engine = new Engine(rig.home, () => {});
  await Promise.all([new Promise((resolve) => rig.engine.on('recorder.status', resolve)), rig.engine.start()]);
  const heard: Notice[] = [];
  rig.engine.on('notice', (notice) => heard.push(notice));
  expect(heard).toMatchObject([
    { title: { en: '4 bookings were not recorded' }, body: { en: expect.stringContaining('not running') } },
  ]);
  await rig.start();
  await rig.reservations();
  expect(rig.notices).toEqual([]);
});

test('a booking has a warning for as long as something would spoil it, and stays waiting', async ({ rig, sandbox }) => {
  await rig.guide([{ title: 'show', start }]);
  await rig.start();
  await rig.reserve('show');
  const warned = async (words: string | undefined) => {
    const [{ state, warning }] = await rig.reservations();
    expect([state, warning?.en]).toEqual(['waiting', words && expect.stringContaining(words)]);
  };
  await warned('No stream address');
  expect(await rig.call('recorder.programmes', {})).toMatchObject([{ warning: expect.anything() }]);
  await rig.streams({ one: 'http://127.0.0.1:9/' });
  await warned(undefined);
  expect(told(rig)).toEqual([]);
  writeFileSync(sandbox.path('file'), '');
  await rig.set({ folder: sandbox.path('file', 'tv') });
  await warned('is not a folder');
  await expect.poll(() => told(rig)).toEqual([expect.stringMatching(/^show may not be recorded\n.*not a folder/)]);
  await rig.set({ folder: rig.videos });
  await rig.call('recorder.removeSource', { id: 1 });
  await warned('source was removed');
  await rig.guide([{ title: 'show', start }]);
  await warned(undefined);
  await rig.call('recorder.removeSource', { id: 2 });
  await warned('No stream address');
});

const refusal = '{"errors":[{"title":"Not Found Error"}]}';
test.concurrent.for([
  ['its monthly cap', '7', 429, '{}', 'monthly cap'],
  ['an unknown name', '@nobody', 200, refusal, 'no user @nobody'],
  ['an unknown id', '7', 200, refusal, 'no user 7'],
] as const)(
  'X: %s is notified, and listed until it is over',
  async ([, xUser, status, body, words], { rig, sandbox }) => {
    let over = false;
    const xUrl = await serve(sandbox, ({ url }, response) => {
      if (over) return response.end(url!.includes('/by/') ? '{"data":{"id":"7"}}' : '{"meta":{}}');
      response.writeHead(status, { 'x-rate-limit-remaining': '899' }).end(body);
    });
    await rig.set({ pollSeconds: 1, xUrl, xUser, xToken: 'token' });
    await rig.start();
    expect((await until(() => rig.notices[0])).title.en).toContain(words);
    expect(await rig.call('recorder.listenerProblems', {})).toHaveLength(1);
    over = true;
    await until(async () => (await rig.call('recorder.listenerProblems', {})).length === 0);
    expect(rig.notices).toHaveLength(1);
  },
);

test('the asterisks that hide a token cannot be saved as one', async ({ rig }) => {
  await rig.set({ xToken: 'token' });
  const shown = (await rig.call('settings.get', {}))['recorder.xToken'];
  await expect(rig.set({ xToken: `${shown}x` })).rejects.toThrow('asterisks');
});
