import { nameOf, withoutMarks } from '../guide/fold.ts';
import { type ChannelFit, splitChannel, splitExceptions } from './narrowing.ts';

/** One way to understand a phrase. */
export interface Reading {
  words: string;
  /** Asks for a standing rule. */
  every: boolean;
  except?: string[];
  channel?: string;
  /** It counts only if a title bears it out. */
  unsure?: boolean;
  /** What else such a title must be like. */
  titleMust?(title: string): boolean;
}

const RECORD = '(?:録画予約|予約録画|録画|予約|ろくが|よやく)';
const POLITE = '(?:おいて|ください|下さい|くれる?|ほしい|欲しい|ちょうだい|もらえる|ね|よ|な)*';
const PLEASE = '(?:お願い(?:します)?|おねがい(?:します)?|頼む|よろしく)';
/** The の belongs to the verb only before a noun: きもの録画して asks for きもの. */
const JAPANESE_REQUEST = new RegExp(
  `(?:を?[ 、]*(?:${RECORD}(?:して|しといて)|録って|録っといて)${POLITE}` +
    `|の${RECORD}をして${POLITE}|[をの]?[ 、]*${RECORD}を?(?:${PLEASE}|しろ|せよ)|を[ 、]*${RECORD}(?:する)?)$`,
);
const JAPANESE_NOUN = new RegExp(`の? ?${RECORD}$`);
const ENGLISH_REQUEST = /^(?:(?:can|could|would|will) you )?(?:please,? )?record:? (.+?)(?:,? (?:for me|please))*$/i;

const JAPANESE_EVERY = '(?:毎週|毎回|毎日|全部|ぜんぶ|全話|すべて|全て)';
const EVERY = [
  new RegExp(`[をは]?[ 、]*${JAPANESE_EVERY}$`),
  new RegExp(`^${JAPANESE_EVERY}の?[ 、]*`),
  /^(?:every episode of|all (?:the )?episodes of|every (?:week|day),?|every) /i,
  /,? every (?:week|day|night|time|episode)$/i,
];

function clean(phrase: string): string {
  // A mark that is ruled out must outlive the removal of marks.
  const named = phrase.replace(
    /(?<=\s[-−－])(?:[[［【]再[\]］】]|🈞)|(?:[[［【]再[\]］】]|🈞)(?=[をは]除|以外)/gu,
    '再放送',
  );
  const spaced = withoutMarks(named).replace(/[\s\p{Cc}]+/gu, ' ');
  return spaced.replace(/[ .。!?~〜…♪\p{Extended_Pictographic}\p{Emoji_Modifier}]+$|\ufe0f/gu, '').trim();
}

function subjectOf(phrase: string): string | undefined {
  return JAPANESE_REQUEST.test(phrase) ? phrase.replace(JAPANESE_REQUEST, '') : ENGLISH_REQUEST.exec(phrase)?.[1];
}

/** Ends with the likeliest. Either 毎 of 「毎日が発見を毎週」 may be the one that asks for a rule. */
function withoutEvery(reading: Reading): Reading[] {
  const markers = EVERY.filter((pattern) => pattern.test(reading.words)).reverse();
  const stripped = markers.map((marker) => ({ ...reading, words: reading.words.replace(marker, ''), every: true }));
  return stripped.length > 0 ? stripped : [reading];
}

/** "the news" may be "BBC News", but "The Chase" is not "Paper Chase". */
function withoutThe(reading: Reading): Reading[] {
  const [, the, words] = /^(the) (.+)/i.exec(reading.words) ?? [];
  if (!words) return [];
  const titleMust = (title: string): boolean =>
    (the === 'the' || nameOf(title).startsWith(nameOf(words))) && (reading.titleMust?.(title) ?? true);
  return [{ ...reading, words, unsure: true, titleMust }];
}

function readingsWith(common: Partial<Reading>, phrase: string, fit: ChannelFit): Reading[] {
  const literal = { ...common, words: phrase, every: false };
  const subject = { ...literal, words: subjectOf(phrase) ?? phrase.replace(JAPANESE_NOUN, '') };
  const plains = withoutEvery(subject);
  const plain = plains.at(-1)!;
  const onChannel = (reading: Reading): Reading[] =>
    splitChannel(reading.words, fit).map(({ words, channel, sure }) => ({ ...reading, words, channel, unsure: !sure }));
  const narrowed = [
    ...(plain.every ? onChannel(subject).map((one) => ({ ...one, unsure: true })) : []),
    ...onChannel(plain),
  ];
  const likely = [...plains, ...narrowed.flatMap((one) => [one, ...withoutEvery(one)])];
  return [...(JAPANESE_REQUEST.test(phrase) ? [] : [literal]), subject, ...likely, ...likely.flatMap(withoutThe)];
}

/**
 * The readings of a phrase, from the most literal on. The guide decides between them: an earlier one counts only if a
 * title holds it, as with "Record Breakers" or 「毎日が発見」. The last that is not `unsure` is the likeliest.
 */
export function readingsOf(typed: string, fit: ChannelFit): Reading[] {
  const phrase = clean(typed);
  const { rest, except } = splitExceptions(phrase, fit);
  // Dashes are lost in folding, and "Night Sky -Shopping" must not pass for the title "Night Sky Shopping".
  const dashed = phrase.toLowerCase().match(/ [-−][^\s\-−]/g) ?? [];
  const titleMust = (title: string): boolean => dashed.every((dash) => clean(title).toLowerCase().includes(dash));
  const readings =
    except.length > 0
      ? [...readingsWith({ titleMust }, phrase, fit), ...readingsWith({ except }, clean(rest), fit)]
      : readingsWith({}, phrase, fit);
  const keys = readings.map(({ words, every, channel, except }) => JSON.stringify([words, every, channel, except]));
  return readings.filter((_, index) => keys.lastIndexOf(keys[index]!) === index);
}

/** The first sentence of a post that asks for a recording in so many words. Bare words are just talk. */
export function requestIn(post: string): string | undefined {
  const plain = withoutMarks(post)
    .replace(/https?:\/\/\S+/g, '')
    .replace(/(?<!\S)(?:@[\w.@-]+|#(?!\d)\S+)/g, '');
  const lines = plain.split(/[\n。]/).map(clean);
  return lines.find((line) => subjectOf(line) ?? subjectOf(splitExceptions(line, () => undefined).rest));
}
