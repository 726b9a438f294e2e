import type { Activity } from '../control/sync.ts';
import { CHANGES } from '../sync-words.ts';
import { counted, type Text, text } from '../text.ts';

// Lines that sync writes to the log, other than problems.

export const connected = (server: string): Text => text(`Connected to ${server}.`, `${server} に接続しました。`);

const VERBS = { up: text('Sent', '送信'), down: text('Received', '受信') };

export const carried = ({ direction, path, change }: Omit<Activity, 'time'>): Text =>
  text(
    `${VERBS[direction].en} ${JSON.stringify(path)} (${change}).`,
    `${JSON.stringify(path)} を${VERBS[direction].ja}しました（${CHANGES[change].ja}）。`,
  );

export const carriedMany = (count: number, { direction, path }: Omit<Activity, 'time'>): Text =>
  text(
    `${VERBS[direction].en} ${count} changes, the last to ${JSON.stringify(path)}.`,
    `${count} 件の変更を${VERBS[direction].ja}しました。最後は ${JSON.stringify(path)} です。`,
  );

export const conflict = (path: string, copy: string): Text =>
  text(
    `Conflict on ${JSON.stringify(path)}; the other version is ${JSON.stringify(copy)}.`,
    `${JSON.stringify(path)} で競合しました。もう一方は ${JSON.stringify(copy)} です。`,
  );

export const rulesChanged = text('The ignore rules changed.', '同期対象外の設定が変わりました。');

export const copyFound = text(
  'The folder or the sync state is a copy, or from an earlier time. Later work is kept.',
  'フォルダーまたは同期の状態が、コピーか以前のものです。その後の変更は失われません。',
);

export const merging = (why: 'replaced' | 'rolled back'): Text =>
  text(
    `The server's folder was ${why}. Both sides are merged; nothing is deleted.`,
    `サーバーのフォルダーが${why === 'replaced' ? '置き換えられ' : '以前の状態に戻され'}ました。両側を統合します（何も削除しません）。`,
  );

export const stateSetAside = (cause: string): Text =>
  text(
    `The sync state is damaged (${cause}); both sides will be merged.`,
    `同期の状態が壊れています（${cause}）。両側を統合します。`,
  );

export const stateRebuilt = (cause: string): Text =>
  text(
    `The sync state was damaged (${cause}), and is written afresh.`,
    `同期の状態が壊れていたため（${cause}）、作り直しました。`,
  );

export const choreFailed = (cause: string): Text =>
  text(
    `A background check failed, and will be tried again: ${cause}`,
    `バックグラウンドの確認に失敗しました。あとで再試行します: ${cause}`,
  );

export const thinned = (count: number): Text =>
  text(
    `Dropped ${counted(count, 'old version')} from the history.`,
    `古いバージョン ${count} 件を履歴から消去しました。`,
  );

export const madeRoom = (count: number): Text =>
  text(
    `Dropped ${counted(count, 'version')} from the history to make room.`,
    `空きを作るため、バージョン ${count} 件を履歴から消去しました。`,
  );

export const stalled = (paths: string[]): Text => {
  const names = JSON.stringify(paths.slice(0, 5));
  return text(
    `${names} could not go ahead, so both sides are compared again.`,
    `${names} が進まないため、両側を比較し直します。`,
  );
};
