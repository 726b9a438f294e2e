import { type Command, InvalidArgumentError } from 'commander';
import type { Booking, Programme, Reservation, Rule, Skip, Slot } from '../../shared/control/recorder.ts';
import { text } from '../../shared/text.ts';
import { goneNote } from '../../shared/texts/recorder-files.ts';
import { ruleCounts, ruleSummary } from '../../shared/texts/recorder-rules.ts';
import { stateNames, whenOf } from '../../shared/texts/recorder.ts';
import { print, printJson, translate, warn } from './terminal.ts';

export interface JsonOption {
  json?: boolean;
}

export function wholeNumber(typed: string): number {
  const digits = typed.normalize('NFKC').trim();
  if (/^[1-9]\d{0,14}$/.test(digits)) return Number(digits);
  throw new InvalidArgumentError('Give a whole number from 1.');
}

/** Lets a phrase rule a word out as `-Shopping`, which would otherwise be an unknown option. */
export function takingPhrase(command: Command): Command {
  const parseOptions = command.parseOptions.bind(command);
  command.parseOptions = (args) => parseOptions(args.map((arg) => (/^-(?!-|h$|n\d*$)./.test(arg) ? ` ${arg}` : arg)));
  return command;
}

export function slotLine(slot: Slot): string {
  return `${translate(whenOf(slot))}  ${slot.channel}  ${slot.title}`.replaceAll('\n', ' ');
}

export function reservationJson({ reason, warning, ...rest }: Reservation | Programme): object {
  return { ...rest, reason: reason && translate(reason), warning: warning && translate(warning) };
}

const skipJson = ({ reason, ...slot }: Skip): object => ({ ...slot, reason: translate(reason) });

export function ruleJson(rule: Rule): object {
  return { ...rule, skipped: rule.skipped.map(skipJson) };
}

export function printReservation(reservation: Reservation): void {
  const { id, state, reason, warning, file, gone, piece } = reservation;
  const part = piece ? ` [${piece.number}/${piece.of}]` : '';
  print(`${String(id).padStart(4)}  ${slotLine(reservation)}${part}  (${translate(stateNames[state])})`);
  const caution = warning && text(`Warning: ${warning.en}`, `注意: ${warning.ja}`);
  const details = [reason, caution, file, gone && goneNote];
  for (const detail of details) if (detail) print(`      ${typeof detail === 'string' ? detail : translate(detail)}`);
}

export function printRule(rule: Rule): void {
  const counts = translate(ruleCounts(rule.upcoming, rule.skipped.length));
  print(`${rule.id}  ${rule.words}  (${counts})  ${translate(ruleSummary(rule))}`);
}

export function printSkips(skips: Skip[]): void {
  if (skips.length > 0) print(text('Skipped:', '見送り:'));
  for (const skip of skips) print(`      ${slotLine(skip)}\n        ${translate(skip.reason)}`);
}

function printPreview({ reservations, rule }: Booking): void {
  if (rule) print(`${rule.words}: ${translate(ruleSummary(rule))}`);
  print(text(`Would book ${reservations.length}:`, `予約される番組 ${reservations.length} 件:`));
  for (const reservation of reservations) print(`      ${slotLine(reservation)}`);
  printSkips(rule?.skipped ?? []);
  print(text('Nothing was changed.', '何も変更していません。'));
}

export function printBooking(booking: Booking, { json, dryRun }: JsonOption & { dryRun?: boolean }): void {
  const { rule } = booking;
  const reservations = booking.reservations.map(reservationJson);
  if (json) {
    const more = rule
      ? { rule: rule.id, reservations, skipped: rule.skipped.map(skipJson) }
      : reservations[1] && { reservations };
    printJson({ ...reservations[0], ...more });
  } else if (dryRun) {
    printPreview(booking);
  } else {
    print(booking.answer);
    const [count, command] = [rule?.skipped.length, `\`syncbox rules show ${rule?.id}\``];
    if (count)
      print(
        text(`${count} skipped; ${command} says why.`, `見送りは ${count} 件です。理由は ${command} で表示できます。`),
      );
  }
  booking.warnings.forEach(warn);
  if (booking.reservations.some(({ unpairedChannel }) => unpairedChannel)) {
    warn(
      text(
        'See `syncbox guide add --m3u` and `syncbox guide channels`.',
        '`syncbox guide add --m3u` と `syncbox guide channels` を参照してください。',
      ),
    );
  }
}
