import type { Activity, ConflictSide, SyncStatus } from './control/sync.ts';
import { counted, formatBytes, grouped, type Text, text } from './text.ts';
import { formatTime } from './time-words.ts';

// Wording that the tray, the window and the command line share.

export const fileName = (path: string): string => path.slice(path.lastIndexOf('/') + 1);
export const folderOf = (path: string): string => path.slice(0, Math.max(0, path.lastIndexOf('/')));
export const fileCount = (count: number): Text => text(counted(count, 'file'), `${grouped(count)} 件`);

export const CHANGES: Record<Activity['change'], Text> = {
  added: text('Added', '追加'),
  changed: text('Changed', '更新'),
  removed: text('Removed', '削除'),
  moved: text('Moved', '移動'),
};

export function describeChange({ change, direction, device }: Activity): Text {
  const { en, ja } = CHANGES[change];
  if (direction === 'up') return text(`${en} here`, `このコンピューターで${ja}`);
  return device ? text(`${en} on ${device}`, `${device} で${ja}`) : text(`${en} elsewhere`, `ほかの場所で${ja}`);
}

export function heldDeletionWords({
  count,
}: NonNullable<SyncStatus['heldDeletions']>): Record<'confirm' | 'reject', Text> {
  const files = fileCount(count);
  return {
    confirm: text(`Delete ${files.en} everywhere`, `${files.ja}をすべての場所で削除`),
    reject: text('Bring them back', '元に戻す'),
  };
}

/** "laptop (this computer) · 14:05 · 2.1 KB". */
export function describeSide({ device, isFromHere, time, size }: ConflictSide): Text {
  const who = isFromHere ? text(`${device} (this computer)`, `${device}（このコンピューター）`) : text(device, device);
  const when = formatTime(time);
  return text(`${who.en} · ${when.en} · ${formatBytes(size)}`, `${who.ja} · ${when.ja} · ${formatBytes(size)}`);
}

/** The first few names, and how many more there are. */
export function someOf(names: string[], count = names.length): Text {
  const [listed, more] = [names.slice(0, 3), count - Math.min(names.length, 3)];
  return text(
    listed.join(', ') + (more > 0 ? ` and ${grouped(more)} more` : ''),
    listed.join('、') + (more > 0 ? ` ほか ${grouped(more)} 件` : ''),
  );
}
