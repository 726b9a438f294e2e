export const ROW_HEIGHT = 52;

const names = new Intl.Collator(undefined, { numeric: true });
const folded = (words: string): string => words.normalize('NFKC').toLowerCase();

export const byName = (one: { path: string }, other: { path: string }): number => names.compare(one.path, other.path);

export function matching<T>(items: T[], filter: string, wordsOf: (item: T) => string): T[] {
  const wanted = folded(filter).trim();
  return wanted ? items.filter((item) => folded(wordsOf(item)).includes(wanted)) : items;
}
