import { randomBytes } from 'node:crypto';
import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { ProblemError } from '../../shared/problem.ts';
import * as texts from '../../shared/texts/sync-safety.ts';
import { quote } from './quote.ts';
import type { Server } from './server.ts';
import { Throttle } from './throttle.ts';

/** More than a pipe holds, which is where a broken relay first shows. */
const TRIAL_BYTES = 200_000;
const TRIAL_TIMEOUT_MS = 20_000;

/** What sync needs of the server, tried on a file of its own. It prints the step that failed. */
const STEPS = `
  try() { "$@" >/dev/null || { echo "$1"; return 1; }; }
  store=$PWD && mkdir -p staging kept && try preserve ./sent kept/sent && try mv -f kept/sent ./back &&
  try set_mtime 2020-01-01T00:00:00.000000Z 202001010000.00 ./back && try flush ./back &&
  try describe ./back && try find . -xdev -maxdepth 1 -cmin -5 && try tail -c +2 ./back && try awk 'BEGIN { exit }' &&
  try xargs -0 true && try report_space . && try report_clock && try digest_many ./back`;

/**
 * Sends a file to the server, handles it there as a commit would, and fetches it again. Nothing stays behind.
 * `scratch` is a folder on this computer.
 */
export async function tryTransfer(server: Server, scratch: string): Promise<void> {
  const here = await mkdtemp(join(scratch, 'trial-'));
  const there = `${server.facts.anchor}/.syncbox-trial-${randomBytes(6).toString('hex')}`;
  const content = randomBytes(TRIAL_BYTES);
  const transfer = async (direction: 'up' | 'down', path: string): Promise<void> => {
    const job = { direction, localFolder: here, serverFolder: there, paths: [path], bases: [], onBytes: () => {} };
    const cancel = AbortSignal.timeout(TRIAL_TIMEOUT_MS);
    const { outcome, errors } = await server.rsync({ ...job, throttle: new Throttle(() => 0), cancel });
    if (outcome !== 'whole')
      throw new ProblemError(texts.trialFailed('rsync', cancel.aborted ? 'it stood still' : errors));
  };
  try {
    await writeFile(join(here, 'sent'), content);
    await transfer('up', 'sent');
    const { status, output, errors } = await server.run(`(cd ${quote(there)} || exit ${STEPS})`);
    if (status !== 0) throw new ProblemError(texts.trialFailed(output.toString().trim() || 'sh', errors));
    await transfer('down', 'back');
    const returned = await readFile(join(here, 'back')).catch(() => Buffer.alloc(0));
    if (!returned.equals(content)) throw new ProblemError(texts.trialFailed('rsync', 'the file came back changed'));
  } finally {
    await rm(here, { recursive: true, force: true });
    if (!server.link.signal.aborted) await server.run(`rm -rf ${quote(there)}`);
  }
}
