import type { SyncStatus } from '../../shared/control/sync.ts';
import type { Notice } from '../../shared/notice.ts';
import { type Problem, problemText } from '../../shared/problem.ts';
import * as notices from '../../shared/texts/sync-notices.ts';
import type { FeatureContext } from '../platform/feature.ts';

const BRIEF_OUTAGE_MS = 60_000;
/** Deletes and failures come in waves. Their count is told once it has stood for this long. */
const STEADY_MS = 1500;
/** Failures that keep coming are told all the same. */
const LONGEST_WAIT_MS = 15_000;

/**
 * Announces each new problem and conflict once. It also logs held deletions and names that cannot be synced; the
 * scheduler logs failed transfers, and the engine what holds up sync as a whole.
 */
export class Troubles {
  private readonly announced = new Set<string>();
  private loggedFaults = new Set<string>();
  private offlineSince?: number;
  private due?: { since: number; keys: string; fresh: Map<string, Notice>; held?: Problem; timer: NodeJS.Timeout };

  constructor(private readonly context: FeatureContext) {}

  /** `isComplete` says that both sides have been looked at, so that a fault which is not listed is over. */
  logFaults(faults: Problem[], isComplete: boolean): void {
    const logged = isComplete ? new Set<string>() : this.loggedFaults;
    for (const fault of faults) {
      const key = `${fault.code} ${fault.path}`;
      if (!this.loggedFaults.has(key)) this.context.log.error(problemText(fault));
      logged.add(key);
    }
    this.loggedFaults = logged;
  }

  onStatus(status: SyncStatus): void {
    const current = this.noticesFor(status);
    if (status.state === 'idle') for (const key of this.announced) if (!current.has(key)) this.announced.delete(key);
    const fresh = new Map([...current].filter(([key]) => !this.announced.has(key)));
    const keys = JSON.stringify([...fresh]);
    if (keys === this.due?.keys) return;
    const since = this.due?.since ?? performance.now();
    clearTimeout(this.due?.timer);
    this.due = undefined;
    if (fresh.size === 0) return;
    const held = status.problems.find((problem) => problem.code === 'deletions-held' && fresh.has(keyOf(problem)));
    const timer = setTimeout(() => this.announce(), Math.min(STEADY_MS, since + LONGEST_WAIT_MS - performance.now()));
    this.due = { since, keys, fresh, held, timer: timer.unref() };
  }

  /** Tells what is still waiting to be told. */
  announce(): void {
    if (!this.due) return;
    const { fresh, held, timer } = this.due;
    clearTimeout(timer);
    this.due = undefined;
    if (held) this.context.log.error(problemText(held));
    for (const key of fresh.keys()) this.announced.add(key);
    for (const notice of new Map([...fresh.values()].map((each) => [each.category, each])).values())
      this.context.emit('notice', notice);
  }

  private noticesFor({ state, problems, conflicts, configured }: SyncStatus): Map<string, Notice> {
    if (state === 'offline') this.offlineSince ??= performance.now();
    else if (state !== 'syncing') this.offlineSince = undefined;
    const isBriefOutage = state === 'offline' && performance.now() - (this.offlineSince ?? 0) < BRIEF_OUTAGE_MS;
    const current = new Map<string, Notice>();
    for (const problem of configured && !isBriefOutage ? problems : []) {
      if (current.has(keyOf(problem))) continue;
      const others = problem.path === undefined ? 0 : problems.filter(({ code }) => code === problem.code).length - 1;
      current.set(keyOf(problem), {
        level: state === 'offline' ? 'normal' : 'problem',
        ...notices.trouble(problem, others),
      });
    }
    for (const { path, copy } of conflicts)
      current.set(`conflict ${copy}`, { level: 'problem', ...notices.conflict(path, conflicts.length) });
    return current;
  }
}

/** More held deletions are news, as the question is then another one. */
function keyOf({ code, details }: Problem): string {
  return code === 'deletions-held' ? `${code} ${details?.upTo}` : code;
}
