import * as logged from '../../../shared/texts/recorder-log.ts';
import { reasons } from '../../../shared/texts/recorder.ts';
import type { Core } from '../core.ts';
import { fold } from '../guide/fold.ts';
import { airingOf } from '../guide/guide.ts';
import type { Listing } from '../guide/types.ts';
import type { ReservationRow, Store } from '../store.ts';
import { iso } from '../time.ts';
import { episodeOf, evidenceOf } from './episode.ts';
import { pieceOf } from './pieces.ts';

/** The fields of a reservation that come from the guide. */
export type BookedFields = Pick<
  ReservationRow,
  'airing' | 'episode' | 'evidence' | 'piece' | 'source' | 'channel' | 'event' | 'title' | 'start' | 'stop'
>;

/** `pieces` are from `piecesOf`. */
export function bookedFields(listing: Listing, pieces: Listing[]): BookedFields {
  const { source, channel, event, title, start, stop } = listing;
  const episode = episodeOf(listing);
  const identity = { episode, evidence: episode ? evidenceOf(listing) : undefined, piece: pieceOf(listing, pieces) };
  return { airing: airingOf(listing), ...identity, source, channel, event, title, start, stop };
}

/** Between refreshes a reservation may know a newer start than the guide does; its event id still holds. */
export function reservationsFor(store: Store, listing: Listing): ReservationRow[] {
  const byEvent = listing.event ? store.reservationsOf('event', listing.event) : [];
  const moved = byEvent.filter((row) => fold(row.title) === fold(listing.title) && row.stop > Date.now());
  return [...store.reservationsOf('airing', airingOf(listing)), ...moved];
}

/** It starts out in conflict, so that it takes no tuner from an earlier booking; planning then promotes it. */
export function insertReservation(
  { store, guide, context }: Core,
  fields: BookedFields & Pick<ReservationRow, 'rule' | 'wasCancelled'>,
): ReservationRow {
  const shift = guide.shiftOf(fields);
  context.log.info(logged.booked(fields.title, fields.channel.names[0]!, iso(fields.start + shift)));
  return store.insert('reservations', { ...fields, state: 'conflict', reason: reasons.noTuner, shift });
}
