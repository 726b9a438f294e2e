import type { LoadReport, Source, SourceKind } from '../control/recorder.ts';
import type { Problem } from '../problem.ts';
import { counted, grouped, type Text, text } from '../text.ts';
import { joined, listedBy } from './recorder.ts';

function badSource(code: string, title: Text, remedy: Text, commandRemedy?: Text): Problem {
  const unchanged = (advice: Text): Text => joined([advice, text('Nothing was changed.', '何も変更していません。')]);
  return {
    code,
    badInput: true,
    title,
    remedy: unchanged(remedy),
    commandRemedy: commandRemedy && unchanged(commandRemedy),
  };
}

export const badXml = (line: number, cause: string): Problem =>
  badSource(
    'bad-guide',
    text(
      `The guide is broken or cut off at line ${line}: ${cause}`,
      `番組表の ${line} 行目が壊れているか途切れています: ${cause}`,
    ),
    text('Correct that line, or get the file again.', 'その行を直すか、ファイルを取得し直してください。'),
  );

export const notXmltv = (line: number): Problem =>
  badSource(
    'not-xmltv',
    text(
      `This is not an XMLTV guide: line ${line} should open <tv>.`,
      `XMLTV の番組表ではありません: ${line} 行目に <tv> がありません。`,
    ),
    text(
      'If it is a playlist or a tuner server, choose that kind.',
      'プレイリストやチューナーサーバーであれば、その種類を選んでください。',
    ),
    text(
      'Add a playlist with --m3u, and a tuner server with --mirakurun.',
      'プレイリストは --m3u、チューナーサーバーは --mirakurun で追加してください。',
    ),
  );

export const notM3u = (): Problem =>
  badSource(
    'not-m3u',
    text('This is not an M3U list of channels (line 1).', 'チャンネル一覧の M3U ではありません（1 行目）。'),
    text(
      'Give a playlist that starts with #EXTM3U and lists channels, not one stream.',
      '個々のストリームではなく、#EXTM3U で始まるチャンネル一覧を指定してください。',
    ),
  );

export const notMirakurun = (path: string): Problem =>
  badSource(
    'not-mirakurun',
    text(
      `The server's answer to ${path} is not a whole JSON list.`,
      `サーバーの ${path} の応答が完全な JSON の一覧ではありません。`,
    ),
    text(
      'Give the address of Mirakurun or mirakc, such as http://tuner:40772.',
      'http://tuner:40772 のような Mirakurun か mirakc のアドレスを指定してください。',
    ),
  );

export const wrongEncoding = (): Problem =>
  badSource(
    'wrong-encoding',
    text('The text is in an encoding that the file does not declare.', 'ファイルの文字コードが宣言と違います。'),
    text(
      'Add it with its encoding, such as Shift_JIS or windows-1252, or save it as UTF-8.',
      'Shift_JIS などの文字コードを指定して追加するか、UTF-8 で保存してください。',
    ),
    text(
      'Add it with --encoding, such as Shift_JIS or windows-1252, or save it as UTF-8.',
      '--encoding で Shift_JIS などの文字コードを指定するか、UTF-8 で保存してください。',
    ),
  );

export const tooLarge = (limit: string): Problem =>
  badSource(
    'source-too-large',
    text(`The source is over the limit of ${limit}.`, `取得元が上限（${limit}）を超えています。`),
    text('Use one with fewer channels or days.', 'チャンネル数か日数の少ないものを使ってください。'),
  );

export const emptySource = (): Problem =>
  badSource(
    'empty-source',
    text('The source is empty.', '取得元の内容が空でした。'),
    text('Check it, or remove it if it is no longer used.', '取得元を確認し、不要であれば削除してください。'),
  );

export const badLocation = (kind: SourceKind, location: string): Problem =>
  badSource(
    'bad-location',
    text(`Cannot use "${location}" as a source.`, `「${location}」は取得元に使えません。`),
    kind === 'mirakurun'
      ? text('Give an address such as http://tuner:40772.', 'http://tuner:40772 のようなアドレスを指定してください。')
      : text(
          "Give an http(s) address or a file's full path.",
          'http(s) のアドレスかファイルの絶対パスを指定してください。',
        ),
  );

export const badZone = (zone: string): Problem =>
  badSource(
    'bad-zone',
    text(`There is no time zone named "${zone}".`, `「${zone}」というタイムゾーンはありません。`),
    text(
      'Give a name such as Asia/Tokyo or Europe/London.',
      'Asia/Tokyo や Europe/London のような名前を指定してください。',
    ),
  );

export const badEncoding = (encoding: string): Problem =>
  badSource(
    'bad-encoding',
    text(`There is no encoding named "${encoding}".`, `「${encoding}」という文字コードはありません。`),
    text(
      'Give a name such as Shift_JIS, EUC-JP or windows-1252.',
      'Shift_JIS、EUC-JP、windows-1252 のような名前を指定してください。',
    ),
  );

export const takesNoZone = (id: number): Problem =>
  badSource(
    'takes-no-zone',
    text(`Source ${id} is not an XMLTV guide.`, `取得元 ${id} は XMLTV の番組表ではありません。`),
    text('Only a guide has a time zone.', 'タイムゾーンを指定できるのは番組表だけです。'),
  );

export const noSuchNamedGuide = (id: number, count: number): Problem => ({
  code: 'no-such-named-guide',
  badInput: true,
  title: text(`Source ${id} names ${counted(count, 'guide')}.`, `取得元 ${id} が挙げている番組表は ${count} 件です。`),
  ...listedBy(`guide named ${id}`),
});

export const loadAbandoned = (): Problem => ({
  code: 'load-abandoned',
  title: text('Loading was stopped.', '読み込みを中止しました。'),
  remedy: text('Nothing was changed.', '何も変更していません。'),
});

export const noSuchSource = (id: number): Problem => ({
  code: 'no-such-source',
  badInput: true,
  title: text(`There is no source ${id}.`, `取得元 ${id} はありません。`),
  ...listedBy('guide sources'),
});

export const unreadableSource = (location: string, cause: string): Problem => ({
  ...badSource(
    'unreadable-source',
    text(`Cannot read ${location}: ${cause}`, `${location} を読み込めません: ${cause}`),
    text('Check the path or address, and try again.', 'パスやアドレスを確認して、もう一度お試しください。'),
  ),
  badInput: location.startsWith('/'),
});

export const guideIsStale = text('The programme guide is out of date', '番組表を更新できていません');

export const flaws = {
  noTitle: text('no title', '題名がありません'),
  noChannel: text('no channel', 'チャンネルがありません'),
  badLength: text('it lasts no time, or over a week', '長さが 0 以下か、1 週間を超えています'),
  badTime: (written: string): Text => text(`"${written}" is not a time`, `「${written}」は時刻として読めません`),
  badXml: (cause: string): Text => text(`bad XML: ${cause}`, `XML の誤り: ${cause}`),
  notAStream: text('no network address', 'ネットワークのアドレスがありません'),
  notAnEvent: text('not a programme', '番組の形式ではありません'),
};

export const skippedEntry = (place: number | string, flaw: Text): Text =>
  typeof place === 'number'
    ? text(`Skipped line ${place}: ${flaw.en}`, `${place} 行目を除外: ${flaw.ja}`)
    : text(`Skipped ${place}: ${flaw.en}`, `${place} を除外: ${flaw.ja}`);

export function loadSummary(kind: SourceKind, { loaded, channels, duplicates, skipped }: LoadReport): Text {
  const what =
    kind === 'm3u'
      ? text(counted(loaded, 'stream'), `ストリーム ${loaded} 件`)
      : text(
          `${counted(loaded, 'programme')} on ${counted(channels, 'channel')}`,
          `${channels} チャンネル、${loaded} 番組`,
        );
  if (duplicates + skipped === 0) return what;
  return text(
    `${what.en} (${counted(duplicates, 'duplicate')}, ${grouped(skipped)} skipped)`,
    `${what.ja}（重複 ${duplicates} 件、除外 ${skipped} 件）`,
  );
}

/** What the user should know about a source that did load. */
export function sourceRemarks({ report }: Source, now: number = Date.now()): Text[] {
  const remarks = [
    report.loaded === 0 && text('It lists nothing.', '内容が空です。'),
    Date.parse(report.until ?? '') <= now && text('All its programmes have ended.', 'すべての番組が終了しています。'),
    report.zoneless &&
      text(
        'Times without a zone were read as UTC. If they are local, give the source a time zone.',
        'タイムゾーンのない時刻は UTC として読みました。現地時刻であれば、取得元にタイムゾーンを指定してください。',
      ),
    Boolean(report.garbled) &&
      text(
        `Some text is garbled (${counted(report.garbled!, 'entry', 'entries')}), as it does not fit the encoding. Give the source its encoding.`,
        `文字コードが合わず、${report.garbled} 件が文字化けしています。取得元に文字コードを指定してください。`,
      ),
  ];
  return [...report.skips, ...remarks.filter((remark): remark is Text => Boolean(remark))];
}
