import type { Booking, Rule, RuleDraft, RuleSpec, Skip } from '../../../shared/control/recorder.ts';
import { ProblemError } from '../../../shared/problem.ts';
import type { Text } from '../../../shared/text.ts';
import * as texts from '../../../shared/texts/recorder-rules.ts';
import { emptyPhrase } from '../../../shared/texts/recorder.ts';
import type { Core } from '../core.ts';
import { channelsNamed } from '../guide/channel-names.ts';
import { fold } from '../guide/fold.ts';
import { airingOf } from '../guide/guide.ts';
import type { Listing } from '../guide/types.ts';
import { isOpen, type ReservationRow, type RuleRow } from '../store.ts';
import { HOUR } from '../time.ts';
import { reservationViewer, slotView } from '../views.ts';
import { coverOf } from './episode.ts';
import { checkWords, Finder } from './finder.ts';
import { piecesOf } from './pieces.ts';
import { replan, settle } from './replan.ts';
import { bookedFields, insertReservation, reservationsFor } from './reservation-rows.ts';
import { matchRule, MAX_RULE_MATCHES, type RuleMatches } from './rule-matches.ts';
import { warningsOf } from './warnings.ts';

const SKIPS_KEPT_FOR = 14 * 24 * HOUR;
const PAST_SKIPS_KEPT = 100;
const NEAR_OFFERED = 3;

/** All that decides what a rule books, but for how it reads its words. */
function meaningOf({ words, except = [], channel = '', genre = '', days, hours }: RuleDraft): string {
  return JSON.stringify([
    [words, channel, genre].map(fold),
    except.map(fold).sort(),
    days?.toSorted(),
    hours?.from,
    hours?.to,
  ]);
}

/** Standing rules, which book every new episode. */
export class Rules {
  constructor(private readonly core: Core) {}

  list(): Rule[] {
    const open = this.core.store.open();
    return this.core.store.rules().map((rule) => this.view(rule, open));
  }

  /** Makes a rule, or changes the one with this id, and books for it. Asking for one that exists makes no second. */
  save(draft: RuleDraft, id?: number): Booking {
    const { store, guide } = this.core;
    return store.exclusively(() => {
      const now = Date.now();
      const isSame = (other: RuleRow): boolean =>
        meaningOf(other) === meaningOf(draft) && (draft.match ?? other.match) === other.match;
      const old = id === undefined ? store.rules().find(isSame) : this.get(id);
      const spec = this.checked(id === undefined ? { ...old, ...draft } : draft, old, now);
      const matches = matchRule(guide, spec, now);
      if (matches.wanted.length > MAX_RULE_MATCHES)
        throw new ProblemError(texts.broadRule(spec.words, MAX_RULE_MATCHES));
      const rule = old ? store.replace('rules', { ...spec, id: old.id }) : store.insert('rules', spec);
      const wanted = new Set(matches.wanted.map(airingOf));
      const dropped = id === undefined ? 0 : this.drop(id, (row) => !wanted.has(row.airing));
      this.book(rule, matches, now);
      if (dropped > 0) this.apply();
      else settle(this.core, now);

      const rows = store.open().filter((row) => row.rule === rule.id);
      const reservations = rows.map(reservationViewer(this.core));
      return {
        reservations,
        rule: this.view(rule, rows),
        answer: texts.ruleMade(rule, reservations, dropped),
        warnings: [...this.remarksOn(rule, matches, now), ...warningsOf(this.core, rows)],
        undo: old ? undefined : { rule: rule.id },
      };
    });
  }

  remove(id: number): void {
    const { store } = this.core;
    store.exclusively(() => {
      store.remove('rules', this.get(id).id);
      store.setSkips(id, []);
      this.drop(id, () => true);
      this.apply();
    });
  }

  apply(): void {
    const { store, guide } = this.core;
    store.exclusively(() => {
      const now = Date.now();
      for (const rule of store.rules()) this.book(rule, matchRule(guide, rule, now), now);
      settle(this.core, now);
    });
  }

  private get(id: number): RuleRow {
    const rule = this.core.store.get('rules', id);
    if (!rule) throw new ProblemError(texts.noSuchRule(id));
    return rule;
  }

  private view(rule: RuleRow, open: ReservationRow[]): Rule {
    return {
      ...rule,
      upcoming: open.filter((row) => row.rule === rule.id).length,
      skipped: this.core.store.skipsOf(rule.id),
    };
  }

  private checked(draft: RuleDraft, old: RuleRow | undefined, now: number): RuleSpec {
    const { guide } = this.core;
    const { words, except, channel, genre, days, hours, keep } = draft;
    checkWords(words);
    if (!fold(words)) throw new ProblemError(emptyPhrase());
    if (channel && channel !== old?.channel && !channelsNamed(guide, channel).known) {
      throw new ProblemError(texts.unknownChannel(channel));
    }
    // Decided once: were it decided at each refresh, a week without Friends would book Thomas and Friends.
    const match = draft.match ?? (new Finder(guide, now).hasShow(draft) ? 'exact' : 'words');
    const narrowing = {
      except: except?.length ? except : undefined,
      channel: channel || undefined,
      genre: genre || undefined,
    };
    return { words, match, ...narrowing, days, hours, keep };
  }

  /** Drops bookings of a rule that have not begun. The caller then applies all rules, as another may want them. */
  private drop(id: number, unwanted: (row: ReservationRow) => boolean): number {
    const { store } = this.core;
    const rows = store.open().filter((row) => row.rule === id && !row.parts && unwanted(row));
    for (const row of rows) store.remove('reservations', row.id);
    return rows.length;
  }

  private book(rule: RuleRow, { wanted, unwanted }: RuleMatches, now: number): void {
    const { store, guide } = this.core;
    const skipped = wanted.flatMap((listing) => {
      const reason = this.bookUnlessNeedless(rule, listing, now);
      return reason ? { listing, reason } : [];
    });
    const skips = [...skipped, ...unwanted].map(({ listing, reason }): Skip => ({
      ...slotView({ ...listing, shift: guide.shiftOf(listing) }),
      reason,
    }));
    // Someone who misses an episode asks why only after it has aired.
    const past = store
      .skipsOf(rule.id)
      .filter(({ stop }) => Date.parse(stop) <= now && Date.parse(stop) > now - SKIPS_KEPT_FOR);
    store.setSkips(rule.id, [
      ...past.slice(-PAST_SKIPS_KEPT),
      ...skips.sort((a, b) => Date.parse(a.start) - Date.parse(b.start)),
    ]);
  }

  /** Returns why it was left out, unless the rule has booked it, now or before. */
  private bookUnlessNeedless(rule: RuleRow, listing: Listing, now: number): Text | undefined {
    const { store, guide } = this.core;
    const earlier = reservationsFor(store, listing);
    if (earlier.some((row) => row.rule === rule.id && row.state !== 'cancelled')) return undefined;
    if (earlier.length > 0) {
      return earlier.every(({ state }) => state === 'cancelled')
        ? texts.skipReasons.cancelled
        : texts.skipReasons.booked;
    }
    const fields = bookedFields(listing, piecesOf(guide.fileListing(listing), listing));
    const airings = (): ReservationRow[] => (fields.episode ? store.reservationsOf('episode', fields.episode) : []);
    if (airings().some(({ state }) => state === 'conflict')) replan(this.core, now);
    // One that gets no tuner, or was cut short, leaves the episode to a rerun.
    const cover = coverOf(
      fields,
      airings().filter(({ state }) => ['waiting', 'recording', 'recorded'].includes(state)),
    );
    if (cover) return texts.skipReasons.rerun(slotView(cover), !isOpen(cover));
    insertReservation(this.core, { ...fields, rule: rule.id });
    return undefined;
  }

  private remarksOn(rule: RuleRow, { wanted, unwanted }: RuleMatches, now: number): Text[] {
    const { store, guide } = this.core;
    if (wanted.length + unwanted.length === 0) {
      const near = new Finder(guide, now).near({ words: rule.words, every: true }, NEAR_OFFERED);
      return near.length > 0 ? [texts.nearTitles(near.map(({ title }) => title))] : [];
    }
    // Ruling a word out here does not stop an older, wider rule.
    const rivals = unwanted.flatMap(({ listing }) => reservationsFor(store, listing).filter(isOpen));
    const wider = store.rules().filter(({ id, words }) => id !== rule.id && fold(words) === fold(rule.words));
    return wider.filter(({ id }) => rivals.some((row) => row.rule === id)).map(({ id }) => texts.widerRule(id));
  }
}
