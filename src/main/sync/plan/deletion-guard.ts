const WINDOW_MS = 60_000;
const MAX_IN_WINDOW = 100;
const MIN_FILES_FOR_SHARE = 10;

/** What the guard remembers, across restarts too. */
export interface DeletionLog {
  recent: [time: number, files: number][];
  /** Once deletions are held, they stay held until the user answers. */
  holding: boolean;
  /** The number given to the deletions that were held last. */
  lastHeld?: number;
}

/** Decides on `files` more deletions out of `total` files. They may go ahead unless the result is `holding`. */
export function reviewDeletions(log: DeletionLog, files: number, total: number, now: number): DeletionLog {
  const recent = log.recent.filter(([time]) => Math.abs(now - time) < WINDOW_MS);
  const before = recent.reduce((sum, [, count]) => sum + count, 0);
  const [deleted, all] = [before + files, before + total];
  const isMassive = deleted > MAX_IN_WINDOW || (all >= MIN_FILES_FOR_SHARE && deleted > all / 2);
  if (files > 0 && (log.holding || isMassive)) return { ...log, recent, holding: true };
  return { ...log, recent: files > 0 ? [...recent, [now, files]] : recent, holding: false };
}
