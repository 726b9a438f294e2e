import { execFileSync } from 'node:child_process';
import { createSocket } from 'node:dgram';
import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { beforeAll, describe, expect, vi } from 'vitest';
import { fileNameOf } from '../../src/main/recorder/capture/destination.ts';
import { Store } from '../../src/main/recorder/store.ts';
import { freePort, until } from '../support/sandbox.ts';
import { broadcast, probe, serve, testClip } from './support/broadcast.ts';
import { HOUR, inSeconds, type Show, xmltv } from './support/guides.ts';
import { event, mockMirakurun, service } from './support/mirakurun.ts';
import { type Rig, test } from './support/rig.ts';

vi.setConfig({ maxConcurrency: 6 });
beforeAll(async () => void (await testClip()));

/** Time for a guide to load on a busy machine. */
const LEAD = 5;

/** Starts the engine, and books shows given as [title, start, stop] in seconds from the time that it returns. */
async function book(rig: Rig, ...slots: [string, number, number][]) {
  await rig.start();
  const zero = inSeconds(LEAD);
  const shows: Show[] = slots.map(([title, start, stop]) => ({
    title,
    channel: title,
    start: zero + start * 1000,
    stop: zero + stop * 1000,
  }));
  await rig.guide(shows);
  for (const { title } of shows) await rig.reserve(`record ${title}`);
  return { zero, shows };
}

const recording = (rig: Rig) => until(async () => (await rig.states()).includes('recording'), { every: 50 });
const ticker = `sh -c "while :; do echo tick; sleep 0.1; done"`;

describe.concurrent('recording', () => {
  test('a stream that never ends is recorded with all its tracks, and the recorder is gone after the margin', async ({
    rig,
    sandbox,
  }) => {
    let [agent, closedAt] = ['', 0];
    const url = await serve(sandbox, ({ headers }, response) => {
      if (headers.authorization !== `Basic ${btoa('me:hunter2')}`) {
        return response.writeHead(401, { 'WWW-Authenticate': 'Basic realm="tv"' }).end();
      }
      agent = headers['user-agent']!;
      return broadcast(response.on('close', () => (closedAt = Date.now())));
    });
    const [copy, stream] = [
      sandbox.path('after'),
      `${url.replace('//', '//me:hunter2@')}/live/hunter2/1.ts|User-Agent=Box/1`,
    ];
    await rig.set({ marginSeconds: 2, afterCommand: `cp {file} ${copy}` });
    await rig.streams({ 'a/b': stream });
    const { shows } = await book(rig, ['a/b', 0, 4]);
    const processes = await until(
      () => {
        const all = execFileSync('ps', ['-Aww', '-o', 'args'], { encoding: 'utf8' });
        return all.includes(`file:${rig.videos}`) && all;
      },
      { every: 500 },
    );
    const [{ state, file }] = await rig.finished();
    expect(state).toBe('recorded');
    expect(readdirSync(rig.videos)).toEqual([expect.stringMatching(/^a／b \d{4}-\d\d-\d\d \d{4}\.ts$/)]);
    const { seconds, tracks } = await probe(file!);
    expect(tracks).toEqual(['video', 'audio', 'audio']);
    expect(seconds).toBeGreaterThan(4);
    expect(closedAt).toBeGreaterThanOrEqual(shows[0].stop! + 2000);
    expect(agent).toBe('Box/1');
    expect(processes).not.toContain('Box/1');
    expect(processes + (await rig.log())).not.toContain('hunter2');
    expect(execFileSync('ps', ['-Aww', '-o', 'args'], { encoding: 'utf8' })).not.toContain(`file:${rig.videos}`);
    expect(rig.notices.at(-1)).toMatchObject({ level: 'normal', target: { file } });
    await until(() => statSync(copy).size === statSync(file!).size);
  });

  test('headers and then nothing fails with the reason, and the next booking still records', async ({
    rig,
    sandbox,
  }) => {
    const url = await serve(sandbox, (request, response) =>
      request.url === '/mute' ? response.flushHeaders() : broadcast(response),
    );
    await rig.set({ marginSeconds: 1, stallSeconds: 2, tuners: 1 });
    await rig.streams({ mute: `${url}/mute`, next: `${url}/next` });
    await book(rig, ['mute', 0, 3], ['next', 4, 9]);
    expect(await rig.finished()).toMatchObject([
      { state: 'failed', file: undefined, reason: { en: 'The stream sent no data.' } },
      { state: 'recorded' },
    ]);
    expect(readdirSync(rig.videos)).toHaveLength(1);
  });

  test('a stream that closes after a second is retried into one file, over nothing, and the gap is reported', async ({
    rig,
    sandbox,
  }) => {
    let requests = 0;
    await rig.set({ marginSeconds: 0 });
    await rig.streams({
      show: await serve(sandbox, (_request, response) => broadcast(response, ++requests === 1 ? 1 : Infinity)),
    });
    const { zero } = await book(rig, ['show', 0, 7]);
    const namesake = `${rig.videos}/${fileNameOf('show', zero)}.ts`;
    mkdirSync(rig.videos, { recursive: true });
    writeFileSync(namesake, 'mine');
    const all = await rig.finished();
    expect(all).toMatchObject([
      { state: 'partial', reason: { en: expect.stringMatching(/^A gap of about \d s\. The stream closed\.$/) } },
    ]);
    expect(requests).toBe(2);
    expect(readFileSync(namesake, 'utf8')).toBe('mine');
    expect((await probe(all[0].file!)).seconds).toBeGreaterThan(4);
  });

  test('an HLS list is recorded, but one that names a local file gets nothing of it', async ({ rig, sandbox }) => {
    const clip = await testClip();
    writeFileSync(sandbox.path('private.ts'), clip);
    const list = (segment: string) => `#EXTM3U\n#EXT-X-TARGETDURATION:40\n#EXTINF:40,\n${segment}\n#EXT-X-ENDLIST\n`;
    const replies: Record<string, string | Buffer> = {
      '/good/a.m3u8': list('1.ts'),
      '/good/1.ts': clip,
      '/a.m3u8': list(`file://${sandbox.path('private.ts')}`),
    };
    const url = await serve(sandbox, (request, response) => response.end(replies[request.url!]));
    await rig.set({ marginSeconds: 0 });
    await rig.streams({ good: `${url}/good/a.m3u8`, local: `${url}/a.m3u8` });
    await book(rig, ['good', 0, 4], ['local', 0, 4]);
    expect(await rig.finished()).toMatchObject([{ state: 'recorded' }, { state: 'failed', file: undefined }]);
    expect(await rig.log()).toContain("Protocol 'file' not on whitelist");
  });

  test('a UDP stream is recorded', async ({ rig, sandbox }) => {
    const [socket, port] = [createSocket('udp4'), await freePort()];
    const clip = await testClip();
    let sent = 0;
    const timer = setInterval(
      () => socket.send(clip.subarray(sent, (sent = (sent % (1316 * 1400)) + 1316)), port, '127.0.0.1'),
      26,
    );
    sandbox.defer(() => (clearInterval(timer), socket.close()));
    await rig.set({ marginSeconds: 1 });
    await rig.streams({ show: `udp://127.0.0.1:${port}` });
    await book(rig, ['show', 0, 5]);
    const [{ state, file }] = await rig.finished();
    expect([state, (await probe(file!)).tracks]).toEqual(['recorded', ['video', 'audio', 'audio']]);
  });

  test('two tuners record A and B, and C that starts as they end', async ({ rig, sandbox }) => {
    const data = {
      services: [1, 2, 3].map((id) => service(id)),
      programs: [] as any[],
      tuners: [{ types: ['GR'] }, { types: ['GR'] }],
    };
    const { url, streams } = await mockMirakurun(sandbox, data);
    await rig.set({ marginSeconds: 1 });
    await rig.start();
    const zero = inSeconds(LEAD);
    data.programs = [0, 0, 4000].map((offset, index) =>
      event(index + 1, 1, { name: `show ${index}`, startAt: zero + offset, duration: 4000 }),
    );
    await rig.call('recorder.addSource', { kind: 'mirakurun', location: url });
    await rig.reserve('record every show');
    const all = await rig.finished();
    expect(all.map(({ state }) => state)).toEqual(['recorded', 'recorded', 'recorded']);
    expect(streams.map(({ request }) => request.url).sort()).toEqual(
      [1, 2, 3].map((id) => `/api/services/10000${id}/stream`),
    );
    expect((await probe(all[2].file!)).tracks).toContain('video');
  });

  test('with one tuner, B is a conflict until A is cancelled, and is then recorded', async ({ rig }) => {
    await rig.set({ marginSeconds: 1, tuners: 1, command: ticker });
    await book(rig, ['A', 0, 4], ['B', 1, 5]);
    expect(await rig.states()).toEqual(['waiting', 'conflict']);
    await rig.call('recorder.cancel', { id: 1 });
    expect((await rig.finished()).map(({ state }) => state)).toEqual(['cancelled', 'recorded']);
  });

  test('a programme that a refresh moves when its margin has begun is recorded once, at the new time', async ({
    rig,
  }) => {
    await rig.set({ marginSeconds: 20, command: ticker });
    const { zero, shows } = await book(rig, ['show', 10, 20]);
    await recording(rig);
    await rig.guide([{ ...shows[0], start: zero + HOUR / 2, stop: zero + HOUR }]);
    await until(async () => (await rig.states()).join() === 'waiting');
    expect(readdirSync(rig.videos)).toEqual([]);
    await rig.set({ marginSeconds: 1 });
    const start = inSeconds(LEAD);
    await rig.guide([{ ...shows[0], start, stop: start + 3000 }]);
    expect(await rig.finished()).toMatchObject([{ id: 1, state: 'recorded', start: new Date(start).toISOString() }]);
    expect(readdirSync(rig.videos)).toHaveLength(1);
  });

  test('an event that comes back later under a new id is followed unasked, and recorded once', async ({
    rig,
    sandbox,
  }) => {
    const data = { services: [service(1)], programs: [event(1, 1, { name: 'show', startAt: inSeconds(100) })] };
    const { url, streams } = await mockMirakurun(sandbox, data);
    await rig.set({ marginSeconds: 1 });
    await rig.call('recorder.addSource', { kind: 'mirakurun', location: url });
    await rig.reserve('record every show');
    const startAt = inSeconds(LEAD + 1);
    data.programs = [event(1, 2, { name: 'show', startAt, duration: 3000 })];
    await rig.start();
    expect(await rig.finished()).toMatchObject([{ id: 1, state: 'recorded', start: new Date(startAt).toISOString() }]);
    expect(streams).toHaveLength(1);
    expect(streams[0].at).toBeGreaterThanOrEqual(startAt - 1000);
  });

  test("a rule's recording that is cancelled on air keeps its file and does not restart", async ({ rig, sandbox }) => {
    const starts = sandbox.path('starts');
    await rig.set({ command: `sh -c "echo >> ${starts}; while :; do echo tick; sleep 0.1; done"` });
    await rig.guide([{ title: 'show', start: inSeconds(-5) }]);
    await rig.start();
    await rig.reserve('record every show');
    await until(() =>
      readdirSync(rig.videos, { recursive: true }).some(
        (name) => statSync(`${rig.videos}/${name}`).isFile() && statSync(`${rig.videos}/${name}`).size,
      ),
    );
    await rig.call('recorder.cancel', { id: 1 });
    const file = await until(async () => (await rig.reservations())[0].file);
    await rig.start();
    await rig.call('recorder.refresh', {});
    await sleep(500);
    expect(await rig.reservations()).toMatchObject([{ state: 'cancelled', file }]);
    expect(readFileSync(starts, 'utf8')).toBe('\n');
    expect(readFileSync(file!, 'utf8')).toContain('tick');
  });

  test('a rule skips the rerun of an episode that it has recorded', async ({ rig }) => {
    await rig.set({ marginSeconds: 1, command: ticker });
    await book(rig, ['show#1', 0, 3]);
    expect(await rig.finished()).toMatchObject([{ state: 'recorded' }]);
    await rig.guide([
      { title: '[再]show #1', start: inSeconds(3600) },
      { title: 'show #2', start: inSeconds(7200) },
    ]);
    expect((await rig.reserve('record every show')).reservations).toMatchObject([{ title: 'show #2' }]);
  });

  test("the user's command gets values as arguments, and its complaints are logged", async ({ rig, sandbox }) => {
    const title = `$(touch ${sandbox.path('x')}); 'a' \`b\``;
    await rig.set({
      marginSeconds: 0,
      command: `sh -c 'echo "$1|$2" > "$0"; echo no signal >&2; exit 7' {output} {title} {channel}`,
    });
    await rig.start();
    await rig.guide([{ title, start: inSeconds(0), stop: inSeconds(LEAD + 1), channel: '27' }]);
    await rig.reserve('touch');
    const [{ state, file, reason }] = await rig.finished();
    expect([state, dirname(file!)]).toEqual(['partial', rig.videos]);
    expect(new Set(readFileSync(file!, 'utf8').trim().split('\n'))).toEqual(new Set([`${title}|27`]));
    expect(reason!.en).toContain('sh ended with 7. no signal');
    expect(await rig.log()).toContain('": no signal');
  });

  test.for([
    ['a full disk', { command: ticker, minFreeMB: 1e9 }, 'Free some space'],
    ['a missing program', { command: 'no-such-recorder {output}' }, 'Cannot run no-such-recorder'],
    ['no stream address', {}, 'No stream address'],
    ['a folder that cannot be made', { command: ticker, folder: '/dev/null/videos' }, 'Cannot write'],
  ] as const)('%s fails with its reason', async ([, settings, reason], { rig }) => {
    await rig.set(settings);
    await book(rig, ['show', -10, 1]);
    expect(await rig.finished()).toMatchObject([{ state: 'failed', reason: { en: expect.stringContaining(reason) } }]);
    expect(rig.notices.at(-1)).toMatchObject({ level: 'problem', title: { en: 'Failed: show' } });
  });

  test('a refresh under way is killed when a recording comes due, and forced once the guide is too old', async ({
    rig,
    sandbox,
  }) => {
    const guide = xmltv([{ title: 'show', start: inSeconds(0) }]);
    let [requests, dropped] = [0, false];
    const location = await serve(sandbox, (_request, response) => {
      if (++requests === 3) response.on('close', () => (dropped = true)).write(guide.slice(0, 60));
      else response.writeHead(requests === 1 ? 200 : 500).end(guide);
    });
    await rig.set({ command: ticker });
    await rig.call('recorder.addSource', { kind: 'xmltv', location });
    await rig.call('recorder.refresh', {});
    const store = new Store(`${rig.home.device}/recorder`);
    sandbox.defer(() => store.close());
    store.update('sources', 1, { triedAt: Date.now() - HOUR });
    await rig.start();
    await until(() => requests === 3);
    await rig.reserve('show');
    await until(() => dropped);
    expect([await rig.states(), requests]).toEqual([['recording'], 3]);
    store.update('sources', 1, { loadedAt: Date.now() - 25 * HOUR });
    await until(() => rig.call('engine.wake', {}).then(() => requests > 3));
  });
});
