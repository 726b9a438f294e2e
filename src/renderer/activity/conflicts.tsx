import { GitCompareArrows } from 'lucide-preact';
import type { JSX } from 'preact';
import type { Conflict, ConflictSides, SyncStatus } from '../../shared/control/sync.ts';
import { describeSide, fileName } from '../../shared/sync-words.ts';
import { counted } from '../../shared/text.ts';
import { Badge, Button, call, reveal, Section, ShortList, toastOutcome, useText } from '../kit/index.ts';

type Keep = 'mine' | 'theirs' | 'both';

/** Returns a function that settles conflicts as they are shown, and offers to undo that. */
function useSettle(): (shown: Conflict[], keep: Keep, force?: boolean) => Promise<void> {
  const t = useText();
  return async (shown, keep, force) => {
    const conflicts = shown.map(({ copy, sides }) => ({ path: copy, stamp: sides?.stamp }));
    const { settled, left, undoId } = await call('sync.settleMany', { conflicts, keep, force });
    const inWords = (paths: string[]): string =>
      paths.length === 1 ? fileName(paths.join()) : t(counted(paths.length, 'conflict'), `${paths.length} 件の競合`);
    const undo = async (): Promise<void> => {
      const undone = await call('sync.unsettle', { undoId });
      toastOutcome(
        t(`Reopened ${inWords(undone.reopened)}`, `${inWords(undone.reopened)} を未解決に戻しました`),
        undone.left,
      );
    };
    toastOutcome(
      t(`Settled ${inWords(settled)}`, `${inWords(settled)} を解決しました`),
      left,
      settled.length > 0 ? undo : undefined,
    );
  };
}

interface RowProps {
  conflict: Conflict;
  folder: string;
}

function Version({
  conflict,
  folder,
  sides,
  side,
}: RowProps & { sides: ConflictSides; side: 'file' | 'copy' }): JSX.Element {
  const t = useText();
  const settle = useSettle();
  const keep = side === sides.mine ? 'mine' : 'theirs';
  // "Mine" and "theirs" are true only where exactly one version is from here.
  const label =
    sides.file.isFromHere === sides.copy.isFromHere
      ? t('Keep this one', 'この版を残す')
      : keep === 'mine'
        ? t('Keep mine', '自分の版を残す')
        : t('Keep theirs', '相手の版を残す');
  return (
    <div class="inline">
      <button
        class="conflict-version grow"
        onClick={() => reveal(`${folder}/${side === 'file' ? conflict.path : conflict.copy}`)}
      >
        {t(describeSide(sides[side]))}
      </button>
      {side === 'file' && sides.isEditedSince && <Badge tone="accent">{t('Edited since', '競合後に編集')}</Badge>}
      {/* The row shows an edit since, and its stamp proves that, so this choice is an informed one. */}
      <Button onClick={() => settle([conflict], keep, true)}>{label}</Button>
    </div>
  );
}

function ConflictRow({ conflict, folder }: RowProps): JSX.Element {
  const t = useText();
  const settle = useSettle();
  const { path, copy, device, sides } = conflict;
  return (
    <li class="conflict">
      <span class="tile tone-warning">
        <GitCompareArrows />
      </span>
      <div class="grow">
        <div class="inline">
          <span class="conflict-path grow">{path}</span>
          <Button kind="quiet" onClick={() => settle([conflict], 'both')}>
            {t('Keep both', '両方残す')}
          </Button>
        </div>
        {sides ? (
          (sides.mine === 'file' ? (['file', 'copy'] as const) : (['copy', 'file'] as const)).map((side) => (
            <Version key={side} {...{ conflict, folder, sides, side }} />
          ))
        ) : (
          <button class="conflict-version" onClick={() => reveal(`${folder}/${copy}`)}>
            {t(
              `No file has this name now. The version from ${device} is ${fileName(copy)}.`,
              `この名前のファイルは今はありません。${device} の版は ${fileName(copy)} です。`,
            )}
          </button>
        )}
      </div>
    </li>
  );
}

export function Conflicts({ status: { conflicts, folder } }: { status: SyncStatus }): JSX.Element {
  const t = useText();
  const settle = useSettle();
  // Of two versions from other computers, neither is "mine"; each of those is a choice of its own.
  const ours = conflicts.filter(({ sides }) => sides && sides.file.isFromHere !== sides.copy.isFromHere);
  return (
    <Section title={t('Changed in two places: which to keep?', '2 か所で変更されました。どちらを残しますか？')}>
      {conflicts.length > 1 && (
        <div class="inline conflict-all">
          {ours.length > 1 && (
            <>
              <Button onClick={() => settle(ours, 'mine')}>
                {t(`Keep mine (${ours.length})`, `${ours.length} 件とも自分の版`)}
              </Button>
              <Button onClick={() => settle(ours, 'theirs')}>
                {t(`Keep theirs (${ours.length})`, `${ours.length} 件とも相手の版`)}
              </Button>
            </>
          )}
          <Button onClick={() => settle(conflicts, 'both')}>
            {t(`Keep both (${conflicts.length})`, `${conflicts.length} 件とも両方`)}
          </Button>
        </div>
      )}
      <ShortList items={conflicts}>
        {(conflict) => <ConflictRow key={conflict.copy} {...{ conflict, folder }} />}
      </ShortList>
    </Section>
  );
}
