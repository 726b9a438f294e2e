const AGREEING_MS = 10 * 60_000;
const DAY_MS = 24 * 3600_000;

/** When a commit was made, and with it the versions that it put into history. */
export interface Dating {
  /** The best guess. */
  time: number;
  /** Where the clocks leave doubt: the latest time that it may have been. Its versions age from then. */
  keepFrom?: number;
}

export interface Clocks {
  server: number;
  device: number;
  /** True where the server is a disk of this computer, so that the two are one clock. */
  areOne: boolean;
}

/** No single clock is believed: a server without a battery starts in the past, and any clock can be set wrong. */
export function dateCommit({ server, device, areOne }: Clocks, previous: Partial<Dating> = {}): Dating {
  const apart = Math.abs(server - device);
  if (apart < AGREEING_MS && !areOne) return { time: Math.floor(server) };
  const possible = [server, device].filter((time) => time > (previous.time ?? 0) - AGREEING_MS);
  const best = apart < DAY_MS && possible.includes(server) ? server : Math.min(...possible, Math.max(server, device));
  const latest = Math.max(server, device, previous.keepFrom ?? previous.time ?? 0);
  return { time: Math.floor(best), keepFrom: latest - best > AGREEING_MS ? Math.ceil(latest) : undefined };
}

/**
 * The time by which versions are found too old: the earlier of the clocks. With only one, it moves on by at most a
 * day from one thinning to the next, so that a wrong clock costs a day of history and not all of it.
 */
export function timeForThinning({ server, device, areOne }: Clocks, lastThinning: number | undefined): number {
  return Math.min(server, device, areOne && lastThinning ? lastThinning + DAY_MS : Infinity);
}
