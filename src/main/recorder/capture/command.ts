import { PLACEHOLDER } from '../../../shared/settings/recorder-command.ts';
import { expandTilde } from '../../platform/home.ts';
import type { ReservationRow } from '../store.ts';
import { iso } from '../time.ts';

/** An app started from the macOS Finder lacks Homebrew's folders. */
export const PROGRAM_PATH = `${process.env.PATH ?? '/usr/bin:/bin'}:/usr/local/bin:/opt/homebrew/bin`;

export function programEnvironment(): NodeJS.ProcessEnv {
  return { ...process.env, PATH: PROGRAM_PATH, ELECTRON_RUN_AS_NODE: undefined };
}

export function programmeValues({ title, channel, start, stop, shift }: ReservationRow): Record<string, string> {
  return {
    title,
    channel: channel.physical ?? channel.key,
    channelName: channel.names[0]!,
    service: String(channel.service ?? ''),
    start: iso(start + shift),
    stop: iso(stop + shift),
  };
}

/** Each word stays one argument, and a guide's text cannot turn it into an option. */
export function fillCommand(words: string[], values: Record<string, string>): string[] {
  return words.map((word) => {
    const filled = expandTilde(word).replace(PLACEHOLDER, (_all, name: string) => values[name] ?? '');
    return (word.startsWith('{') ? filled.replace(/^-/, '－') : filled).replaceAll('\0', '');
  });
}
