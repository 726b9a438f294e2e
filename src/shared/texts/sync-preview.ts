import type { Preview, SomeFiles } from '../control/sync.ts';
import { someOf } from '../sync-words.ts';
import { counted, formatBytes, type Text, text } from '../text.ts';
import { where } from './sync-phrases.ts';

// The preview in sentences, for the window's review and for `init` alike.

export interface Remark {
  words: Text;
  isWarning: boolean;
}

const SIDES = ['local', 'server'] as const;
const warning = (words: Text): Remark => ({ words, isWarning: true });
const fact = (words: Text): Remark => ({ words, isWarning: false });

function naming({ files, examples }: SomeFiles, { en, ja }: Text): Text {
  const names = someOf(examples, files);
  return text(`${en}: ${names.en}`, `${ja}: ${names.ja}`);
}

export const deletedBy = ({ removed }: Preview): number => removed.local.files + removed.server.files;

/** Each side has files that the other lacks, and this computer has never synced the two. */
export function mergesUnrelated({ isKnownPair, up, down, conflicts }: Preview): boolean {
  return !isKnownPair && (conflicts.files > 0 || (up.files > 0 && down.files > 0));
}

export function previewSummary(preview: Preview): Text {
  const deleted = deletedBy(preview);
  if (deleted > 0)
    return text(
      `${counted(deleted, 'file')} will be deleted, into history.`,
      `${deleted} 件のファイルが削除され、履歴に移ります。`,
    );
  return preview.isKnownPair
    ? text('Syncing goes on where it left off. Nothing is deleted.', '前回の続きから同期します。何も削除されません。')
    : text('Both sides are merged. Nothing is deleted.', '両側の内容を統合します。何も削除されません。');
}

function spaceRemarks({ bytesNeeded, bytesLacking }: Preview): Remark[] {
  return SIDES.filter((side) => bytesNeeded[side] > 0).map((side) => {
    const [needed, lacking, { en, ja }] = [
      formatBytes(bytesNeeded[side]),
      formatBytes(bytesLacking[side]),
      where(side),
    ];
    return bytesLacking[side] > 0
      ? warning(
          text(
            `Needs ${needed} ${en}, which does not fit. Some files will wait until ${lacking} more is free.`,
            `${ja}に ${needed} 必要ですが、空きが ${lacking} 足りません。入らないファイルは空きができるまで待ちます。`,
          ),
        )
      : fact(text(`Needs ${needed} ${en}, which fits.`, `${ja}に ${needed} 必要です（空きは十分です）。`));
  });
}

/** All that the preview has to say besides what is sent and received. */
export function previewRemarks(preview: Preview): Remark[] {
  const { removed, isHeld, conflicts, moved, uncompared, skipped } = preview;
  const deletions = SIDES.filter((side) => removed[side].files > 0).map((side) => {
    const [{ files }, { en, ja }] = [removed[side], where(side)];
    return warning(
      naming(removed[side], text(`${counted(files, 'file')} to delete ${en}`, `${ja}から ${files} 件を削除`)),
    );
  });
  return [
    ...deletions,
    isHeld &&
      fact(text('So many deletions wait until you confirm them.', '削除が多いため、確認があるまで保留します。')),
    conflicts.files > 0 &&
      warning(
        naming(
          conflicts,
          text(
            `${counted(conflicts.files, 'conflict')}, with both versions kept`,
            `競合 ${conflicts.files} 件（両方を残します）`,
          ),
        ),
      ),
    skipped.files > 0 &&
      warning(
        naming(
          skipped,
          text(`${counted(skipped.files, 'name')} cannot be synced`, `同期できないもの ${skipped.files} 件`),
        ),
      ),
    moved > 0 && fact(text(`${counted(moved, 'rename')} to repeat.`, `名前の変更 ${moved} 件を反映します。`)),
    uncompared > 0 &&
      fact(
        text(
          `${counted(uncompared, 'file')} still to compare. Where the sides differ, no version is lost.`,
          `${uncompared} 件は開始後に比較します。内容が違っても、どちらも失われません。`,
        ),
      ),
    ...spaceRemarks(preview),
  ].filter((remark) => remark !== false);
}

export function stayingBehind(
  { leftOut, deletedHere }: NonNullable<Preview['staysBehind']>,
  server: string,
): { title: Text; items: Text[] } {
  const { files } = deletedHere;
  return {
    title: text(
      `These stay on ${server}, and are not copied to the new server`,
      `次のものは ${server} に残り、新しいサーバーにはコピーされません`,
    ),
    items: [
      text(
        'All earlier versions and removed files in its history',
        '履歴にある以前のバージョンと削除されたファイルのすべて',
      ),
      leftOut.length > 0 &&
        text(`The left-out folders: ${leftOut.join(', ')}`, `除外しているフォルダー: ${leftOut.join('、')}`),
      files > 0 &&
        naming(
          deletedHere,
          text(`${counted(files, 'file')} deleted only here`, `ここだけで削除した ${files} 件のファイル`),
        ),
      text(
        'Ignored files, and changes that have not reached this computer yet',
        '無視しているファイルと、このコンピューターにまだ届いていない変更',
      ),
    ].filter((item) => item !== false),
  };
}

export const othersKeep = text(
  'The other computers of this folder keep deleted files, so that is proposed here too.',
  'このフォルダーのほかのコンピューターは削除したファイルを残す設定のため、ここでも同じ設定をおすすめします。',
);
