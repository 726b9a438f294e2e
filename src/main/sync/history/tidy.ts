import type { FeatureContext } from '../../platform/feature.ts';
import type { Server } from '../../server/server.ts';
import type { Side } from '../plan/tree.ts';
import { clocksOf, noteThinningTime, ownZones, readDeviceNotes, readThinningTime } from '../remote/store-notes.ts';
import { withArchives } from './archive.ts';
import { timeForThinning } from './dating.ts';
import { expiredVersions, versionsToGiveUp } from './thinning.ts';

const DAY_MS = 24 * 3600_000;
/** The record also tells a device that was away what it missed, so it outlasts a short history. */
const RECORD_DAYS = 365;

async function zonesOf(server: Server): Promise<number[]> {
  return [...new Set([...ownZones(), ...(await readDeviceNotes(server)).flatMap(({ zones }) => zones)])];
}

/** Drops the versions whose time is up, here and on the server. Returns how many. */
export function thinHistory({ home, settings }: FeatureContext, server: Server, folder: string): Promise<number> {
  return withArchives(home, server, folder, async (archives) => {
    await server.readClock();
    const now = timeForThinning(clocksOf(server), await readThinningTime(server));
    const [zones, days] = [await zonesOf(server), settings.current['sync.historyDays']];
    let dropped = 0;
    for (const archive of archives) {
      const expired = expiredVersions(await archive.list(''), zones, now, days);
      await archive.drop(expired);
      dropped += expired.length;
    }
    await server.run(`drop_changes_before ${Math.floor((now - Math.max(days, RECORD_DAYS) * DAY_MS) / 1000)}`);
    await noteThinningTime(server, now);
    return dropped;
  });
}

/**
 * Frees as much of one side's history as `choose` asks for, given how much could be. Returns how many versions went.
 */
export function giveUpHistory(
  { home }: FeatureContext,
  server: Server,
  folder: string,
  side: Side,
  choose: (availableBytes: number) => number,
): Promise<number> {
  return withArchives(home, server, folder, async (archives) => {
    const archive = archives.find(({ isOnDevice }) => isOnDevice === (side === 'local'));
    const candidates = versionsToGiveUp((await archive?.list('')) ?? [], await zonesOf(server));
    let wanted = choose(candidates.reduce((sum, { size }) => sum + size, 0));
    const going = candidates.filter(({ size }) => (wanted -= size) + size > 0);
    if (going.length > 0) await archive?.drop(going);
    return going.length;
  });
}
