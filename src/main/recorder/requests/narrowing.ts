import { nameOf } from '../guide/fold.ts';

/** How a name fits the guide's channels: as one's whole name, or as part of some. */
export type ChannelFit = (name: string) => 'whole' | 'part' | undefined;

const ENGLISH_EXCEPT =
  /,? \(?(?:except(?: for)?|excluding|but not|apart from) (.+?)\)?(?=,? (?:every \w+|please|for me)$|$)/i;
const DASHED = /(?<= )[-−](?:"([^"]+)"|([^\s\-−]\S*))/g;
/** A Japanese sub-title stands between two dashes: "黒執事 -寄宿学校編-". */
const BETWEEN_DASHES = / [-−]\S[^-−]*(?<=\S)[-−](?![\p{L}\p{N}])/u;
const JAPANESE_EXCEPT =
  /\(?(毎週|毎回|毎日)?((?:[^ 、()を]+、)*[^ 、()を]+?)(?:[をは](?:除く|除いて|除き|除外して|除外)|以外[のを]?|抜きで)\)?、?/g;
const NAMES_NOTHING = /^ ?(?:毎[週回日]|全[部話て])?(?:録画|予約|$)/;

/** "Shopping and Specials" is two things to rule out, but "Thomas and Friends" is one when Friends is what is wanted. */
function termsOf(clause: string, wanted: string): string[] {
  return clause.split(/, ?(?:and |or )?| n?or /i).flatMap((term) => {
    const halves = term.split(/ and /i);
    return halves.some((half) => nameOf(wanted).includes(nameOf(half))) ? term : halves;
  });
}

/** Takes out of a phrase the words that it rules out: "except Shopping", "-Shopping", "特番を除く". */
export function splitExceptions(phrase: string, fit: ChannelFit): { rest: string; except: string[] } {
  const except: string[] = [];
  let rest = phrase;
  if (!BETWEEN_DASHES.test(phrase)) {
    rest = rest.replace(DASHED, (_all, quoted?: string, word?: string) => (except.push(quoted ?? word!), ''));
  }
  rest = rest.trim().replace(ENGLISH_EXCEPT, (_all, clause: string, at: number, whole: string) => {
    const [, terms = clause, channel = ''] = /^(.+) on (.+)$/i.exec(clause) ?? [];
    const namesChannel = channel && fit(channel);
    except.push(...termsOf(namesChannel ? terms : clause, whole.slice(0, at)));
    return namesChannel ? ` on ${channel}` : '';
  });
  const spaced = rest.replace(/(?<=(?:録画|予約)して)、?(?=.*(?:除|以外|抜き))/, ' ');
  rest = spaced.replace(JAPANESE_EXCEPT, (all: string, every = '', list: string, at: number) => {
    const terms = list.split(/、|(?<=[\p{sc=Han}\p{sc=Katakana}ー])[とや](?=[\p{sc=Han}\p{sc=Katakana}])/u);
    // In 「うぽって、特番を除く、録画して」 the list opens with what is wanted.
    const wanted = at === 0 && list.includes('、') && NAMES_NOTHING.test(spaced.slice(all.length)) ? terms.shift() : '';
    except.push(...terms);
    return `${every}${wanted} `;
  });
  const terms = except.map((term) => term.replace(/^["「]|["」]$/g, '').trim()).filter(nameOf);
  return { rest: rest.replace(/ +/g, ' ').trim(), except: terms };
}

export interface OnChannel {
  words: string;
  channel: string;
  /** In 「日本の話芸」, 日本 is only by chance a part of a channel's name. */
  sure: boolean;
}

/** The ways in which words may name a channel of the guide: "Friends on Dave", "NHKのニュース", "ニュースをNHKで". */
export function splitChannel(subject: string, fit: ChannelFit): OnChannel[] {
  const around = (pattern: RegExp): [string, string][] =>
    Array.from(subject.matchAll(pattern), ({ 0: joint, index }) => [
      subject.slice(0, index),
      subject.slice(index + joint.length),
    ]);
  const splits = [
    ...around(/ on /gi),
    ...around(/[ので][ 、]*/g).map(([channel, words]) => [words, channel] as const),
    ...around(/を[ 、]*(?=.+で$)/g).map(([words, channel]) => [words, channel.slice(0, -1)] as const),
  ];
  return splits.flatMap(([words, channel]) => {
    const found = words && fit(channel);
    return found ? { words, channel: channel.trim(), sure: found === 'whole' || /[a-z]/i.test(channel) } : [];
  });
}
