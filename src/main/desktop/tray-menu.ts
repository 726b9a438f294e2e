import type { MenuItemConstructorOptions } from 'electron';
import type { RecorderStatus } from '../../shared/control/recorder.ts';
import type { Activity, SyncStatus } from '../../shared/control/sync.ts';
import type { EngineState } from '../../shared/desktop.ts';
import { statusLine } from '../../shared/status.ts';
import { fileName, heldDeletionWords } from '../../shared/sync-words.ts';
import { counted, type Language, type Text, text } from '../../shared/text.ts';
import { formatAge } from '../../shared/time-words.ts';
import { recordingLines } from './recording-words.ts';

export type TrayIcon = 'idle' | 'syncing' | 'paused' | 'offline' | 'attention' | 'recording';

/** All that the tray shows. There is no `sync` unless the engine is running and has answered. */
export interface TrayView {
  language: Language;
  phase: EngineState['phase'];
  sync?: SyncStatus;
  recorder?: RecorderStatus;
  recent: Activity[];
  muted: boolean;
}

export interface TrayActions {
  showWindow(tab?: string): void;
  /** Relative to the synced folder. */
  reveal(path: string): void;
  openFolder(): void;
  syncNow(): void;
  setPaused(paused: boolean): void;
  answerDeletions(answer: 'confirm' | 'reject', upTo: number): void;
  setMuted(muted: boolean): void;
  startEngine(): void;
  quit(): void;
}

const LONGEST_NAME = 48;
const SEPARATOR = { type: 'separator' } as const;

export function trayIcon({ phase, sync, recorder }: TrayView): TrayIcon {
  if (phase === 'failed') return 'attention';
  if (!sync || sync.state === 'stopped') return 'offline';
  const icon = sync.state === 'idle' && sync.conflicts.length > 0 ? 'attention' : sync.state;
  // Someone who only records has no server, and should not be nagged about that.
  if (!sync.configured) return recorder?.recording.length ? 'recording' : 'offline';
  return recorder?.recording.length && icon !== 'attention' ? 'recording' : icon;
}

export function trayStatus({ phase, sync }: TrayView, now: number): Text {
  if (phase === 'failed') return text('Stopped unexpectedly, restarting', '予期せず停止しました（再起動中）');
  if (phase !== 'stopped' && !sync) return text('Starting', '起動中');
  return statusLine(sync, now);
}

/** Cuts the middle out, as a name's end tells most. */
function shorten(words: string, longest: number): string {
  const letters = [...words];
  if (letters.length <= longest) return words;
  return `${letters.slice(0, longest - 15).join('')}…${letters.slice(-14).join('')}`;
}

export function trayMenu(view: TrayView, actions: TrayActions, now: number): MenuItemConstructorOptions[] {
  const { language, sync } = view;
  const item = (words: Text, click?: () => void): MenuItemConstructorOptions => ({
    // A lone & would mark a shortcut key, and a tab or line break would break the row.
    label: shorten(words[language], 80)
      .replace(/\p{Cc}/gu, ' ')
      .replaceAll('&', '&&'),
    enabled: Boolean(click),
    click: () => click?.(),
  });
  const recentItem = ({ path, direction, change, time }: Activity): MenuItemConstructorOptions => {
    const name = `${change === 'removed' ? '×' : direction === 'up' ? '↑' : '↓'}  ${shorten(fileName(path), LONGEST_NAME)}`;
    const age = formatAge(time, now);
    const open = change === 'removed' ? () => actions.showWindow('history/removed') : () => actions.reveal(path);
    return item(text(`${name}  ·  ${age.en}`, `${name}  ·  ${age.ja}`), open);
  };

  const needs: MenuItemConstructorOptions[] = [];
  if (view.phase === 'stopped' || view.phase === 'failed')
    needs.push(item(text('Start now', '今すぐ開始'), actions.startEngine));
  if (sync && !sync.configured)
    needs.push(item(text('Set up…', 'セットアップ…'), () => actions.showWindow('activity')));
  if (sync?.heldDeletions) {
    const [words, { upTo }] = [heldDeletionWords(sync.heldDeletions), sync.heldDeletions];
    needs.push(
      ...(['reject', 'confirm'] as const).map((answer) =>
        item(words[answer], () => actions.answerDeletions(answer, upTo)),
      ),
    );
  }
  if (sync?.conflicts.length) {
    const count = sync.conflicts.length;
    const words = text(`Settle ${counted(count, 'conflict')}…`, `${count} 件の競合を解決…`);
    needs.push(item(words, () => actions.showWindow('activity')));
  }

  const paused = sync?.state === 'paused';
  const syncing = [
    item(text('Open folder', 'フォルダーを開く'), actions.openFolder),
    item(text('Sync now', '今すぐ同期'), paused ? undefined : actions.syncNow),
    item(paused ? text('Resume', '再開') : text('Pause', '一時停止'), () => actions.setPaused(!paused)),
  ];
  const mute = item(text('Mute notifications for an hour', '通知を 1 時間止める'), () => actions.setMuted(!view.muted));
  const groups: MenuItemConstructorOptions[][] = [
    [item(trayStatus(view, now)), ...needs],
    recordingLines(view.recorder, now).map((line) => item(line, () => actions.showWindow('recorder'))),
    view.recent.map(recentItem),
    sync?.configured ? syncing : [],
    [
      item(text('Open window', 'ウィンドウを開く'), () => actions.showWindow()),
      item(text('Settings…', '設定…'), () => actions.showWindow('settings')),
      { ...mute, type: 'checkbox', checked: view.muted },
    ],
    [item(text('Quit SYNCBOX', 'SYNCBOX を終了'), actions.quit)],
  ];
  return groups.filter((group) => group.length > 0).flatMap((group, index) => (index ? [SEPARATOR, ...group] : group));
}
