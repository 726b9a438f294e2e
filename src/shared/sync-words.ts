import type { Activity, SyncStatus } from './control/sync.ts';
import { counted, grouped, type Text, text } from './text.ts';

// Wording that the tray and the window share.

export const fileName = (path: string): string => path.slice(path.lastIndexOf('/') + 1);
export const folderOf = (path: string): string => path.slice(0, Math.max(0, path.lastIndexOf('/')));
export const fileCount = (count: number): Text => text(counted(count, 'file'), `${grouped(count)} 件`);

const CHANGES: Record<Activity['change'], Text> = {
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
