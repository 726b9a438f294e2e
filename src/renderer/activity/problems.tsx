import { FileWarning } from 'lucide-preact';
import type { JSX } from 'preact';
import type { SyncStatus } from '../../shared/control/sync.ts';
import { fileName } from '../../shared/sync-words.ts';
import { reveal, Row, Section, ShortList, useText } from '../kit/index.ts';
import { ProblemWithWayOut } from './way-out.tsx';

export function Problems({ status }: { status: SyncStatus }): JSX.Element {
  const t = useText();
  const general = status.problems.filter(({ path, code }) => path === undefined && code !== 'deletions-held');
  const ofFiles = status.problems.filter(({ path }) => path !== undefined);
  return (
    <>
      {general.map((problem) => (
        <ProblemWithWayOut key={problem.code} problem={problem} status={status} />
      ))}
      {ofFiles.length > 0 && (
        <Section title={t('Files that could not be synced', '同期できなかったファイル')}>
          <ShortList items={ofFiles}>
            {({ path, title, remedy }) => (
              <Row
                icon={FileWarning}
                tone="danger"
                title={fileName(path!)}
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
