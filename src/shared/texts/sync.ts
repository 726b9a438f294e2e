import type { Problem } from '../problem.ts';
import { counted, type Text, text } from '../text.ts';

type Side = 'local' | 'server';

const where = (side: Side): Text =>
  side === 'local' ? text('on this computer', 'このコンピューター') : text('on the server', 'サーバー');
const because = (cause: string): string => (cause ? ` (${cause})` : '');
const problem = (code: string, title: Text, remedy: Text, path?: string): Problem => ({ code, title, remedy, path });
const badInput = (code: string, title: Text, remedy: Text): Problem => ({ code, title, remedy, badInput: true });

export const notSetUp = (): Problem =>
  problem(
    'not-set-up',
    text('No server is set up yet.', 'サーバーがまだ設定されていません。'),
    text(
      'Run `syncbox init user@server`, or open the window.',
      '`syncbox init user@server` を実行するか、ウィンドウを開いてください。',
    ),
  );

export const localFolderMissing = (folder: string): Problem =>
  problem(
    'local-folder-missing',
    text(
      `${folder} is missing, or its marker .syncbox-folder is. Sync has halted; nothing was deleted.`,
      `${folder} またはマーカー .syncbox-folder が見つかりません。同期を止めています（何も削除していません）。`,
    ),
    text(
      'Mount the disk or put the folder back, and sync resumes. To fill it afresh from the server, run `syncbox init` again.',
      'ディスクをマウントするかフォルダーを戻すと再開します。サーバーから取り直すには `syncbox init` をもう一度実行してください。',
    ),
  );

export const serverFolderMissing = (folder: string): Problem =>
  problem(
    'server-folder-missing',
    text(
      `${folder} on the server is missing or replaced, or lacks its marker. Sync has halted; nothing was deleted.`,
      `サーバーの ${folder} またはそのマーカーが見つかりません。同期を止めています（何も削除していません）。`,
    ),
    text(
      'Mount its disk or put it back, and sync resumes. To fill it afresh from this computer, run `syncbox init` again.',
      'ディスクをマウントするかフォルダーを戻すと再開します。このコンピューターから入れ直すには `syncbox init` をもう一度実行してください。',
    ),
  );

export const localFolderUnusable = (folder: string, cause: string): Problem =>
  badInput(
    'local-folder-unusable',
    text(
      `Cannot use ${folder} as the synced folder${because(cause)}.`,
      `${folder} は同期フォルダーにできません${because(cause)}。`,
    ),
    text('Choose a folder that you can write to.', '書き込めるフォルダーを選んでください。'),
  );

export const relativeFolder = (folder: string): Problem =>
  badInput(
    'relative-folder',
    text(`"${folder}" is not a full path.`, `「${folder}」は絶対パスではありません。`),
    text('Start it with / or ~/.', '/ または ~/ で始めてください。'),
  );

export const holdsOwnState = (folder: string, home: string): Problem =>
  badInput(
    'nested-folders',
    text(
      `${folder} overlaps with SYNCBOX's own folder, ${home}.`,
      `${folder} は SYNCBOX 自身のフォルダー ${home} と重なっています。`,
    ),
    text('Choose another folder, such as ~/SYNCBOX.', '~/SYNCBOX など別のフォルダーを選んでください。'),
  );

export const nestedFolders = (folder: string, root: string): Problem =>
  badInput(
    'nested-folders',
    text(
      `One of ${folder} and the server's ${root} lies inside the other.`,
      `${folder} とサーバーの ${root} が入れ子になっています。`,
    ),
    text('Choose two separate folders.', '互いに独立したフォルダーを選んでください。'),
  );

export const badIgnoreFile = (cause: string): Problem =>
  badInput(
    'bad-ignore-file',
    text(
      `Cannot read .syncboxignore${because(cause)}. Sync has halted.`,
      `.syncboxignore を読めません${because(cause)}。同期を止めています。`,
    ),
    text('Save it as UTF-8 text, and sync resumes.', 'UTF-8 のテキストとして保存すると再開します。'),
  );

export const cannotSaveState = (folder: string, cause: string): Problem =>
  problem(
    'cannot-save-state',
    text(`Cannot save the sync state${because(cause)}.`, `同期の状態を保存できません${because(cause)}。`),
    /full|space|I\/O/i.test(cause)
      ? text(
          `Free some space on the disk of ${folder}; SYNCBOX will retry.`,
          `${folder} のディスクの空きを増やしてください。自動で再試行します。`,
        )
      : text(
          `Check that you can write to ${folder}; SYNCBOX will retry.`,
          `${folder} に書き込めるか確認してください。自動で再試行します。`,
        ),
  );

export const cannotWatch = (cause: string): Problem =>
  problem(
    'watch-limit',
    text(
      `The system's limit on watched folders is too low${because(cause)}, so changes are noticed late.`,
      `フォルダー監視数の上限が足りないため${because(cause)}、変更の検出が遅れます。`,
    ),
    text(
      'Run `sudo sysctl fs.inotify.max_user_watches=1048576`, add that to /etc/sysctl.conf, and restart SYNCBOX.',
      '`sudo sysctl fs.inotify.max_user_watches=1048576` を実行して /etc/sysctl.conf にも追記し、SYNCBOX を再起動してください。',
    ),
  );

export const listingFailed = (cause: string): Problem =>
  problem(
    'listing-failed',
    text(
      `Cannot list the server's folder${because(cause)}. Nothing was deleted.`,
      `サーバーのフォルダーを一覧できません${because(cause)}。何も削除していません。`,
    ),
    text(
      "Check the server's disk and the folder's permissions.",
      'サーバーのディスクとフォルダーの権限を確認してください。',
    ),
  );

export const lockHeld = (lock: string): Problem =>
  problem(
    'lock-held',
    text(
      `Another computer holds the server's lock, ${lock}.`,
      `別のコンピューターがサーバーのロック ${lock} を保持しています。`,
    ),
    text(
      'Wait for it to finish. A lock that was left behind is cleared after two minutes.',
      '終了をお待ちください。残されたままのロックは 2 分後に自動で解除されます。',
    ),
  );

export const busyElsewhere = (): Problem =>
  problem(
    'busy',
    text('Another syncbox command is working on this folder.', '別の syncbox コマンドがこのフォルダーを処理中です。'),
    text('Try again when it has finished.', '終了してからもう一度お試しください。'),
  );

export const deletionsHeld = (count: number, upTo: number): Problem => ({
  details: { upTo: String(upTo) },
  ...problem(
    'deletions-held',
    text(`The deletion of ${counted(count, 'file')} is on hold.`, `${count} 件のファイルの削除を保留しています。`),
    text(
      '`syncbox deletions confirm` removes them everywhere; `syncbox deletions reject` brings them back.',
      '`syncbox deletions confirm` ですべての端末から削除、`syncbox deletions reject` で元に戻します。',
    ),
  ),
});

export const nothingHeld = (): Problem =>
  problem(
    'nothing-held',
    text('No deletion is on hold.', '保留中の削除はありません。'),
    text('Nothing was changed.', '何も変更していません。'),
  );

export const lowSpace = (free: string, side: Side): Problem =>
  problem(
    'low-space',
    text(`Only ${free} is free ${where(side).en}.`, `${where(side).ja}の空きが ${free} しかありません。`),
    text('Free some space there.', '空きを増やしてください。'),
  );

export const oldRsync = (version: string, side: Side): Problem =>
  problem(
    'old-rsync',
    text(`${version} ${where(side).en} is too old.`, `${where(side).ja}の ${version} は古すぎます。`),
    text('Install rsync 3.', 'rsync 3 をインストールしてください。'),
  );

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

export const stuck = (path: string): Problem =>
  problem(
    'stuck',
    text(`${path} changed on every attempt to sync it.`, `${path} は同期を試みるたびに変更されています。`),
    text(
      'SYNCBOX will retry. If this stays, `syncbox log` has the details.',
      '自動で再試行します。続く場合は `syncbox log` を確認してください。',
    ),
    path,
  );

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
  const remedy = /Permission denied|EACCES|not permitted|Read-only/i.test(cause)
    ? text(
        "Check the file's and the folder's permissions on both sides; SYNCBOX will retry.",
        '両側のファイルとフォルダーの権限を確認してください。自動で再試行します。',
      )
    : text(
        'SYNCBOX will retry. If this stays, run `syncbox doctor`.',
        '自動で再試行します。続く場合は `syncbox doctor` を実行してください。',
      );
  return problem(
    'transfer-failed',
    text(`Cannot sync ${path}${because(cause)}.`, `${path} を同期できません${because(cause)}。`),
    remedy,
    path,
  );
}

export const outsideFolder = (path: string): Problem =>
  badInput(
    'outside-folder',
    text(`${path} is not inside the synced folder.`, `${path} は同期フォルダーの中にありません。`),
    text(
      '`syncbox config get sync.folder` shows where that is.',
      '同期フォルダーは `syncbox config get sync.folder` で確認できます。',
    ),
  );

export const notSynced = (path: string): Problem =>
  badInput(
    'not-synced',
    text(
      `"${path}" is not a synced file or subfolder.`,
      `「${path}」は同期されているファイルやサブフォルダーではありません。`,
    ),
    text(
      'Check the name, and that it is not ignored. Nothing was removed.',
      '名前と、除外されていないかを確認してください。何も削除していません。',
    ),
  );

export const noSuchVersion = (path: string, version: string): Problem =>
  badInput(
    'no-such-version',
    text(`${path} has no version "${version}".`, `${path} にバージョン「${version}」はありません。`),
    text('`syncbox history PATH` lists its versions.', '`syncbox history パス` で一覧を表示できます。'),
  );

export const badTime = (typed: string): Problem =>
  badInput(
    'bad-time',
    text(`"${typed}" is not a time.`, `「${typed}」は日時として読めません。`),
    text(
      'Write it like 2027-01-31 or "2027-01-31 18:30".',
      '2027-01-31 や "2027-01-31 18:30" の形で指定してください。',
    ),
  );

export const nothingToRestore = (path: string): Problem =>
  problem(
    'nothing-to-restore',
    text(
      `There is nothing to restore for ${path || 'the folder'}.`,
      `${path || 'このフォルダー'} には復元できるものがありません。`,
    ),
    text(
      '`syncbox history PATH` lists versions; `syncbox history --removed` lists removed files.',
      '`syncbox history パス` で以前のバージョン、`syncbox history --removed` で削除済みファイルを確認できます。',
    ),
  );

export const restoreBlocked = (path: string): Problem =>
  problem(
    'name-taken',
    text(
      `A folder has the name ${path}, or a file has the name of a folder above it.`,
      `${path} と同名のフォルダー、または上位フォルダーと同名のファイルがあります。`,
    ),
    text('Rename that, then try again.', 'その名前を変更してから、もう一度お試しください。'),
  );

export const restoreFailed = (path: string, cause: string): Problem =>
  problem(
    'restore-failed',
    text(
      `Cannot restore ${path}${because(cause.split('\n')[0] || 'it has just changed')}.`,
      `${path} を復元できません${because(cause.split('\n')[0] || '直前に変更されました')}。`,
    ),
    text('The history is intact. Try again.', '履歴はそのまま残っています。もう一度お試しください。'),
  );

export const noSuchConflict = (path: string): Problem =>
  badInput(
    'no-such-conflict',
    text(`${path} has no open conflict.`, `${path} に未解決の競合はありません。`),
    text('`syncbox status` lists the open ones.', '`syncbox status` で一覧を表示できます。'),
  );
