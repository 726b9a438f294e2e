import { once } from 'node:events';
import { closeSync, createWriteStream, openSync } from 'node:fs';
import { get, type IncomingMessage } from 'node:http';
import { get as getSecurely } from 'node:https';
import { pipeline } from 'node:stream/promises';
import { messageOf } from '../../../shared/problem.ts';
import { reasons } from '../../../shared/texts/recorder.ts';
import type { Attempt, Ending } from './attempt.ts';
import { fillCommand } from './command.ts';
import { receiveStream } from './ffmpeg.ts';
import type { Input } from './job.ts';
import { startProgram, type Stops, supervise } from './program.ts';

/** Above someone watching live (0), below other recorders (2). */
const TUNER_PRIORITY = '1';
const COMMAND_STOPS: Stops = [
  [0, 'SIGTERM'],
  [3000, 'SIGKILL'],
];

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
  const child = startProgram(command, ['ignore', output, 'pipe']);
  if (output !== 'ignore') closeSync(output);
  return supervise(child, COMMAND_STOPS, attempt);
}

export async function receive(input: Input, attempt: Attempt): Promise<Ending> {
  if (input.kind === 'stream') return receiveStream(input, attempt);
  await attempt.due;
  return input.kind === 'tuner' ? receiveTuner(input, attempt) : receiveByCommand(input, attempt);
}
