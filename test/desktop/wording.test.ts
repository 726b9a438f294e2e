import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { PROJECT } from '../support/desktop-app.ts';

const FILES = ['connection', 'desktop', 'engine', 'settings', 'harvest-advice', 'harvest-folder', 'harvest-problems'];
const COMMAND = /\bsyncbox [a-z]|(?<![\w-])--[a-z]/;
/** Serves as a name, a list and a `Text` alike. */
const ANY_VALUE = Object.assign(['x'], { en: 'x', ja: 'x', replace: () => 'x' });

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
