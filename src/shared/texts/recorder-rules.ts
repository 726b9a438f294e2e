import type { Reservation, RuleSpec, Slot } from '../control/recorder.ts';
import type { Problem } from '../problem.ts';
import { counted, type Text, text } from '../text.ts';
import { badRequest, joined, listedBy, quoted, WEEKDAYS, whenOf, wishOf } from './recorder.ts';

export const matchNames: Record<RuleSpec['match'], Text> = {
  exact: text('this exact title', 'この題名だけ'),
  words: text('titles with these words', 'この語を含む題名'),
  anywhere: text('titles with these letters anywhere', 'この文字列をどこかに含む題名'),
};

/** Monday first. */
export const WEEK = [1, 2, 3, 4, 5, 6, 0];

/** All that a rule asks for besides its words, in one line. */
export function ruleSummary({ match, channel, except, genre, days, hours, keep }: RuleSpec): Text {
  const chosen = WEEK.filter((day) => days?.includes(day));
  const parts = [
    matchNames[match],
    channel && text(`on ${channel}`, channel),
    except && text(`except ${quoted(except, 10).en}`, `${quoted(except, 10).ja}を除く`),
    genre && text(`genre ${genre}`, `ジャンル ${genre}`),
    days && text(chosen.map((day) => WEEKDAYS.en[day]).join(' '), chosen.map((day) => WEEKDAYS.ja[day]).join('')),
    hours && text(`${hours.from}–${hours.to}`, `${hours.from}〜${hours.to}`),
    keep && text(`keeps the last ${keep}`, `最新 ${keep} 件を保存`),
  ];
  return joined(
    parts.filter((part): part is Text => Boolean(part)),
    ' · ',
  );
}

export function ruleMade(rule: RuleSpec, [first, ...more]: Reservation[], dropped: number): Text {
  const promise = text(`Every ${wishOf(rule).en} will be recorded.`, `${wishOf(rule).ja}を毎回録画します。`);
  const outcome = first
    ? text(
        `${more.length + 1} booked; the first is "${first.title}" on ${first.channel}, ${whenOf(first).en}.`,
        `予約は ${more.length + 1} 件、最初は「${first.title}」（${first.channel}、${whenOf(first).ja}）です。`,
      )
    : text('The guide has no new one yet.', '今の番組表に新しい回はありません。');
  const gone = text(`Dropped ${counted(dropped, 'booking')}.`, `合わなくなった予約 ${dropped} 件を削除しました。`);
  return joined([promise, outcome, ...(dropped > 0 ? [gone] : [])]);
}

export const ruleCounts = (upcoming: number, skipped: number): Text =>
  text(
    `${upcoming} upcoming${skipped ? `, ${skipped} skipped` : ''}`,
    `予約 ${upcoming} 件${skipped ? `、見送り ${skipped} 件` : ''}`,
  );

export const nearTitles = (titles: string[]): Text =>
  text(`The nearest titles in the guide: ${quoted(titles).en}.`, `番組表にある近い題名: ${quoted(titles).ja}`);

export const widerRule = (id: number): Text =>
  text(
    `Rule ${id} has the same words, and still books what this one leaves out. Edit or remove it.`,
    `同じ語のルール ${id} が、このルールで除いた番組を引き続き予約します。編集するか削除してください。`,
  );

export const skipReasons = {
  otherTitle: text('It is not the exact title.', '題名が完全には一致しません。'),
  ruledOut: (term: string): Text => text(`"${term}" is ruled out.`, `「${term}」は除外されています。`),
  otherChannel: (channel: string): Text => text(`It is not on ${channel}.`, `${channel} の番組ではありません。`),
  otherGenre: (genre: string): Text => text(`Its genre is not ${genre}.`, `ジャンルが「${genre}」ではありません。`),
  noGenre: text('The guide gives it no genre.', '番組表にジャンルがありません。'),
  otherDay: text('It is on another day of the week.', '指定した曜日ではありません。'),
  otherHours: text('It starts outside the hours.', '指定した時間帯に始まりません。'),
  cancelled: text('You cancelled it.', '予約を取り消しました。'),
  booked: text('It is booked already, by hand or by another rule.', '手動か別のルールで予約済みです。'),
  rerun: (other: Slot, recorded: boolean): Text =>
    text(
      `The same episode ${recorded ? 'was recorded' : 'is booked'} on ${other.channel}, ${whenOf(other).en}.`,
      `同じ回を${recorded ? '録画' : '予約'}済みです（${other.channel}、${whenOf(other).ja}）。`,
    ),
};

export const unknownChannel = (channel: string): Problem =>
  badRequest(
    'unknown-channel',
    text(`The guide has no channel named "${channel}".`, `番組表に「${channel}」というチャンネルはありません。`),
    text('Give its name as the guide shows it.', '番組表に表示される名前を指定してください。'),
  );

export const broadRule = (words: string, limit: number): Problem =>
  badRequest(
    'broad-rule',
    text(
      `"${words}" is in over ${limit} titles, so no rule was made.`,
      `「${words}」を含む番組が ${limit} 件を超えるため、ルールを作りませんでした。`,
    ),
    text('Give more of the title.', '番組名をもっと詳しく指定してください。'),
  );

export const noSuchRule = (id: number): Problem => ({
  code: 'no-such-rule',
  badInput: true,
  title: text(`There is no rule ${id}.`, `ルール ${id} はありません。`),
  ...listedBy('rules'),
});

export const noDays = (): Problem =>
  badRequest(
    'no-days',
    text('No day is chosen.', '曜日が選ばれていません。'),
    text('Choose at least one.', '1 つ以上選んでください。'),
  );

export const badKeep = (typed: string): Problem =>
  badRequest(
    'bad-keep',
    text(`"${typed}" is not a number of recordings to keep.`, `「${typed}」は保存する件数として使えません。`),
    text(
      'Give a whole number from 1, or leave it empty to keep all.',
      '1 以上の整数を入れるか、すべて残すなら空にしてください。',
    ),
  );
