import type { JSX } from 'preact';
import { showTab, type Tab, useSettings, useText } from '../kit/index.ts';
import { routeTo } from '../setup/open-draft.ts';
import { Logo } from './logo.tsx';
import { SideStatus } from './side-status.tsx';
import { allTabs } from './tabs.ts';

export function SideBar({ current }: { current: Tab }): JSX.Element {
  const t = useText();
  const tabs = allTabs();
  const settings = useSettings();
  const open = (id: string): void => showTab(routeTo(id, settings));
  const onKeyDown = (event: KeyboardEvent): void => {
    const index = tabs.indexOf(current);
    const target = { ArrowDown: index + 1, ArrowUp: index - 1, Home: 0, End: -1 }[event.key];
    if (target === undefined) return;
    const { id } = tabs.at(target % tabs.length)!;
    open(id);
    document.getElementById(`tab-${id}`)!.focus();
  };
  return (
    <nav class="side-bar">
      <div class="brand inline">
        <Logo size={26} />
        SYNCBOX
      </div>
      <div class="grow" role="tablist" aria-orientation="vertical" onKeyDown={onKeyDown}>
        {tabs.map((tab) => (
          <button
            id={`tab-${tab.id}`}
            role="tab"
            aria-selected={tab === current}
            aria-controls="view"
            tabIndex={tab === current ? 0 : -1}
            onClick={() => open(tab.id)}
          >
            <tab.icon />
            {t(tab.title)}
          </button>
        ))}
      </div>
      <SideStatus />
    </nav>
  );
}
