import type { syncMethods } from '../../shared/control/sync.ts';
import type { Feature, FeatureContext } from '../platform/feature.ts';
import { conflictHandlers } from './handlers/conflicts.ts';
import { deletionHandlers } from './handlers/deletions.ts';
import { historyHandlers } from './handlers/history.ts';
import { ignoreHandlers } from './handlers/ignores.ts';
import { setupHandlers } from './handlers/setup.ts';
import { syncingHandlers } from './handlers/syncing.ts';
import { Syncer } from './syncer.ts';

export function createSync(context: FeatureContext): Feature<typeof syncMethods> {
  const syncer = new Syncer(context);
  const unsubscribe = context.settings.onChange((now, before) => {
    if (now['sync.paused'] !== before['sync.paused']) void syncer.restart();
    else if (
      now['sync.deletions'] !== before['sync.deletions'] ||
      String(now['sync.exclude']) !== String(before['sync.exclude'])
    )
      syncer.replan();
  });

  return {
    handlers: {
      ...setupHandlers(context, syncer),
      ...syncingHandlers(context, syncer),
      ...historyHandlers(context, syncer),
      ...deletionHandlers(syncer),
      ...conflictHandlers(context, syncer),
      ...ignoreHandlers(context, syncer),
    },
    start: () => syncer.restart(),
    wake: () => syncer.wake(),
    stop: () => {
      unsubscribe();
      return syncer.close();
    },
  };
}
