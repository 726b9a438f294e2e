import type { SyncStatus } from './control/sync.ts';
import { counted, type Text, text } from './text.ts';

function withWaiting(line: Text, { pending }: SyncStatus): Text {
  return pending > 0
    ? text(`${line.en} · ${counted(pending, 'file')} waiting`, `${line.ja} · ${pending} 件が待機中`)
    : line;
}

const conflictsLine = (count: number): Text =>
  text(`${counted(count, 'conflict')} to settle`, `未解決の競合が ${count} 件あります`);

/** The one line that the tray, the window and the CLI all show. No status means no engine. */
export function statusLine(status: SyncStatus | undefined, now: number = Date.now()): Text {
  if (!status || status.state === 'stopped') return text('Not running', '停止中');
  if (!status.configured) return text('Not set up yet', '未設定');
  switch (status.state) {
    case 'idle':
      return status.conflicts.length > 0
        ? conflictsLine(status.conflicts.length)
        : text('Up to date', '最新の状態です');
    case 'paused':
      return withWaiting(text('Paused', '一時停止中'), status);
    case 'syncing':
      if (status.pending === 0) return text('Checking for changes', '変更を確認中');
      return text(`Syncing ${counted(status.pending, 'file')}`, `${status.pending} 件を同期中`);
    case 'offline': {
      const seconds = Math.ceil((Date.parse(status.retryAt ?? '') - now) / 1000);
      if (!(seconds > 0)) return withWaiting(text('Offline, reconnecting', 'オフライン（再接続中）'), status);
      return withWaiting(text(`Offline, retrying in ${seconds} s`, `オフライン（${seconds} 秒後に再試行）`), status);
    }
    case 'attention': {
      const general = status.problems.find((problem) => problem.path === undefined);
      if (general) return general.title;
      const count = status.problems.length;
      return text(`${counted(count, 'file needs', 'files need')} attention`, `${count} 件のファイルに対応が必要です`);
    }
  }
}
