import type { Problem } from '../problem.ts';
import { type Text, text } from '../text.ts';

export const newerFormat = (file: string): Problem => ({
  code: 'newer-format',
  title: text(`${file} was written by a newer SYNCBOX.`, `${file} は新しいバージョンの SYNCBOX で作られています。`),
  remedy: text('Update SYNCBOX on this computer.', 'このコンピューターの SYNCBOX を更新してください。'),
});

export const badCall = (name: string, cause: Text): Problem => ({
  code: 'bad-call',
  badInput: true,
  title: text(
    `The engine cannot take the call ${name}: ${cause.en}`,
    `エンジンは ${name} を受け付けられません: ${cause.ja}`,
  ),
  remedy: text(
    'Check the values. If SYNCBOX was just updated, restart it.',
    '値を確認してください。SYNCBOX を更新した直後であれば、再起動してください。',
  ),
});

export const unknownCall = (name: string): Problem => badCall(name, text('it is unknown.', '不明な呼び出しです。'));

export const unknownSetting = (key: string): Problem => ({
  code: 'unknown-setting',
  badInput: true,
  title: text(`There is no setting named "${key}".`, `「${key}」という設定はありません。`),
  remedy: text('Check its spelling.', 'つづりを確認してください。'),
  commandRemedy: text('`syncbox config get` lists them all.', '`syncbox config get` で一覧を表示できます。'),
});

export const diedBefore = (): Text =>
  text(
    'The SYNCBOX engine stopped unexpectedly. It was killed, it crashed, or the computer lost power.',
    'SYNCBOX のエンジンが予期せず停止しました。強制終了、異常終了、または電源断が原因です。',
  );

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

export const cancelled = (): Problem => ({
  code: 'cancelled',
  title: text('It was cancelled.', 'キャンセルされました。'),
  remedy: text('Try again when you are ready.', '必要であれば、もう一度お試しください。'),
});
