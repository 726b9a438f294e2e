import { join, resolve } from 'node:path';
import type { engineMethods } from '../../shared/control/engine.ts';
import type { Handlers } from '../../shared/control/method.ts';
import { ProblemError } from '../../shared/problem.ts';
import { ownServer, relativeServerFolder } from '../../shared/texts/connection.ts';
import { cancelAll } from '../platform/cancellable.ts';
import { expandTilde, type Home, physicalPath } from '../platform/home.ts';

type SetupHandlers = Pick<Handlers<typeof engineMethods>, 'setup.checkTrial' | 'setup.makeKey' | 'setup.cancel'>;

/** The calls that `setup.cancel` stops. `sync.init` is not one: it starts the syncing, which must go on. */
export const CANCELLABLE_CALLS = ['sync.probe', 'sync.installKey'];

/** What the window's set-up needs besides sync's own calls. */
export function setupHandlers(home: Home): SetupHandlers {
  return {
    'setup.checkTrial': (typed) => {
      const [server, folder] = [expandTilde(typed.server.trim()), expandTilde(typed.folder.trim())];
      if (!server.startsWith('/')) throw new ProblemError(relativeServerFolder(server));
      if (folder.startsWith('/') && physicalPath(resolve(server)) === physicalPath(resolve(folder)))
        throw new ProblemError(ownServer(resolve(folder)));
    },
    'setup.makeKey': async () => {
      const identity = join(home.device, 'id_ed25519');
      await (await import('../server/install-key.ts')).ensureKey(identity);
      return { identity };
    },
    'setup.cancel': cancelAll,
  };
}
