import type { Command } from 'commander';
import { text } from '../../shared/text.ts';
import { outcomeTitle, stateNames } from '../../shared/texts/recorder.ts';
import { addGuideCommands } from './guide-commands.ts';
import { type JsonOption, reservationJson, slotLine, wholeNumber } from './recorder-output.ts';
import { print, printJson, translate, warn } from './terminal.ts';
import { withEngine } from './with-engine.ts';

async function reserve(words: string[], { json }: JsonOption): Promise<void> {
  const booking = await withEngine((engine) => engine.call('recorder.reserve', { phrase: words.join(' ') }));
  const reservations = booking.reservations.map(reservationJson);
  if (!json) print(booking.answer);
  else printJson(booking.rule ? { ...reservations[0], rule: booking.rule.id, reservations } : reservations[0]);
  booking.warnings.forEach(warn);
}

async function listReservations({ json }: JsonOption): Promise<void> {
  const reservations = await withEngine((engine) => engine.call('recorder.reservations', {}));
  if (json) return printJson(reservations.map(reservationJson));
  if (reservations.length === 0) print(text('No reservations.', '予約はありません。'));
  for (const reservation of reservations) {
    const { id, state, reason, file } = reservation;
    print(`${String(id).padStart(4)}  ${slotLine(reservation)}  (${translate(stateNames[state])})`);
    for (const detail of [reason && translate(reason), file]) if (detail) print(`      ${detail}`);
  }
}

async function cancel(id: number): Promise<void> {
  const { state, title } = await withEngine((engine) => engine.call('recorder.cancel', { id }));
  print(outcomeTitle(state, title));
}

async function listRules({ json }: JsonOption): Promise<void> {
  const rules = await withEngine((engine) => engine.call('recorder.rules', {}));
  if (json) return printJson(rules);
  if (rules.length === 0) print(text('No rules.', 'ルールはありません。'));
  for (const { id, words, upcoming } of rules) {
    print(text(`${id}  ${words}  (${upcoming} upcoming)`, `${id}  ${words}  (予約 ${upcoming} 件)`));
  }
}

async function removeRule(id: number): Promise<void> {
  await withEngine((engine) => engine.call('recorder.removeRule', { id }));
  print(text('Removed, with what it had booked.', 'ルールとその予約を削除しました。'));
}

export function addRecorderCommands(program: Command): void {
  program.commandsGroup('Recorder:');
  addGuideCommands(program);
  program
    .command('reserve <phrase...>')
    .description('book the best match that is not yet reserved')
    .option('--json', 'print JSON')
    .addHelpText(
      'after',
      '\nExamples:\n  syncbox reserve うぽって録画して\n  syncbox reserve record every Gardeners World',
    )
    .action(reserve);
  program
    .command('reservations')
    .description('show what is booked and what was recorded')
    .option('--json', 'print JSON')
    .action(listReservations);
  program
    .command('cancel')
    .description('cancel a reservation; what it has recorded is kept')
    .argument('<id>', 'from `reservations`', wholeNumber)
    .action(cancel);
  program
    .command('rules')
    .description('show the standing rules')
    .option('--json', 'print JSON')
    .action(listRules)
    .command('remove')
    .description('remove a rule, and what it has booked')
    .argument('<id>', 'from `rules`', wholeNumber)
    .action(removeRule);
}
