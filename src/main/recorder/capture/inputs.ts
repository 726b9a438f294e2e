import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { splitCommand } from '../../../shared/settings/recorder-command.ts';
import { expandTilde } from '../../platform/home.ts';
import type { Core } from '../core.ts';
import { under } from '../http.ts';
import type { ReservationRow, SourceRow } from '../store.ts';
import { PROGRAM_PATH, programmeValues } from './command.ts';
import type { Input } from './job.ts';

/** The ways to receive a reservation's channel: the user's command, else its tuner server, else playlists. */
export function inputsOf({ guide, context }: Core, row: ReservationRow, source: SourceRow | undefined): Input[] {
  const received: Exclude<Input, { kind: 'command' }>[] =
    source?.kind === 'mirakurun'
      ? [{ kind: 'tuner', url: under(source.location, `/api/services/${row.channel.key}/stream`) }]
      : guide.streamsOf(row.channel).map(({ url, headers }) => ({ kind: 'stream', url, headers }));
  const command = context.settings.current['recorder.command'];
  if (!command) return received;
  const urls = command.includes('{url}') ? received.map(({ url }) => url) : [''];
  const words = splitCommand(command)!;
  return urls.map((url) => ({ kind: 'command', words, values: { ...programmeValues(row), url } }));
}

/** The program that an input needs, if it is not installed. */
export function missingProgram(input: Input): string | undefined {
  if (input.kind === 'tuner') return undefined;
  const program = input.kind === 'stream' ? 'ffmpeg' : expandTilde(input.words[0]!);
  return PROGRAM_PATH.split(':').some((folder) => existsSync(resolve(folder, program))) ? undefined : program;
}
