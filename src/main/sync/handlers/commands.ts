import type { Handlers } from '../../../shared/control/method.ts';
import type { syncMethods } from '../../../shared/control/sync.ts';
import { type Problem, ProblemError, problemText } from '../../../shared/problem.ts';
import * as texts from '../../../shared/texts/sync.ts';
import type { FeatureContext } from '../../platform/feature.ts';
import { type Archive, withArchives } from '../history/archive.ts';
import { isAtOrBelow, type Item } from '../plan/tree.ts';
import { isSafePath } from '../remote/journal.ts';
import type { Session } from '../session.ts';
import type { Syncer } from '../syncer.ts';

// What the handlers have in common.

export type SyncHandlers<Name extends string> = Pick<
  Handlers<typeof syncMethods>,
  `sync.${Name}` & keyof typeof syncMethods
>;
/** The items that a command waits for, and that a session opened only for it syncs. */
export type Scope = (item: Item) => boolean;

export const EVERYTHING: Scope = () => true;
export const NOTHING: Scope = () => false;

export function checked(path: string): string {
  if (path !== '' && !isSafePath(path)) throw new ProblemError(texts.outsideFolder(path));
  return path.normalize('NFC');
}

/** These paths, what lies below them, and the folders above them. */
export function around(paths: readonly string[]): Scope {
  return ({ path }) => paths.some((top) => isAtOrBelow(path, top) || isAtOrBelow(top, path));
}

/** The problems of the items in `scope`. */
export function problemsIn(session: Session, scope: Scope): Problem[] {
  return [...session.scheduler.agenda.failures].flatMap(([item, { problem }]) => (scope(item) ? problem : []));
}

export function syncedFolder({ settings: { current } }: FeatureContext): string {
  if (!current['sync.server']) throw new ProblemError(texts.notSetUp());
  return current['sync.folder'];
}

/** Runs `work` once the items in `scope` are in sync, and answers once they are again. */
export function between<T>(syncer: Syncer, scope: Scope, work: (session: Session) => T | Promise<T>): Promise<T> {
  return syncer.withSession(scope, async (session) => {
    await session.settle(scope);
    const result = await work(session);
    await session.settle(scope);
    return result;
  });
}

export function withHistory<T>(
  context: FeatureContext,
  { server }: Session,
  work: (archives: Archive[]) => Promise<T>,
): Promise<T> {
  return withArchives(context.home, server, syncedFolder(context), work);
}

/** For the problems that only an answer shows, so that nothing else logs them. */
export function logged({ log }: FeatureContext, problems: Problem[]): Problem[] {
  for (const problem of problems) log.error(problemText(problem));
  return problems;
}
