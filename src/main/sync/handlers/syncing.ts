import { keepsChanging } from '../../../shared/texts/sync.ts';
import type { FeatureContext } from '../../platform/feature.ts';
import { runChecks } from '../doctor.ts';
import { outstandingOf } from '../status.ts';
import type { Syncer } from '../syncer.ts';
import { thinWhenDue } from '../upkeep.ts';
import { EVERYTHING, logged, type SyncHandlers } from './commands.ts';

export function syncingHandlers(
  context: FeatureContext,
  syncer: Syncer,
): SyncHandlers<'status' | 'activity' | 'doctor' | 'pause' | 'resume' | 'now'> {
  const { settings } = context;
  return {
    'sync.status': () => syncer.status(),
    'sync.activity': ({ limit }) => syncer.activity(limit),
    'sync.doctor': () => runChecks(context),
    'sync.pause': async () => {
      settings.update({ 'sync.paused': true });
      await syncer.restart();
    },
    'sync.resume': () => settings.update({ 'sync.paused': false }),
    'sync.now': () =>
      syncer.withSession(EVERYTHING, async (session, isFresh) => {
        const before = syncer.totals;
        if (!isFresh) await session.compareAgain();
        await session.settle(EVERYTHING);
        if (isFresh) await thinWhenDue(context, session);
        const { up, down } = syncer.totals;
        const { problems } = outstandingOf(session.replica, session, session.context.device);
        const unsent = [...session.scheduler.restless.keys()].filter(
          ({ path }) => !problems.some((each) => each.path === path),
        );
        return {
          sent: up - before.up,
          received: down - before.down,
          left: [
            ...problems,
            ...logged(
              context,
              unsent.map(({ path }) => keepsChanging(path)),
            ),
          ],
        };
      }),
  };
}
