export type Language = 'en' | 'ja';

/** Wording in every language. It travels whole, so each client shows its own user's language. */
export type Text = Record<Language, string>;

export function text(en: string, ja: string): Text {
  return { en, ja };
}

/** For words that are not ours to translate: a file name, another program's output. */
export function verbatim(words: string): Text {
  return { en: words, ja: words };
}

export function chooseLanguage(setting: Language | 'system', locale: string): Language {
  if (setting !== 'system') return setting;
  return /^ja(?![a-z])/i.test(locale) ? 'ja' : 'en';
}

/** `toLocaleString` would first load locale data, which takes 15 ms and some megabytes. */
export const grouped = (count: number): string => String(Math.round(count)).replace(/\B(?=(\d{3})+$)/g, ',');

/** "1 file", "1,200 files". */
export function counted(count: number, singular: string, plural = `${singular}s`): string {
  return `${grouped(count)} ${count === 1 ? singular : plural}`;
}

export function formatBytes(bytes: number): string {
  const units = ['B', 'KB', 'MB', 'GB', 'TB'];
  const power = Math.min(units.length - 1, Math.floor(Math.log10(Math.max(bytes, 1)) / 3));
  const amount = bytes / 1000 ** power;
  return `${amount.toFixed(power > 0 && amount < 100 ? 1 : 0)} ${units[power]}`;
}
