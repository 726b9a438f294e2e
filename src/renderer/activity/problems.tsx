import { FileWarning } from 'lucide-preact';
import type { JSX } from 'preact';
import type { SyncStatus } from '../../shared/control/sync.ts';
import { Button, call, ProblemNote, reveal, Row, Section, showTab, useText } from '../kit/index.ts';
import { LOGIN_PROBLEMS, LoginHelp } from '../setup/login-help.tsx';
import { ShortList } from './short-list.tsx';

export function Problems({ status }: { status: SyncStatus }): JSX.Element {
  const t = useText();
  const general = status.problems.filter(({ path, code }) => path === undefined && code !== 'deletions-held');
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
