import { type Booking, MAX_PHRASE_LENGTH, type Rule } from '../../../shared/control/recorder.ts';
import { ProblemError } from '../../../shared/problem.ts';
import type { Text } from '../../../shared/text.ts';
import * as texts from '../../../shared/texts/recorder.ts';
import { inputsOf, missingProgram } from '../capture/inputs.ts';
import type { Core } from '../core.ts';
import { fold, foldWords } from '../guide/fold.ts';
import { airingOf } from '../guide/guide.ts';
import type { Listing } from '../guide/types.ts';
import { type Reading, readingsOf } from '../requests/phrase.ts';
import { isOpen, type ReservationRow, type RuleRow } from '../store.ts';
import { reservationView } from '../views.ts';
import { episodeOf } from './episode.ts';
import { bookedFields } from './follow.ts';
import { replan } from './replan.ts';

const MAX_WORDS = 40;
const MAX_RULE_MATCHES = 500;
const TITLES_TRIED = 100;

export function take<Item>(items: Iterable<Item>, limit = Infinity): Item[] {
  const taken: Item[] = [];
  for (const item of items) if (taken.push(item) >= limit) break;
  return taken;
}

/** Turns phrases into reservations and rules. */
export class Bookings {
  constructor(private readonly core: Core) {}

  search(phrase: string): Iterable<Listing> {
    const now = Date.now();
    const { words: typed, every } = this.read(phrase, now);
    const words = foldWords(typed);
    return words.length > 0 ? this.core.guide.search({ words, titlesOnly: every, now }) : [];
  }

  /** Books the best match that is not yet reserved, or makes a rule. No other process can book meanwhile. */
  reserve(phrase: string): Booking {
    const { store, guide } = this.core;
    return store.exclusively(() => {
      const now = Date.now();
      const reading = this.read(phrase, now);
      const words = foldWords(reading.words);
      if (words.length === 0) throw new ProblemError(texts.emptyPhrase());
      if (reading.every) return this.addRule(reading.words, now);
      let reserved = 0;
      for (const listing of guide.search({ words, now })) {
        if (!this.isReserved(listing)) return this.book(listing, now);
        reserved++;
      }
      if (reserved > 0) throw new ProblemError(texts.allReserved(reading.words, reserved));
      const hasGuide = take(guide.search({ words: [], now }), 1).length > 0;
      throw new ProblemError(hasGuide ? texts.noMatch(reading.words) : texts.noGuide());
    });
  }

  reserveProgramme(airing: string): Booking {
    return this.core.store.exclusively(() => {
      const listing = this.core.guide.find(airing);
      if (!listing || listing.stop <= Date.now()) throw new ProblemError(texts.programmeGone());
      if (this.isReserved(listing)) throw new ProblemError(texts.allReserved(listing.title, 1));
      return this.book(listing, Date.now());
    });
  }

  cancel(id: number): ReservationRow {
    const { store, context } = this.core;
    return store.exclusively(() => {
      const row = store.get('reservations', id);
      if (!row) throw new ProblemError(texts.noSuchReservation(id));
      if (row.state === 'cancelled') return row;
      if (!isOpen(row)) throw new ProblemError(texts.alreadyOver(row.title));
      const cancelled = store.update('reservations', id, { state: 'cancelled', reason: undefined });
      context.log.info(`Cancelled "${row.title}".`);
      this.settle(Date.now());
      return cancelled;
    });
  }

  rules(): Rule[] {
    const open = this.core.store.open();
    const upcoming = (id: number): number => open.filter(({ rule }) => rule === id).length;
    return this.core.store.rules().map(({ id, words }) => ({ id, words, upcoming: upcoming(id) }));
  }

  removeRule(id: number): void {
    const { store } = this.core;
    store.exclusively(() => {
      if (!store.get('rules', id)) throw new ProblemError(texts.noSuchRule(id));
      store.remove('rules', id);
      for (const row of store.open()) if (row.rule === id && !row.parts) store.remove('reservations', row.id);
      this.applyRules(); // Another rule may want some of them.
    });
  }

  applyRules(): void {
    this.core.store.exclusively(() => {
      const now = Date.now();
      for (const rule of this.core.store.rules()) this.bookForRule(rule, this.ruleMatches(rule.words, now));
      this.settle(now);
    });
  }

  private read(phrase: string, now: number): Reading {
    if (phrase.length > MAX_PHRASE_LENGTH || foldWords(phrase).length > MAX_WORDS) {
      throw new ProblemError(texts.longPhrase(MAX_PHRASE_LENGTH, MAX_WORDS));
    }
    if (phrase.includes('\ufffd')) throw new ProblemError(texts.garbledPhrase());
    const readings = readingsOf(phrase);
    const isInATitle = ({ words }: Reading): boolean => {
      const matches = this.core.guide.search({ words: foldWords(words), titlesOnly: true, now });
      return take(matches, TITLES_TRIED).some(({ title }) => fold(title).includes(fold(words)));
    };
    return readings.slice(0, -1).find(isInATitle) ?? readings.at(-1)!;
  }

  private isReserved(listing: Listing): boolean {
    return this.earlierOf(listing).some((row) => isOpen(row) || row.state === 'recorded');
  }

  /** Between refreshes a reservation may know a newer start than the guide does; its event id still holds. */
  private earlierOf(listing: Listing): ReservationRow[] {
    const { store } = this.core;
    const byEvent = listing.event ? store.reservationsOf('event', listing.event) : [];
    const moved = byEvent.filter((row) => fold(row.title) === fold(listing.title) && row.stop > Date.now());
    return [...store.reservationsOf('airing', airingOf(listing)), ...moved];
  }

  /** It starts out in conflict, so that it takes no tuner from an earlier booking; planning then promotes it. */
  private insert(listing: Listing, rule?: number): ReservationRow {
    const waitsForTuner = { state: 'conflict' as const, reason: texts.reasons.noTuner };
    const row = this.core.store.insert('reservations', { ...bookedFields(listing), ...waitsForTuner, shift: 0, rule });
    this.core.context.log.info(`Booked "${row.title}" on ${row.channel.names[0]} at ${reservationView(row).start}.`);
    return row;
  }

  private book(listing: Listing, now: number): Booking {
    const { store } = this.core;
    for (const row of this.earlierOf(listing)) {
      if (row.state === 'cancelled' && !row.file && !row.parts) store.remove('reservations', row.id);
    }
    const { id } = this.insert(listing);
    this.settle(now);
    const row = store.get('reservations', id)!;
    const warnings = this.warningsOf([row]);
    if (listing.openEnded) warnings.push(texts.openEndWarning);
    if (row.start + row.shift < now) warnings.push(texts.onAirWarning);
    return { reservations: [reservationView(row)], answer: texts.booked(reservationView(row)), warnings };
  }

  private addRule(words: string, now: number): Booking {
    const { store } = this.core;
    const matches = this.ruleMatches(words, now);
    if (matches.length > MAX_RULE_MATCHES) throw new ProblemError(texts.broadRule(words, MAX_RULE_MATCHES));
    const rule = store.rules().find((other) => fold(other.words) === fold(words)) ?? store.insert('rules', { words });
    this.bookForRule(rule, matches);
    this.settle(now);
    const rows = store.open().filter((row) => row.rule === rule.id);
    const reservations = rows.map(reservationView);
    const answer = texts.ruleMade(rule.words, reservations);
    return { reservations, rule: { ...rule, upcoming: rows.length }, answer, warnings: this.warningsOf(rows) };
  }

  /** Titles only: a rule runs unwatched, and other programmes mention a series in their descriptions. */
  private ruleMatches(words: string, now: number): Listing[] {
    return take(this.core.guide.search({ words: foldWords(words), titlesOnly: true, now }), MAX_RULE_MATCHES + 1);
  }

  private bookForRule(rule: RuleRow, matches: Listing[]): void {
    const now = Date.now();
    // One that gets no tuner, or was cut short, leaves the episode to a rerun.
    const covers = ({ state }: ReservationRow): boolean => ['waiting', 'recording', 'recorded'].includes(state);
    for (const listing of matches) {
      if (this.earlierOf(listing).length > 0) continue;
      const episode = episodeOf(listing);
      const airings = (): ReservationRow[] => (episode ? this.core.store.reservationsOf('episode', episode) : []);
      if (airings().some(({ state }) => state === 'conflict')) replan(this.core, now);
      if (!airings().some(covers)) this.insert(listing, rule.id);
    }
  }

  private settle(now: number): void {
    replan(this.core, now);
    this.core.changed('reservations');
  }

  private warningsOf(rows: ReservationRow[]): Text[] {
    const conflicts = rows.filter(({ state }) => state === 'conflict').map(reservationView);
    const obstacles = [...new Map(rows.map((row) => [row.channel.key, row])).values()].flatMap((row) => {
      const [input] = inputsOf(this.core, row);
      if (!input) return texts.reasons.noStream(row.channel.names[0]!);
      const program = missingProgram(input);
      return program ? texts.reasons.noProgram(program) : [];
    });
    const idle = rows.length > 0 && !this.core.context.resident ? [texts.notRunningWarning] : [];
    return [
      ...conflicts.map(texts.conflictWarning),
      ...new Map(obstacles.map((one) => [one.en, one])).values(),
      ...idle,
    ];
  }
}
