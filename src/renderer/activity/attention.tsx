import { GitCompareArrows } from 'lucide-preact';
import type { JSX } from 'preact';
import type { SyncStatus } from '../../shared/control/sync.ts';
import { fileCount, heldDeletionWords } from '../../shared/sync-words.ts';
import { Button, call, Note, reveal, Row, Section, useText } from '../kit/index.ts';
import { ShortList } from './short-list.tsx';

export function HeldDeletions({ held }: { held: NonNullable<SyncStatus['heldDeletions']> }): JSX.Element {
  const t = useText();
  const [files, words] = [t(fileCount(held.count)), heldDeletionWords(held)];
  const examples = held.examples.slice(0, 3).join(', ');
  return (
    <Note
      tone="warning"
      title={t(`Delete ${files} everywhere?`, `${files}をすべての場所で削除しますか？`)}
      detail={t(
        `That is a lot at once, so nothing is passed on until you decide. Among them: ${examples}`,
        `一度に多くのファイルが削除されたため、確認があるまで反映を保留しています。例: ${examples}`,
      )}
    >
      <Button onClick={() => call('sync.deletions', { answer: 'reject', upTo: held.upTo })}>{t(words.reject)}</Button>
      <Button kind="danger" onClick={() => call('sync.deletions', { answer: 'confirm', upTo: held.upTo })}>
        {t(words.confirm)}
      </Button>
    </Note>
  );
}

export function Conflicts({ status }: { status: SyncStatus }): JSX.Element {
  const t = useText();
  const choices = [
    ['mine', t('Keep mine', '自分の版')],
    ['theirs', t('Keep theirs', '相手の版')],
    ['both', t('Keep both', '両方残す')],
  ] as const;
  return (
    <Section title={t('Changed in two places: which to keep?', '2 か所で変更されました。どちらを残しますか？')}>
      <ShortList items={status.conflicts}>
        {({ path, copy, device }) => (
          <Row
            key={copy}
            icon={GitCompareArrows}
            tone="warning"
            title={path}
            detail={t(`The version from ${device} lies beside it.`, `${device} の版を隣に保存しました。`)}
            onClick={() => reveal(`${status.folder}/${copy}`)}
          >
            {choices.map(([keep, words]) => (
              <Button onClick={() => call('sync.settle', { copy, keep })}>{words}</Button>
            ))}
          </Row>
        )}
      </ShortList>
    </Section>
  );
}
