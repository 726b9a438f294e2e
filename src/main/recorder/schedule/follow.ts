import * as logged from '../../../shared/texts/recorder-log.ts';
import { reasons } from '../../../shared/texts/recorder.ts';
import type { Core } from '../core.ts';
import { fold, nameOf, withoutMarks, wordsOf } from '../guide/fold.ts';
import type { GuideFile } from '../guide/guide-file.ts';
import { airingOf } from '../guide/guide.ts';
import { EPISODE_NUMBER, isEpisodeOf } from '../guide/titles.ts';
import type { Listing } from '../guide/types.ts';
import { isOpen, type ReservationRow, type RuleRow, type SourceRow } from '../store.ts';
import { HOUR, iso, MINUTE } from '../time.ts';
import { episodeOf } from './episode.ts';
import { titleHoldsInOrder } from './finder.ts';
import { piecesOf } from './pieces.ts';
import { bookedFields, insertReservation, reservationsFor } from './reservation-rows.ts';

const FURTHEST_MOVE = 12 * HOUR;
const FURTHEST_RETITLED_MOVE = 3 * HOUR;

/** A reservation, and its channel's listings around its time. */
interface Quest {
  row: ReservationRow;
  /** Where it should now start: its old time, unless the source's zone has changed. */
  expected: number;
  listings: Listing[];
  found?: Listing;
}

function offsetOf(zone: string | undefined, time: number): number {
  const named = new Date(time).toLocaleString('en', { timeZone: zone ?? 'UTC', timeZoneName: 'longOffset' });
  const [, sign = '+', hours = 0, minutes = 0] = /([+-])(\d\d):(\d\d)$/.exec(named) ?? [];
  return Number(`${sign}1`) * (+hours * HOUR + +minutes * MINUTE);
}

function isUnchanged({ row, expected }: Quest, listing: Listing): boolean {
  if (listing.event !== undefined && listing.event === row.event) return true;
  if (expected === row.start && airingOf(listing) === row.airing) return true;
  return listing.start === expected && fold(listing.title) === fold(row.title);
}

/** The episode's number or sub-title, where the guide gives one. */
function numberOf({ title, episode }: Pick<ReservationRow, 'title' | 'episode'>): string | undefined {
  return episode.split('\n')[1] ?? EPISODE_NUMBER.exec(withoutMarks(title))?.[0].match(/\d+/g)?.map(Number).join();
}

/** Whether a listing that is new to the guide is a reservation's programme, moved or retitled. */
function isChanged({ row, expected }: Quest, listing: Listing, rule: RuleRow | undefined): boolean {
  const [title, other] = [fold(row.title), fold(listing.title)];
  const numbers = [numberOf(row), numberOf({ title: listing.title, episode: episodeOf(listing) })];
  const sameSlot =
    Math.abs(listing.start - expected) < Math.min(row.stop - row.start, listing.stop - listing.start) / 2;
  // A booking made by hand is for its time, whichever episode the guide now puts there.
  if (!numbers.includes(undefined) && numbers[0] !== numbers[1] && (rule || !sameSlot)) return false;
  if (other === title) return true;
  if (!sameSlot && Math.abs(listing.start - expected) > FURTHEST_RETITLED_MOVE) return false;
  if (other.startsWith(title) || title.startsWith(other)) return true;
  if (rule?.match === 'exact') return isEpisodeOf(listing, nameOf(rule.words));
  const fitsRule = rule !== undefined && titleHoldsInOrder(listing, wordsOf(rule.words));
  return sameSlot && (fitsRule || other.includes(title) || title.includes(other));
}

/** Each listing goes to one reservation: first those that stayed put, then the shortest moves. */
function findSuccessors({ store }: Core, quests: Quest[], old: GuideFile | undefined): void {
  for (const quest of quests) quest.found = quest.listings.find((listing) => isUnchanged(quest, listing));
  const taken = new Set(quests.flatMap(({ found }) => (found ? airingOf(found) : [])));
  const moves = quests.flatMap((quest) => {
    const { row, found, listings, expected } = quest;
    if (found) return [];
    // The 21:00 "News" that was there all along is not the 20:00 one, moved.
    const known = new Set(
      old?.between(row.channel.key, expected - FURTHEST_MOVE, row.stop + FURTHEST_MOVE).map(airingOf),
    );
    const rule = row.rule ? store.get('rules', row.rule) : undefined;
    const changed = listings.filter((listing) => !known.has(airingOf(listing)) && isChanged(quest, listing, rule));
    return changed.map((listing) => ({ quest, listing, distance: Math.abs(listing.start - expected) }));
  });
  for (const { quest, listing } of moves.sort((a, b) => a.distance - b.distance)) {
    if (quest.found || taken.has(airingOf(listing))) continue;
    quest.found = listing;
    taken.add(airingOf(listing));
  }
}

function move({ store, context }: Core, row: ReservationRow, found: Listing, pieces: Listing[]): void {
  // What was cancelled on air keeps the time at which it was recorded.
  if (!isOpen(row) && (row.file || row.parts))
    return void store.update('reservations', row.id, { airing: airingOf(found) });
  if (isOpen(row) && found.start !== row.start) context.log.info(logged.moved(row.title, iso(found.start)));
  const stop = found.openEnded ? Math.max(found.stop, row.stop) : found.stop;
  const reason = row.state === 'conflict' ? row.reason : undefined;
  store.update('reservations', row.id, { ...bookedFields(found, pieces), stop, reason });
}

/** Moves a source's reservations to where its new guide has their programmes. Cancelled ones too, or a rule would book them anew. */
export function followGuide(core: Core, source: SourceRow, fresh: GuideFile, before: SourceRow | undefined): void {
  const { store, guide } = core;
  const sources = new Set(store.sources().map(({ id }) => id));
  const rezoned = before && before.zone !== source.zone && source.report.localTimes;
  const rows = [...store.open(), ...store.cancelledSince(Date.now() - 2 * FURTHEST_MOVE)];
  // Those of a removed source go to whichever lists them next.
  const quests = rows
    .filter((row) => row.source === source.id || !sources.has(row.source))
    .map((row): Quest => {
      const drift = rezoned ? offsetOf(before.zone, row.start) - offsetOf(source.zone, row.start) : 0;
      const listings = fresh.between(
        row.channel.key,
        row.start + drift - FURTHEST_MOVE,
        row.stop + drift + FURTHEST_MOVE,
      );
      return { row, expected: row.start + drift, listings };
    });
  findSuccessors(core, quests, before && !rezoned ? guide.fileOf(before) : undefined);

  const newlySplit: Listing[][] = [];
  for (const { row, listings, found } of quests) {
    if (found) {
      const pieces = piecesOf(fresh, found);
      move(core, row, found, pieces);
      if (isOpen(row) && !row.rule && pieces.length > (row.piece?.count ?? 1)) newlySplit.push(pieces);
    } else if (row.source === source.id && isOpen(row) && !row.parts) {
      const replaced = listings.some(({ start, stop }) => start <= row.start && stop > row.start);
      if (replaced && row.rule) store.remove('reservations', row.id);
      else if (row.state === 'waiting') store.update('reservations', row.id, { reason: reasons.leftTheGuide });
    }
  }
  for (const pieces of newlySplit) {
    for (const piece of pieces) {
      if (piece.stop > Date.now() && reservationsFor(store, piece).length === 0)
        insertReservation(core, bookedFields(piece, pieces));
    }
  }
  core.changed('reservations');
}
