import type { RuleSpec } from '../../../shared/control/recorder.ts';
import type { Text } from '../../../shared/text.ts';
import { skipReasons } from '../../../shared/texts/recorder-rules.ts';
import { foldWords, nameOf, wordsOf } from '../guide/fold.ts';
import type { Guide } from '../guide/guide.ts';
import { isEpisodeOf } from '../guide/titles.ts';
import type { Listing } from '../guide/types.ts';
import { titleHoldsInOrder } from './finder.ts';
import { narrowingOf } from './narrowing.ts';

export const MAX_RULE_MATCHES = 500;
const MAX_UNWANTED = 100;

export interface RuleMatches {
  /** Earliest first. One more than the limit means that there are more. */
  wanted: Listing[];
  /** The first of those whose titles hold the rule's words, but which it does not want. */
  unwanted: { listing: Listing; reason: Text }[];
}

/** Titles only: a rule runs unwatched, and other programmes mention a series in their descriptions. */
export function matchRule(guide: Guide, rule: RuleSpec, now: number, limit = MAX_RULE_MATCHES): RuleMatches {
  const [name, words] = [nameOf(rule.words), wordsOf(rule.words)];
  const objection = narrowingOf(guide, rule, 'titles');
  const query = { words: foldWords(rule.words), within: 'titles', anywhere: rule.match === 'anywhere', now } as const;
  const matches: RuleMatches = { wanted: [], unwanted: [] };
  const judge = (listing: Listing): void => {
    const otherShow = rule.match === 'exact' && !isEpisodeOf(listing, name);
    const reason = otherShow ? skipReasons.otherTitle : objection(listing);
    if (!reason) matches.wanted.push(listing);
    else if (matches.unwanted.length < MAX_UNWANTED) matches.unwanted.push({ listing, reason });
  };
  for (const listing of guide.search(query)) {
    if (rule.match === 'anywhere' || titleHoldsInOrder(listing, words)) judge(listing);
    if (matches.wanted.length > limit) return matches;
  }
  if (rule.match === 'anywhere') return matches;
  // "Spiderman" is the title "Spider Man", though it does not hold its words.
  for (const listing of guide.search({ ...query, name })) {
    if (matches.wanted.length <= limit && !titleHoldsInOrder(listing, words)) judge(listing);
  }
  matches.wanted.sort((a, b) => a.start - b.start);
  return matches;
}
