import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import * as notices from '../../src/shared/texts/sync-notices.ts';
import { transferFailed } from '../../src/shared/texts/sync.ts';
import { PROJECT } from '../support/desktop-app.ts';

const FILES = [
  'connection',
  'desktop',
  'engine',
  'settings',
  'sync-files',
  'sync-folder',
  'sync-requests',
  'sync-safety',
  'harvest-advice',
  'harvest-folder',
  'harvest-problems',
];
const COMMAND = /\bsyncbox [a-z]|(?<![\w-])--[a-z]/;
/** Serves as a name, a list and a `Text` alike. */
const ANY_VALUE = Object.assign(['x'], { en: 'x', ja: 'x', replace: () => 'x', split: () => ['x'] });

test.each(FILES)('the problems in texts/%s.ts give commands only on the command line', async (name) => {
  const texts = await import(`../../src/shared/texts/${name}.ts`);
  const source = readFileSync(join(PROJECT, `src/shared/texts/${name}.ts`), 'utf8');
  const makers = [...source.matchAll(/^export const (\w+) = \([^)]*\): Problem =>/gm)].map(([, maker]) => maker);
  expect(makers).not.toEqual([]);
  for (const maker of makers) {
    const { title, remedy } = texts[maker](ANY_VALUE, ANY_VALUE, ANY_VALUE);
    expect([maker, title.en, title.ja, remedy.en, remedy.ja].join('\n')).not.toMatch(COMMAND);
  }
});

test("sync's notices, and a failed transfer, give no commands", () => {
  const failed = transferFailed('x', 'server', 'x');
  const change = { title: failed.title, remedy: failed.remedy, path: 'x', direction: 'up', change: 'added' };
  const makers = Object.values(notices).filter((maker) => typeof maker === 'function') as ((
    ...args: any[]
  ) => unknown)[];
  expect(JSON.stringify([failed.remedy, makers.map((maker) => maker(change, change))])).not.toMatch(COMMAND);
});
