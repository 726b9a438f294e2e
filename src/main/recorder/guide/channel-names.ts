import { nameOf, wordsOf } from './fold.ts';
import type { Guide } from './guide.ts';
import { Words } from './words.ts';

export interface NamedChannels {
  /** Some channel has this very name. If none does, every channel whose name holds its words is meant. */
  exact: boolean;
  /** Some channel of the guide is meant. */
  known: boolean;
  includes(names: string[]): boolean;
}

/** The channels that a user means by a name: "BBC One" alone, but by "NHK" all of NHK's. */
export function channelsNamed(guide: Guide, typed: string): NamedChannels {
  const name = nameOf(typed);
  // "NHK総合" is meant to find "NHK東京 総合".
  const words = wordsOf(typed).flatMap((word) => word.match(/[ -\u2fff]+|[^ -\u2fff]+/g) ?? []);
  const isCalled = (names: string[]): boolean => names.some((other) => nameOf(other) === name);
  const holdsWords = (names: string[]): boolean => names.some((other) => new Words(other).holdsInOrder(words));
  const all = name ? guide.channelNames() : [];
  const exact = all.some(isCalled);
  return { exact, known: exact || all.some(holdsWords), includes: exact ? isCalled : holdsWords };
}
