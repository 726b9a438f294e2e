import { reasons } from '../../../shared/texts/recorder.ts';
import type { Core } from '../core.ts';
import { fold } from '../guide/fold.ts';
import type { GuideFile } from '../guide/guide-file.ts';
import { airingOf } from '../guide/guide.ts';
import type { Listing } from '../guide/types.ts';
import type { ReservationRow, SourceRow } from '../store.ts';
import { HOUR, iso } from '../time.ts';
import { episodeOf } from './episode.ts';

const FURTHEST_MOVE = 12 * HOUR;

/** The fields of a reservation that come from the guide. */
export function bookedFields(
  listing: Listing,
): Pick<ReservationRow, 'airing' | 'episode' | 'source' | 'channel' | 'event' | 'title' | 'start' | 'stop'> {
  const { source, channel, event, title, start, stop } = listing;
  return { airing: airingOf(listing), episode: episodeOf(listing), source, channel, event, title, start, stop };
}

/** Finds a reservation's programme in a channel's new listings. `before` are the old ones. */
function successorOf(row: ReservationRow, listings: Listing[], before: Listing[]): Listing | undefined {
  const title = fold(row.title);
  const same =
    listings.find(({ event }) => event !== undefined && event === row.event) ??
    listings.find((listing) => airingOf(listing) === row.airing);
  if (same) return same;
  // The 21:00 "News" that was there all along is not the 20:00 one, moved.
  const known = new Set(before.map(airingOf));
  const newcomers = listings.filter((listing) => !known.has(airingOf(listing)));
  const alike = newcomers.filter((listing) => {
    const other = fold(listing.title);
    if (listing.start === row.start) return other.includes(title) || title.includes(other);
    const episode = episodeOf(listing);
    return other === title && (!episode || !row.episode || episode === row.episode);
  });
  return alike.sort((a, b) => Math.abs(a.start - row.start) - Math.abs(b.start - row.start))[0];
}

/** Moves a source's reservations to where its new guide has their programmes. */
export function followGuide(core: Core, source: SourceRow, fresh: GuideFile, old: GuideFile | undefined): void {
  const { store, context } = core;
  const sources = new Set(store.sources().map(({ id }) => id));
  // Those of a removed source go to whichever lists them next.
  const rows = store.open().filter((row) => row.source === source.id || !sources.has(row.source));
  const taken = new Set<string>();
  for (const row of rows) {
    const range = [row.channel.key, row.start - FURTHEST_MOVE, row.stop + FURTHEST_MOVE] as const;
    const listings = fresh.between(...range).filter((listing) => !taken.has(airingOf(listing)));
    const found = successorOf(row, listings, old?.between(...range) ?? []);
    if (found) {
      taken.add(airingOf(found));
      if (found.start !== row.start) context.log.info(`"${row.title}" moved to ${iso(found.start)}.`);
      const stop = found.openEnded ? Math.max(found.stop, row.stop) : found.stop;
      const reason = row.state === 'conflict' ? row.reason : undefined;
      store.update('reservations', row.id, { ...bookedFields(found), stop, reason });
    } else if (row.source === source.id && row.state === 'waiting' && !row.parts) {
      const replaced = listings.some(({ start, stop }) => start <= row.start && stop > row.start);
      if (replaced && row.rule) store.remove('reservations', row.id);
      else store.update('reservations', row.id, { reason: reasons.leftTheGuide });
    }
  }
  core.changed('reservations');
}
