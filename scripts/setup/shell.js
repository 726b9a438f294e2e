import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

export const PROJECT = join(import.meta.dirname, '../..');
const LINES_OF_A_FAILURE = 30;

// Set-up talks on stderr, as stdout may be another command's result (`npm pack --json`).

export function say(words) {
  process.stderr.write(`SYNCBOX: ${words}\n`);
}

export function fail(words) {
  say(words);
  process.exit(1);
}

/** Runs a program in view of the user, and says whether it succeeded. */
export function run([program, ...args], options = {}) {
  return spawnSync(program, args, { cwd: PROJECT, stdio: ['inherit', 2, 2], ...options }).status === 0;
}

/** Runs a program out of view, and says whether it succeeded. If it did not, the end of its output is shown. */
export function runQuietly([program, ...args], options = {}) {
  const { status, stdout, stderr, error } = spawnSync(program, args, {
    cwd: PROJECT,
    stdio: ['inherit', 'pipe', 'pipe'],
    encoding: 'utf8',
    maxBuffer: Infinity,
    ...options,
  });
  if (status === 0) return true;
  const lines = [stdout, stderr, error?.message].filter(Boolean).join('\n').trim().split('\n');
  process.stderr.write(`${lines.slice(-LINES_OF_A_FAILURE).join('\n')}\n`);
  return false;
}

/** Looks on the PATH, and in the sbin folders that an ordinary user's PATH lacks. */
export function locate(program) {
  return [...process.env.PATH.split(delimiter), '/usr/sbin', '/sbin', '/usr/local/sbin']
    .map((folder) => join(folder, program))
    .find((path) => existsSync(path));
}
