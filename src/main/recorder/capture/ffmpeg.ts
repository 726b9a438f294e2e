import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import { createInterface } from 'node:readline';
import type { Duplex } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { messageOf } from '../../../shared/problem.ts';
import { reasons } from '../../../shared/texts/recorder.ts';
import type { Attempt, Ending } from './attempt.ts';
import { programEnvironment } from './command.ts';
import type { Input } from './job.ts';
import { startProgram, type Stops, supervise } from './program.ts';
import { ALLOWED_PROTOCOLS } from './protocols.ts';
import { Provider } from './provider.ts';
import { ENTRY, Relay } from './relay.ts';
import { bodyOf, type Manifest } from './stream-body.ts';

// Every user of a computer can read a program's arguments, so no address, password or header goes into ffmpeg's.

/** A stalled ffmpeg heeds neither `q` nor the first SIGTERM. */
const STOPS: Stops = [
  [2000, 'SIGTERM'],
  [2300, 'SIGTERM'],
  [4000, 'SIGKILL'],
];
/** Broadcasts announce tracks that never come, and one of those would fail the whole recording. */
const USABLE_TRACKS = ['-map', '0:u'];
/** A manifest offers one picture in many sizes. Left to itself ffmpeg picks the best; MPEG-TS takes no web subtitles. */
const BEST_TRACKS = ['-sn', '-dn'];

interface Source {
  /** ffmpeg's input, and which of its tracks to keep. */
  args: string[];
  /** What it reads on descriptor 4. */
  feed?: AsyncIterable<Buffer | string>;
  env?: NodeJS.ProcessEnv;
}

let hlsHelp: Promise<string> | undefined;

/** Newer builds refuse segments whose ending does not fit their content; older ones refuse the option that allows it. */
function helpOnHls(): Promise<string> {
  const args = ['-hide_banner', '-h', 'demuxer=hls'];
  return (hlsHelp ??= new Promise((resolve) =>
    execFile('ffmpeg', args, { env: programEnvironment() }, (_error, help) => resolve(help)),
  ));
}

async function manifestOptions({ format }: Manifest): Promise<string[]> {
  // A second guard beside the list of protocols: the DASH reader opens no local file unless it has this ending.
  if (format === 'dash') return ['-allowed_extensions', randomUUID()];
  return (await helpOnHls()).includes('-extension_picky') ? ['-extension_picky', '0'] : [];
}

async function runFfmpeg({ args, feed, env }: Source, attempt: Attempt): Promise<Ending> {
  const command = [
    ...['ffmpeg', '-hide_banner', '-nostats', '-loglevel', 'warning', '-progress', 'pipe:3'],
    ...['-rw_timeout', String(Math.round(attempt.stallTime * 1000)), '-analyzeduration', '3000000', ...args],
    ...['-c', 'copy', '-output_ts_offset', attempt.offset.toFixed(3), '-flush_packets', '1'],
    ...['-f', 'mpegts', '-n', `file:${attempt.file}`],
  ];
  const child = startProgram(command, ['pipe', 'ignore', 'pipe', 'pipe', 'pipe'], env);
  const [keys, , , progress, input] = child.stdio as unknown as Duplex[];
  keys?.on('error', () => {});
  attempt.signal.addEventListener('abort', () => keys?.write('q'));
  // A feed that breaks is the end of ffmpeg's input, and it then finishes the file.
  if (feed) pipeline(feed, input!).catch(() => {});
  let length: number | undefined;
  createInterface(progress!).on('line', (line) => {
    const time = Number(/^out_time_us=(\d+)$/.exec(line)?.[1]);
    if (time > 0) length = time / 1000;
  });
  return { ...(await supervise(child, STOPS, attempt)), length };
}

async function receiveOverHttp(
  address: URL,
  provider: Provider,
  attempt: Attempt,
  hangUp: () => void,
): Promise<Ending> {
  attempt.signal.addEventListener('abort', hangUp);
  attempt.signal.throwIfAborted();
  const { url, response } = await provider.open(address);
  if (response.statusCode! >= 300) return { cause: reasons.streamRefused(response.statusCode!) };
  const body = await bodyOf(response);
  if (body.format === 'media') {
    const args = ['-protocol_whitelist', 'pipe', '-i', 'pipe:4', ...USABLE_TRACKS];
    return runFfmpeg({ args, feed: body.bytes }, attempt);
  }
  // ffmpeg ends by itself between two segments, and would complain of each that we cut off.
  attempt.signal.removeEventListener('abort', hangUp);
  const relay = new Relay(provider, { address, url, manifest: body }, attempt.say);
  const reader = ['-protocol_whitelist', 'http,tcp,crypto,data', '-f', body.format, ...(await manifestOptions(body))];
  const env = { http_proxy: await relay.listen(), no_proxy: undefined };
  return runFfmpeg({ args: [...reader, '-i', ENTRY, ...BEST_TRACKS], env }, attempt).finally(() => relay.close());
}

/** The address goes into a script, which ffmpeg waits for. */
function receiveByScript(url: URL, attempt: Attempt): Promise<Ending> {
  const script = async function* (): AsyncGenerator<string> {
    await attempt.due;
    yield `file '${url.href.replaceAll("'", '%27')}'\n`;
  };
  const reader = ['-protocol_whitelist', `${ALLOWED_PROTOCOLS.join(',')},pipe`, '-f', 'concat', '-safe', '0'];
  return runFfmpeg({ args: [...reader, '-i', 'pipe:4', ...USABLE_TRACKS], feed: script() }, attempt);
}

export async function receiveStream(input: Input & { kind: 'stream' }, attempt: Attempt): Promise<Ending> {
  const url = new URL(input.url);
  if (!url.protocol.startsWith('http')) return receiveByScript(url, attempt);
  void helpOnHls(); // While there is time.
  const over = new AbortController();
  const hangUp = (): void => over.abort();
  setMaxListeners(0, over.signal);
  try {
    await attempt.due;
    return await receiveOverHttp(url, new Provider(input.headers, attempt.stallTime, over.signal), attempt, hangUp);
  } catch (error) {
    return { cause: reasons.broke(messageOf(error)) };
  } finally {
    hangUp();
  }
}
