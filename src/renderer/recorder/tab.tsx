import './recorder.css';
import { Tv } from 'lucide-preact';
import type { JSX } from 'preact';
import { text } from '../../shared/text.ts';
import { Page, Segmented, showTab, type Tab, useSubview, useText } from '../kit/index.ts';
import { GuideGrid } from './guide-grid.tsx';
import { ListenerProblems } from './listener-problems.tsx';
import { PhraseBox } from './phrase-box.tsx';
import { Reservations } from './reservations.tsx';
import { Rules } from './rules.tsx';
import { RecorderSettings } from './settings.tsx';

const title = text('Recorder', '録画');

function RecorderView(): JSX.Element {
  const t = useText();
  const views = [
    { value: 'bookings', label: t('Bookings', '予約') },
    { value: 'guide', label: t('Guide', '番組表') },
    { value: 'rules', label: t('Rules', 'ルール') },
  ];
  const wanted = useSubview();
  const view = views.find(({ value }) => value === wanted)?.value ?? 'bookings';
  const chooser = (
    <Segmented
      label={t('What to show', '表示する内容')}
      value={view}
      options={views}
      onChange={(chosen) => showTab(`recorder/${chosen}`)}
    />
  );
  return (
    <Page title={t(title)} actions={chooser} fill={view === 'guide'}>
      {view === 'guide' && <GuideGrid />}
      {view === 'rules' && <Rules />}
      {view === 'bookings' && (
        <>
          <PhraseBox />
          <ListenerProblems />
          <Reservations />
        </>
      )}
    </Page>
  );
}

export default {
  id: 'recorder',
  title,
  icon: Tv,
  order: 30,
  View: RecorderView,
  Settings: RecorderSettings,
} satisfies Tab;
