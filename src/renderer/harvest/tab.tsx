import './harvest.css';
import { Plus, Wheat } from 'lucide-preact';
import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { text } from '../../shared/text.ts';
import { Button, Empty, Loaded, Page, type Tab, useEvent, useQuery, useText } from '../kit/index.ts';
import { JobCard } from './job-card.tsx';
import { type Draft, StartDialog } from './start-dialog.tsx';

const title = text('Harvest', '収集');

function HarvestView(): JSX.Element {
  const t = useText();
  const jobs = useQuery('harvest.list', {});
  useEvent('harvests', jobs.set);
  const [draft, setDraft] = useState<Draft>();
  const { redis, ca, cert, key } = jobs.data?.[0]?.request ?? {};
  const newHarvest = (
    <Button kind="primary" icon={Plus} onClick={() => setDraft({ initial: { redis, ca, cert, key } })}>
      {t('New harvest', '新しい収集')}
    </Button>
  );
  return (
    <Page title={t(title)} actions={Boolean(jobs.data?.length) && newHarvest}>
      <Loaded query={jobs}>
        {(list) =>
          list.length > 0 ? (
            list.map((job) => (
              <JobCard key={job.request.out} job={job} onEdit={() => setDraft({ initial: job.request, job })} />
            ))
          ) : (
            <Empty
              icon={Wheat}
              title={t('No harvests yet', '収集はまだありません')}
              detail={t(
                'Read a long list of keys from a Redis that only sometimes answers. It goes round after round until every key is accounted for.',
                '応答が不安定な Redis から大量のキーを読み取ります。すべてのキーの結果が出るまでラウンドを繰り返します。',
              )}
            >
              {newHarvest}
            </Empty>
          )
        }
      </Loaded>
      {draft && <StartDialog {...draft} onClose={() => setDraft(undefined)} />}
    </Page>
  );
}

export default { id: 'harvest', title, icon: Wheat, order: 40, View: HarvestView } satisfies Tab;
