import { MAX_PHRASE_LENGTH } from '../../../shared/control/recorder.ts';
import { ProblemError } from '../../../shared/problem.ts';
import * as texts from '../../../shared/texts/recorder.ts';
import { channelsNamed } from '../guide/channel-names.ts';
import { foldWords, hasJapanese, marksOf, nameOf, wordsOf } from '../guide/fold.ts';
import type { Guide } from '../guide/guide.ts';
import { Likeness } from '../guide/likeness.ts';
import type { Query } from '../guide/scores.ts';
import { isEpisodeOf, isTitled, isTitledAfterLabel, titlesOf } from '../guide/titles.ts';
import type { Listing } from '../guide/types.ts';
import { Words } from '../guide/words.ts';
import type { ChannelFit } from '../requests/narrowing.ts';
import { type Reading, readingsOf } from '../requests/phrase.ts';
import { take } from '../take.ts';
import { narrowingOf } from './narrowing.ts';

/** British guides put "New:" before the title of each first showing. */
const PREMIERE = 'new';
const MAX_WORDS = 40;
const TITLES_TRIED = 100;
const LOOSE_TRIED = 2000;
const NEAR_TRIED = 1000;
const LEAST_LIKENESS = 0.4;

/**
 * - `exact`: the words are its title, but for a "New:" before it.
 * - `title`: its title holds them whole and in order.
 * - `mention`: its description holds them together, or they name the show and then something in its description.
 * - `loose`: they are merely all there. That is listed by a search, and never booked.
 */
export type Fit = 'exact' | 'title' | 'mention' | 'loose';

export interface Found {
  listing: Listing;
  fit: Fit;
}

export function checkWords(phrase: string): void {
  if (phrase.length > MAX_PHRASE_LENGTH || foldWords(phrase).length > MAX_WORDS) {
    throw new ProblemError(texts.longPhrase(MAX_PHRASE_LENGTH, MAX_WORDS));
  }
  if (phrase.includes('\ufffd')) throw new ProblemError(texts.garbledPhrase());
}

export function titleHoldsInOrder(listing: Listing, words: string[]): boolean {
  return titlesOf(listing).some((title) => new Words(title).holdsInOrder(words));
}

function mentions(listing: Listing, words: string[]): boolean {
  if (new Words(listing.description).holdsTogether(words)) return true;
  return words.some((_, count) => count > 0 && isEpisodeOf(listing, words.slice(0, count).join('')));
}

/** Finds what a phrase means in the guide, as it is at one moment. */
export class Finder {
  constructor(
    private readonly guide: Guide,
    private readonly now: number,
  ) {}

  /** The most literal reading that a title bears out, unless a later one is a whole title. With none, the likeliest. */
  read(phrase: string): Reading {
    checkWords(phrase);
    const fit: ChannelFit = (name) => {
      const { exact, known } = channelsNamed(this.guide, name);
      return exact ? 'whole' : known ? 'part' : undefined;
    };
    const readings = readingsOf(phrase, fit);
    const likeliest = readings.findLast(({ unsure }) => !unsure)!;
    const first = readings.findIndex(
      (reading) => (reading === likeliest && reading === readings.at(-1)) || this.isInATitle(reading),
    );
    if (first === readings.length - 1) return readings[first]!;
    return first < 0
      ? likeliest
      : (readings.slice(first).find((reading) => this.isATitle(reading)) ?? readings[first]!);
  }

  /** Exact titles, then titles that hold the words, then the rest; each by score. */
  *search(reading: Reading): Generator<Found> {
    const [name, words] = [nameOf(reading.words), wordsOf(reading.words)];
    if (!name) return;
    const objection = narrowingOf(this.guide, reading, 'descriptions too');
    const wanted = (listing: Listing): boolean => !objection(listing);
    for (const listing of this.find(reading, { name })) if (wanted(listing)) yield { listing, fit: 'exact' };
    const isPremiere = (listing: Listing): boolean =>
      isTitled(listing, PREMIERE + name) && isTitledAfterLabel(listing, name);
    const premieres = hasJapanese(name) ? [] : this.find(reading, { name: PREMIERE + name });
    for (const listing of premieres) if (isPremiere(listing) && wanted(listing)) yield { listing, fit: 'exact' };
    const isExact = (listing: Listing): boolean =>
      isTitled(listing, name) || (!hasJapanese(name) && isPremiere(listing));
    // With one word, the scores alone put titles first, and one pass will do.
    const passes = words.length > 1 ? (['titles first', undefined] as const) : [undefined];
    for (const within of passes) {
      for (const listing of this.find(reading, { within })) {
        const inTitle = titleHoldsInOrder(listing, words);
        if ((passes.length > 1 && inTitle !== Boolean(within)) || isExact(listing) || !wanted(listing)) continue;
        yield {
          listing,
          fit: inTitle ? 'title' : words.length === 1 || mentions(listing, words) ? 'mention' : 'loose',
        };
      }
    }
  }

  /** What may be booked, best first. Once "Friends" is found, "Thomas and Friends" is no longer an answer. */
  *bookable(reading: Reading): Generator<Found> {
    const name = nameOf(reading.words);
    // A Japanese title runs on into its episode's name in too many ways for that to be safe there.
    const mayNarrow = !hasJapanese(reading.words);
    let [titled, passed] = [false, 0];
    for (const found of this.search(reading)) {
      if (titled && found.fit !== 'exact' && found.fit !== 'title') return;
      titled ||= mayNarrow && found.fit === 'exact';
      if (found.fit !== 'loose' && (!titled || isEpisodeOf(found.listing, name))) yield found;
      else if (++passed > LOOSE_TRIED) return;
    }
  }

  /** An airing of this very title with just the marks that were typed, as 吹 for the dubbed version. */
  withMarks(reading: Reading, phrase: string): Listing[] {
    const marks = marksOf(phrase).sort().join();
    if (!marks) return [];
    const objection = narrowingOf(this.guide, reading, 'descriptions too');
    const titled = take(this.find(reading, { name: nameOf(reading.words) }), TITLES_TRIED);
    return titled.filter((listing) => marksOf(listing.title).sort().join() === marks && !objection(listing));
  }

  /** One airing each of the titles that come nearest: ruled out, spelt alike, or holding the words somewhere. */
  near(reading: Reading, limit: number): Listing[] {
    const [name, words] = [nameOf(reading.words), foldWords(reading.words)];
    if (!name) return [];
    const candidates = this.guide.resembling(words, this.now, NEAR_TRIED).sort((a, b) => a.start - b.start);
    const alike = new Likeness(candidates, ({ title }) => nameOf(title)).like([name], LEAST_LIKENESS);
    const holding = take(this.find(reading, { anywhere: true }), TITLES_TRIED);
    const titles = new Set<string>();
    return [...alike, ...holding].filter(({ title }) => titles.size < titles.add(nameOf(title)).size).slice(0, limit);
  }

  /** Whether the guide has a show of just this name. */
  hasShow({ words }: Pick<Reading, 'words'>): boolean {
    const name = nameOf(words);
    if (take(this.find({ words }, { name, within: 'titles' }), 1).length > 0) return true;
    return take(this.find({ words }, { within: 'titles' }), LOOSE_TRIED).some((listing) =>
      isTitledAfterLabel(listing, name),
    );
  }

  private find({ words }: Pick<Reading, 'words'>, query: Omit<Query, 'words' | 'now'>): Iterable<Listing> {
    const folded = foldWords(words);
    return folded.length > 0 ? this.guide.search({ ...query, words: folded, now: this.now }) : [];
  }

  private isATitle(reading: Reading): boolean {
    const titled = take(this.find(reading, { name: nameOf(reading.words), within: 'titles' }), TITLES_TRIED);
    return titled.some(({ title }) => !reading.titleMust || reading.titleMust(title));
  }

  private isInATitle(reading: Reading): boolean {
    const words = wordsOf(reading.words);
    const holding = take(this.find(reading, { within: 'titles' }), TITLES_TRIED);
    const bearsOut = (title: string): boolean =>
      new Words(title).holdsTogether(words) && (!reading.titleMust || reading.titleMust(title));
    return holding.flatMap(titlesOf).some(bearsOut) || (holding.length === TITLES_TRIED && this.isATitle(reading));
  }
}
