import * as z from 'zod';
import type { Events, methods } from './control/index.ts';
import { type ResultOf, takes } from './control/method.ts';
import type { Problem } from './problem.ts';
import type { Language } from './text.ts';

/** What belongs to the tray app rather than to the engine. */
export const preferencesSchema = z.object({
  notifications: z.enum(['all', 'normal', 'problems', 'none']),
  theme: z.enum(['system', 'light', 'dark']),
  startAtLogin: z.boolean(),
});

export type Preferences = z.infer<typeof preferencesSchema>;

export interface EngineState {
  /** `stopped` was asked for, as by `syncbox stop`; `failed` is followed by another try. */
  phase: 'starting' | 'running' | 'stopped' | 'failed';
  problem?: Problem;
}

export interface DesktopState {
  language: Language;
  engine: EngineState;
  preferences: Preferences;
  version: string;
  userHome: string;
  computerName: string;
}

const nothing = z.object({});
const absolutePath = z.string().startsWith('/');

/** The calls that the window can make besides the engine's. */
export const desktopMethods = {
  'desktop.state': takes(nothing).returns<DesktopState>(),
  'desktop.setPreferences': takes(preferencesSchema.partial()).returns<void>(),
  /** Shows the system's file dialog. No answer means that the user cancelled. */
  'desktop.pick': takes(z.object({ kind: z.enum(['file', 'folder']), near: z.string().optional() })).returns<
    string | undefined
  >(),
  /** Shows a file in the file manager; one that is gone, by the nearest folder that is left. */
  'desktop.reveal': takes(z.object({ path: absolutePath })).returns<void>(),
  /** Opens a folder in the file manager. Anything else is revealed, never run. */
  'desktop.openFolder': takes(z.object({ path: absolutePath })).returns<void>(),
  /** Opens a reservation's recording in the system's video player. */
  'desktop.playRecording': takes(z.object({ id: z.int() })).returns<void>(),
  'desktop.copy': takes(z.object({ text: z.string() })).returns<void>(),
  'desktop.startEngine': takes(nothing).returns<void>(),
  /** Puts the `syncbox` command in ~/.local/bin. */
  'desktop.installCommand': takes(nothing).returns<{ path: string }>(),
  'desktop.quit': takes(nothing).returns<void>(),
};

export interface DesktopEvents {
  'desktop.state': DesktopState;
  'desktop.showTab': string;
}

type WindowMethods = typeof methods & typeof desktopMethods;
export type CallName = keyof WindowMethods;
export type CallParams<Name extends CallName> = z.input<WindowMethods[Name]['params']>;
export type CallResult<Name extends CallName> = ResultOf<WindowMethods[Name]>;
export type WindowEvents = Events & DesktopEvents;

/** An error loses its fields on the way into a page, so a failure travels as a value. */
export type Reply = { result: unknown } | { problem: Problem };

/** All that the preload script gives the page, as `window.syncbox`. */
export interface Bridge {
  /** Answers with a `Reply` as JSON, which crosses into the page much faster than a large object does. */
  call(name: CallName, params: unknown): Promise<string>;
  /** Asks for events of this name, which arrive at the listener of `onEvents` in batches. */
  subscribe(name: keyof WindowEvents): void;
  onEvents(listener: (events: [name: keyof WindowEvents, payload: unknown][]) => void): void;
}
