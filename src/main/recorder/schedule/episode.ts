import { createHash } from 'node:crypto';
import { fold, marksOf, nameOf, withoutMarks } from '../guide/fold.ts';
import { EPISODE_NUMBER } from '../guide/titles.ts';
import type { Listing } from '../guide/types.ts';
import type { ReservationRow } from '../store.ts';
import { HOUR, MINUTE } from '../time.ts';

const LIVE_TITLE = /\blive\b|生中継|生放送/i;
const LIVE_DESCRIPTION = /^live\b|\blive (?:coverage|from|action)\b|生中継|生放送/im;
/** Another channel fits other breaks into the same episode. */
const LENGTH_SLACK = 10 * MINUTE;

/** What, besides `episodeOf`, shows whether two airings are the same broadcast. */
export interface Evidence {
  numbered: boolean;
  subTitle: string;
  /** A hash of the description; empty if there is none. */
  story: string;
  /** `first` cannot be a rerun, and `repeat` is said to be one. */
  showing?: 'first' | 'repeat';
}

type Airing = Pick<ReservationRow, 'episode' | 'evidence' | 'piece' | 'channel' | 'start' | 'stop'>;

/**
 * What two airings of one episode have in common. Empty when the guide cannot tell episodes apart: a daily "News"
 * repeats its title and even its description, and each one is new.
 */
export function episodeOf({ title, episode }: Pick<Listing, 'title' | 'episode'>): string {
  const name = nameOf(title);
  if (episode) return `${name}\n${episode.replace(/\s/g, '').toLowerCase()}`;
  return EPISODE_NUMBER.test(withoutMarks(title)) ? name : '';
}

export function evidenceOf({ title, episode, subTitle = '', description, showing }: Listing): Evidence {
  const numbered =
    [title, subTitle].some((one) => EPISODE_NUMBER.test(withoutMarks(one))) || (episode !== '' && episode !== subTitle);
  const story = fold(description.slice(subTitle.length));
  const marks = marksOf(title);
  const repeat = showing === 'repeat' || marks.includes('再');
  // A number outweighs mere words: "Live at the Apollo" has reruns, and a +1 channel repeats "new".
  const seemsFirst = showing === 'new' || LIVE_TITLE.test(`${title} ${subTitle}`) || LIVE_DESCRIPTION.test(description);
  const first = showing === 'live' || marks.includes('生') || (!numbered && seemsFirst);
  return {
    numbered,
    subTitle: nameOf(subTitle),
    story: story && createHash('sha256').update(story).digest('base64').slice(0, 12),
    showing: repeat ? 'repeat' : first ? 'first' : undefined,
  };
}

/** When in doubt it is not: a needless recording costs less than a lost one. */
function isSameBroadcast(airing: Airing, other: Airing): boolean {
  const [mine, theirs] = [airing.evidence, other.evidence];
  if (!mine || !airing.episode || airing.episode !== other.episode) return false;
  if (mine.showing === 'first' && airing.start !== other.start) return false;
  if (mine.numbered) return !mine.subTitle || !theirs?.subTitle || mine.subTitle === theirs.subTitle;
  // Every session of a final has the sub-title "Final".
  if (mine.story !== theirs?.story || (!mine.story && mine.showing !== 'repeat')) return false;
  const lengthsDiffer = Math.abs(airing.stop - airing.start - (other.stop - other.start)) > LENGTH_SLACK;
  return !lengthsDiffer || Boolean(airing.piece ?? other.piece);
}

/** The one among `others` that makes recording an airing needless. */
export function coverOf<Other extends Airing>(airing: Airing, others: Other[]): Other | undefined {
  const isNeighbour = (other: Airing): boolean =>
    other.channel.key === airing.channel.key && other.start <= airing.stop + HOUR && other.stop >= airing.start - HOUR;
  const same = others.filter((other) => isSameBroadcast(airing, other) && !(airing.piece && isNeighbour(other)));
  const isSamePiece = ({ piece }: Airing): boolean =>
    piece?.index === airing.piece?.index && piece?.count === airing.piece?.count;
  const isWhole = ({ piece }: Airing): boolean =>
    !piece ||
    new Set(same.flatMap((other) => (other.piece?.count === piece.count ? other.piece.index : []))).size ===
      piece.count;
  return same.find(isSamePiece) ?? same.find(isWhole);
}
