import type { Command } from 'commander';
import { text } from '../../shared/text.ts';
import { outcomeTitle } from '../../shared/texts/recorder.ts';
import { addGuideCommands } from './guide-commands.ts';
import { addRecordingCommands } from './recorder-file-commands.ts';
import {
  type JsonOption,
  printBooking,
  printReservation,
  reservationJson,
  takingPhrase,
  wholeNumber,
} from './recorder-output.ts';
import { addRuleCommands } from './recorder-rule-commands.ts';
import { print, printJson, printProblem } from './terminal.ts';
import { withEngine } from './with-engine.ts';

const EXAMPLES = `
Examples:
  syncbox reserve うぽって録画して
  syncbox reserve record Friends on Channel 5
  syncbox reserve record every Night Sky except Shopping`;

async function reserve(words: string[], options: JsonOption & { dryRun?: boolean }): Promise<void> {
  const request = { phrase: words.join(' '), dryRun: options.dryRun };
  printBooking(await withEngine((engine) => engine.call('recorder.reserve', request)), options);
}

async function listReservations({ json }: JsonOption): Promise<void> {
  const [reservations, problems] = await withEngine((engine) =>
    Promise.all([engine.call('recorder.reservations', {}), engine.call('recorder.listenerProblems', {})]),
  );
  problems.forEach(printProblem);
  if (json) return printJson(reservations.map(reservationJson));
  if (reservations.length === 0) print(text('No reservations.', '予約はありません。'));
  reservations.forEach(printReservation);
}

async function cancel(id: number): Promise<void> {
  const { state, title, stopped } = await withEngine((engine) => engine.call('recorder.cancel', { id }));
  print(outcomeTitle(state, title));
  if (stopped)
    print(
      text('Its recording was stopped. What it has so far is kept.', '録画を止めました。ここまでの録画は残ります。'),
    );
}

export function addRecorderCommands(program: Command): void {
  program.commandsGroup('Recorder:');
  addGuideCommands(program);
  takingPhrase(program.command('reserve <phrase...>'))
    .description('book the best match that is not yet reserved')
    .option('--dry-run', 'only show what would be booked')
    .option('--json', 'print JSON')
    .addHelpText('after', EXAMPLES)
    .action(reserve);
  program
    .command('reservations')
    .description('show what is booked and what was recorded')
    .option('--json', 'print JSON')
    .action(listReservations);
  program
    .command('cancel')
    .description('cancel a reservation; if it is being recorded, that stops and the file is kept')
    .argument('<id>', 'from `reservations`', wholeNumber)
    .action(cancel);
  addRuleCommands(program);
  addRecordingCommands(program);
}
