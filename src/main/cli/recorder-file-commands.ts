import type { Command } from 'commander';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf, ProblemError } from '../../shared/problem.ts';
import { text } from '../../shared/text.ts';
import { cannotOpen } from '../../shared/texts/recorder-files.ts';
import { type JsonOption, printReservation, reservationJson, wholeNumber } from './recorder-output.ts';
import { print, printJson } from './terminal.ts';
import { withEngine } from './with-engine.ts';

/** On some desktops the opener lasts as long as the player does. One that fails does so sooner than this. */
const OPENER_WAIT = 2000;
const onMac = process.platform === 'darwin';

async function open(path: string, ...options: string[]): Promise<void> {
  const opener = onMac ? 'open' : 'xdg-open';
  const env = { ...process.env, ELECTRON_RUN_AS_NODE: undefined };
  const child = spawn(opener, [...options, path], { stdio: 'ignore', detached: true, env });
  const ended = once(child, 'exit').then(([code]) => (code === 0 ? '' : `${opener} ended with ${code}`), messageOf);
  const failure = await Promise.race([ended, sleep(OPENER_WAIT, '', { ref: false })]);
  child.unref();
  if (failure) throw new ProblemError(cannotOpen(path, failure));
}

async function fileOf(id: number): Promise<string> {
  const file = await withEngine((engine) => engine.call('recorder.recordingFile', { id }));
  print(file);
  return file;
}

async function list({ json }: JsonOption): Promise<void> {
  const recordings = await withEngine((engine) => engine.call('recorder.recordings', {}));
  if (json) return printJson(recordings.map(reservationJson));
  if (recordings.length === 0) print(text('No recordings.', '録画はありません。'));
  recordings.forEach(printReservation);
}

async function reveal(id: number): Promise<void> {
  const file = await fileOf(id);
  await (onMac ? open(file, '-R') : open(dirname(file)));
}

async function remove(id: number): Promise<void> {
  const { title } = await withEngine((engine) => engine.call('recorder.deleteRecording', { id }));
  print(text(`Deleted the recording of "${title}".`, `「${title}」の録画を削除しました。`));
}

export function addRecordingCommands(program: Command): void {
  const recordings = program
    .command('recordings')
    .description('list, play and delete recordings')
    .option('--json', 'print JSON')
    .action(list);
  const onRecording = (name: string, description: string): Command =>
    recordings.command(name).description(description).argument('<id>', 'from `recordings`', wholeNumber);
  onRecording('play', 'open a recording in your video player').action(async (id: number) => open(await fileOf(id)));
  onRecording('reveal', 'show a recording in its folder').action(reveal);
  onRecording('delete', "delete a recording's file for good").action(remove);
}
