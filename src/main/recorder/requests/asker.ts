import type { Language, Text } from '../../../shared/text.ts';
import { hasJapanese } from '../guide/fold.ts';

/** Acts on a phrase that came by `way`, notifies the user, and returns the answer, which may be why it could not. */
export type Ask = (phrase: string, way: string) => Text;

/** A written request is answered in its own language. */
export function languageOf(phrase: string): Language {
  return hasJapanese(phrase) ? 'ja' : 'en';
}
