import type { Programme, Reservation, Source } from '../../shared/control/recorder.ts';
import { airingOf } from './guide/guide.ts';
import type { Listing } from './guide/types.ts';
import { redact } from './redact.ts';
import type { ReservationRow, SourceRow } from './store.ts';
import { iso } from './time.ts';

export function reservationView(row: ReservationRow): Reservation {
  const { id, title, state, file, reason, rule, shift } = row;
  const times = { start: iso(row.start + shift), stop: iso(row.stop + shift) };
  return { id, title, channel: row.channel.names[0]!, ...times, state, file, reason, rule };
}

/** `booked` gives the reservation of each airing that has one. */
export function programmeView(listing: Listing, booked: Map<string, number>): Programme {
  const id = airingOf(listing);
  return {
    id,
    title: listing.title,
    channel: listing.channel.names[0]!,
    start: iso(listing.start),
    stop: iso(listing.stop),
    description: listing.description,
    openEnded: listing.openEnded || undefined,
    reservation: booked.get(id),
  };
}

export function sourceView({ id, kind, location, zone, loadedAt, report, problem }: SourceRow): Source {
  return { id, kind, location: redact(location), zone, loadedAt: iso(loadedAt), report, problem };
}
