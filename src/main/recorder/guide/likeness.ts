function pairsOf(name: string): Set<string> {
  const padded = ` ${name} `;
  return new Set(Array.from({ length: padded.length - 1 }, (_, at) => padded.slice(at, at + 2)));
}

/** Finds the items whose names look like a given one, by the pairs of letters that they share (Dice's coefficient). */
export class Likeness<Item> {
  private readonly holders = new Map<string, number[]>();
  private readonly sizes: number[];

  /** Names are folded, and have no spaces. */
  constructor(
    private readonly items: Item[],
    nameOfItem: (item: Item) => string,
  ) {
    this.sizes = items.map((item, index) => {
      const pairs = pairsOf(nameOfItem(item));
      for (const pair of pairs) (this.holders.get(pair) ?? this.holders.set(pair, []).get(pair)!).push(index);
      return pairs.size;
    });
  }

  /** Those that are at least so much like one of the names, from 0 to 1, the likest first. */
  like(names: string[], least: number): Item[] {
    const found = new Map<number, number>();
    for (const pairs of names.map(pairsOf)) {
      const shared = new Uint16Array(this.items.length);
      for (const pair of pairs) for (const index of this.holders.get(pair) ?? []) shared[index]!++;
      shared.forEach((count, index) => {
        const likeness = (2 * count) / (pairs.size + this.sizes[index]!);
        if (likeness >= least) found.set(index, Math.max(likeness, found.get(index) ?? 0));
      });
    }
    return [...found].sort((a, b) => b[1] - a[1] || a[0] - b[0]).map(([index]) => this.items[index]!);
  }
}
