import { ProblemError } from '../../../shared/problem.ts';
import { badTime } from '../../../shared/texts/sync.ts';
import type { FeatureContext } from '../../platform/feature.ts';
import type { Archive } from '../history/archive.ts';
import { emptyHistory, listRemoved, listVersions, restore } from '../history/restore.ts';
import { splitPath } from '../remote/listing.ts';
import type { Session } from '../session.ts';
import type { Syncer } from '../syncer.ts';
import { around, between, checked, logged, NOTHING, problemsIn, type SyncHandlers, withHistory } from './commands.ts';

export function historyHandlers(
  context: FeatureContext,
  syncer: Syncer,
): SyncHandlers<'browse' | 'history' | 'removed' | 'emptyHistory' | 'restore'> {
  const { settings } = context;
  const inHistory = <T>(work: (session: Session, archives: Archive[]) => Promise<T>): Promise<T> =>
    between(syncer, NOTHING, (session) => withHistory(context, session, (archives) => work(session, archives)));
  return {
    'sync.browse': ({ path }) =>
      between(syncer, NOTHING, ({ replica }) => {
        const synced = [...(replica.tree.find(checked(path))?.children?.values() ?? [])].flatMap((item) => {
          const entry = item.server ?? item.local;
          return entry && !item.faults
            ? [{ path: item.path, isFolder: entry.kind === 'folder', size: entry.size }]
            : [];
        });
        const excluded = settings.current['sync.exclude'].filter(
          (each) => splitPath(each)[0] === path && !synced.some((other) => other.path === each),
        );
        return [...synced, ...excluded.map((each) => ({ path: each, isFolder: true, size: 0 }))].sort((a, b) =>
          a.path.localeCompare(b.path),
        );
      }),
    'sync.history': ({ path }) => inHistory((_session, archives) => listVersions(archives, checked(path))),
    'sync.removed': () => inHistory(listRemoved),
    'sync.emptyHistory': () => inHistory(emptyHistory),
    'sync.restore': async ({ path, asOf, ...rest }) => {
      const request = { ...rest, path: checked(path), asOf: asOf === undefined ? undefined : Date.parse(asOf) };
      if (Number.isNaN(request.asOf)) throw new ProblemError(badTime(asOf ?? ''));
      const scope = around([request.path]);
      return syncer.withSession(scope, async (session) => {
        await session.follower.catchUp();
        await session.settle(scope);
        return syncer.reporting.asOwnDoing([request.path], async () => {
          const { restored, left } = await withHistory(context, session, (archives) =>
            restore(session, archives, request),
          );
          await session.settle(scope);
          const paths = new Set(restored);
          const stuck = problemsIn(session, (item) => paths.has(item.path));
          for (const problem of stuck) paths.delete(problem.path ?? '');
          return { restored: [...paths], left: [...logged(context, left), ...stuck] };
        });
      });
    },
  };
}
