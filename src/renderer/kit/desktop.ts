import type { DesktopState } from '../../shared/desktop.ts';
import type { Language, Text } from '../../shared/text.ts';
import { call, on } from './engine.ts';
import { Store, useStore } from './store.ts';
import { showTab } from './tab.ts';

// Nothing renders before `loadDesktopState` has filled it.
const desktop = new Store(undefined as unknown as DesktopState);

export async function loadDesktopState(): Promise<void> {
  desktop.subscribe(({ language }) => (document.documentElement.lang = language));
  on('desktop.state', (state) => desktop.set(state));
  on('desktop.showTab', showTab);
  desktop.set(await call('desktop.state', {}));
}

export function useDesktop(): DesktopState {
  return useStore(desktop);
}

export function useLanguage(): Language {
  return useDesktop().language;
}

export interface Translate {
  (words: Text): string;
  (en: string, ja: string): string;
}

/** `const t = useText()`, then `t(problem.title)` or `t('Save', '保存')`. */
export function useText(): Translate {
  const language = useLanguage();
  return (words: Text | string, ja?: string) => (typeof words === 'string' ? { en: words, ja: ja! } : words)[language];
}

export const reveal = (path: string): Promise<void> => call('desktop.reveal', { path });
export const openFolder = (path: string): Promise<void> => call('desktop.openFolder', { path });
export const pickPath = (kind: 'file' | 'folder', near?: string): Promise<string | undefined> =>
  call('desktop.pick', { kind, near });

/** Returns a function that writes the user's home folder as `~`. */
export function useTilde(): (path: string) => string {
  const { userHome } = useDesktop();
  return (path) => (path.startsWith(`${userHome}/`) ? `~${path.slice(userHome.length)}` : path);
}
