import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { getDefaultHighWaterMark, type Readable, setDefaultHighWaterMark, type Writable } from 'node:stream';
import { text as readAll } from 'node:stream/consumers';
import { ProblemError } from '../../shared/problem.ts';
import { missingProgram } from '../../shared/texts/connection.ts';
import { bundledFile } from '../platform/bundled.ts';
import { makeRoomForBuffers, noteSpentBuffers } from '../platform/memory.ts';
import { gatherWrites } from './gather-writes.ts';
import type { Channel } from './link.ts';
import { quote } from './quote.ts';
import type { Shell } from './shell.ts';
import type { Throttle } from './throttle.ts';

export interface RsyncJob {
  direction: 'up' | 'down';
  /** The source, or the staging folder, on this computer. */
  localFolder: string;
  /** The staging folder, or the source, on the server. */
  serverFolder: string;
  paths: readonly string[];
  /** Folders at the destination that may hold a similar file under the same path, best first. */
  bases: readonly string[];
  compress: boolean;
  /** Whether some file is sparse. Its holes then stay holes. */
  hasHoles?: boolean;
  /** How long the transfer may be silent on top of the usual, as it is while an old version is read. */
  graceMs?: number;
  throttle: Throttle;
  onBytes(count: number): void;
  /** Ends the transfer early, as failed. */
  cancel?: AbortSignal;
}

export interface RsyncResult {
  /** `partial`: some files may have arrived, and each must be judged on its own. */
  outcome: 'whole' | 'partial' | 'failed';
  errors: string;
}

/**
 * rsync's "remote shell": it tells us the server's command on descriptor 3, then relays 4 and 5. Both halves end
 * together, as macOS's rsync waits for that.
 */
const QUICK_RELAY = `sh -c 'shift; echo "$*" >&3; exec 6<&0; cat <&6 >&4 & cat <&5; kill $! 2>/dev/null' relay`;
/** The same for any rsync, at the price of starting Node. */
const SURE_RELAY = `sh -c 'ELECTRON_RUN_AS_NODE=1 exec "$SYNCBOX_NODE" "$SYNCBOX_RELAY" "$@"' relay`;
const NON_BLOCKING = /^cat: .*temporarily unavailable/m;
const SILENCE_SECONDS = 30;
/** rsync gives up by itself, with a better message, unless it is one that ignores --timeout. */
const OWN_SILENCE_SECONDS = SILENCE_SECONDS + 5;

let relayInUse = QUICK_RELAY;

function argumentsFor({ direction, bases, compress, hasHoles }: RsyncJob, relay: string): string[] {
  return [
    ...['--links', '--times', '--perms', '--chmod=Du+rwx,ug-s', '--ignore-times', '--from0', '--files-from=-'],
    // Staging is private, so no temporary names are needed, and what an interrupted run wrote stays for the next.
    // Before 3.1.3, rsync cannot make holes that way.
    ...(hasHoles ? ['--sparse', '--partial'] : ['--inplace']),
    // The suffix marks our processes for the lock's staleness test.
    ...['--suffix=.syncbox', `--timeout=${SILENCE_SECONDS}`, '--blocking-io', '--rsh', relay],
    ...(compress ? ['--compress'] : []),
    ...(bases.length === 0 ? ['--whole-file'] : []),
    // Versions of rsync differ in how they quote for the server, so no real path goes through them.
    ...bases.map((folder, index) => `--copy-dest=${direction === 'up' ? `/basis${index}` : folder}`),
    ...(direction === 'up' ? ['./', 'server:./'] : ['server:./', './']),
  ];
}

function serverCommand(words: string, { serverFolder, bases, direction }: RsyncJob): string {
  const real = words
    .trim()
    .split(' ')
    .map((word) => word.replace(/\/basis(\d)$/, (_, index: string) => bases[Number(index)] ?? ''));
  const folder = quote(serverFolder);
  return `${direction === 'up' ? `mkdir -p ${folder} && ` : ''}cd ${folder} && exec ${real.map(quote).join(' ')}`;
}

/** A child's pipes take no options, and the default buffer is smaller than one ssh packet. */
function withLargeBuffers<T>(create: () => T): T {
  const usual = getDefaultHighWaterMark(false);
  setDefaultHighWaterMark(false, 1 << 17);
  try {
    return create();
  } finally {
    setDefaultHighWaterMark(false, usual);
  }
}

/** Runs one rsync, whose other end takes over a shell. */
export async function runRsync(
  job: RsyncJob,
  openShell: () => Promise<Shell>,
  signal: AbortSignal,
): Promise<RsyncResult> {
  const relay = relayInUse;
  const result = await runThrough(relay, job, await openShell(), signal);
  if (relay === SURE_RELAY || !NON_BLOCKING.test(result.errors)) return result;
  relayInUse = SURE_RELAY;
  return runRsync(job, openShell, signal);
}

async function runThrough(rsh: string, job: RsyncJob, shell: Shell, signal: AbortSignal): Promise<RsyncResult> {
  makeRoomForBuffers();
  const env = {
    ...process.env,
    LC_ALL: 'C',
    SYNCBOX_NODE: process.execPath,
    SYNCBOX_RELAY: bundledFile('relay.child'),
  };
  const child = withLargeBuffers(() =>
    spawn('rsync', argumentsFor(job, rsh), { cwd: job.localFolder, env, stdio: Array(6).fill('pipe') }),
  );
  const [list, , errors, command, toServer, fromServer] = child.stdio as unknown as [
    Writable,
    Readable,
    Readable,
    Readable,
    Readable,
    Writable,
  ];
  const stop = (): void => {
    child.kill();
    setTimeout(() => child.kill('SIGKILL'), 2000).unref();
  };
  let messages = '';
  const collect = (chunk: Buffer | string): void => {
    messages = (messages + chunk).slice(0, 200_000);
    if (NON_BLOCKING.test(messages)) stop();
  };
  const silence = setTimeout(
    () => {
      collect('timeout: nothing was sent or received\n');
      stop();
    },
    OWN_SILENCE_SECONDS * 1000 + (job.graceMs ?? 0),
  );
  for (const stream of child.stdio) stream?.on('error', () => {});
  errors.on('data', collect);
  child.stdout?.resume();
  for (const each of [signal, job.cancel]) each?.addEventListener('abort', stop);

  const relay = (channel: Channel): void => {
    const isUp = job.direction === 'up';
    const meter = job.throttle.meter(isUp ? channel.input : fromServer, (count) => {
      silence.refresh();
      job.onBytes(count);
      noteSpentBuffers(count);
    });
    channel.errors.on('data', collect).resume();
    toServer.pipe(isUp ? meter : channel.input);
    channel.output.pipe(isUp ? fromServer : gatherWrites(meter));
    (isUp ? channel.output : toServer).on('data', () => silence.refresh());
    child.once('exit', () => meter.destroy());
  };
  command.once('data', (words: Buffer) => void shell.become(serverCommand(words.toString(), job)).then(relay, stop));
  // rsync would take these for comments.
  list.end(job.paths.map((path) => `${/^[#;]/.test(path) ? './' : ''}${path}\0`).join(''));

  try {
    if (signal.aborted || job.cancel?.aborted) stop();
    const [code] = await once(child, 'exit');
    signal.throwIfAborted();
    if (code === 0) return { outcome: 'whole', errors: '' };
    fromServer.end();
    toServer.destroy();
    // The last words of both ends may still be on their way.
    await once(errors, 'close', { signal: AbortSignal.timeout(200) }).catch(() => {});
    return { outcome: code === 23 || code === 24 ? 'partial' : 'failed', errors: messages.trim() };
  } catch (error) {
    throw (error as NodeJS.ErrnoException).code === 'ENOENT' ? new ProblemError(missingProgram('rsync')) : error;
  } finally {
    clearTimeout(silence);
    for (const each of [signal, job.cancel]) each?.removeEventListener('abort', stop);
    shell.channel.close();
    for (const stream of child.stdio) stream?.destroy();
  }
}

/** The version of this computer's rsync. */
export async function localRsyncVersion(): Promise<string> {
  const child = spawn('rsync', ['--version']);
  try {
    return (await Promise.all([readAll(child.stdout), once(child, 'exit')]))[0];
  } catch {
    throw new ProblemError(missingProgram('rsync'));
  }
}
