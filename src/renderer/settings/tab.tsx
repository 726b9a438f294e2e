import { Settings as SettingsIcon } from 'lucide-preact';
import type { JSX } from 'preact';
import { text } from '../../shared/text.ts';
import { Page, ProblemNote, Segmented, showTab, type Tab, useQuery, useSubview, useText } from '../kit/index.ts';
import { allTabs } from '../shell/tabs.ts';
import { GeneralSettings } from './general.tsx';
import { SyncSettings } from './sync.tsx';

const title = text('Settings', '設定');

function SettingsView(): JSX.Element {
  const t = useText();
  const groups = [
    { id: 'general', title: text('General', '一般'), Settings: GeneralSettings },
    { id: 'sync', title: text('Sync', '同期'), Settings: SyncSettings },
    ...allTabs().filter((tab) => tab.Settings),
  ];
  const slips = useQuery('settings.slips', {}, ['settings']).data;
  const id = useSubview();
  const group = groups.find((candidate) => candidate.id === id) ?? groups[0]!;
  const chooser = (
    <Segmented
      label={t('Kind of settings', '設定の種類')}
      value={group.id}
      options={groups.map((each) => ({ value: each.id, label: t(each.title) }))}
      onChange={(chosen) => showTab(`settings/${chosen}`)}
    />
  );
  return (
    <Page title={t(title)} actions={chooser}>
      {slips?.map((slip) => (
        <ProblemNote problem={slip} />
      ))}
      {group.Settings && <group.Settings />}
    </Page>
  );
}

export default { id: 'settings', title, icon: SettingsIcon, order: 90, View: SettingsView } satisfies Tab;
