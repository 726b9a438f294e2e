const LONGEST_NAME = 32;

/** Letter case does not count, as a name ends up in file names. */
export function isNameTaken(name: string, others: readonly string[]): boolean {
  const folded = (each: string): string => each.trim().normalize('NFC').toLowerCase();
  return others.some((other) => folded(other) === folded(name));
}

/** `laptop-2` for a second `laptop`. */
export function freeNameLike(name: string, others: readonly string[]): string {
  for (let number = 2; ; number++) {
    const suffix = `-${number}`;
    const candidate = [...name.trim()].slice(0, LONGEST_NAME - suffix.length).join('') + suffix;
    if (!isNameTaken(candidate, others)) return candidate;
  }
}
