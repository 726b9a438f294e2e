import { withoutMarks } from '../guide/fold.ts';

/** One way to understand a phrase. */
export interface Reading {
  words: string;
  /** Asks for a standing rule. */
  every: boolean;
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
  const spaced = withoutMarks(phrase).replace(/[\s\p{Cc}]+/gu, ' ');
  return spaced.replace(/[ .。!?~〜…♪\p{Extended_Pictographic}\p{Emoji_Modifier}]+$|\ufe0f/gu, '').trim();
}

function subjectOf(phrase: string): string | undefined {
  return JAPANESE_REQUEST.test(phrase) ? phrase.replace(JAPANESE_REQUEST, '') : ENGLISH_REQUEST.exec(phrase)?.[1];
}

/**
 * The readings of a phrase, from the most literal to the most likely. The guide decides between them: an earlier one
 * counts only if a title holds it, as with "Record Breakers" or 「毎日が発見」.
 */
export function readingsOf(typed: string): Reading[] {
  const phrase = clean(typed);
  const subject = subjectOf(phrase) ?? phrase.replace(JAPANESE_NOUN, '');
  const marker = EVERY.find((pattern) => pattern.test(subject));
  const words = marker ? subject.replace(marker, '') : subject;
  const every = Boolean(marker);
  const readings = [
    ...(JAPANESE_REQUEST.test(phrase) ? [] : [{ words: phrase, every: false }]),
    { words: subject, every: false },
    { words, every },
    { words: words.replace(/^the /i, ''), every },
  ];
  return readings.filter((reading, index) => reading.words !== readings[index + 1]?.words);
}

/** The first sentence of a post that asks for a recording in so many words. Bare words are just talk. */
export function requestIn(post: string): string | undefined {
  const plain = withoutMarks(post)
    .replace(/https?:\/\/\S+/g, '')
    .replace(/(?<!\S)(?:@[\w.@-]+|#(?!\d)\S+)/g, '');
  const lines = plain.split(/[\n。]/).map(clean);
  return lines.find((line) => subjectOf(line));
}
