import { DESCRIPTION, type GramReader, gramsOf, gramsOfName, gramsOfWhole, isEmpty, TITLE } from './gram-index.ts';
import { isTitled, titlesOf } from './titles.ts';
import type { Listing } from './types.ts';
import { Words } from './words.ts';

const TITLE_SCORE = 5;
const DESCRIPTION_SCORE = 1;
const GRAMS_COMPARED = 8;

export interface Query {
  /** Folded, and at most 42, so that a score fits a byte. A programme must hold them all; with none, every programme matches. */
  words: string[];
  /** `titles`: descriptions do not count. `titles first`: they add to the score, but the title must hold every word. */
  within?: 'titles' | 'titles first';
  /** Only programmes with this very title, from `nameOf`. */
  name?: string;
  /** Words count inside other words too. */
  anywhere?: boolean;
  now: number;
}

export function highestScore({ words }: Query): number {
  return Math.max(1, words.length * (TITLE_SCORE + DESCRIPTION_SCORE));
}

/** 0 if a word is missing. */
export function scoreOf(listing: Listing, { words, within, name, anywhere }: Query): number {
  if (words.length === 0) return 1;
  if (name && !isTitled(listing, name)) return 0;
  const holds = (text: Words, word: string): boolean => (anywhere ? text.folded.includes(word) : text.holds(word));
  const titles = titlesOf(listing).map((title) => new Words(title));
  const inTitle = words.map((word) => Boolean(name) || titles.some((title) => holds(title, word)));
  if (within && inTitle.includes(false)) return 0;
  const description = new Words(within === 'titles' ? '' : listing.description);
  const scores = words.map(
    (word, index) => (inTitle[index] ? TITLE_SCORE : 0) + (holds(description, word) ? DESCRIPTION_SCORE : 0),
  );
  return scores.includes(0) ? 0 : scores.reduce((a, b) => a + b);
}

function boundScores(inTitles: Int32Array[], inTexts: Int32Array[], needed: Int32Array, places: Uint32Array): Buffer {
  const bounds = Buffer.alloc(places.length);
  for (let block = 0; block < needed.length; block++) {
    for (let hits = needed[block]!; hits !== 0; hits &= hits - 1) {
      const bit = 31 - Math.clz32(hits & -hits);
      let score = 0;
      for (let word = 0; word < inTitles.length; word++) score += ((inTitles[word]![block]! >>> bit) & 1) * TITLE_SCORE;
      for (let word = 0; word < inTexts.length; word++)
        score += ((inTexts[word]![block]! >>> bit) & 1) * DESCRIPTION_SCORE;
      bounds[places[block * 32 + bit]!] = score;
    }
  }
  return bounds;
}

/** The rows that have every word, in its `inTitles` or else its `inTexts`. */
function rowsWithAll(inTitles: Int32Array[], inTexts: Int32Array[]): Int32Array {
  const all = new Int32Array(inTitles[0]!.length).fill(-1);
  inTitles.forEach((inTitle, word) => {
    const inText = inTexts[word] ?? inTitle;
    for (let block = 0; block < all.length; block++) all[block]! &= inTitle[block]! | inText[block]!;
  });
  return all;
}

/** From the index alone, by place in the ranking: 0 where a word is sure to be missing. Empty if that is everywhere. */
export function bestPossibleScores(query: Query, index: GramReader, places: Uint32Array, format: number): Buffer {
  const { words, within, name, anywhere } = query;
  if (words.length === 0) return Buffer.alloc(places.length, 1);
  const grams = words.map((word) => (anywhere || format === 1 ? gramsOf(word) : gramsOfWhole(word)));
  const inTitles = grams.map((own) => index.rowsWith(name && format > 1 ? gramsOfName(name) : own, TITLE));
  const titled = within || name ? rowsWithAll(inTitles, []) : undefined;
  if (titled && isEmpty(titled)) return Buffer.alloc(0);
  const inTexts = within === 'titles' ? [] : grams.map((own) => index.rowsWith(own, DESCRIPTION));
  return boundScores(inTitles, inTexts, titled ?? rowsWithAll(inTitles, inTexts), places);
}

/** The rows whose titles may have a third or more of the words' grams, those with most first. */
export function likelyRows(words: string[], index: GramReader, rows: number): number[] {
  const grams = [...new Set(words.flatMap((word) => gramsOf(word, GRAMS_COMPARED)))].slice(0, GRAMS_COMPARED * 2);
  const votes = new Uint8Array(rows);
  for (const gram of grams) {
    index.rowsWith([gram], TITLE).forEach((hits, block) => {
      for (; hits !== 0; hits &= hits - 1) votes[block * 32 + 31 - Math.clz32(hits & -hits)]!++;
    });
  }
  const likely: number[] = [];
  for (let count = grams.length; count > 0 && count >= Math.floor(grams.length / 3); count--) {
    for (let row = -1; (row = votes.indexOf(count, row + 1)) >= 0;) likely.push(row);
  }
  return likely;
}
