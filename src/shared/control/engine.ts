import * as z from 'zod';
import type { LogLine } from '../log-line.ts';
import type { Notice } from '../notice.ts';
import type { Problem } from '../problem.ts';
import type { Settings } from '../settings/index.ts';
import { takes } from './method.ts';

export const engineMethods = {
  'engine.info': takes(z.object({})).returns<{ pid: number; version: string; home: string; resident: boolean }>(),
  'engine.stop': takes(z.object({})).returns<void>(),
  /** The computer woke or its network changed: reconnect, rescan, look at the clock. */
  'engine.wake': takes(z.object({})).returns<void>(),
  /** Secrets come back masked. */
  'settings.get': takes(z.object({})).returns<Settings>(),
  /** `value` is of the setting's type, or text as typed on a command line. */
  'settings.set': takes(z.object({ key: z.string(), value: z.unknown() })).returns<Settings>(),
  /** What the stored settings hold that has no effect, such as a misspelt name. */
  'settings.slips': takes(z.object({})).returns<Problem[]>(),
  /** Refuses a folder that cannot stand in for a server: `relative-server-folder`, or `own-server`. */
  'setup.checkTrial': takes(z.object({ server: z.string(), folder: z.string() })).returns<void>(),
  /** Makes this device's own key, unless it has one, for the user to authorise on the server. */
  'setup.makeKey': takes(z.object({})).returns<{ identity: string }>(),
  /** Hangs up the logins of `sync.probe` and `sync.installKey` that are under way. They fail with `cancelled`. */
  'setup.cancel': takes(z.object({})).returns<void>(),
  /** The newest lines, oldest first. */
  'log.tail': takes(z.object({ limit: z.int().min(1).max(100_000) })).returns<LogLine[]>(),
};

export interface EngineEvents {
  notice: Notice;
  log: LogLine;
  settings: Settings;
}
