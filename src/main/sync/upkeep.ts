import { messageOf } from '../../shared/problem.ts';
import * as lines from '../../shared/texts/sync-log.ts';
import type { FeatureContext } from '../platform/feature.ts';
import { thinHistory } from './history/tidy.ts';
import type { Session } from './session.ts';

const TICK_MS = 15_000;
const POLL_MS = 60_000;
const THIN_MS = 6 * 3600_000;
/** A huge folder is polled less often, so that polling keeps the server busy for at most this share of the time. */
const POLL_SHARE = 0.02;

/** The chores of a long session: catching what no event announced, and tidying. */
export class Upkeep {
  private readonly timer = setInterval(() => void this.tick(), TICK_MS);
  private readonly last = { tick: Date.now(), poll: performance.now() };
  private ticksToPoll = POLL_MS / TICK_MS;
  private isBusy = false;

  constructor(
    private readonly feature: FeatureContext,
    private readonly session: Session,
    private readonly onWake: () => void,
  ) {}

  stop(): void {
    clearInterval(this.timer);
  }

  private async tick(): Promise<void> {
    const { session, last } = this;
    const { scanner, tree } = session.replica;
    const [now, lastTick] = [Date.now(), last.tick];
    last.tick = now;
    // Timers stand still while the computer sleeps; the clock does not.
    if (Math.abs(now - lastTick) > 4 * TICK_MS) return this.onWake();
    this.ticksToPoll--;
    if (this.isBusy) return;
    for (const item of tree.faulty) if (typeof item.faults?.local === 'object') scanner.doubt(item);
    if (this.ticksToPoll > 0) return;
    this.isBusy = true;
    await session.lookInBackground(() => this.poll());
    try {
      await thinWhenDue(this.feature, session);
    } catch (error) {
      if (!session.signal.aborted) this.feature.log.warn(lines.choreFailed(messageOf(error)));
    }
    this.isBusy = false;
  }

  private async poll(): Promise<void> {
    const { server, follower, context } = this.session;
    const [since, startedAt] = [this.last.poll, performance.now()];
    this.last.poll = startedAt;
    await server.run('clear_stale_lock');
    const clockJump = await server.readClock();
    await Promise.all([follower.catchUp(), context.room.measure('server')]);
    // What changed just before the clock jumped ahead would look old.
    await context.view.pollChanges(startedAt - since + Math.max(clockJump, 0));
    this.ticksToPoll = Math.max(POLL_MS, (performance.now() - startedAt) / POLL_SHARE) / TICK_MS;
  }
}

export async function thinWhenDue(feature: FeatureContext, { server, replica }: Session): Promise<void> {
  const { notes } = replica.state;
  if (Math.abs(Date.now() - (notes.thinnedAt ?? 0)) < THIN_MS) return;
  notes.thinnedAt = Date.now();
  const dropped = await thinHistory(feature, server, replica.root.path);
  await server.run('clear_abandoned_staging');
  if (dropped > 0) feature.log.info(lines.thinned(dropped));
  replica.saveSoon();
}
