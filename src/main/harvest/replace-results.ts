import { existsSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { flush, PRIVATE_FOLDER } from './files.ts';
import { finalName, freshRoot, OWN_FOLDER, ownFile, resultNames, stepName } from './folder-names.ts';
import { removeStepsAfter } from './job-folder.ts';
import { loadState } from './saved-state.ts';

/** A fresh reading that is whole. From the rename to this name on, its files only have to be moved. */
const wholeRoot = (root: string): string => ownFile(root, 'whole');

/** Puts the results of a whole fresh reading in the place of the old. */
export async function replaceResults(root: string): Promise<void> {
  renameSync(freshRoot(root), wholeRoot(root));
  await flush(join(root, OWN_FOLDER));
  await finishReplacing(root);
}

/** Every step can be done twice, and the state moves last, so the next run finishes what a kill cut short. */
export async function finishReplacing(root: string): Promise<void> {
  const whole = wholeRoot(root);
  if (existsSync(ownFile(whole, 'state'))) {
    const old = loadState(ownFile(root, 'state')).record;
    const { format, steps } = loadState(ownFile(whole, 'state')).record;
    mkdirSync(join(root, 'steps'), { recursive: true, mode: PRIVATE_FOLDER });
    const names = [...resultNames(format), ...steps.map((_, at) => stepName(format, at + 1)), join(OWN_FOLDER, 'keys')];
    for (const name of names) if (existsSync(join(whole, name))) renameSync(join(whole, name), join(root, name));
    removeStepsAfter(root, old.format, old.format === format ? steps.length : 0);
    if (old.format !== format) rmSync(join(root, finalName(old.format)), { force: true });
    await Promise.all([root, join(root, 'steps')].map(flush));
    renameSync(ownFile(whole, 'state'), ownFile(root, 'state'));
  }
  rmSync(whole, { recursive: true, force: true });
}
