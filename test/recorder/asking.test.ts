import { appendFileSync, existsSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect } from 'vitest';
import { until } from '../support/sandbox.ts';
import { serve } from './support/broadcast.ts';
import { HOUR, inSeconds } from './support/guides.ts';
import { Rig, test } from './support/rig.ts';

const shows = Array.from({ length: 30 }, (_, index) => ({
  title: `うぽって @${index}`,
  start: inSeconds(3600) + index * HOUR,
}));
const booked = (rig: Rig, count: number) => until(async () => (await rig.reservations()).length >= count);

test('the pipe takes phrases from many writers, ended or not, and rests when they have closed', async ({ rig }) => {
  await rig.guide(shows);
  await rig.start();
  const pipe = `${rig.home.run}/recorder`;
  expect([statSync(pipe).isFIFO(), statSync(pipe).mode & 0o777]).toEqual([true, 0o600]);
  await Promise.all(Array.from({ length: 20 }, () => writeFile(pipe, '\nうぽって録画して\r\n')));
  await writeFile(pipe, 'nothing like it\nうぽって');
  await booked(rig, 21);
  expect(new Set((await rig.reservations()).map(({ title }) => title)).size).toBe(21);
  expect(rig.notices.filter(({ title }) => title.en === 'Nothing was booked')).toHaveLength(1);
  const before = performance.eventLoopUtilization();
  await sleep(500);
  expect(performance.eventLoopUtilization(before).utilization).toBeLessThan(0.8);
});

test('an unused recorder answers without making its database', async ({ rig }) => {
  await rig.start();
  expect(await rig.call('recorder.status', {})).toEqual({ recording: [] });
  expect(existsSync(`${rig.home.device}/recorder`)).toBe(false);
});

describe.concurrent('asking from afar', () => {
  test('each line of the request file acts once, on the one device that is the recorder', async ({ sandbox }) => {
    const folder = sandbox.folder('synced');
    const [a, b] = ['A', 'B'].map((name) => new Rig(sandbox, name));
    for (const [name, rig] of Object.entries({ A: a, B: b })) {
      await rig.guide(shows);
      const file = `${rig.home.device}/settings.json`;
      writeFileSync(
        file,
        JSON.stringify({ ...JSON.parse(readFileSync(file, 'utf8')), 'sync.folder': folder, 'sync.device': name }),
      );
      await rig.start();
    }
    const answers = () => readFileSync(`${folder}/record-answers.txt`, 'utf8');
    const answered = (count: number) => until(() => answers().match(/^> /gm)?.length === count);
    await a.set({ takeRequests: true });
    await until(() => existsSync(`${folder}/record.txt`));
    appendFileSync(`${folder}/record.txt`, 'うぽって録画して\nrecord nothing like it\n');
    await answered(2);
    expect(answers()).toMatch(/^# Recorder: A\n[^]*No upcoming programme matches[^]*を予約しました/);

    await a.start();
    const saved = '\ufeff\r\nrecord nothing like it\r\n うぽって録画して\r\nうぽって録画して';
    writeFileSync(`${folder}/record.txt`, Buffer.from(saved, 'utf16le'));
    writeFileSync(`${folder}/record (conflict from C 2027-01-01).txt`, 'うぽって録画して\nうぽって予約して\n');
    await answered(4);
    expect([(await a.reservations()).length, (await b.reservations()).length]).toEqual([3, 0]);

    await b.set({ takeRequests: true });
    await until(async () => !(await a.call('settings.get', {}))['recorder.takeRequests']);
    writeFileSync(`${folder}/record.txt`, `${saved}\nうぽってを録画\n`);
    await answered(1);
    expect([(await a.reservations()).length, (await b.reservations()).length]).toEqual([3, 1]);

    await a.set({ takeRequests: true });
    await until(async () => !(await b.call('settings.get', {}))['recorder.takeRequests']);
    expect(answers()).toBe('# Recorder: A\n');
    expect(await a.reservations()).toHaveLength(3);
  });

  test('Mastodon: old posts are left, a backlog is paged, the rate limit is kept, and each post acts once', async ({
    rig,
    sandbox,
  }) => {
    const posts = [{ id: '100', content: '<p>うぽって録画して</p>' }];
    const post = (content: string) => posts.push({ id: String(100 + posts.length), content });
    const replies: URLSearchParams[] = [];
    let [polls, limitNext, limitedUntil, tooEarly] = [0, false, 0, 0];
    const url = await serve(sandbox, async (request, response) => {
      const { pathname, searchParams: query } = new URL(request.url!, 'http://mock');
      if (request.headers.authorization !== 'Bearer hunter2') return response.writeHead(401).end();
      if (Date.now() < limitedUntil) tooEarly++;
      if (pathname === '/api/v1/accounts/verify_credentials') return response.end('{"id":"7"}');
      if (request.method === 'POST') {
        replies.push(new URLSearchParams(await text(request)));
        post(`<p>${replies.at(-1)!.get('status')}</p>`);
        return response.end('{}');
      }
      if (pathname !== '/api/v1/accounts/7/statuses') return response.writeHead(404).end();
      const limit = Math.min(40, Number(query.get('limit') ?? 20));
      const page = query.has('min_id')
        ? posts.filter(({ id }) => +id > +query.get('min_id')!).slice(0, limit)
        : posts.slice(-limit);
      if (limitNext && page.length > 0) {
        [limitNext, limitedUntil] = [false, Date.now() + 1500];
        response
          .setHeader('X-RateLimit-Remaining', '0')
          .setHeader('X-RateLimit-Reset', new Date(limitedUntil).toISOString());
      }
      polls++;
      response.end(JSON.stringify(page.reverse()));
    });
    await rig.guide(shows);
    await rig.set({ pollSeconds: 1, mastodonUrl: url, mastodonToken: 'hunter2', mastodonReply: true });
    await rig.start();
    await until(() => polls > 1);
    await rig.engine.close();
    post('<p><span class="h-card"><a href="#">@<span>me</span></a></span> うぽって録画して<br>ありがとう</p>');
    for (let count = 0; count < 90; count++) post('<p>うぽって</p>');
    post('<p>record うぽって</p>');
    limitNext = true;
    await rig.start();
    await until(() => replies.length === 2);
    await rig.start();
    const seen = polls;
    await until(() => polls > seen + 1);
    expect([(await rig.reservations()).length, replies.length, tooEarly, limitedUntil > 0]).toEqual([2, 2, 0, true]);
    expect(Object.fromEntries(replies[0])).toMatchObject({
      in_reply_to_id: '101',
      visibility: 'direct',
      status: expect.stringContaining('＠0'),
    });
    expect(await rig.log()).not.toContain('hunter2');
  });

  test('X: old posts are left, pages are followed, a 429 is waited out, and an edit is no new request', async ({
    rig,
    sandbox,
  }) => {
    const posts: object[] = [];
    const idOf = (index: number) => String(1_900_000_000_000_000_000n + BigInt(index));
    const post = (words: string, original = posts.length) =>
      posts.unshift({
        id: idOf(posts.length),
        text: words,
        edit_history_tweet_ids: [...new Set([idOf(original), idOf(posts.length)])],
      });
    post('うぽって録画して');
    let [polls, reset, tooEarly] = [0, 0, 0];
    const url = await serve(sandbox, (request, response) => {
      const { pathname, searchParams: query } = new URL(request.url!, 'http://mock');
      if (pathname === '/2/users/by/username/me') return response.end('{"data":{"id":"7"}}');
      if (pathname !== '/2/users/7/tweets' || Number(query.get('max_results')) < 5)
        return response.writeHead(400).end();
      if (Date.now() < reset * 1000) tooEarly++;
      if (query.has('pagination_token') && !reset) {
        reset = inSeconds(1) / 1000;
        return response.writeHead(429, { 'x-rate-limit-remaining': '0', 'x-rate-limit-reset': reset }).end();
      }
      const newer = posts.filter(({ id }: any) => BigInt(id) > BigInt(query.get('since_id') ?? 0));
      const from = Number(query.get('pagination_token'));
      const to = from + Number(query.get('max_results'));
      const data = newer.slice(from, to);
      polls++;
      response.end(
        JSON.stringify({
          data: data.length ? data : undefined,
          meta: { result_count: data.length, next_token: to < newer.length ? String(to) : undefined },
        }),
      );
    });
    await rig.guide(shows);
    await rig.set({ pollSeconds: 1, xUrl: url, xUser: '@me', xToken: 'hunter2' });
    await rig.start();
    await until(() => polls > 1);
    post('うぽって録画して');
    for (let count = 0; count < 150; count++) post(count % 2 ? 'hello' : 'RT @other: うぽって録画して');
    post('うぽって予約して');
    await booked(rig, 2);
    post('うぽって録画して！', 1);
    await rig.start();
    const seen = polls;
    await until(() => polls > seen + 1);
    expect([(await rig.reservations()).length, tooEarly, reset > 0]).toEqual([2, 0, true]);

    await rig.set({ xToken: '' });
    post('うぽって録画して');
    const whileOff = polls;
    await rig.set({ xToken: 'hunter2' });
    await until(() => polls > whileOff + 1);
    expect(await rig.reservations()).toHaveLength(2);
  });

  test('a refused token is reported, and a token is never sent in the clear', async ({ rig, sandbox }) => {
    await expect(rig.set({ mastodonUrl: 'http://mastodon.example' })).rejects.toThrow('https://');
    await rig.set({
      mastodonUrl: await serve(sandbox, (_request, response) => response.writeHead(401).end()),
      mastodonToken: 'x',
    });
    await rig.start();
    expect((await until(() => rig.notices[0])).title.en).toContain('Check its token');
  });
});
