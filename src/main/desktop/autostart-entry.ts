import { homedir } from 'node:os';
import { join } from 'node:path';

export const HIDDEN_FLAG = '--hidden';

export function autostartFile(): string {
  return join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'autostart', 'syncbox.desktop');
}

/** The Desktop Entry Specification quotes an argument, and then escapes the whole value once more. */
function quoted(argument: string): string {
  if (/^[\w/.-]+$/.test(argument)) return argument;
  return `"${argument.replace(/["`$\\]/g, '\\$&')}"`
    .replaceAll('\\', '\\\\')
    .replaceAll('\n', '\\n')
    .replaceAll('%', '%%');
}

export function autostartEntry(command: string[]): string {
  const exec = [...command, HIDDEN_FLAG].map(quoted).join(' ');
  return `[Desktop Entry]\nType=Application\nName=SYNCBOX\nIcon=syncbox\nExec=${exec}\nTerminal=false\n`;
}
