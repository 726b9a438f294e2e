const linesOf = (patterns: string): string[] => patterns.split(/\r?\n/);

/** Repeats in `edited` what was changed elsewhere, from `basedOn` to `current`, while the user was editing. */
export function mergePatterns(basedOn: string, edited: string, current: string): string {
  if (current === basedOn) return edited;
  const [before, now] = [new Set(linesOf(basedOn)), new Set(linesOf(current))];
  const kept = linesOf(edited.replace(/\r?\n$/, '')).filter(
    (line) => line === '' || now.has(line) || !before.has(line),
  );
  const arrived = [...now].filter((line) => line !== '' && !before.has(line) && !kept.includes(line));
  return [...kept, ...arrived].map((line) => `${line}\n`).join('');
}
