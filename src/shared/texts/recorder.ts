import type { ReservationState, RuleDraft, Slot } from '../control/recorder.ts';
import type { Problem } from '../problem.ts';
import { counted, formatBytes, type Text, text } from '../text.ts';
import { formatDuration } from '../time-words.ts';

export const WEEKDAYS = { en: 'Sun Mon Tue Wed Thu Fri Sat'.split(' '), ja: [...'日月火水木金土'] };
const MONTHS = 'Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec'.split(' ');

/** "20:00", in local time. Intl would add megabytes to the engine and milliseconds to every command. */
export function clockTime(time: string | number): string {
  return new Date(time).toTimeString().slice(0, 5);
}

export function dayOf(time: string | number): Text {
  const date = new Date(time);
  return text(
    `${WEEKDAYS.en[date.getDay()]} ${date.getDate()} ${MONTHS[date.getMonth()]}`,
    `${date.getMonth() + 1}月${date.getDate()}日(${WEEKDAYS.ja[date.getDay()]})`,
  );
}

export function whenOf({ start, stop }: Pick<Slot, 'start' | 'stop'>): Text {
  const { en, ja } = dayOf(start);
  return text(`${en} ${clockTime(start)}–${clockTime(stop)}`, `${ja} ${clockTime(start)}〜${clockTime(stop)}`);
}

export function joined(parts: Text[], between?: string): Text {
  return text(parts.map(({ en }) => en).join(between ?? ' '), parts.map(({ ja }) => ja).join(between ?? ''));
}

/** The first few of some titles, each in quotation marks. */
export function quoted(titles: string[], most = 3): Text {
  const [shown, more] = [titles.slice(0, most), Math.max(0, titles.length - most)];
  return text(
    shown.map((title) => `"${title}"`).join(', ') + (more ? ` and ${more} more` : ''),
    shown.map((title) => `「${title}」`).join('') + (more ? `ほか ${more} 件` : ''),
  );
}

/** The words of a phrase or a rule, with its channel and what it rules out. */
export function wishOf({ words, channel, except = [] }: RuleDraft): Text {
  const [where, without] = [channel ?? '', quoted(except, 10)];
  return text(
    `"${words}"${where && ` on ${where}`}${without.en && ` (except ${without.en})`}`,
    `${where && `${where} の`}「${words}」${without.ja && `（${without.ja}を除く）`}`,
  );
}

export const stateNames: Record<ReservationState, Text> = {
  waiting: text('Waiting', '予約済み'),
  conflict: text('Conflict', '競合'),
  recording: text('Recording', '録画中'),
  recorded: text('Recorded', '録画済み'),
  partial: text('Partly recorded', '一部のみ録画'),
  failed: text('Failed', '録画失敗'),
  missed: text('Missed', '録り逃し'),
  cancelled: text('Cancelled', '取消済み'),
};

export const outcomeTitle = (state: ReservationState, title: string): Text =>
  text(`${stateNames[state].en}: ${title}`, `${stateNames[state].ja}: ${title}`);
export const troubleTitle = (title: string): Text =>
  text(`Trouble recording ${title}`, `「${title}」の録画に問題があります`);
export const bookedTitle = text('Recording booked', '録画を予約しました');
export const notBookedTitle = text('Nothing was booked', '予約できませんでした');
export const conflictTitle = text('Not enough tuners', 'チューナーが足りません');
export const atRiskTitle = (title: string): Text =>
  text(`${title} may not be recorded`, `「${title}」を録画できないおそれがあります`);
export const manyAlerts = {
  obstacle: (count: number): Text =>
    text(`${count} bookings may not be recorded`, `${count} 件の予約を録画できないおそれがあります`),
  conflict: (count: number): Text =>
    text(`Not enough tuners for ${count} bookings`, `${count} 件の予約でチューナーが足りません`),
  lost: (count: number): Text => text(`${count} bookings were not recorded`, `${count} 件の予約を録画できませんでした`),
};
export const manyBody = (titles: string[], first: Text): Text => joined([quoted(titles), first], '\n');
export const afterCommandFailed = text('The after-recording command failed', '録画後のコマンドが失敗しました');
export const requestsUnreadTitle = text('record.txt is not being answered', 'record.txt に応答できていません');
export const recorderMovedTitle = text('Another device is the recorder', '録画担当のデバイスが変わりました');
export const recorderMoved = (device: string): Text =>
  text(`${device} now answers record.txt.`, `record.txt には今後 ${device} が応答します。`);

export const requestFileHelp = `# Write one request a line, such as: record The Sky at Night
# 1 行に 1 件ずつ書いてください。例: うぽって録画して
# Answers / 応答: record-answers.txt
`;

/** One programme, in one piece or several. */
export function booked([first, ...rest]: Slot[]): Text {
  const { title, channel } = first!;
  const answer = text(
    `Booked "${title}" on ${channel}, ${whenOf(first!).en}.`,
    `「${title}」（${channel}、${whenOf(first!).ja}）を予約しました。`,
  );
  const times = rest.map(({ start, stop }) => `${clockTime(start)}–${clockTime(stop)}`).join(', ');
  const more = text(`It goes on after a break, so ${times} is booked too.`, `中断後の続き（${times}）も予約しました。`);
  return rest.length > 0 ? joined([answer, more]) : answer;
}

type Holders = { title: string }[] | undefined;

function holding(holders: Holders = []): Text[] {
  const { en, ja } = quoted(holders.map(({ title }) => title));
  const verb = holders.length === 1 ? 'holds the tuner' : 'hold the tuners';
  return holders.length > 0 ? [text(`${en} ${verb}.`, `${ja}が使用します。`)] : [];
}

export const tunersHeld = (holders: Holders): Text => joined([reasons.noTuner, ...holding(holders)]);

export const conflictWarning = (slot: Slot, holders: Holders): Text =>
  joined([
    text(
      `No tuner is free for "${slot.title}", ${whenOf(slot).en}.`,
      `「${slot.title}」（${whenOf(slot).ja}）に使えるチューナーがありません。`,
    ),
    ...holding(holders),
    text('Cancel a booking that overlaps it.', '重なっている予約を取り消してください。'),
  ]);
export const mentionWarning = (words: string): Text =>
  text(
    `Its title does not hold "${words}"; it was found by its description.`,
    `題名に「${words}」はなく、番組の説明から見つけました。`,
  );
export const openEndWarning = text(
  'The guide gives no end time, so two hours are assumed until it does.',
  '番組表に終了時刻がないため、分かるまでは 2 時間とみなします。',
);
export const onAirWarning = text('It has begun, so only the rest is recorded.', '放送中のため、残りだけを録画します。');
export const notRunningWarning = text(
  'SYNCBOX is not running. Start the app or `syncbox run` before then.',
  'SYNCBOX が動作していません。それまでにアプリか `syncbox run` を起動してください。',
);

export const reasons = {
  noTuner: text('No tuner is free at that time.', 'その時間に空いているチューナーがありません。'),
  notRunning: text(
    'SYNCBOX was not running, or the computer was asleep.',
    'SYNCBOX が停止していたか、スリープ中でした。',
  ),
  leftTheGuide: text(
    'No longer in the guide; its time will be recorded anyway.',
    '番組表から消えましたが、同じ時間に録画します。',
  ),
  sourceRemoved: text(
    'Its source was removed, so a change of time will not be noticed.',
    '取得元が削除されたため、放送時間の変更に追従できません。',
  ),
  closed: text('The stream closed.', 'ストリームが切断されました。'),
  silent: text('The stream sent no data.', 'ストリームからデータが届きませんでした。'),
  interrupted: text('Recording was interrupted.', '録画が中断されました。'),
  joinedLate: text('Recording began after the start.', '番組の途中から録画しました。'),
  gapInMargin: text('There is a gap outside the programme, in the margin.', '番組の前後の余白に欠落があります。'),
  notSynced: text(
    'The synced folder could not take it, so it stays here.',
    '同期フォルダーに移せなかったため、この場所に保存しました。',
  ),
  gap: (seconds: number, cause: Text): Text =>
    text(
      `A gap of about ${formatDuration(seconds).en}. ${cause.en}`,
      `約 ${formatDuration(seconds).ja}の欠落があります。${cause.ja}`,
    ),
  noStream: (channel: string): Text =>
    text(
      `No stream address is known for ${channel}. Add a playlist, or pair the channel with one of its streams.`,
      `${channel} のストリームが分かりません。プレイリストを追加するか、チャンネルにストリームを割り当ててください。`,
    ),
  noProgram: (program: string): Text =>
    text(
      `Cannot run ${program}. Install it, or correct its name.`,
      `${program} を実行できません。インストールするか、名前を直してください。`,
    ),
  noFolder: (cause: string): Text =>
    text(`Cannot write to the recordings folder: ${cause}`, `録画フォルダーに書き込めません: ${cause}`),
  notAFolder: (path: string): Text =>
    text(
      `Cannot write to the recordings folder: ${path} is not a folder.`,
      `録画フォルダーに書き込めません: ${path} はフォルダーではありません。`,
    ),
  undelivered: (cause: string): Text =>
    text(
      `Cannot put the recording in place yet, and will retry: ${cause}`,
      `録画をまだ保存先に移せません。再試行します: ${cause}`,
    ),
  diskFull: (bytes: number): Text =>
    text(
      `The disk has under ${formatBytes(bytes)} free. Free some space.`,
      `ディスクの空きが ${formatBytes(bytes)} 未満です。空きを増やしてください。`,
    ),
  broke: (cause: string): Text => text(`Receiving failed: ${cause}`, `受信に失敗しました: ${cause}`),
  exited: (program: string, code: number | string, said: string): Text =>
    text(`${program} ended with ${code}. ${said}`.trim(), `${program} が ${code} で終了しました。${said}`),
  streamRefused: (status: number): Text =>
    text(`The stream's server answered ${status}.`, `ストリームのサーバーの応答は ${status} でした。`),
  tunerRefused: (status: number): Text =>
    text(
      `The tuner server answered ${status}${status === 503 || status === 404 ? ': no tuner is free for that channel' : ''}.`,
      `チューナーサーバーの応答は ${status} でした${status === 503 || status === 404 ? '（そのチャンネルに使えるチューナーがありません）' : ''}。`,
    ),
};

export function noMatch(wish: RuleDraft, near: Pick<Slot, 'title' | 'channel'>[]): Problem {
  const offer = text(
    `The nearest: ${near.map(({ title, channel }) => `"${title}" on ${channel}`).join(', ')}.`,
    `近い番組: ${near.map(({ title, channel }) => `「${title}」（${channel}）`).join('、')}。`,
  );
  const advice = text(
    `Try other words, or "record every ${wish.words}" to catch it when it comes.`,
    `語を変えるか、「${wish.words}を毎週録画して」で番組表に載るのを待てます。`,
  );
  return {
    code: 'no-match',
    title: text(
      `No upcoming programme matches ${wishOf(wish).en}.`,
      `${wishOf(wish).ja}に合う今後の番組はありません。`,
    ),
    remedy: near.length > 0 ? joined([offer, advice]) : advice,
  };
}

export const noGuide = (): Problem => ({
  code: 'no-guide',
  title: text('The guide has no upcoming programmes.', '番組表に今後の番組がありません。'),
  remedy: text('Add a guide in Settings.', '設定画面で番組表を追加してください。'),
  commandRemedy: text('Add a guide with `syncbox guide add`.', '`syncbox guide add` で番組表を追加してください。'),
});

export const allReserved = (words: string, count: number): Problem => ({
  code: 'all-reserved',
  title: text(
    `Everything that matches "${words}" is already booked (${counted(count, 'programme')}).`,
    `「${words}」に合う番組（${count} 件）はすべて予約済みです。`,
  ),
  remedy: text('There is nothing more to do.', 'これ以上の操作は不要です。'),
});

export const programmeGone = (): Problem => ({
  code: 'programme-gone',
  title: text('That programme has ended or moved.', 'その番組は終了したか、時間が変わりました。'),
  remedy: text('Search for it again.', 'もう一度検索してください。'),
});

export const badRequest = (code: string, title: Text, remedy: Text): Problem => ({
  code,
  badInput: true,
  title,
  remedy,
});

/** The remedies for naming something that is not there, or no longer. */
export const listedBy = (command: string): Pick<Problem, 'remedy' | 'commandRemedy'> => ({
  remedy: text('It may have been removed meanwhile.', 'すでに削除された可能性があります。'),
  commandRemedy: text(`\`syncbox ${command}\` lists them.`, `\`syncbox ${command}\` で一覧を表示できます。`),
});

const example = text(
  'Name a programme, as in "record The Sky at Night".',
  '「うぽって録画して」のように番組名を入れてください。',
);

export const emptyPhrase = (): Problem =>
  badRequest('empty-phrase', text('The phrase names no programme.', '番組名がありません。'), example);

export const longPhrase = (characters: number, words: number): Problem =>
  badRequest(
    'long-phrase',
    text(
      `A phrase may have ${characters} characters and ${words} words at most.`,
      `指定できるのは ${characters} 文字、${words} 語までです。`,
    ),
    example,
  );

export const garbledPhrase = (): Problem =>
  badRequest(
    'garbled-phrase',
    text('The phrase is not in UTF-8.', '文字コードが UTF-8 ではありません。'),
    text('Save or send it as UTF-8.', 'UTF-8 で保存または送信してください。'),
  );

export const noSuchReservation = (id: number): Problem => ({
  code: 'no-such-reservation',
  badInput: true,
  title: text(`There is no reservation ${id}.`, `予約 ${id} はありません。`),
  ...listedBy('reservations'),
});

export const alreadyOver = (title: string): Problem => ({
  code: 'already-over',
  title: text(`"${title}" is already over.`, `「${title}」はすでに終了しています。`),
  remedy: text('There is nothing to cancel.', '取り消すものはありません。'),
});

export const recordingNow = (title: string): Problem => ({
  code: 'recording-now',
  title: text(`"${title}" is being recorded.`, `「${title}」は録画中です。`),
  remedy: text('Cancelling would stop the recording.', '取り消すと録画が止まります。'),
});

export const tooLateToUndo = (title: string): Problem => ({
  code: 'too-late-to-undo',
  title: text(`It is too late to bring "${title}" back.`, `「${title}」の予約はもう元に戻せません。`),
  remedy: text('Book it again, if it is still in the guide.', '番組表にあれば、もう一度予約してください。'),
});
