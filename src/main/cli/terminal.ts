import type { Problem } from '../../shared/problem.ts';
import { chooseLanguage, type Language, type Text } from '../../shared/text.ts';

export const EXIT = { failed: 1, badInput: 2, itemsLeft: 3 } as const;

const locale = process.env.LC_ALL || process.env.LC_MESSAGES || process.env.LANG || '';
let language = chooseLanguage('system', locale);

export function useLanguage(setting: Language | 'system'): void {
  language = chooseLanguage(setting, locale);
}

export function translate(words: Text): string {
  return words[language];
}

/** File names, titles and keys may hold escape sequences, which a terminal would obey. */
export function printable(words: string): string {
  return words.replace(/[^\P{Cc}\n\t]/gu, (control) => `\\x${control.charCodeAt(0).toString(16).padStart(2, '0')}`);
}

export function print(words: Text | string): void {
  process.stdout.write(`${printable(typeof words === 'string' ? words : translate(words))}\n`);
}

export function printJson(value: unknown): void {
  process.stdout.write(`${JSON.stringify(value)}\n`);
}

export function warn(words: Text): void {
  process.stderr.write(`${printable(translate(words))}\n`);
}

/** The remedy as a user of the command line should read it. */
export function remedyOf({ remedy, commandRemedy }: Pick<Problem, 'remedy' | 'commandRemedy'>): string {
  return translate(commandRemedy ?? remedy);
}

export function printProblem(problem: Problem): void {
  process.stderr.write(`${printable(translate(problem.title))}\n  ${printable(remedyOf(problem))}\n`);
}
