import { InvalidArgumentError } from 'commander';
import type { Reservation, Slot } from '../../shared/control/recorder.ts';
import { whenOf } from '../../shared/texts/recorder.ts';
import { translate } from './terminal.ts';

export interface JsonOption {
  json?: boolean;
}

export function wholeNumber(typed: string): number {
  const digits = typed.normalize('NFKC').trim();
  if (/^[1-9]\d{0,14}$/.test(digits)) return Number(digits);
  throw new InvalidArgumentError('Give a whole number from 1.');
}

export function slotLine(slot: Slot): string {
  return `${translate(whenOf(slot))}  ${slot.channel}  ${slot.title}`.replaceAll('\n', ' ');
}

export function reservationJson({ reason, ...rest }: Reservation): Omit<Reservation, 'reason'> & { reason?: string } {
  return { ...rest, reason: reason && translate(reason) };
}
