import type { Problem } from '../problem.ts';
import { type Text, text } from '../text.ts';
import { because, problem, type Side, where } from './sync-phrases.ts';

// What stands in the way of syncing one file.

export const unreadable = (path: string, side: Side, cause: string): Problem =>
  problem(
    'unreadable',
    text(
      `Cannot read ${path} ${where(side).en}${because(cause.replace('EACCES', 'permission denied'))}.`,
      `${where(side).ja}の ${path} を読めません${because(cause.replace('EACCES', '権限がありません'))}。`,
    ),
    text(
      'Give your account permission to read it, or list it in .syncboxignore. Nothing was deleted.',
      '読み取り権限を付けるか、.syncboxignore に追加してください。何も削除していません。',
    ),
    path,
  );

export const otherDisk = (path: string, side: Side): Problem =>
  problem(
    'other-disk',
    text(
      `${path} ${where(side).en} is another disk, so it is not synced.`,
      `${where(side).ja}の ${path} は別のディスクのため同期されません。`,
    ),
    text(
      'Mount it elsewhere, or list it in .syncboxignore.',
      '別の場所にマウントするか、.syncboxignore に追加してください。',
    ),
    path,
  );

export const specialFile = (path: string): Problem =>
  problem(
    'special-file',
    text(
      `${path} is a pipe, socket or device, which cannot be synced.`,
      `${path} はパイプ・ソケット・デバイスのため同期できません。`,
    ),
    text(
      'Move it out of the folder, or list it in .syncboxignore.',
      'フォルダーの外へ移すか、.syncboxignore に追加してください。',
    ),
    path,
  );

export const invalidName = (path: string): Problem =>
  problem(
    'invalid-name',
    text(
      `The name ${path} is not valid UTF-8, so it is not synced.`,
      `${path} は名前が UTF-8 ではないため同期されません。`,
    ),
    text(
      'Rename it; convmv converts names from other encodings.',
      '名前を変更してください。Shift_JIS などからは convmv で変換できます。',
    ),
    path,
  );

export const spelledTwice = (path: string): Problem =>
  problem(
    'spelled-twice',
    text(
      `Two names look like ${path} and differ only in how Unicode spells them.`,
      `${path} には、Unicode の表現（濁点やアクセントの合成）だけが違う同名のものがあります。`,
    ),
    text(
      'Rename one of them. Until then both are left as they are.',
      'どちらかの名前を変更してください。それまでは両方ともそのままにします。',
    ),
    path,
  );

export const caseClash = (path: string, other: string): Problem =>
  problem(
    'case-clash',
    text(
      `${path} and ${other} differ only in letter case, which one of the disks cannot tell apart.`,
      `${path} と ${other} は大文字・小文字だけが違い、区別できないディスクがあります。`,
    ),
    text(
      'Rename one of them. Nothing is lost meanwhile.',
      'どちらかの名前を変更してください。その間も失われるものはありません。',
    ),
    path,
  );

export const pathTooLong = (path: string, limit: number): Problem =>
  problem(
    'path-too-long',
    text(
      `The path …${path.slice(-60)} is longer than ${limit} bytes.`,
      `パス …${path.slice(-60)} が ${limit} バイトを超えています。`,
    ),
    text('Shorten the names, or move it to a folder further up.', '名前を短くするか、上の階層へ移してください。'),
    path,
  );

export const keepsChanging = (path: string): Problem =>
  problem(
    'keeps-changing',
    text(`${path} keeps changing while it is being sent.`, `${path} は送信中に変更され続けています。`),
    text('It is sent once the program that writes it has finished.', '書き込み中のプログラムが終わると送信されます。'),
    path,
  );

export const stuck = (path: string): Problem => ({
  ...problem(
    'stuck',
    text(`${path} changed on every attempt to sync it.`, `${path} は同期を試みるたびに変更されています。`),
    text(
      'SYNCBOX will retry. If this stays, Logs has the details.',
      '自動で再試行します。続く場合は「ログ」を確認してください。',
    ),
    path,
  ),
  commandRemedy: text(
    'SYNCBOX will retry. If this stays, `syncbox log` has the details.',
    '自動で再試行します。続く場合は `syncbox log` を確認してください。',
  ),
});

/** `errors` is what the tools said of the whole batch; the line about this file is preferred. */
export function transferFailed(path: string, side: Side, errors: string): Problem {
  const lines = errors.split('\n').filter(Boolean);
  const name = path.slice(path.lastIndexOf('/') + 1);
  const cause = (lines.find((line) => line.includes(name)) ?? lines[0] ?? '').slice(-300);
  const [verb, verbJa] = side === 'server' ? ['upload', 'アップロード'] : ['download', 'ダウンロード'];
  if (/No space left|ENOSPC|quota exceeded|EDQUOT/i.test(errors)) {
    return problem(
      'disk-full',
      text(
        `Cannot ${verb} ${path}: the disk ${where(side).en} is full.`,
        `${path} を${verbJa}できません。${where(side).ja}のディスクがいっぱいです。`,
      ),
      text('Free some space there; SYNCBOX will retry.', '空きを増やしてください。自動で再試行します。'),
      path,
    );
  }
  const failed = (remedy: Text): Problem =>
    problem(
      'transfer-failed',
      text(`Cannot sync ${path}${because(cause)}.`, `${path} を同期できません${because(cause)}。`),
      remedy,
      path,
    );
  if (/Permission denied|EACCES|not permitted|Read-only/i.test(cause))
    return failed(
      text(
        "Check the file's and the folder's permissions on both sides; SYNCBOX will retry.",
        '両側のファイルとフォルダーの権限を確認してください。自動で再試行します。',
      ),
    );
  return {
    ...failed(
      text(
        'SYNCBOX will retry. If this stays, check the connection in Settings.',
        '自動で再試行します。続く場合は「設定」で接続を診断してください。',
      ),
    ),
    commandRemedy: text(
      'SYNCBOX will retry. If this stays, run `syncbox doctor`.',
      '自動で再試行します。続く場合は `syncbox doctor` を実行してください。',
    ),
  };
}
