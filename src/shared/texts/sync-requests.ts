import type { Problem } from '../problem.ts';
import { text } from '../text.ts';
import { badInput, because, problem } from './sync-phrases.ts';

// Why something that the user asked for, such as a restore, was refused.

export const outsideFolder = (path: string): Problem => ({
  ...badInput(
    'outside-folder',
    text(`${path} is not inside the synced folder.`, `${path} は同期フォルダーの中にありません。`),
    text('Settings shows where that is.', '同期フォルダーは「設定」で確認できます。'),
  ),
  commandRemedy: text(
    '`syncbox config get sync.folder` shows where that is.',
    '同期フォルダーは `syncbox config get sync.folder` で確認できます。',
  ),
});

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

export const noSuchVersion = (path: string, version: string): Problem => ({
  ...badInput(
    'no-such-version',
    text(`${path} has no version "${version}".`, `${path} にバージョン「${version}」はありません。`),
    text('Choose another from its versions.', 'バージョンの一覧から選び直してください。'),
  ),
  commandRemedy: text('`syncbox history PATH` lists its versions.', '`syncbox history パス` で一覧を表示できます。'),
});

export const badTime = (typed: string): Problem =>
  badInput(
    'bad-time',
    text(`"${typed}" is not a time.`, `「${typed}」は日時として読めません。`),
    text(
      'Write it like 2027-01-31 or "2027-01-31 18:30".',
      '2027-01-31 や "2027-01-31 18:30" の形で指定してください。',
    ),
  );

export const nothingToRestore = (path: string): Problem => ({
  ...problem(
    'nothing-to-restore',
    text(
      `There is nothing to restore for ${path || 'the folder'}.`,
      `${path || 'このフォルダー'} には復元できるものがありません。`,
    ),
    text(
      'History lists the earlier versions and the removed files.',
      '以前のバージョンと削除されたファイルは「履歴」で確認できます。',
    ),
  ),
  commandRemedy: text(
    '`syncbox history PATH` lists versions; `syncbox history --removed` lists removed files.',
    '`syncbox history パス` で以前のバージョン、`syncbox history --removed` で削除済みファイルを確認できます。',
  ),
});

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

export const noSuchConflict = (path: string): Problem => ({
  ...badInput(
    'no-such-conflict',
    text(`${path} has no open conflict.`, `${path} に未解決の競合はありません。`),
    text('It may have been settled on another computer.', 'ほかのコンピューターで解決された可能性があります。'),
  ),
  commandRemedy: text('`syncbox status` lists the open ones.', '`syncbox status` で一覧を表示できます。'),
});

export const outdatedRow = (path: string): Problem =>
  problem(
    'outdated',
    text(`${path} has changed since it was shown.`, `${path} は表示されたあとに変更されました。`),
    text('It was left as it is. Look at it again.', '変更していません。もう一度確認してください。'),
    path,
  );

export const outdatedPreview = (): Problem =>
  problem(
    'outdated',
    text('The folder has changed since it was compared.', '比較したあとにフォルダーが変更されました。'),
    text('Nothing has started. Check the new figures.', 'まだ開始していません。新しい内容を確認してください。'),
  );

export const editedSinceConflict = (path: string): Problem => ({
  ...problem(
    'edited-since',
    text(
      `${path} was edited after the conflict, and that edit would be replaced.`,
      `${path} は競合のあとに編集されており、その編集が置き換えられてしまいます。`,
    ),
    text(
      'It was left as it is. Choose a version in its own row.',
      '変更していません。その行でどちらを残すか選んでください。',
    ),
    path,
  ),
  commandRemedy: text(
    'It was left as it is. Keep the other side or `both`, or add --force to move the edit into history.',
    '変更していません。もう一方か `both` を選ぶか、--force を付けて編集を履歴に移してください。',
  ),
});

export const nothingToUndo = (): Problem =>
  problem(
    'nothing-to-undo',
    text('There is no settled conflict to reopen.', '取り消せる競合の解決はありません。'),
    text('History has the versions that were not kept.', '残さなかったバージョンは履歴にあります。'),
  );

export const changedSinceSettled = (path: string): Problem =>
  problem(
    'outdated',
    text(`${path} has changed since its conflict was settled.`, `${path} は競合を解決したあとに変更されました。`),
    text(
      'It was left as it is. History has the version that was not kept.',
      '変更していません。残さなかったバージョンは履歴にあります。',
    ),
    path,
  );
