import type { Notice } from '../notice.ts';
import type { Problem } from '../problem.ts';
import { text } from '../text.ts';

export const engineFailed = (lastWords: string): Problem => ({
  code: 'engine-failed',
  title: text('The SYNCBOX engine stopped unexpectedly.', 'SYNCBOX のエンジンが予期せず停止しました。'),
  remedy: text(`It is being started again. ${lastWords}`.trim(), `再起動しています。${lastWords}`),
});

export const commandTaken = (path: string): Problem => ({
  code: 'command-taken',
  title: text(`${path} already exists.`, `${path} はすでに存在します。`),
  remedy: text('Use that one, or remove it and try again.', 'そのまま使うか、削除してからもう一度お試しください。'),
});

export const problemNotice = ({ code, title, remedy }: Problem): Notice => ({
  level: 'problem',
  category: code,
  title,
  body: remedy,
  target: { tab: 'activity' },
});

export const stillRunning = (): Notice => ({
  level: 'normal',
  category: 'still-running',
  title: text('SYNCBOX keeps running', 'SYNCBOX は動作を続けています'),
  body: text(
    'To see the window again, use the tray icon or start SYNCBOX again.',
    'ウィンドウは、トレイのアイコンから、または SYNCBOX をもう一度起動すると開きます。',
  ),
  target: { tab: 'activity' },
});

export const serverChanged = (): Problem => ({
  code: 'server-changed',
  title: text('The server was changed while you were being asked.', '確認している間に、サーバーが変更されました。'),
  remedy: text(
    'Nothing was deleted. Look again before you decide.',
    '何も削除していません。もう一度確認してください。',
  ),
});
