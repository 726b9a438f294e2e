import type { RuleSpec } from '../../../shared/control/recorder.ts';
import type { Text } from '../../../shared/text.ts';
import { skipReasons } from '../../../shared/texts/recorder-rules.ts';
import { channelsNamed } from '../guide/channel-names.ts';
import { fold, marksOf, wordsOf } from '../guide/fold.ts';
import type { Guide } from '../guide/guide.ts';
import { titlesOf } from '../guide/titles.ts';
import type { Listing } from '../guide/types.ts';
import { Words } from '../guide/words.ts';

type Narrowing = Pick<RuleSpec, 'except' | 'channel' | 'genre' | 'days' | 'hours'>;
/** Why a programme is not wanted, if it is not. */
type Objection = (listing: Listing) => Text | undefined;
type Reach = 'titles' | 'descriptions too';

const RERUNS = /^(?:再|再放送|repeats?|reruns?)$/i;

function exceptionOf(guide: Guide, term: string, reach: Reach): Objection {
  const words = wordsOf(term);
  const channels = /^on /i.test(term) ? channelsNamed(guide, term.slice(3)) : undefined;
  return (listing) => {
    const { subTitle = '', description, title, showing, channel } = listing;
    const holds = (text: string): boolean => new Words(text).holdsTogether(words);
    const ruledOut =
      [...titlesOf(listing), reach === 'titles' ? subTitle : description].some(holds) ||
      (RERUNS.test(term) && (showing === 'repeat' || marksOf(title).includes('再'))) ||
      channels?.includes(channel.names);
    return ruledOut ? skipReasons.ruledOut(term) : undefined;
  };
}

/** A span that ends before it begins runs past midnight. */
function isWithin(clock: string, { from, to }: NonNullable<Narrowing['hours']>): boolean {
  return from < to ? clock >= from && clock < to : clock >= from || clock < to;
}

/** Judges programmes by everything in a phrase or a rule but the words that it wants. */
export function narrowingOf(
  guide: Guide,
  { except = [], channel, genre, days, hours }: Narrowing,
  reach: Reach,
): Objection {
  const exceptions = except.map((term) => exceptionOf(guide, term, reach));
  const channels = channel ? channelsNamed(guide, channel) : undefined;
  const genreWords = wordsOf(genre ?? '');
  // "Sport" should find "Sports", so a genre's words need not be whole.
  const isOfGenre = (one: string): boolean => genreWords.every((word) => fold(one).includes(word));
  return (listing) => {
    if (channels && !channels.includes(listing.channel.names)) return skipReasons.otherChannel(channel!);
    if (genre && !listing.genres?.some(isOfGenre)) {
      return listing.genres?.length ? skipReasons.otherGenre(genre) : skipReasons.noGenre;
    }
    if (days || hours) {
      const start = new Date(listing.start + guide.shiftOf(listing));
      if (days && !days.includes(start.getDay())) return skipReasons.otherDay;
      if (hours && !isWithin(start.toTimeString().slice(0, 5), hours)) return skipReasons.otherHours;
    }
    return exceptions.map((exception) => exception(listing)).find(Boolean);
  };
}
