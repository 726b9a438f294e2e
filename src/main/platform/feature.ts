import type { Events } from '../../shared/control/index.ts';
import type { Handlers, Method } from '../../shared/control/method.ts';
import type { Settings } from '../../shared/settings/index.ts';
import type { Text } from '../../shared/text.ts';
import type { Home } from './home.ts';

/** A plain string is for words that are not ours to translate, such as another program's output. */
export type Log = Record<'debug' | 'info' | 'warn' | 'error', (message: Text | string) => void>;

export interface SettingsAccess {
  readonly current: Settings;
  update(changes: Partial<Settings>): void;
  /** Returns the function that unsubscribes. */
  onChange(listener: (now: Settings, before: Settings) => void): () => void;
}

/** All that the engine gives a feature. */
export interface FeatureContext {
  home: Home;
  settings: SettingsAccess;
  log: Log;
  /** False when one CLI command runs the feature in its own process; several of those may run at once. */
  resident: boolean;
  emit<Name extends keyof Events>(name: Name, payload: Events[Name]): void;
}

export interface Feature<Methods extends Record<string, Method> = Record<string, Method>> {
  handlers: Handlers<Methods>;
  /** Begins background work. Called only in a resident engine. */
  start?(): void | Promise<void>;
  /** The computer woke, or its network changed. */
  wake?(): void;
  stop(): void | Promise<void>;
}
