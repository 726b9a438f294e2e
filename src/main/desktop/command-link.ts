import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { ProblemError } from '../../shared/problem.ts';
import { commandTaken } from '../../shared/texts/desktop.ts';

const HEADER = '#!/bin/sh\n# Written by the SYNCBOX app.\n';

const quoted = (word: string): string => `'${word.replaceAll("'", `'\\''`)}'`;

/** Writes a `syncbox` command that runs this app's CLI, and returns its path. Another program of that name stays. */
export function installCommand(cli: string): string {
  const path = join(homedir(), '.local', 'bin', 'syncbox');
  if (existsSync(path) && !readFileSync(path, 'utf8').startsWith(HEADER)) throw new ProblemError(commandTaken(path));
  const command = process.env.APPIMAGE
    ? `exec ${quoted(process.env.APPIMAGE)} --cli`
    : `ELECTRON_RUN_AS_NODE=1 exec ${quoted(process.execPath)} ${quoted(cli)}`;
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, `${HEADER}${command} "$@"\n`, { mode: 0o755 });
  return path;
}
