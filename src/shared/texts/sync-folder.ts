import type { Problem } from '../problem.ts';
import { counted, text } from '../text.ts';
import { badInput, because, problem, type Side, where } from './sync-phrases.ts';

// What stands in the way of syncing the folder as a whole.

export const notSetUp = (): Problem => ({
  ...problem(
    'not-set-up',
    text('No server is set up yet.', 'サーバーがまだ設定されていません。'),
    text('Open the window to connect to one.', 'ウィンドウを開いて接続してください。'),
  ),
  commandRemedy: text(
    'Run `syncbox init user@server`, or open the window.',
    '`syncbox init user@server` を実行するか、ウィンドウを開いてください。',
  ),
});

export const localFolderMissing = (folder: string): Problem => ({
  ...problem(
    'local-folder-missing',
    text(
      `${folder} is missing, or its marker .syncbox-folder is. Sync has halted; nothing was deleted.`,
      `${folder} またはマーカー .syncbox-folder が見つかりません。同期を止めています（何も削除していません）。`,
    ),
    text(
      'Mount the disk or put the folder back, and sync resumes. To fill it afresh from the server, set it up again.',
      'ディスクをマウントするかフォルダーを戻すと再開します。サーバーから取り直すには、設定し直してください。',
    ),
  ),
  commandRemedy: text(
    'Mount the disk or put the folder back, and sync resumes. To fill it afresh from the server, run `syncbox init` again.',
    'ディスクをマウントするかフォルダーを戻すと再開します。サーバーから取り直すには `syncbox init` をもう一度実行してください。',
  ),
});

export const serverFolderMissing = (folder: string): Problem => ({
  ...problem(
    'server-folder-missing',
    text(
      `${folder} on the server is missing or replaced, or lacks its marker. Sync has halted; nothing was deleted.`,
      `サーバーの ${folder} またはそのマーカーが見つかりません。同期を止めています（何も削除していません）。`,
    ),
    text(
      'Mount its disk or put it back, and sync resumes. To fill it afresh from this computer, set it up again.',
      'ディスクをマウントするかフォルダーを戻すと再開します。このコンピューターから入れ直すには、設定し直してください。',
    ),
  ),
  commandRemedy: text(
    'Mount its disk or put it back, and sync resumes. To fill it afresh from this computer, run `syncbox init` again.',
    'ディスクをマウントするかフォルダーを戻すと再開します。このコンピューターから入れ直すには `syncbox init` をもう一度実行してください。',
  ),
});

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
    text('Another SYNCBOX command is working on this folder.', '別の SYNCBOX コマンドがこのフォルダーを処理中です。'),
    text('Try again when it has finished.', '終了してからもう一度お試しください。'),
  );

export const deletionsHeld = (count: number, upTo: number): Problem => ({
  details: { upTo: String(upTo) },
  ...problem(
    'deletions-held',
    text(`The deletion of ${counted(count, 'file')} is on hold.`, `${count} 件のファイルの削除を保留しています。`),
    text(
      'Choose in Activity or in the tray menu whether to delete them everywhere or bring them back.',
      'すべての場所で削除するか元に戻すかを、「アクティビティ」またはトレイのメニューで選んでください。',
    ),
  ),
  commandRemedy: text(
    '`syncbox deletions confirm` removes them everywhere; `syncbox deletions reject` brings them back.',
    '`syncbox deletions confirm` ですべての端末から削除、`syncbox deletions reject` で元に戻します。',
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

export const deviceNameTaken = (name: string, free: string): Problem => ({
  ...problem(
    'device-name-taken',
    text(`Another computer is already called ${name}.`, `${name} という名前のコンピューターがすでにあります。`),
    text('Conflicts and history could not tell the two apart.', '競合や履歴で 2 台を区別できなくなります。'),
  ),
  commandRemedy: text(
    `Unless this is that computer, run \`syncbox init\` again with a name of its own, such as --device "${free}".`,
    `同じコンピューターでなければ、--device "${free}" など別の名前で \`syncbox init\` をもう一度実行してください。`,
  ),
});
