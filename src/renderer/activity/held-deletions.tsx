import type { JSX } from 'preact';
import type { SyncStatus } from '../../shared/control/sync.ts';
import { fileCount, heldDeletionWords } from '../../shared/sync-words.ts';
import { Button, call, Note, toastOutcome, useText } from '../kit/index.ts';

export function HeldDeletions({ held }: { held: NonNullable<SyncStatus['heldDeletions']> }): JSX.Element {
  const t = useText();
  const [files, words] = [t(fileCount(held.count)), heldDeletionWords(held)];
  const examples = held.examples.slice(0, 3).join(', ');
  const answer = async (answer: 'confirm' | 'reject'): Promise<void> => {
    const { count, left } = await call('sync.deletions', { answer, upTo: held.upTo });
    const { en, ja } = fileCount(count);
    toastOutcome(
      answer === 'confirm'
        ? t(`Deleted ${en}, into history`, `${ja}を削除し、履歴に移しました`)
        : t(`Brought back ${en}`, `${ja}を元に戻しました`),
      left,
    );
  };
  return (
    <Note
      tone="warning"
      title={t(`Delete ${files} everywhere?`, `${files}をすべての場所で削除しますか？`)}
      detail={t(
        `That is a lot at once, so nothing is passed on until you decide. Among them: ${examples}`,
        `一度に多くのファイルが削除されたため、確認があるまで反映を保留しています。例: ${examples}`,
      )}
    >
      <Button onClick={() => answer('reject')}>{t(words.reject)}</Button>
      <Button kind="danger" onClick={() => answer('confirm')}>
        {t(words.confirm)}
      </Button>
    </Note>
  );
}
