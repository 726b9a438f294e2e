import { nameOf } from '../guide/fold.ts';
import type { GuideFile } from '../guide/guide-file.ts';
import type { Listing } from '../guide/types.ts';
import { HOUR, MINUTE } from '../time.ts';
import { episodeOf, evidenceOf } from './episode.ts';

const LONGEST_BREAK = HOUR;
const SHORT_BREAK = 15 * MINUTE;
/** More than this is a strand that runs all day. */
const MOST_PIECES = 4;
const NEWS = /\b(?:news\w*|weather|headlines|nachrichten)\b|ニュース|天気|気象/i;
const CONTINUED = /^\W*(?:continu|conclu|part (?:2|two)\b)|\bcontinued\W*$|続き|つづき/im;

/** Which of a split programme's pieces an airing is, counting from 0. */
export interface Piece {
  index: number;
  count: number;
}

const lengthOf = ({ start, stop }: Listing): number => stop - start;

function continues(first: Listing, second: Listing, between: Listing[]): boolean {
  const episode = episodeOf(first);
  if (episode !== episodeOf(second)) return false;
  const gap = second.start - first.stop;
  const forNews = between.length > 0 && between.every(({ title }) => NEWS.test(title));
  const sameStory = first.description === second.description || CONTINUED.test(second.description);
  if (episode) {
    const sameEpisode = sameStory || evidenceOf(first).numbered;
    // A rerun is as long as what it repeats.
    return sameEpisode && (gap <= SHORT_BREAK || forNews || lengthOf(first) !== lengthOf(second));
  }
  // Bulletins repeat their title and description all day, as do episodes that the guide does not describe.
  if (!sameStory || gap === 0 || NEWS.test(first.title)) return false;
  return first.description ? gap <= SHORT_BREAK || forNews : gap <= SHORT_BREAK && forNews;
}

function neighbourOf(file: GuideFile, listing: Listing, later: boolean): Listing | undefined {
  const { channel, start, stop, title } = listing;
  const near = later
    ? file.between(channel.key, stop, stop + LONGEST_BREAK + 1).filter((other) => other.start >= stop)
    : file
        .between(channel.key, start - LONGEST_BREAK - 1, start)
        .filter((other) => other.stop <= start)
        .reverse();
  const name = nameOf(title);
  const at = near.findIndex((other) => nameOf(other.title) === name);
  if (at < 0) return undefined;
  const [first, second] = later ? [listing, near[at]!] : [near[at]!, listing];
  return continues(first, second, near.slice(0, at)) ? near[at] : undefined;
}

/** The whole of a programme that a break splits, as the news does a film. For most it is just the listing itself. */
export function piecesOf(file: GuideFile, listing: Listing): Listing[] {
  const pieces = [listing];
  for (let next; pieces.length <= MOST_PIECES && (next = neighbourOf(file, pieces.at(-1)!, true));) pieces.push(next);
  for (let next; pieces.length <= MOST_PIECES && (next = neighbourOf(file, pieces[0]!, false));) pieces.unshift(next);
  return pieces.length > MOST_PIECES ? [listing] : pieces;
}

export function pieceOf(listing: Listing, pieces: Listing[]): Piece | undefined {
  return pieces.length > 1 ? { index: pieces.indexOf(listing), count: pieces.length } : undefined;
}
