import type { Preferences } from '../../shared/desktop.ts';
import type { Notice } from '../../shared/notice.ts';

const REPEAT_AFTER_MS = 10 * 60_000;

const LEVELS: Record<Preferences['notifications'], Notice['level'][]> = {
  all: ['problem', 'normal', 'verbose'],
  normal: ['problem', 'normal'],
  problems: ['problem'],
  none: [],
};

export interface Circumstances {
  level: Preferences['notifications'];
  muted: boolean;
  windowInUse: boolean;
  /** The last notice shown in the same category. */
  previous?: { notice: Notice; ageMs: number };
}

export function reasonForSilence(
  notice: Notice,
  { level, muted, windowInUse, previous }: Circumstances,
): string | undefined {
  if (!LEVELS[level].includes(notice.level)) return 'level';
  if (muted) return 'muted';
  if (level === 'all') return undefined;
  // The window's side bar shows how syncing goes, whichever tab is open.
  if (notice.level !== 'problem') return windowInUse && notice.category.startsWith('sync') ? 'in view' : undefined;
  const same = previous?.notice.title.en === notice.title.en && previous.notice.body.en === notice.body.en;
  return same && previous.ageMs < REPEAT_AFTER_MS ? 'repeat' : undefined;
}

/** Linux notification daemons read the body, though not the title, as markup. */
export function escapeMarkup(body: string): string {
  return body.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
}
