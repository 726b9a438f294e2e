import type { LoadReport, ReservationState } from '../control/recorder.ts';
import { messageOf } from '../problem.ts';
import { formatBytes, type Text, text } from '../text.ts';
import { stateNames } from './recorder.ts';

/** One line, whatever the words hold. */
function labelled(en: string, ja: string, words: Text): Text {
  return text(`${en}: ${words.en.replaceAll('\n', ' ')}`, `${ja}: ${words.ja.replaceAll('\n', ' ')}`);
}

const failed = (en: string, ja: string, error: unknown): Text =>
  text(`${en}: ${messageOf(error)}`, `${ja}: ${messageOf(error)}`);

export const about = (title: string, words: Text): Text => labelled(`"${title}"`, `「${title}」`, words);
export const asked = (way: string, answer: Text): Text => labelled(`Asked by ${way}`, `${way} からの依頼`, answer);
export const booked = (title: string, channel: string, time: string): Text =>
  text(`Booked "${title}" on ${channel} at ${time}.`, `「${title}」（${channel}、${time}）を予約しました。`);
export const bookedAgain = (title: string): Text =>
  text(`Booked "${title}" again.`, `「${title}」の予約を元に戻しました。`);
export const cancelled = (title: string): Text => text(`Cancelled "${title}".`, `「${title}」の予約を取り消しました。`);
export const moved = (title: string, time: string): Text =>
  text(`"${title}" moved to ${time}.`, `「${title}」は ${time} に変更されました。`);
export const recording = (title: string): Text => text(`Recording "${title}".`, `「${title}」の録画を始めました。`);
export const notRecorded = (title: string, reason: Text): Text =>
  labelled(`Did not record "${title}"`, `「${title}」を録画できませんでした`, reason);
export const finished = (title: string, state: ReservationState, reason?: Text, file?: string): Text =>
  about(
    title,
    text(
      [state, reason?.en, file].filter(Boolean).join('; '),
      [stateNames[state].ja, reason?.ja, file].filter(Boolean).join('、'),
    ),
  );
export const afterCommandFailed = (cause: Text): Text =>
  labelled('The after-recording command failed', '録画後のコマンドが失敗しました', cause);
export const cannotMove = (title: string, folder: string, error: unknown): Text =>
  failed(`Cannot move "${title}" to ${folder}`, `「${title}」を ${folder} に移せません`, error);
export const cannotNote = (title: string, error: unknown): Text =>
  failed(`Cannot note how "${title}" is going`, `「${title}」の状況を記録できません`, error);
export const cannotKeepAwake = (program: string): Text =>
  text(`Cannot keep this computer awake with ${program}.`, `${program} でスリープを防げません。`);
export const childFailed = (error: unknown): Text =>
  failed('A recording process failed', '録画プロセスのエラー', error);

export const loaded = (
  location: string,
  report: Pick<LoadReport, 'loaded' | 'duplicates' | 'skipped'>,
  ms: number,
  bytes: number,
): Text =>
  text(
    `Loaded ${location}: ${report.loaded} entries, ${report.duplicates} duplicates, ${report.skipped} skipped, in ${ms} ms and ${formatBytes(bytes)}.`,
    `${location} を読み込みました: ${report.loaded} 件、重複 ${report.duplicates} 件、除外 ${report.skipped} 件（${ms} ms、${formatBytes(bytes)}）`,
  );
export const garbled = (location: string, count: number): Text =>
  text(
    `${location}: ${count} entries are garbled, as they do not fit the encoding.`,
    `${location}: 文字コードが合わず、${count} 件が文字化けしています。`,
  );
export const keptOldData = (location: string, cause: Text): Text =>
  labelled(`Kept the old data of ${location}`, `${location} は以前のデータのままです`, cause);
export const gaveWay = (location: string): Text =>
  text(
    `Put off refreshing ${location}: something more urgent came up.`,
    `急ぎの処理があるため、${location} の更新を延期しました。`,
  );
export const cannotRefresh = (location: string, error: unknown): Text =>
  failed(`Put off refreshing ${location}`, `${location} の更新を延期しました`, error);
export const cannotOpenGuide = (id: number, error: unknown): Text =>
  failed(`Cannot open the guide of source ${id}`, `取得元 ${id} の番組表を開けません`, error);

export const cannotReport = (error: unknown): Text =>
  failed("Cannot report the recorder's state", '録画の状態を通知できません', error);
export const cannotApplyRules = (error: unknown): Text =>
  failed('Cannot apply the rules', 'ルールを適用できません', error);
export const schedulerFailed = (error: unknown): Text =>
  failed('The scheduler will try again', '予約の処理を再試行します', error);
export const cannotListen = (error: unknown): Text =>
  failed('Cannot listen for requests', '依頼を受け付けられません', error);
export const cannotRead = (what: string, cause: Text): Text =>
  labelled(`Cannot read ${what}`, `${what} を読み取れません`, cause);
export const cannotReply = (service: string, error: unknown): Text =>
  failed(`Cannot reply on ${service}`, `${service} で応答できません`, error);
export const rateLimited = (service: string): Text =>
  text(`Waiting for ${service}'s rate limit.`, `${service} のレート制限の解除を待っています。`);
