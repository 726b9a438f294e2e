import type { Activity, Transfer } from '../control/sync.ts';
import type { Notice } from '../notice.ts';
import type { Problem } from '../problem.ts';
import { counted, type Text, text, verbatim } from '../text.ts';

type Wording = Omit<Notice, 'level'>;
type Direction = Transfer['direction'];

const notice = (category: string, title: Text, body: Text): Wording => ({
  category,
  title,
  body,
  target: { tab: 'activity' },
});

const CHANGES: Record<Activity['change'], Text> = {
  added: text('was added', 'が追加されました'),
  changed: text('was updated', 'が更新されました'),
  removed: text('was removed', 'が削除されました'),
  moved: text('was moved here', 'に移動されました'),
};

export const started = (direction: Direction, path: string): Wording =>
  notice(
    `sync-${direction}`,
    direction === 'up' ? text('Sending', '送信中') : text('Receiving', '受信中'),
    verbatim(path),
  );

export function finished({ direction, path, change, device }: Omit<Activity, 'time'>, count: number): Wording {
  const [done, doneJa] = direction === 'up' ? ['Sent', '送信しました'] : ['Received', '受信しました'];
  const from = direction === 'down' && device ? text(` from ${device}`, `${device} から`) : text('', '');
  const title = text(`${done} ${counted(count, 'change')}${from.en}`, `${from.ja}${count} 件の変更を${doneJa}`);
  const body =
    count === 1
      ? text(`${path} ${CHANGES[change].en}.`, `${path} ${CHANGES[change].ja}。`)
      : text(`${path} and ${count - 1} more`, `${path} ほか ${count - 1} 件`);
  return notice(`sync-${direction}`, title, body);
}

export const interrupted = (direction: Direction, { title }: Problem): Wording =>
  notice(
    `sync-${direction}`,
    direction === 'up'
      ? text('Sending was interrupted', '送信が中断されました')
      : text('Receiving was interrupted', '受信が中断されました'),
    text(`${title.en} It will resume by itself.`, `${title.ja}自動で再開します。`),
  );

/** `others` counts the further files that have the same kind of problem. */
export function trouble({ code, title, remedy }: Problem, others: number): Wording {
  const more =
    others > 0
      ? text(` The same goes for ${counted(others, 'more file')}.`, `ほか ${others} 件も同様です。`)
      : text('', '');
  return notice(`sync-${code}`, title, text(remedy.en + more.en, remedy.ja + more.ja));
}

export const conflict = (path: string, open: number): Wording =>
  notice(
    'sync-conflict',
    open > 1
      ? text(`${open} conflicts to settle`, `${open} 件の競合があります`)
      : text('Edited on two computers', '2 台で同時に編集されました'),
    text(`Both versions of ${path} were kept.`, `${path} は両方のバージョンを残しました。`),
  );

export const keptOnServer = (path: string): Wording => ({
  category: 'sync-keep',
  title: text('Deleted on this computer only', 'このコンピューターでのみ削除しました'),
  body: text(
    `The server and your other computers keep ${path}. Settings can make deletes spread.`,
    `${path} はサーバーと他のコンピューターに残ります。すべてから消すには、設定で削除を同期してください。`,
  ),
  target: { tab: 'settings' },
});

/** What the command line adds to `keptOnServer`. */
export const removeHint = text(
  '`syncbox remove` removes a file everywhere.',
  '`syncbox remove` ですべての端末から削除できます。',
);

export const caughtUp = (files: number): Wording =>
  notice(
    'sync-recovered',
    text('The folder was from an earlier time', 'フォルダーが以前の状態に戻っていました'),
    text(
      `Later work is being brought back. History keeps the ${counted(files, 'older file')} that it replaces.`,
      `その後の変更を取り込みます。置き換わる ${files} 件の古いファイルは履歴に残ります。`,
    ),
  );

export const renamedTwice = (ours: string): Wording =>
  notice(
    'sync-renamed',
    text('Renamed on two computers', '2 台で別々に名前が変更されました'),
    text(
      `${ours} takes the name that it was given on the other computer.`,
      `${ours} は、もう一方のコンピューターで付けられた名前になります。`,
    ),
  );

export const movedOutOfSync = (path: string): Wording =>
  notice(
    'sync-moved-out',
    text('Moved to a place that is not synced', '同期されない場所に移動されました'),
    text(
      `${path} was moved into an ignored or left-out place. Your other computers keep it where it was.`,
      `${path} は同期対象外の場所に移動されました。ほかのコンピューターでは元の場所に残ります。`,
    ),
  );
