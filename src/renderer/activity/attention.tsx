import { FileWarning, GitCompareArrows } from 'lucide-preact';
import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { SyncStatus } from '../../shared/control/sync.ts';
import { fileCount, heldDeletionWords } from '../../shared/sync-words.ts';
import { Button, call, List, Note, ProblemNote, reveal, Row, Section, showTab, useText } from '../kit/index.ts';
import { LOGIN_PROBLEMS, LoginHelp } from '../setup/login-help.tsx';

const FIRST_SHOWN = 5;
const MORE_SHOWN = 100;

/** Thousands of files can fail at once, and should not bury the page. */
function ShortList<T>({ items, children }: { items: T[]; children(item: T): JSX.Element }): JSX.Element {
  const t = useText();
  const [shown, setShown] = useState(FIRST_SHOWN);
  const hidden = (items.length - shown).toLocaleString('en');
  return (
    <>
      <List>{items.slice(0, shown).map(children)}</List>
      {items.length > shown && (
        <div class="more">
          <Button kind="quiet" onClick={() => setShown(shown + MORE_SHOWN)}>
            {t(`${hidden} more…`, `ほか ${hidden} 件…`)}
          </Button>
        </div>
      )}
    </>
  );
}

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
      <Button onClick={() => call('sync.deletions', { answer: 'reject' })}>{t(words.reject)}</Button>
      <Button kind="danger" onClick={() => call('sync.deletions', { answer: 'confirm' })}>
        {t(words.confirm)}
      </Button>
    </Note>
  );
}

export function Problems({ status }: { status: SyncStatus }): JSX.Element {
  const t = useText();
  const general = status.problems.filter(({ path, code }) => path === undefined && code !== 'held-deletions');
  const ofFiles = status.problems.filter(({ path }) => path !== undefined);
  return (
    <>
      {general.map((problem) =>
        problem.code === 'key-locked' ? (
          <LoginHelp problem={problem} request={{ server: status.server }} onSolved={() => call('engine.wake', {})} />
        ) : (
          <ProblemNote problem={problem}>
            {LOGIN_PROBLEMS.includes(problem.code) && (
              <Button onClick={() => showTab('activity/setup')}>{t('Connect again…', '接続し直す…')}</Button>
            )}
          </ProblemNote>
        ),
      )}
      {ofFiles.length > 0 && (
        <Section title={t('Files that could not be synced', '同期できなかったファイル')}>
          <ShortList items={ofFiles}>
            {({ path, title, remedy }) => (
              <Row
                icon={FileWarning}
                tone="danger"
                title={path!}
                detail={`${t(title)} ${t(remedy)}`}
                onClick={() => reveal(`${status.folder}/${path}`)}
              />
            )}
          </ShortList>
        </Section>
      )}
    </>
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
