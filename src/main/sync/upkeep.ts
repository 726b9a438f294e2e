import { messageOf } from '../../shared/problem.ts';
import type { FeatureContext } from '../platform/feature.ts';
import { thinHistory } from './history/archive.ts';
import type { Session } from './session.ts';

const TICK_MS = 15_000;
const POLL_MS = 60_000;
const RESCAN_MS = 3600_000;
const THIN_MS = 6 * 3600_000;
/** A huge folder is polled less often, so that polling keeps the server busy for at most this share of the time. */
const POLL_SHARE = 0.02;

/** The chores of a long session: catching what no event announced, and tidying. */
export class Upkeep {
  private readonly timer = setInterval(() => void this.tick(), TICK_MS);
  private readonly last = { tick: Date.now(), poll: Date.now(), rescan: Date.now() };
  private pollEvery = POLL_MS;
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
    const { scanner, watcher, editor, tree } = session.replica;
    const [now, lastTick] = [Date.now(), last.tick];
    last.tick = now;
    // Timers stand still while the computer sleeps; the clock does not.
    if (Math.abs(now - lastTick) > 4 * TICK_MS) return this.onWake();
    if (this.isBusy) return;
    this.isBusy = true;
    if (watcher?.problem || now - last.rescan > RESCAN_MS) {
      last.rescan = now;
      scanner.hint('', true);
    }
    for (const item of tree.faulty) if (typeof item.faults?.local === 'object') scanner.doubt(item);
    if (now - last.poll >= this.pollEvery - TICK_MS / 2) await session.lookInBackground(() => this.poll());
    try {
      editor.releaseSpares();
      await thinWhenDue(this.feature, session);
    } catch (error) {
      if (!session.signal.aborted) this.feature.log.warn(`Cannot tidy the history: ${messageOf(error)}`);
    }
    this.isBusy = false;
  }

  private async poll(): Promise<void> {
    const { server, follower, context } = this.session;
    const [since, startedAt] = [this.last.poll, Date.now()];
    this.last.poll = startedAt;
    await server.run('clear_stale_lock');
    await server.readClock();
    await follower.catchUp();
    await context.view.pollChanges(startedAt - since);
    this.pollEvery = Math.max(POLL_MS, (Date.now() - startedAt) / POLL_SHARE);
  }
}

/** Thins the history now and then, and at once when the server's disk has filled. */
export async function thinWhenDue(
  { home, settings, log }: FeatureContext,
  { server, replica, scheduler }: Session,
): Promise<void> {
  const { notes } = replica.state;
  const isFull = scheduler.agenda.problems.some(({ code }) => code === 'disk-full');
  if (Math.abs(Date.now() - (notes.thinnedAt ?? 0)) < (isFull ? POLL_MS : THIN_MS)) return;
  notes.thinnedAt = Date.now();
  const dropped = await thinHistory(home, server, replica.root.path, settings.current['sync.historyDays']);
  await server.run('clear_abandoned_staging');
  if (dropped > 0) log.info(`Dropped ${dropped} old versions from the history.`);
  replica.saveSoon();
}
