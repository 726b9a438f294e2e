import { z } from 'zod';
import type { Notice } from '../notice.ts';
import type { Settings } from '../settings/index.ts';
import { type Text, text } from '../text.ts';
import { takes } from './method.ts';

export interface LogLine {
  time: string;
  level: 'debug' | 'info' | 'warn' | 'error';
  feature: string;
  /** In English. */
  message: string;
  /** The message in Japanese. Version 0.1.0 wrote none, and other programs' words have none. */
  ja?: string;
}

export const logText = ({ message, ja }: LogLine): Text => text(message, ja ?? message);

export const engineMethods = {
  'engine.info': takes(z.object({})).returns<{ pid: number; version: string; home: string; resident: boolean }>(),
  'engine.stop': takes(z.object({})).returns<void>(),
  /** The computer woke or its network changed: reconnect, rescan, look at the clock. */
  'engine.wake': takes(z.object({})).returns<void>(),
  /** Secrets come back masked. */
  'settings.get': takes(z.object({})).returns<Settings>(),
  /** `value` is of the setting's type, or text as typed on a command line. */
  'settings.set': takes(z.object({ key: z.string(), value: z.unknown() })).returns<Settings>(),
  /** The newest lines, oldest first. */
  'log.tail': takes(z.object({ limit: z.int().min(1).max(100_000) })).returns<LogLine[]>(),
};

export interface EngineEvents {
  notice: Notice;
  log: LogLine;
  settings: Settings;
}
