import './activity.css';
import { Activity, FolderOpen } from 'lucide-preact';
import type { JSX } from 'preact';
import { text } from '../../shared/text.ts';
import { Button, Loaded, openFolder, Page, type Tab, useLive, useSubview, useText } from '../kit/index.ts';
import { Setup } from '../setup/setup.tsx';
import { Conflicts } from './conflicts.tsx';
import { HeldDeletions } from './held-deletions.tsx';
import { Problems } from './problems.tsx';
import { RecentFiles } from './recent-files.tsx';
import { StatusCard } from './status-card.tsx';

const title = text('Activity', 'アクティビティ');

function ActivityView(): JSX.Element {
  const t = useText();
  const query = useLive('sync.status');
  const folder = query.data?.folder;
  if (useSubview() === 'setup' || query.data?.configured === false) return <Setup onDone={query.set} />;
  const open = folder && (
    <Button icon={FolderOpen} onClick={() => openFolder(folder)}>
      {t('Open folder', 'フォルダーを開く')}
    </Button>
  );
  return (
    <Page title={t(title)} actions={open}>
      <Loaded query={query}>
        {(status) => (
          <>
            <StatusCard status={status} />
            {status.heldDeletions && <HeldDeletions held={status.heldDeletions} />}
            <Problems status={status} />
            {status.conflicts.length > 0 && <Conflicts status={status} />}
            <RecentFiles status={status} />
          </>
        )}
      </Loaded>
    </Page>
  );
}

export default { id: 'activity', title, icon: Activity, order: 10, View: ActivityView } satisfies Tab;
