import Store from 'electron-store';
import type { Preferences } from '../../shared/desktop.ts';
import type { Language } from '../../shared/text.ts';

interface Stored extends Omit<Preferences, 'startAtLogin'> {
  version: number;
  windowSize: { width: number; height: number };
  /** The engine's setting as last seen, for the time before it answers. */
  language: Language | 'system';
  /** The engine that this app started, and so ends when it quits, even if the app was restarted in between. */
  enginePid: number;
  /** Whether the user has been told that closing the window does not quit. */
  closeExplained: boolean;
}

export type PreferenceStore = Store<Stored>;

export function openPreferences(): PreferenceStore {
  return new Store<Stored>({
    name: 'preferences',
    configFileMode: 0o600,
    clearInvalidConfig: true,
    deserialize: (json) => JSON.parse(json.trim()),
    defaults: {
      version: 1,
      notifications: 'normal',
      theme: 'system',
      windowSize: { width: 880, height: 620 },
      language: 'system',
      enginePid: 0,
      closeExplained: false,
    },
  });
}
