import type { Problem } from '../problem.ts';
import { formatBytes, type Text, text } from '../text.ts';

// What sync refuses or leaves undone in order to keep data safe.

export const folderPutBack = (folder: string): Problem => ({
  code: 'folder-put-back',
  title: text(`${folder} is being put back to an earlier time.`, `${folder} が以前の状態に戻されています。`),
  remedy: text(
    'Sync goes on by itself in a moment. Later work is kept.',
    'まもなく自動で同期を再開します。その後の変更は失われません。',
  ),
});

export const trialFailed = (step: string, cause: string): Problem => {
  const lines = cause.split('\n').filter(Boolean).slice(0, 2).join(' ').slice(0, 300);
  return {
    code: 'trial-failed',
    title: text(
      `A test transfer failed at ${step}${lines && ` (${lines})`}.`,
      `テスト転送が ${step} で失敗しました${lines && `（${lines}）`}。`,
    ),
    remedy: /No space|quota/i.test(cause)
      ? text('Free some space on the server.', 'サーバーの空きを増やしてください。')
      : step === 'rsync'
        ? text(
            'Check that this account may run rsync on the server. On a NAS, switch its rsync service on.',
            'このアカウントがサーバーで rsync を実行できるか確認してください。NAS では rsync サービスを有効にしてください。',
          )
        : text(
            'The server needs the usual Unix tools, such as those of coreutils or BusyBox.',
            'サーバーには coreutils や BusyBox などの標準的な Unix ツールが必要です。',
          ),
  };
};

export const overlapping = (folder: string, other: string): Problem => ({
  code: 'nested-folders',
  badInput: true,
  title:
    folder === other
      ? text(
          `${folder} is already synced by another set-up of SYNCBOX.`,
          `${folder} は、SYNCBOX の別の設定ですでに同期されています。`,
        )
      : text(
          `${folder} overlaps with ${other}, which is already synced.`,
          `${folder} は、すでに同期されている ${other} と重なっています。`,
        ),
  remedy:
    folder === other
      ? text(
          'Choose another folder, or go on using that set-up.',
          '別のフォルダーを選ぶか、その設定をそのまま使ってください。',
        )
      : text(
          'Choose a folder that is neither inside that one nor around it. To have only a part of it on this computer, sync all of it and leave the other folders out.',
          'その内側でも外側でもないフォルダーを選んでください。一部だけを置きたい場合は、全体を同期してほかのフォルダーを除外してください。',
        ),
});

export const noRoom = (path: string, side: 'local' | 'server', bytes: number): Problem => ({
  code: 'disk-full',
  path,
  title:
    side === 'local'
      ? text(
          `Cannot download ${path} (${formatBytes(bytes)}): the disk on this computer is too full.`,
          `${path}（${formatBytes(bytes)}）をダウンロードできません。このコンピューターのディスクの空きが足りません。`,
        )
      : text(
          `Cannot upload ${path} (${formatBytes(bytes)}): the disk on the server is too full.`,
          `${path}（${formatBytes(bytes)}）をアップロードできません。サーバーのディスクの空きが足りません。`,
        ),
  remedy: text(
    'Free some space there; SYNCBOX will retry. It always leaves 5% of a disk free, or 5 GB if that is less.',
    '空きを増やしてください。自動で再試行します。SYNCBOX はディスクの 5%（最大 5 GB）を常に空けておきます。',
  ),
});

export const databaseInUse = (path: string): Problem => ({
  code: 'database-in-use',
  path,
  title: text(
    `The database ${path} is open in a program on this computer.`,
    `データベース ${path} は、このコンピューターのプログラムが使用中です。`,
  ),
  remedy: text('It is synced once that program has closed it.', 'そのプログラムが閉じると同期されます。'),
});

export const journalOnServer = (path: string, journal: string): Problem => ({
  code: 'database-in-use',
  path,
  title: text(
    `The database ${path} has a journal, ${journal}, on the server.`,
    `データベース ${path} のジャーナル ${journal} がサーバーにあります。`,
  ),
  remedy: text(
    'Close the program that uses it there. If none does, remove the journal there.',
    'サーバーでそれを使っているプログラムを終了してください。使っているものがなければ、サーバーのジャーナルを削除してください。',
  ),
});

export const heldDeletionsChanged = (): Problem => ({
  code: 'outdated',
  title: text(
    'Other files are on hold than those that were shown.',
    '保留中のファイルが、表示されたものから変わりました。',
  ),
  remedy: text('Nothing was changed. Look at them again.', '何も変更していません。もう一度確認してください。'),
});

export const versionGone = (path: string): Problem => ({
  code: 'version-gone',
  path,
  title: text(`History does not show what ${path} held at that time.`, `その時点の ${path} は履歴から分かりません。`),
  remedy: text(
    'It was left as it is. Choose from its versions.',
    '変更していません。バージョンの一覧から選んでください。',
  ),
});

export const notSyncedHere = (path: string): Problem => ({
  code: 'not-synced',
  path,
  title: text(`${path} is ignored or left out on this computer.`, `${path} はこのコンピューターでは同期対象外です。`),
  remedy: text('It was left as it is. Have it synced first.', '変更していません。先に同期対象に戻してください。'),
});

/** Why something is not synced. */
export const IGNORE_REASONS = {
  litter: text('A system or temporary file', 'システムまたは一時ファイル'),
  pattern: text('Matches .syncboxignore', '.syncboxignore に一致'),
  'own-name': text('A name that SYNCBOX keeps for itself', 'SYNCBOX が使う名前'),
  journal: text(
    "A database's journal; its content travels inside the database",
    'データベースのジャーナル（内容は本体に含めて同期）',
  ),
  'left-out': text('Left out on this computer', 'このコンピューターでは除外'),
  'only-copy': text(
    'In a left-out folder, and the server does not have it: this is the only copy',
    '除外フォルダー内にあり、サーバーにはありません（唯一のコピー）',
  ),
  unchecked: text(
    'Left out on this computer. The server cannot be reached, so this may hold the only copy of some files',
    'このコンピューターでは除外（サーバーに接続できないため、唯一のコピーがあるか確認できません）',
  ),
} satisfies Record<string, Text>;
