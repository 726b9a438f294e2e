import './shell.css';
import type { JSX } from 'preact';
import { useErrorBoundary } from 'preact/hooks';
import { problemOf } from '../../shared/problem.ts';
import { Confirmation } from '../kit/dialog.tsx';
import { Button, Page, ProblemNote, type Tab, useText } from '../kit/index.ts';
import { useStore } from '../kit/store.ts';
import { route } from '../kit/tab.ts';
import { Toast } from '../kit/toast.tsx';
import { EngineGate } from './engine-gate.tsx';
import { SideBar } from './side-bar.tsx';
import { allTabs } from './tabs.ts';

function TabView({ tab }: { tab: Tab }): JSX.Element {
  const t = useText();
  const [error, retry] = useErrorBoundary((caught) => console.error(caught));
  if (!error) return <tab.View />;
  return (
    <Page title={t(tab.title)}>
      <ProblemNote problem={problemOf(error)}>
        <Button onClick={retry}>{t('Try again', '再試行')}</Button>
      </ProblemNote>
    </Page>
  );
}

export function App(): JSX.Element {
  const [id] = useStore(route).split('/');
  const tabs = allTabs();
  const tab = tabs.find((candidate) => candidate.id === id) ?? tabs[0]!;
  return (
    <div class="app">
      <SideBar current={tab} />
      <main>
        <div id="view" role="tabpanel" aria-labelledby={`tab-${tab.id}`}>
          <EngineGate>
            <TabView key={tab.id} tab={tab} />
          </EngineGate>
        </div>
        <Confirmation />
        <Toast />
      </main>
    </div>
  );
}
