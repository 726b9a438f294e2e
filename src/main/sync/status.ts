import type { SyncStatus } from '../../shared/control/sync.ts';
import type { Problem } from '../../shared/problem.ts';
import type { Settings } from '../../shared/settings/index.ts';
import { OFFLINE_CODES } from '../../shared/texts/connection.ts';
import * as texts from '../../shared/texts/sync.ts';
import { describeConflicts } from './conflicts/describe.ts';
import { isJournal } from './plan/databases.ts';
import { type Item, SIDES } from './plan/tree.ts';
import { heldDeletions } from './removal.ts';
import type { Replica } from './replica.ts';
import type { Session } from './session.ts';

/** A full disk fails every file alike; a list of all of them would help nobody. */
const MAX_PROBLEMS = 1000;

/** What is left to see to. It is stored, so that `status` can tell of it with no engine running. */
export type Outstanding = Pick<SyncStatus, 'pending' | 'conflicts' | 'problems' | 'heldDeletions'>;

export const NOTHING_OUTSTANDING: Outstanding = { pending: 0, conflicts: [], problems: [] };

function isUnsent(item: Item): boolean {
  const { local, base } = item;
  if (item.faults || isJournal(item) || (local ?? base?.local)?.kind === 'folder') return false;
  return local !== base?.local && !(base?.deletedOn && !local);
}

/** How many files a session still had to receive. Without a connection, nothing else tells of them. */
export function incomingOf({ scheduler }: Session): number {
  const isIncoming = (item: Item): boolean => (item.server ?? item.local)?.kind !== 'folder' && !isUnsent(item);
  return [...scheduler.agenda.pending, ...scheduler.outOfScope].filter(isIncoming).length;
}

/** The names that cannot be synced, as opposed to those whose transfer failed. */
export function faultsOf({ tree }: Replica): Problem[] {
  return [...tree.faulty].flatMap(
    (item) => SIDES.map((side) => item.faults?.[side]).find((fault) => typeof fault === 'object') ?? [],
  );
}

export function outstandingOf(replica: Replica, session: Session | undefined, device: string): Outstanding {
  const { tree, watcher, saveProblem, state } = replica;
  const held = heldDeletions(tree).filter((item) => item.base?.local.kind !== 'folder');
  const upTo = state.notes.deletions.lastHeld ?? 0;
  const general = [
    saveProblem,
    watcher?.problem,
    session?.lockProblem,
    held.length > 0 ? texts.deletionsHeld(held.length, upTo) : undefined,
  ];
  const problems: Problem[] = [
    ...general.filter((problem) => problem !== undefined),
    ...faultsOf(replica),
    ...(session?.scheduler.agenda.problems ?? []),
  ];
  return {
    pending: session ? session.scheduler.agenda.pending.size : [...tree.unplanned].filter(isUnsent).length,
    conflicts: describeConflicts(replica, device),
    problems: problems.slice(0, MAX_PROBLEMS),
    heldDeletions:
      held.length > 0 ? { count: held.length, examples: held.slice(0, 5).map((item) => item.path), upTo } : undefined,
  };
}

export interface Condition {
  isRunning: boolean;
  /** Why there is no session. */
  halt?: Problem;
  session?: Session;
  outstanding: Outstanding;
}

function stateOf(settings: Settings, { isRunning, halt, session, outstanding }: Condition): SyncStatus['state'] {
  if (!isRunning) return 'stopped';
  if (!settings['sync.server']) return 'attention';
  if (settings['sync.paused']) return 'paused';
  if (halt) return OFFLINE_CODES.includes(halt.code) ? 'offline' : 'attention';
  if (outstanding.heldDeletions || session?.lockProblem) return 'attention';
  if (!session?.isQuiet) return 'syncing';
  if (outstanding.problems.length > 0) return 'attention';
  return outstanding.pending > 0 ? 'syncing' : 'idle';
}

export function statusOf(settings: Settings, condition: Condition): Omit<SyncStatus, 'transfers'> {
  const configured = settings['sync.server'] !== '';
  const halt = configured ? condition.halt : texts.notSetUp();
  const { outstanding } = condition;
  return {
    state: stateOf(settings, condition),
    configured,
    folder: settings['sync.folder'],
    server: settings['sync.server'],
    ...outstanding,
    problems: halt ? [halt, ...outstanding.problems] : outstanding.problems,
  };
}
