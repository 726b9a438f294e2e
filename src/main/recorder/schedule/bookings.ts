import type { Booking, Undo } from '../../../shared/control/recorder.ts';
import { ProblemError } from '../../../shared/problem.ts';
import type { Text } from '../../../shared/text.ts';
import * as logged from '../../../shared/texts/recorder-log.ts';
import * as texts from '../../../shared/texts/recorder.ts';
import type { Core } from '../core.ts';
import { fold } from '../guide/fold.ts';
import type { Listing } from '../guide/types.ts';
import type { Reading } from '../requests/phrase.ts';
import { isOpen, type ReservationRow } from '../store.ts';
import { take } from '../take.ts';
import { reservationViewer } from '../views.ts';
import { Finder } from './finder.ts';
import { piecesOf } from './pieces.ts';
import { settle, slotOf } from './replan.ts';
import { bookedFields, insertReservation, reservationsFor } from './reservation-rows.ts';
import type { Rules } from './rules.ts';
import { warningsOf } from './warnings.ts';

const NEAR_OFFERED = 3;

/** Books and cancels single programmes, and hands a phrase that asks for every one to the rules. */
export class Bookings {
  constructor(
    private readonly core: Core,
    private readonly rules: Rules,
  ) {}

  /** Books the best match that is not yet reserved, or makes a rule. No other process can book meanwhile. */
  reserve(phrase: string): Booking {
    const { store, guide } = this.core;
    return store.exclusively(() => {
      const now = Date.now();
      const finder = new Finder(guide, now);
      const reading = finder.read(phrase);
      const { words, except, channel } = reading;
      if (!fold(words)) throw new ProblemError(texts.emptyPhrase());
      if (reading.every) return this.rules.save({ words, except, channel });
      const marked = finder.withMarks(reading, phrase).find((listing) => !this.isReserved(listing));
      if (marked) return this.book(marked, now);
      let reserved = 0;
      for (const { listing, fit } of finder.bookable(reading)) {
        if (!this.isReserved(listing))
          return this.book(listing, now, fit === 'mention' ? [texts.mentionWarning(words)] : []);
        reserved++;
      }
      if (reserved > 0) throw new ProblemError(texts.allReserved(words, reserved));
      return this.refuse(finder, reading, now);
    });
  }

  reserveProgramme(airing: string): Booking {
    const { store, guide } = this.core;
    return store.exclusively(() => {
      const listing = guide.find(airing);
      if (!listing || listing.stop + guide.shiftOf(listing) <= Date.now())
        throw new ProblemError(texts.programmeGone());
      if (this.isReserved(listing)) throw new ProblemError(texts.allReserved(listing.title, 1));
      return this.book(listing, Date.now());
    });
  }

  cancel(id: number, unlessRecording = false): ReservationRow {
    const { store, context } = this.core;
    return store.exclusively(() => {
      const row = this.get(id);
      if (row.state === 'cancelled') return row;
      if (!isOpen(row)) throw new ProblemError(texts.alreadyOver(row.title));
      if (unlessRecording && row.parts) throw new ProblemError(texts.recordingNow(row.title));
      const cancelled = store.update('reservations', id, {
        state: 'cancelled',
        reason: undefined,
        heldBy: undefined,
        heldTuner: row.state === 'waiting',
      });
      context.log.info(logged.cancelled(row.title));
      this.afterChanging();
      return cancelled;
    });
  }

  /** Takes back a booking, a new rule or a cancellation. */
  undo({ booked = [], rule, cancelled }: Undo): void {
    const { store } = this.core;
    store.exclusively(() => {
      if (rule !== undefined) return this.rules.remove(rule);
      for (const row of booked.map((id) => this.get(id))) {
        if (row.parts || row.wasCancelled || !isOpen(row)) this.cancel(row.id);
        else store.remove('reservations', row.id);
      }
      if (cancelled !== undefined) this.restore(this.get(cancelled));
      this.afterChanging();
    });
  }

  private restore(row: ReservationRow): void {
    if (row.state !== 'cancelled') return;
    if (row.file || row.parts || slotOf(row).stop <= Date.now()) throw new ProblemError(texts.tooLateToUndo(row.title));
    // As `waiting` it has its old right to a tuner, ahead of a later booking that has taken it meanwhile.
    this.core.store.update('reservations', row.id, { state: row.heldTuner ? 'waiting' : 'conflict' });
    this.core.context.log.info(logged.bookedAgain(row.title));
  }

  /** An episode that is no longer booked may have a rerun, and each rule's list of skips changes. */
  private afterChanging(): void {
    settle(this.core, Date.now());
    this.core.rulesAreDue();
  }

  private get(id: number): ReservationRow {
    const row = this.core.store.get('reservations', id);
    if (!row) throw new ProblemError(texts.noSuchReservation(id));
    return row;
  }

  private refuse(finder: Finder, reading: Reading, now: number): never {
    if (take(this.core.guide.search({ words: [], now }), 1).length === 0) throw new ProblemError(texts.noGuide());
    const near = finder
      .near(reading, NEAR_OFFERED)
      .map(({ title, channel }) => ({ title, channel: channel.names[0]! }));
    throw new ProblemError(texts.noMatch(reading, near));
  }

  private isReserved(listing: Listing): boolean {
    return reservationsFor(this.core.store, listing).some((row) => isOpen(row) || row.state === 'recorded');
  }

  /** Books it with its other pieces, should a break split it. */
  private book(listing: Listing, now: number, remarks: Text[] = []): Booking {
    const { store, guide } = this.core;
    const pieces = piecesOf(guide.fileListing(listing), listing);
    const wanted = pieces.filter(
      (piece) => piece === listing || (piece.stop + guide.shiftOf(piece) > now && !this.isReserved(piece)),
    );
    const booked = wanted.map((piece) => {
      const cancelled = reservationsFor(store, piece).filter(({ state }) => state === 'cancelled');
      for (const row of cancelled) if (!row.file && !row.parts) store.remove('reservations', row.id);
      return insertReservation(this.core, {
        ...bookedFields(piece, pieces),
        wasCancelled: cancelled.length > 0 || undefined,
      }).id;
    });
    settle(this.core, now);
    const rows = booked.map((id) => this.get(id));
    const warnings = [...remarks, ...warningsOf(this.core, rows)];
    if (listing.openEnded) warnings.push(texts.openEndWarning);
    if (pieces[0]!.start + rows[0]!.shift < now) warnings.push(texts.onAirWarning);
    const reservations = rows.map(reservationViewer(this.core));
    return { reservations, answer: texts.booked(reservations), warnings, undo: { booked } };
  }
}
