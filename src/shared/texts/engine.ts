import type { Problem } from '../problem.ts';
import { text } from '../text.ts';

export const newerFormat = (file: string): Problem => ({
  code: 'newer-format',
  title: text(`${file} was written by a newer SYNCBOX.`, `${file} は新しいバージョンの SYNCBOX で作られています。`),
  remedy: text('Update SYNCBOX on this computer.', 'このコンピューターの SYNCBOX を更新してください。'),
});

export const damagedSettings = (file: string, cause: string): Problem => ({
  code: 'damaged-settings',
  badInput: true,
  title: text(`Cannot read the settings in ${file}: ${cause}`, `設定ファイル ${file} を読めません: ${cause}`),
  remedy: text(
    'Correct the file (JSON in UTF-8), or move it away and set up again.',
    'ファイル（UTF-8 の JSON）を修正するか、別の場所へ移してから設定し直してください。',
  ),
});

export const unknownSetting = (key: string): Problem => ({
  code: 'unknown-setting',
  badInput: true,
  title: text(`There is no setting named "${key}".`, `「${key}」という設定はありません。`),
  remedy: text('Check its spelling.', 'つづりを確認してください。'),
  commandRemedy: text('`syncbox config get` lists them all.', '`syncbox config get` で一覧を表示できます。'),
});

export const badSetting = (key: string, cause: string): Problem => ({
  code: 'bad-setting',
  badInput: true,
  title: text(`That value does not fit ${key}: ${cause}.`, `${key} にその値は使えません: ${cause}`),
  remedy: text('Give another value. Nothing was changed.', '別の値を指定してください。設定は変更されていません。'),
});

export const pairingSetting = (key: string): Problem => ({
  code: 'pairing-setting',
  badInput: true,
  title: text(
    `${key} is part of the set-up, which is tested first.`,
    `${key} は接続テストを伴うセットアップの一部です。`,
  ),
  remedy: text('Change it under Settings → Sync.', '「設定」→「同期」で変更してください。'),
  commandRemedy: text('Change it with `syncbox init`.', '`syncbox init` で変更してください。'),
});

export const badCall = (name: string, cause: string): Problem => ({
  code: 'bad-call',
  badInput: true,
  title: text(`The engine cannot take the call ${name}: ${cause}`, `エンジンは ${name} を受け付けられません: ${cause}`),
  remedy: text(
    'Check the values. If SYNCBOX was just updated, restart it.',
    '値を確認してください。SYNCBOX を更新した直後であれば、再起動してください。',
  ),
});

export const engineAlreadyRunning = (home: string): Problem => ({
  code: 'engine-running',
  title: text(`SYNCBOX is already running for ${home}.`, `${home} の SYNCBOX はすでに動作しています。`),
  remedy: text('Use the one that is running.', '動作中のものをお使いください。'),
  commandRemedy: text(
    '`syncbox status` shows what it does; `syncbox stop` ends it.',
    '`syncbox status` で状態を確認、`syncbox stop` で終了できます。',
  ),
});

export const engineGone = (): Problem => ({
  code: 'engine-gone',
  title: text('The SYNCBOX engine has stopped.', 'SYNCBOX のエンジンが停止しました。'),
  remedy: text('Try again. Logs may say why.', 'もう一度お試しください。原因は「ログ」で確認できます。'),
  commandRemedy: text(
    'Try again. `syncbox log` may say why.',
    'もう一度お試しください。原因は `syncbox log` で確認できます。',
  ),
});

export const unsafeSocketFolder = (folder: string): Problem => ({
  code: 'unsafe-socket-folder',
  title: text(`${folder} is not a private folder of yours.`, `${folder} は自分専用のフォルダーではありません。`),
  remedy: text(
    'Remove it, or set SYNCBOX_HOME to a shorter path.',
    '削除するか、SYNCBOX_HOME を短いパスにしてください。',
  ),
});
