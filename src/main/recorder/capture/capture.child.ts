import { rmSync, statfsSync, statSync, utimesSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../../shared/problem.ts';
import type { Text } from '../../../shared/text.ts';
import { reasons } from '../../../shared/texts/recorder.ts';
import { SECOND } from '../time.ts';
import type { Ending } from './attempt.ts';
import { type CaptureJob, type FromCapture, HEAD_START, type Input, type ToCapture } from './job.ts';
import { listParts, partFile } from './parts.ts';
import { receive } from './receivers.ts';

// Makes one recording, trying again for as long as its programme lasts. It keeps its own deadline, and ends its
// receiver when the engine is gone.

const LOOK_EVERY = 250;
const FIRST_PAUSE = 250;
const LONGEST_PAUSE = 10 * SECOND;
/** ffmpeg writes nothing while it studies a stream, and should get to report a stall by itself. */
const FFMPEG_PATIENCE = 4 * SECOND;
/** Connecting takes time in which no media comes. */
const CONNECTING = 2 * SECOND;
const MAX_LINES_SAID = 200;

let job: CaptureJob;
let linesSaid = 0;
let failures = 0;

function tell(message: FromCapture): void {
  if (process.connected) process.send?.(message, () => {});
}

function lackOfSpace(): Text | undefined {
  const { bavail, bsize } = statfsSync(job.parts);
  return bavail * bsize < job.minFreeBytes ? reasons.diskFull(job.minFreeBytes) : undefined;
}

/** Returns how it ended, unless it ran to the deadline. */
async function attempt(input: Input): Promise<Ending | undefined> {
  // Capped, as the clock may have been set back since the job was made.
  const from = Date.now() + Math.min(HEAD_START, Math.max(0, job.from - Date.now()));
  const file = partFile(job.parts, from);
  const sizeNow = (): number => statSync(file, { throwIfNoEntry: false })?.size ?? 0;
  const end = new AbortController();
  let [size, grewAt] = [0, from];
  let trouble = lackOfSpace();
  if (trouble) return { cause: trouble };

  const patience = job.stallTime + (input.kind === 'stream' ? FFMPEG_PATIENCE : 0);
  let timer: NodeJS.Timeout;
  const look = (): void => {
    const now = Date.now();
    // After the computer slept, what follows is another part.
    const slept = now - lookedAt > patience;
    lookedAt = now;
    try {
      if (failures > 0 && size === 0 && sizeNow() > 0) tell({ recovered: true });
      if (!slept && sizeNow() > size) [size, grewAt] = [sizeNow(), now];
      trouble = now - grewAt > patience ? reasons.silent : lackOfSpace();
    } catch (error) {
      trouble = reasons.broke(messageOf(error));
    }
    if (trouble || now >= job.until) end.abort();
    else timer = setTimeout(look, Math.min(LOOK_EVERY, job.until - now));
  };
  let lookedAt = from;
  timer = setTimeout(look, Math.min(LOOK_EVERY, job.until - from));

  const ending = await receive(input, {
    file,
    due: sleep(Math.max(0, from - Date.now())),
    seconds: Math.ceil((job.until - from) / SECOND),
    offset: Math.max(0, from - (listParts(job.parts)[0]?.from ?? from)) / SECOND,
    stallTime: job.stallTime,
    signal: end.signal,
    say: (output) => void (linesSaid++ < MAX_LINES_SAID && tell({ output })),
  }).finally(() => clearTimeout(timer));

  const onTime = end.signal.aborted && !trouble;
  const waitedInVain = Date.now() - grewAt >= job.stallTime;
  if (sizeNow() === 0) {
    rmSync(file, { force: true });
    const silent = onTime ? Date.now() - from > CONNECTING : waitedInVain;
    if (onTime && !silent) return undefined;
    return { ...ending, cause: trouble ?? (silent ? reasons.silent : ending.cause) };
  }
  // Judged by what was written: the media's length where it is known, or else the time that the file last grew.
  const lastWrite = trouble ? grewAt : statSync(file).mtimeMs;
  const to = ending.length === undefined ? lastWrite : from + ending.length + (onTime ? CONNECTING : 0);
  utimesSync(file, new Date(), new Date(onTime ? Math.min(to, Date.now()) : to));
  if (!trouble && to >= job.stop) job.stop = 0;
  return onTime || job.stop === 0 ? undefined : { cause: trouble ?? (waitedInVain ? reasons.silent : ending.cause) };
}

async function record(): Promise<void> {
  for (let turn = 0, pause = FIRST_PAUSE; Date.now() < Math.min(job.stop, job.until);) {
    const began = Date.now();
    const ending = await attempt(job.inputs[turn % job.inputs.length]!).catch((error: unknown): Ending => ({
      cause: reasons.broke(messageOf(error)),
    }));
    if (!ending) return;
    tell({ failure: ending.cause, persistent: ++failures > 1 });
    if (ending.hopeless) return;
    if (Date.now() - began > job.stallTime * 3) pause = FIRST_PAUSE;
    else turn++;
    for (const wakeAt = Date.now() + pause; Date.now() < Math.min(wakeAt, job.until);) await sleep(LOOK_EVERY);
    pause = Math.min(pause * 2, LONGEST_PAUSE);
  }
}

function endNow(): void {
  if (job) job.until = 0;
  else process.exit();
}

process.on('disconnect', endNow).on('SIGTERM', () => {
  process.exitCode = 1; // Tells the engine that the recording is not over, as at a shutdown.
  endNow();
});
process.on('message', (message: ToCapture) => {
  if ('deadlines' in message) return void (job.until > 0 && Object.assign(job, message.deadlines));
  job = message.job;
  void record().then(() => (process.connected ? process.disconnect() : undefined));
});
