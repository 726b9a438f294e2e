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
