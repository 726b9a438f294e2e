import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { get, type RequestListener } from 'node:http';
import { createServer } from 'node:https';
import { promisify } from 'node:util';
import { afterAll, beforeAll, describe, expect, vi } from 'vitest';
import { receiveStream } from '../../src/main/recorder/capture/ffmpeg.ts';
import { Provider } from '../../src/main/recorder/capture/provider.ts';
import { ENTRY, Relay } from '../../src/main/recorder/capture/relay.ts';
import { Sandbox } from '../support/sandbox.ts';
import { probe, serve, testClip } from './support/broadcast.ts';
import { test } from './support/rig.ts';

const run = promisify(execFile);
const media = new Sandbox();
const SECONDS = 6;
const numbers = Array.from({ length: SECONDS }, (_, index) => index);
const file = (name: string) => readFileSync(media.path(name));

beforeAll(async () => {
  const ffmpeg = (output: string) => {
    const input = `-f lavfi -i testsrc=size=64x48:rate=10:d=${SECONDS} -f lavfi -i sine=d=${SECONDS}`;
    return run('ffmpeg', `-v error ${input} -g 10 -c:v libx264 -c:a aac ${output}`.split(' '), { cwd: media.root });
  };
  const certificate = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=tv -keyout key -out cert';
  await Promise.all([
    ffmpeg('-f hls -hls_time 1 -hls_list_size 0 -hls_segment_filename %d.ts all.m3u8'),
    ffmpeg('-map 0 -map 0 -map 1 -f dash -seg_duration 1 all.mpd'),
    ffmpeg('-movflags frag_keyframe+empty_moov private.mp4'),
    run('openssl', certificate.split(' '), { cwd: media.root }),
  ]);
});
afterAll(() => media.dispose());

/** Receives until the stream ends. Returns what was written, if anything, and what ffmpeg said. */
async function record(sandbox: Sandbox, url: string, headers = {}, end = new AbortController()) {
  const [output, said] = [sandbox.path('out.ts'), [] as string[]];
  sandbox.defer(() => end.abort());
  const limits = { seconds: 60, offset: 0, stallTime: 20_000, due: Promise.resolve(), signal: end.signal };
  const ending = await receiveStream(
    { kind: 'stream', url, headers },
    { ...limits, file: output, say: (line) => said.push(line) },
  );
  return { ...(existsSync(output) && (await probe(output))), said: said.join('\n'), cause: ending.cause.en };
}

const whole = { tracks: ['video', 'audio'], seconds: expect.closeTo(SECONDS, -0.2) };
const hls = (segment: (number: number) => string) =>
  `#EXTM3U\n#EXT-X-TARGETDURATION:1\n${numbers.map((number) => `#EXTINF:1,\n${segment(number)}\n`).join('')}#EXT-X-ENDLIST\n`;
const segmentAt = (path: string) => file(`${/(\d)[^/\d]*$/.exec(path)![1]}.ts`);

describe.concurrent('streams as providers send them', () => {
  test.for(['', '.jpg', '.html', '.js?v=a'])('HLS segments may end in "%s"', async (ending, { sandbox }) => {
    const url = await serve(sandbox, ({ url }, response) =>
      response.end(url === '/play.ts' ? hls((number) => `${number}${ending}`) : segmentAt(url!)),
    );
    expect(await record(sandbox, `${url}/play.ts`)).toMatchObject(whole);
  });

  test('a master list behind a redirect gives one picture, over HTTPS, with cookies and headers in no argument', async ({
    sandbox,
  }) => {
    let processes = '';
    const sizes = [1, 2, 3].map((size) => `#EXT-X-STREAM-INF:BANDWIDTH=${size}000,SUBTITLES="s"\n/list?size=${size}\n`);
    const master = `#EXTM3U\n#EXT-X-MEDIA:TYPE=SUBTITLES,GROUP-ID="s",NAME="en",URI="subs"\n${sizes.join('')}`;
    const provider: RequestListener = async ({ url, headers }, response) => {
      if (headers['x-token'] !== 'swordfish') return response.writeHead(403).end();
      if (url === '/get.php') {
        return response.writeHead(302, { Location: `${secure}/master`, 'Set-Cookie': 'seat=7; Path=/' }).end();
      }
      if (headers.cookie !== 'seat=7') return response.writeHead(403).end();
      if (url === '/master') return response.end(master);
      if (url === '/subs') return response.end(hls(() => 'line.vtt'));
      if (url === '/line.vtt') return response.end('WEBVTT\n\n00:00:00.000 --> 00:00:00.900\nline\n\n');
      if (url!.startsWith('/list')) return response.end(hls((number) => `${secure}/${number}.ts`));
      processes ||= (await run('ps', ['-Aww', '-o', 'args'])).stdout;
      response.end(segmentAt(url!));
    };
    const server = createServer({ key: file('key'), cert: file('cert') }, provider).listen(0, '127.0.0.1');
    await once(server, 'listening');
    sandbox.defer(() => server.close().closeAllConnections());
    const secure = `https://127.0.0.1:${(server.address() as any).port}`;
    const url = await serve(sandbox, provider);
    expect(await record(sandbox, `${url}/get.php`, { 'x-token': 'swordfish', referer: '番組' })).toMatchObject(whole);
    const ffmpeg = processes.split('\n').find((line) => line.includes(sandbox.path('out.ts')));
    expect(ffmpeg).toMatch(/^ffmpeg/);
    expect(ffmpeg).not.toMatch(/swordfish|127\.0\.0\.1/);
  });

  test('a live DASH list is read again as it grows, and gives one picture', async ({ sandbox }) => {
    let reads = 0;
    const track = (id: number, kind: string) =>
      `<Representation id="${id}" mimeType="${kind}/mp4" bandwidth="${id + 1}000"><SegmentTemplate timescale="1"
         initialization="init-stream${id}.m4s" media="chunk-stream${id}-$Number%05d$.m4s" startNumber="1">
         <SegmentTimeline><S t="0" d="1" r="${Math.min(reads + 1, SECONDS - 1)}"/></SegmentTimeline>
       </SegmentTemplate></Representation>`;
    const [fetched, end] = [new Set<string>(), new AbortController()];
    const url = await serve(sandbox, ({ url }, response) => {
      if (url === '/watch') return response.writeHead(302, { Location: '/tv/live' }).end();
      if (url !== '/tv/live') {
        const name = url!.replace('/tv/', '');
        fetched.add(name);
        if (name.endsWith(`${SECONDS}.m4s`)) end.abort();
        return existsSync(media.path(name)) ? response.end(file(name)) : response.writeHead(404).end();
      }
      reads++;
      response.end(`<?xml version="1.0"?><MPD xmlns="urn:mpeg:dash:schema:mpd:2011" type="dynamic"
        profiles="urn:mpeg:dash:profile:isoff-live:2011" availabilityStartTime="2020-01-01T00:00:00Z"><Period>
        <AdaptationSet contentType="video">${track(0, 'video')}${track(1, 'video')}</AdaptationSet>
        <AdaptationSet contentType="audio">${track(2, 'audio')}</AdaptationSet></Period></MPD>`);
    });
    expect(await record(sandbox, `${url}/watch`, {}, end)).toMatchObject({ tracks: whole.tracks });
    expect(reads).toBeGreaterThan(1);
    expect([...fetched].join()).toContain(`0000${SECONDS}.m4s`);
  });

  test('a broadcast whose address ends in .m3u8 keeps all its tracks, and may ask for a Digest login', async ({
    sandbox,
  }) => {
    const md5 = (words: string) => createHash('md5').update(words).digest('hex');
    const url = await serve(sandbox, async ({ url, headers }, response) => {
      const field = (name: string) => new RegExp(` ${name}="?([^",]+)`).exec(headers.authorization ?? '')?.[1];
      const right = md5(`${md5('me:tv:p@ss')}:n1:${field('nc')}:${field('cnonce')}:auth:${md5(`GET:${url}`)}`);
      if (field('response') === right) return response.end(await testClip());
      response.writeHead(401, { 'WWW-Authenticate': 'Digest realm="tv", qop="auth", nonce="n1"' }).end();
    });
    expect((await record(sandbox, `${url}/a.m3u8`)).cause).toBe("The stream's server answered 401.");
    const { tracks } = await record(sandbox, `${url.replace('//', '//me:p%40ss@')}/a.m3u8`);
    expect(tracks).toEqual(['video', 'audio', 'audio']);
  });

  const dashOf = (address: string) => `<MPD type="static" profiles="urn:mpeg:dash:profile:isoff-on-demand:2011"
    mediaPresentationDuration="PT6S"><Period><AdaptationSet contentType="video"><Representation id="0" bandwidth="1">
    <SegmentList><SegmentURL media="${address}"/></SegmentList></Representation></AdaptationSet></Period></MPD>`;
  test('a DASH list may name its media by a whole address', async ({ sandbox }) => {
    const url: string = await serve(sandbox, (request, response) =>
      response.end(request.url === '/' ? dashOf(`${url}/a.mp4`) : file('private.mp4')),
    );
    expect((await record(sandbox, url)).tracks).toContain('video');
  });

  test.for([
    ['an HLS list', () => hls((number) => `file://${media.path(`${number}.ts`)}`)],
    ['a DASH list', () => dashOf(`file://${media.path('private.mp4')}`)],
    ['a script', () => `ffconcat version 1.0\nfile file://${media.path('0.ts')}\n`],
    ['a redirect', () => ''],
  ] as const)('%s that names a local file gets nothing of it', async ([, body], { sandbox }) => {
    const url = await serve(sandbox, (_request, response) =>
      response.writeHead(body() ? 200 : 302, { Location: `file://${media.path('0.ts')}` }).end(body()),
    );
    expect(await record(sandbox, url)).not.toHaveProperty('tracks');
  });

  test('the relay serves nobody who lacks its password', async ({ sandbox }) => {
    const url = new URL(await serve(sandbox, (_request, response) => response.end()));
    const provider = new Provider({}, 1000, new AbortController().signal);
    const relay = new Relay(provider, { address: url, url, manifest: { format: 'hls', text: '' } }, () => {});
    const { hostname, port } = new URL(await relay.listen());
    sandbox.defer(() => relay.close());
    const [response] = await once(get({ hostname, port, path: ENTRY }), 'response');
    expect(response.statusCode).toBe(407);
  });
});

test("the user's own proxy is used", async ({ sandbox, onTestFinished }) => {
  const url = await serve(sandbox, (_request, response) => response.writeHead(403).end());
  const proxy = await serve(sandbox, async (request, response) =>
    response.end(request.url === `${url}/a` ? await testClip() : ''),
  );
  vi.stubEnv('http_proxy', proxy).stubEnv('no_proxy', '');
  onTestFinished(() => void vi.unstubAllEnvs());
  expect((await record(sandbox, `${url}/a`)).tracks).toContain('video');
});
