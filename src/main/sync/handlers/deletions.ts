import type { Item } from '../plan/tree.ts';
import { answerDeletions, removeEverywhere } from '../removal.ts';
import { outstandingOf } from '../status.ts';
import type { Syncer } from '../syncer.ts';
import { around, between, checked, problemsIn, type Scope, type SyncHandlers } from './commands.ts';

/** The stored note of which held deletions the command line last showed. */
const SHOWN = 'deletions shown';

export function deletionHandlers(syncer: Syncer): SyncHandlers<'remove' | 'deletionsShown' | 'deletions'> {
  return {
    'sync.remove': async ({ paths }) => {
      const tops = paths.map(checked);
      const remove = (): Promise<number> =>
        between(syncer, around(tops), (session) => removeEverywhere(session, paths));
      return { removed: await syncer.reporting.asOwnDoing(tops, remove) };
    },
    'sync.deletionsShown': ({ upTo }) => syncer.useState((state) => state.write(SHOWN, upTo)),
    'sync.deletions': ({ answer, upTo }) => {
      const limit =
        upTo ?? syncer.useState((state) => state.read<number>(SHOWN) ?? state.notes.deletions.lastHeld) ?? 0;
      let answered = new Set<Item>();
      const scope: Scope = (item) => answered.has(item);
      return syncer.withSession(scope, async (session) => {
        await session.settle(scope);
        answered = answerDeletions(session, answer, limit);
        syncer.useState((state) => state.write(SHOWN, undefined));
        const files = [...answered].filter(({ local, server }) => (local ?? server)?.kind !== 'folder');
        await syncer.reporting.asOwnDoing(
          files.map(({ path }) => path),
          () => session.settle(scope),
        );
        const isDone = ({ local, server }: Item): boolean =>
          answer === 'confirm' ? !local && !server : Boolean(local && server);
        const stillHeld = outstandingOf(session.replica, session, session.context.device).problems.filter(
          ({ code }) => code === 'deletions-held',
        );
        return { count: files.filter(isDone).length, left: [...problemsIn(session, scope), ...stillHeld] };
      });
    },
  };
}
