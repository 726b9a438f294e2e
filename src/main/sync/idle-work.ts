import * as lines from '../../shared/texts/sync-log.ts';
import { stuck } from '../../shared/texts/sync-files.ts';
import type { Log } from '../platform/feature.ts';
import type { Session } from './session.ts';
import { isLarge } from './work/identify.ts';
import { clearResumes } from './work/resuming.ts';

/** What a session does whenever nothing is under way: it makes sure that nothing is stuck, and tidies up. */
export class IdleWork {
  private hasLookedAtStall = false;
  /** The large files whose interrupted transfers were last kept. */
  private resumable = '';

  constructor(
    private readonly session: Session,
    private readonly log: Log,
  ) {}

  async run(): Promise<void> {
    if (this.looksIntoStall()) return;
    const { scheduler, replica, context } = this.session;
    const waiting = [...scheduler.agenda.pending, ...scheduler.outOfScope];
    if (waiting.length === 0) replica.tidyUp();
    const resumable = waiting.filter(
      (item) =>
        (isLarge(item.local) || isLarge(item.server)) &&
        scheduler.agenda.failures.get(item)?.problem.code !== 'disk-full',
    );
    const key = resumable.map(({ path }) => path).join('\0');
    if (!scheduler.mayHaveLeftovers && key === this.resumable) return;
    [scheduler.mayHaveLeftovers, this.resumable] = [false, key];
    await clearResumes(context, resumable);
  }

  /** Items that wait for nothing get one full comparison of both sides. After that they are problems. */
  private looksIntoStall(): boolean {
    const { scheduler, replica } = this.session;
    const paths = scheduler.stalled.map(({ path }) => path);
    const looksAgain = paths.length > 0 && !this.hasLookedAtStall;
    this.hasLookedAtStall = paths.length > 0;
    scheduler.agenda.stalled = looksAgain ? [] : paths.map(stuck);
    if (!looksAgain) return false;
    this.log.warn(lines.stalled(paths));
    replica.scanner.hint('', 'all');
    this.session.compareAll();
    return true;
  }
}
