import type { Problem } from '../problem.ts';
import { type Text, text } from '../text.ts';
import { listedBy } from './recorder.ts';

export const deleted = text('The recording was deleted.', '録画は削除されました。');
export const deletedByRule = (keep: number): Text =>
  text(
    `Deleted, as its rule keeps only the last ${keep}.`,
    `ルールが最新 ${keep} 件だけを保存するため、削除しました。`,
  );
export const goneNote = text(
  'The file is gone: it was moved or deleted.',
  'ファイルがありません。移動か削除されています。',
);

export const noRecording = (title: string): Problem => ({
  code: 'no-recording',
  title: text(`There is no finished recording of "${title}".`, `「${title}」の録画ファイルはありません。`),
  ...listedBy('recordings'),
});

export const recordingGone = (file: string): Problem => ({
  code: 'recording-gone',
  title: text(`${file} is gone.`, `${file} がありません。`),
  remedy: text(
    'It was moved or deleted, or its disk is not connected.',
    '移動か削除されたか、ディスクが接続されていません。',
  ),
});

export const cannotDelete = (file: string, cause: string): Problem => ({
  code: 'cannot-delete-recording',
  title: text(`Cannot delete ${file}: ${cause}`, `${file} を削除できません: ${cause}`),
  remedy: text('Check that you may write to its folder.', 'フォルダーに書き込めるか確認してください。'),
});

export const cannotOpen = (path: string, cause: string): Problem => ({
  code: 'cannot-open-recording',
  title: text(`Cannot open ${path}: ${cause}`, `${path} を開けません: ${cause}`),
  remedy: text(
    'Open it yourself. For recordings, install a video player such as VLC or mpv.',
    '直接開いてください。録画の再生には VLC や mpv などの動画プレーヤーが必要です。',
  ),
});
