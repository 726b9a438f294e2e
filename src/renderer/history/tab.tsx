import './history.css';
import { History } from 'lucide-preact';
import type { JSX } from 'preact';
import { text } from '../../shared/text.ts';
import { Page, Segmented, showTab, type Tab, useSettings, useSubview, useText } from '../kit/index.ts';
import { NotSetUp } from '../setup/not-set-up.tsx';
import { FileBrowser } from './file-browser.tsx';
import { RemovedFiles } from './removed-files.tsx';

const title = text('History', '履歴');

function HistoryView(): JSX.Element {
  const t = useText();
  const view = useSubview() === 'removed' ? 'removed' : 'versions';
  if (!useSettings()['sync.server'])
    return (
      <Page title={t(title)} fill>
        <div class="grow">
          <NotSetUp />
        </div>
      </Page>
    );
  const chooser = (
    <Segmented
      label={t('What to show', '表示する内容')}
      value={view}
      onChange={(chosen) => showTab(`history/${chosen}`)}
      options={[
        { value: 'versions', label: t('Versions', 'バージョン') },
        { value: 'removed', label: t('Removed files', '削除されたファイル') },
      ]}
    />
  );
  return (
    <Page title={t(title)} actions={chooser} fill>
      {view === 'removed' ? <RemovedFiles /> : <FileBrowser />}
    </Page>
  );
}

export default { id: 'history', title, icon: History, order: 20, View: HistoryView } satisfies Tab;
