import { type Problem, ProblemError } from '../../../shared/problem.ts';
import type { FeatureContext } from '../../platform/feature.ts';
import { reopenConflicts, settleConflicts, settledBy, type SettleRequest } from '../conflicts/settle.ts';
import { readConflictName } from '../plan/conflict-names.ts';
import type { Item } from '../plan/tree.ts';
import { splitPath } from '../remote/listing.ts';
import type { Session } from '../session.ts';
import type { Syncer } from '../syncer.ts';
import { checked, logged, NOTHING, type Scope, type SyncHandlers, withHistory } from './commands.ts';

/** The folders of these paths, in which a conflict's copy lies beside its file, and all below the paths. */
function beside(paths: string[]): Scope {
  const [tops, folders] = [new Set(paths), new Set(paths.map((path) => splitPath(path)[0]))];
  return (item) =>
    tops.has('') || folders.has(item.parent?.path ?? '') || item.ancestors().some(({ path }) => tops.has(path));
}

/** Looks at both sides anew, as an edit may have been saved a moment ago. */
async function lookAgain(session: Session, items: (Item | undefined)[], scope: Scope): Promise<void> {
  for (const item of items) if (item) session.replica.scanner.doubt(item);
  await session.follower.catchUp();
  await session.settle(scope);
}

/** A request of which nothing could be done has failed. */
function leftOf(context: FeatureContext, done: string[], left: Problem[]): Problem[] {
  if (done.length === 0 && left.length === 1 && left[0]) throw new ProblemError(left[0]);
  return logged(context, left);
}

export function conflictHandlers(
  context: FeatureContext,
  syncer: Syncer,
): SyncHandlers<'settle' | 'settleMany' | 'unsettle'> {
  const settleMany = (request: SettleRequest): ReturnType<typeof settleConflicts> => {
    const conflicts = request.conflicts.map((each) => ({ ...each, path: checked(each.path) }));
    const scope = beside(conflicts.map(({ path }) => path));
    return syncer.withSession(scope, async (session) => {
      const copies = [...session.replica.conflictCopies].filter(scope);
      const files = copies.map((copy) => copy.parent?.children?.get(readConflictName(copy)?.original ?? ''));
      await lookAgain(session, [...copies, ...files], scope);
      return syncer.reporting.asOwnDoing(
        copies.map(({ path }) => path),
        async () => {
          const result = await settleConflicts(session, { ...request, conflicts });
          await session.settle(scope);
          return { ...result, left: leftOf(context, result.settled, result.left) };
        },
      );
    });
  };
  return {
    'sync.settle': async ({ copy, keep }) => void (await settleMany({ conflicts: [{ path: copy }], keep })),
    'sync.settleMany': settleMany,
    'sync.unsettle': ({ undoId }) => {
      // The stored state says which files these are, so the scope is known only once it is open.
      let scope = NOTHING;
      return syncer.withSession(
        (item) => scope(item),
        async (session) => {
          const { tree } = session.replica;
          const settled = settledBy(session, undoId);
          const paths = settled.flatMap(({ path, copy, movedTo }) => [path, copy, movedTo ?? path]);
          scope = beside(paths);
          for (const item of session.scheduler.outOfScope) tree.unplanned.add(item);
          await lookAgain(
            session,
            paths.map((path) => tree.find(path)),
            scope,
          );
          return syncer.reporting.asOwnDoing(paths, async () => {
            const sync = (): Promise<void> => session.settle(scope);
            const { reopened, left } = await withHistory(context, session, (archives) =>
              reopenConflicts(session, archives, settled, sync),
            );
            await sync();
            return { reopened, left: leftOf(context, reopened, left) };
          });
        },
      );
    },
  };
}
