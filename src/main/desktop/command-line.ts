import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { ProblemError } from '../../shared/problem.ts';
import { commandTaken } from '../../shared/texts/desktop.ts';
import { bundledFile } from '../platform/bundled.ts';

/** The built CLI, which this app's own program runs as Node. It lies outside the app's archive. */
export const CLI = bundledFile('cli').replace('/app.asar/', '/app.asar.unpacked/');
export const CLI_FLAG = '--cli';

const HEADER = '#!/bin/sh\n# Written by the SYNCBOX app.\n';

const quoted = (word: string): string => `'${word.replaceAll("'", `'\\''`)}'`;

/** Writes a `syncbox` command that runs this app's CLI, and returns its path. Another program of that name stays. */
export function installCommand(): string {
  const path = join(homedir(), '.local', 'bin', 'syncbox');
  if (existsSync(path) && !readFileSync(path, 'utf8').startsWith(HEADER)) throw new ProblemError(commandTaken(path));
  const command = process.env.APPIMAGE
    ? `exec ${quoted(process.env.APPIMAGE)} ${CLI_FLAG}`
    : `ELECTRON_RUN_AS_NODE=1 exec ${quoted(process.execPath)} ${quoted(CLI)}`;
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, `${HEADER}${command} "$@"\n`, { mode: 0o755 });
  return path;
}

/** An AppImage has one way in, so the app passes on what follows `--cli`. Returns the exit status. */
export function runCommandLine(): number {
  const args = process.argv.slice(process.argv.indexOf(CLI_FLAG) + 1);
  const env = { ...process.env, ELECTRON_RUN_AS_NODE: '1' };
  return spawnSync(process.execPath, [CLI, ...args], { env, stdio: 'inherit' }).status ?? 1;
}
