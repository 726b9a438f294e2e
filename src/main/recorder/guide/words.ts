import { foldToUnits, stringOf } from './fold.ts';

/** A text in which folded words are looked for. A Latin word counts only whole; a Japanese one, anywhere. */
export class Words {
  readonly folded: string;
  private readonly edges: Uint8Array;

  constructor(text: string) {
    const { units, edges } = foldToUnits(text);
    this.folded = stringOf(units);
    this.edges = edges.slice(0, units.length + 1);
  }

  holds(word: string): boolean {
    return this.find(word, 0) >= 0;
  }

  /** Other words may come between them. */
  holdsInOrder(words: string[]): boolean {
    let from = 0;
    return words.every((word) => {
      const at = this.find(word, from);
      from = at + word.length;
      return at >= 0;
    });
  }

  /** One straight after the other. */
  holdsTogether([first, ...rest]: string[]): boolean {
    if (first === undefined) return false;
    for (let at = this.find(first, 0); at >= 0; at = this.find(first, at + 1)) {
      let end = at + first.length;
      const follows = (word: string): boolean => {
        const start = this.folded[end] === ' ' ? end + 1 : end;
        end = start + word.length;
        return this.folded.startsWith(word, start) && this.edges[end] === 1;
      };
      if (rest.every(follows)) return true;
    }
    return false;
  }

  private find(word: string, from: number): number {
    let at = this.folded.indexOf(word, from);
    while (at >= 0 && !(this.edges[at] && this.edges[at + word.length])) at = this.folded.indexOf(word, at + 1);
    return at;
  }
}
