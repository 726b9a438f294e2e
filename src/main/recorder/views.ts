import { statSync } from 'node:fs';
import type { Programme, Reservation, Slot, Source } from '../../shared/control/recorder.ts';
import { joined } from '../../shared/texts/recorder.ts';
import type { Core } from './core.ts';
import { guideAddressesOf, shownAddress } from './guide/guide-addresses.ts';
import { airingOf } from './guide/guide.ts';
import type { Listing } from './guide/types.ts';
import { redact } from './redact.ts';
import { obstacleFinder } from './schedule/warnings.ts';
import { isOpen, type ReservationRow, type SourceRow } from './store.ts';
import { iso } from './time.ts';

/** Every time that a user sees is that of the channel's stream. */
export function slotView({ title, channel, start, stop, shift }: Pick<ReservationRow, keyof Slot | 'shift'>): Slot {
  return { title, channel: channel.names[0]!, start: iso(start + shift), stop: iso(stop + shift) };
}

function fileView(file: string): Pick<Reservation, 'file' | 'size' | 'gone'> {
  try {
    return { file, size: statSync(file).size };
  } catch {
    return { file, gone: true };
  }
}

/** Returns the function that makes views, with the warnings and files as they are now. */
export function reservationViewer(core: Core): (row: ReservationRow) => Reservation {
  const obstaclesOf = obstacleFinder(core);
  return (row) => {
    const { id, state, file, parts, reason, rule, piece, deleted } = row;
    const { warnings = [], needsStream = false } = isOpen(row) && state !== 'recording' ? obstaclesOf(row) : {};
    const unsaid = warnings.filter(({ en }) => en !== reason?.en);
    return {
      id,
      ...slotView(row),
      state,
      ...(file && !parts ? fileView(file) : { file: undefined }),
      deleted,
      reason,
      warning: unsaid.length > 0 ? joined(unsaid) : undefined,
      unpairedChannel: needsStream ? row.channel.key : undefined,
      heldBy: state === 'conflict' ? row.heldBy?.map((holder) => holder.id) : undefined,
      piece: piece && { number: piece.index + 1, of: piece.count },
      rule,
    };
  };
}

/** Returns the function that makes views, with the reservations as they are now. */
export function programmeViewer(core: Core): (listing: Listing) => Programme {
  const { store, guide } = core;
  const viewReservation = reservationViewer(core);
  const booked = store.openAirings();
  return (listing) => {
    const id = airingOf(listing);
    const reservation = booked.has(id) ? viewReservation(store.get('reservations', booked.get(id)!)!) : undefined;
    return {
      id,
      ...slotView({ ...listing, shift: guide.shiftOf(listing) }),
      description: listing.description,
      genres: listing.genres,
      openEnded: listing.openEnded || undefined,
      reservation: reservation?.id,
      state: reservation?.state,
      reason: reservation?.reason,
      warning: reservation?.warning,
    };
  };
}

export function sourceView({
  id,
  kind,
  location,
  zone,
  encoding,
  loadedAt,
  report: stored,
  problem,
}: SourceRow): Source {
  const { channels, loaded, duplicates, skipped, skips, garbled, zoneless, until } = stored;
  const guides = guideAddressesOf(stored).map(shownAddress);
  const report = { channels, loaded, duplicates, skipped, skips, garbled, zoneless, until, guides };
  return { id, kind, location: redact(location), zone, encoding, loadedAt: iso(loadedAt), report, problem };
}
