import type { LucideIcon } from 'lucide-preact';
import type { ComponentType } from 'preact';
import type { Text } from '../../shared/text.ts';
import { Store, useStore } from './store.ts';

/** The default export of `src/renderer/NAME/tab.tsx`. The build finds it; nothing else needs to name it. */
export interface Tab {
  /** The name that notices and `showTab` use. */
  id: string;
  title: Text;
  icon: LucideIcon;
  /** Place in the side bar: Activity 10, History 20, Recorder 30, Harvest 40, Logs 80, Settings 90. */
  order: number;
  /** Shown only while the engine runs, and made anew when it restarts. */
  View: ComponentType;
  /** `Section`s that the Settings tab shows under this tab's title. */
  Settings?: ComponentType;
}

export const route = new Store(location.hash.slice(1) || 'activity');

/** `settings/NAME` leads to the settings of the tab NAME. */
export function showTab(id: string): void {
  route.set(id);
}

/** The part after the slash in what `showTab` was last given. */
export function useSubview(): string | undefined {
  return useStore(route).split('/')[1];
}
