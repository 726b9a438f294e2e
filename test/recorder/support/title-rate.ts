import { nameOf } from '../../../src/main/recorder/guide/fold.ts';
import type { Control } from '../../../src/shared/control/index.ts';

/** The real guides, each with a time before its first programme. */
export const REAL_GUIDES = {
  'uk-freeview.xml': '2023-04-16T00:00Z',
  'jp-jcom.xml': '2025-01-25T00:00Z',
  'jp-tver.xml': '2026-08-14T00:00Z',
};

/**
 * Whether a title is the wanted one after a label ("New:", "[4K]") or before an episode's number or name. Written apart
 * from the recorder's own matching, which it judges.
 */
function isSameShow(title: string, wanted: string) {
  const plain = (words: string) => words.normalize('NFKC').replace(/\[[^\]]*\]|^(New:|LIVE!)/g, '');
  const characters = [...plain(title)];
  return characters.some((_, index) => {
    const [name, rest] = [characters.slice(0, index + 1).join(''), characters.slice(index + 1).join('')];
    return nameOf(name) === nameOf(plain(wanted)) && /^[\s,]*($|#|第\d|[▼▽★◆「【])/.test(rest);
  });
}

/**
 * Asks for every `step`th distinct title of the loaded guide, and lists what went wrong: `once` booked another title or
 * none, `every` another show or none. `variants` booked the same show under a longer title. Titles that differ only in
 * case, width, punctuation or marks count as one.
 */
export async function titleMisses(engine: Control, step = 1) {
  const all = await engine.call('recorder.programmes', {});
  const titles = [...new Set(all.map(({ title }) => title))].filter((_, index) => index % step === 0);
  const bookedBy = (phrase: string) =>
    engine.call('recorder.reserve', { phrase, dryRun: true }).then(
      ({ reservations }) => [...new Set(reservations.map(({ title }) => title))],
      () => [],
    );
  const misses = { once: [] as string[], every: [] as string[], variants: [] as string[] };
  for (const title of titles) {
    for (const [kind, phrase] of [
      ['once', `record ${title}`],
      ['every', `record every ${title}`],
    ] as const) {
      const booked = await bookedBy(phrase);
      const others = booked.filter((one) => nameOf(one) !== nameOf(title));
      const harmless = kind === 'every' && others.length > 0 && others.every((one) => isSameShow(one, title));
      if (booked.length === 0 || others.length > 0)
        misses[harmless ? 'variants' : kind].push(`${title} -> ${others.join(' | ')}`);
    }
  }
  return { titles: titles.length, ...misses };
}
