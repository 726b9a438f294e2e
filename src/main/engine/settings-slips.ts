import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { type Settings, settingsSchema } from '../../shared/settings/index.ts';

const MOST_TYPOS = 3;

/** How many letters must be added, removed or replaced to turn one word into the other. */
function editDistance(one: string, other: string): number {
  let row = Array.from({ length: other.length + 1 }, (_, index) => index);
  for (const [index, letter] of one.split('').entries()) {
    const next = [index + 1];
    for (let at = 0; at < other.length; at++)
      next.push(Math.min(next[at]! + 1, row[at + 1]! + 1, row[at]! + Number(letter !== other[at])));
    row = next;
  }
  return row.at(-1)!;
}

/** The setting that a misspelt name most likely stands for. */
export function nearestSetting(typed: string): string | undefined {
  const distanceTo = (key: string): number =>
    Math.min(...[key, key.replace(/^\w+\./, '')].map((name) => editDistance(typed.toLowerCase(), name.toLowerCase())));
  return Object.keys(settingsSchema.shape)
    .filter((key) => distanceTo(key) <= Math.min(MOST_TYPOS, typed.length / 3))
    .sort((one, other) => distanceTo(one) - distanceTo(other))[0];
}

/** Left-out "folders" such as `*.mp4`. A folder that really has such a name is not among them. */
export function patternsAmong(folders: string[], settings: Settings): string[] {
  return folders.filter((folder) => folder.includes('*') && !existsSync(join(settings['sync.folder'] || '/', folder)));
}
