import { type ChildProcess, spawn, type StdioOptions } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, createWriteStream, openSync } from 'node:fs';
import { createServer, get, type IncomingMessage } from 'node:http';
import { get as getSecurely } from 'node:https';
import type { AddressInfo } from 'node:net';
import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { messageOf } from '../../../shared/problem.ts';
import type { Text } from '../../../shared/text.ts';
import { reasons } from '../../../shared/texts/recorder.ts';
import { fillCommand, programEnvironment } from './command.ts';
import type { Input } from './job.ts';
import { ALLOWED_PROTOCOLS } from './protocols.ts';

/** One try at receiving into one file. */
export interface Attempt {
  file: string;
  /** Nothing may be asked of the source before this settles. */
  due: Promise<void>;
  seconds: number;
  /** Seconds since the recording began, so that timestamps run on from the last part. */
  offset: number;
  stallTime: number;
  /** Aborts when it is time to end. */
  signal: AbortSignal;
  say(line: string): void;
}

export interface Ending {
  /** Why it ended, should that have been too soon. */
  cause: Text;
  /** The milliseconds of media written, where the receiver can tell. */
  length?: number;
  /** Trying again cannot help. */
  hopeless?: boolean;
}

/** Above someone watching live (0), below other recorders (2). */
const TUNER_PRIORITY = '1';
/** A stalled ffmpeg heeds neither `q` nor the first SIGTERM. */
const FFMPEG_STOPS: [number, NodeJS.Signals][] = [
  [2000, 'SIGTERM'],
  [2300, 'SIGTERM'],
  [4000, 'SIGKILL'],
];
const COMMAND_STOPS: typeof FFMPEG_STOPS = [
  [0, 'SIGTERM'],
  [3000, 'SIGKILL'],
];

function start([program, ...args]: string[], stdio: StdioOptions, env = programEnvironment()): ChildProcess {
  return spawn(program!, args, { stdio, env, detached: true });
}

/** Waits for a program to end, and ends its whole process group when the attempt is over. */
async function supervise(child: ChildProcess, stops: typeof FFMPEG_STOPS, { signal, say }: Attempt): Promise<Ending> {
  const signalGroup = (name: NodeJS.Signals): void => {
    try {
      if (child.pid) process.kill(-child.pid, name);
    } catch {
      // All of it has ended.
    }
  };
  let timers: NodeJS.Timeout[] = [];
  const stop = (): void => void (timers = stops.map(([delay, name]) => setTimeout(signalGroup, delay, name)));
  if (signal.aborted) stop();
  signal.addEventListener('abort', stop);
  let lastLine = '';
  createInterface(child.stderr!).on('line', (line) => line.trim() && say((lastLine = line.slice(0, 500))));
  child.once('exit', () => signalGroup('SIGKILL'));
  try {
    const [code, killedBy] = await once(child, 'close');
    return { cause: code === 0 ? reasons.closed : reasons.exited(child.spawnfile, code ?? killedBy, lastLine) };
  } catch (error) {
    const hopeless = ['ENOENT', 'EACCES'].includes((error as NodeJS.ErrnoException).code ?? '');
    return { cause: hopeless ? reasons.noProgram(child.spawnfile) : reasons.broke(messageOf(error)), hopeless };
  } finally {
    timers.forEach(clearTimeout);
    signal.removeEventListener('abort', stop);
  }
}

/**
 * Gives ffmpeg a stream's address without putting it among the arguments, where every user could read its password:
 * by one redirect on loopback or, for other protocols than HTTP, in a script on descriptor 4.
 */
async function handOver(
  url: URL,
  headers: Record<string, string>,
  due: Promise<void>,
): Promise<{ args: string[]; close(): void }> {
  const allowed = ALLOWED_PROTOCOLS.join(',');
  if (!url.protocol.startsWith('http')) {
    return {
      args: ['-protocol_whitelist', `${allowed},pipe`, '-f', 'concat', '-safe', '0', '-i', 'pipe:4'],
      close() {},
    };
  }
  const server = createServer((_request, response) => {
    server.close();
    void due.then(() => response.writeHead(302, { Location: url.href, Connection: 'close' }).end());
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const lines = Object.entries(headers).map(([name, value]) => `${name}: ${value}\r\n`);
  // ffmpeg wants to see the ending of an HLS address.
  const local = `http://127.0.0.1:${(server.address() as AddressInfo).port}/stream${/\.\w+$/.exec(url.pathname) ?? ''}`;
  const args = ['-protocol_whitelist', allowed, ...(lines.length > 0 ? ['-headers', lines.join('')] : [])];
  return { args: [...args, '-seekable', '0', '-i', local], close: () => void server.close() };
}

async function receiveStream(input: Input & { kind: 'stream' }, attempt: Attempt): Promise<Ending> {
  const url = new URL(input.url);
  const source = await handOver(url, input.headers, attempt.due);
  // An HLS or DASH list offers one picture in many sizes, of which ffmpeg picks the best. Otherwise keep every
  // usable track: broadcasts announce some that never come, and one of those would fail the whole recording.
  const tracks = /\.(m3u8?|mpd)\b/i.test(input.url) ? [] : ['-map', '0:u'];
  const command = [
    ...['ffmpeg', '-hide_banner', '-nostats', '-loglevel', 'warning', '-progress', 'pipe:3'],
    ...['-rw_timeout', String(Math.round(attempt.stallTime * 1000)), '-analyzeduration', '3000000', ...source.args],
    ...[...tracks, '-c', 'copy', '-output_ts_offset', attempt.offset.toFixed(3), '-flush_packets', '1'],
    ...['-f', 'mpegts', '-n', `file:${attempt.file}`],
  ];
  const noProxy = [process.env.no_proxy, '127.0.0.1'].filter(Boolean).join(',');
  const child = start(command, ['pipe', 'ignore', 'pipe', 'pipe', 'pipe'], {
    ...programEnvironment(),
    no_proxy: noProxy,
  });
  const [keys, , , progress, script] = child.stdio as unknown as (Readable & NodeJS.WritableStream)[];
  script?.on('error', () => {});
  void attempt.due.then(() => script?.end(`file '${url.href.replaceAll("'", '%27')}'\n`));
  keys?.on('error', () => {});
  attempt.signal.addEventListener('abort', () => keys?.write('q'));
  let length: number | undefined;
  createInterface(progress!).on('line', (line) => {
    const time = Number(/^out_time_us=(\d+)$/.exec(line)?.[1]);
    if (time > 0) length = time / 1000;
  });
  const ending = await supervise(child, FFMPEG_STOPS, attempt).finally(source.close);
  return { ...ending, length };
}

async function receiveTuner({ url }: Input & { kind: 'tuner' }, { file, signal }: Attempt): Promise<Ending> {
  const options = { signal, headers: { 'X-Mirakurun-Priority': TUNER_PRIORITY, 'User-Agent': 'SYNCBOX' } };
  try {
    const request = (/^https/i.test(url) ? getSecurely : get)(url, options).on('error', () => {});
    const [response] = (await once(request, 'response')) as [IncomingMessage];
    if (response.statusCode !== 200) {
      response.destroy();
      return { cause: reasons.tunerRefused(response.statusCode ?? 0) };
    }
    await pipeline(response, createWriteStream(file, { flags: 'wx' }));
    return { cause: reasons.closed };
  } catch (error) {
    return { cause: reasons.broke(messageOf(error)) };
  }
}

/** A command without {output} writes the recording to its stdout. */
function receiveByCommand({ words, values }: Input & { kind: 'command' }, attempt: Attempt): Promise<Ending> {
  const command = fillCommand(words, { ...values, output: attempt.file, seconds: String(attempt.seconds) });
  const output = words.some((word) => word.includes('{output}')) ? 'ignore' : openSync(attempt.file, 'wx');
  const child = start(command, ['ignore', output, 'pipe']);
  if (output !== 'ignore') closeSync(output);
  return supervise(child, COMMAND_STOPS, attempt);
}

export async function receive(input: Input, attempt: Attempt): Promise<Ending> {
  if (input.kind === 'stream') return receiveStream(input, attempt);
  await attempt.due;
  return input.kind === 'tuner' ? receiveTuner(input, attempt) : receiveByCommand(input, attempt);
}
