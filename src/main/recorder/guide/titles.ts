import { nameOf, withoutMarks } from './fold.ts';
import type { Listing } from './types.ts';

/** What tells one episode from the next in a title: "#3", "第3話", "(3)", "S1 E3", "Episode 3". */
export const EPISODE_NUMBER =
  /#\d+|第[\d一二三四五六七八九十百]+[話回]|\d+話|\(\d{1,3}\)|\bS\d+ ?E\d+|\bep(?:isode|\.)? ?\d+/i;
/** Guides put these before a show's name, on some of its airings. */
const LABEL = /^(?:(?:brand )?new(?: series)?|live|premiere) ?[:!-] ?|^(?:[[【<][^\]】>]*[\]】>] ?)+/i;
/** Where a show's name may end. Japanese guides add the episode's name as its day nears; after a mere space may come a sequel's. */
const AFTER_NAME = new RegExp(`${EPISODE_NUMBER.source}|\\b(?:series|season|part) ?\\d|[▼▽◆◇★☆「『【]`, 'gi');

export function titlesOf({ title, otherTitles }: Listing): string[] {
  return otherTitles ? [title, ...otherTitles.split('\n')] : [title];
}

/** `name` is from `nameOf`, here and below. */
export function isTitled(listing: Listing, name: string): boolean {
  return titlesOf(listing).some((title) => nameOf(title) === name);
}

/** Also true of "New: Friends". */
export function isTitledAfterLabel(listing: Listing, name: string): boolean {
  return isTitled(listing, name) || nameOf(withoutMarks(listing.title).trim().replace(LABEL, '')) === name;
}

/** Also true of "Friends #3", but not of "Friends Reunited". */
export function isEpisodeOf(listing: Listing, name: string): boolean {
  const plain = titlesOf(listing).map((title) => withoutMarks(title).trim());
  return [...plain, ...plain.map((title) => title.replace(LABEL, ''))].some((title) => {
    const ends = [title.length, ...Array.from(title.matchAll(AFTER_NAME), ({ index }) => index)];
    return ends.some((end) => nameOf(title.slice(0, end)) === name);
  });
}
