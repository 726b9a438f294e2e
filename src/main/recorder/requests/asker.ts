import type { Language, Text } from '../../../shared/text.ts';

/** Acts on a phrase that came by `way`, notifies the user, and returns the answer, which may be why it could not. */
export type Ask = (phrase: string, way: string) => Text;

/** A written request is answered in its own language. */
export function languageOf(phrase: string): Language {
  return /[\u3040-\u30ff\u4e00-\u9fff\uff66-\uff9f]/.test(phrase) ? 'ja' : 'en';
}
