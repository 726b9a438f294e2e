import { fold, withoutMarks } from '../guide/fold.ts';
import type { Listing } from '../guide/types.ts';

const NUMBERED = /#\d+|第[\d一二三四五六七八九十百]+[話回]|\d+話|\(\d{1,3}\)|\bS\d+ ?E\d+|\bep(?:isode|\.)? ?\d+/i;

/**
 * What two airings of one episode have in common. Empty when the guide cannot tell episodes apart: a daily "News"
 * repeats its title and even its description, and each one is new.
 */
export function episodeOf({ title, episode }: Pick<Listing, 'title' | 'episode'>): string {
  const name = fold(title).replaceAll(' ', '');
  if (episode) return `${name}\n${episode.replace(/\s/g, '').toLowerCase()}`;
  return NUMBERED.test(withoutMarks(title)) ? name : '';
}
