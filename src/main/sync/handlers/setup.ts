import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { ProblemError } from '../../../shared/problem.ts';
import { badAddress } from '../../../shared/texts/connection.ts';
import type { FeatureContext } from '../../platform/feature.ts';
import { expandTilde } from '../../platform/home.ts';
import { parseAddress } from '../../server/address.ts';
import { MARKER } from '../local/root.ts';
import { preview } from '../preview/preview.ts';
import { dropEarlierNotes, leaveDeviceNote } from '../remote/store-notes.ts';
import { Replica } from '../replica.ts';
import { createFolders, credentialsFor, pairingFor, PairingTester, proposeDeletions } from '../setup.ts';
import { State } from '../state.ts';
import type { Syncer } from '../syncer.ts';
import type { SyncHandlers } from './commands.ts';

export function setupHandlers(
  context: FeatureContext,
  syncer: Syncer,
): SyncHandlers<'probe' | 'init' | 'installKey' | 'unlockKey'> {
  const { home, settings } = context;
  const tester = new PairingTester(home);
  return {
    'sync.probe': (request) => {
      const pairing = pairingFor(request, settings.current);
      return tester.withServer(pairing, request.hostKey, (server) =>
        preview(context, pairing, request.deletions, server),
      );
    },
    'sync.init': async (request) => {
      const pairing = pairingFor(request, settings.current);
      await tester.withServer(pairing, request.hostKey, (server) =>
        syncer.restart(async () => {
          // Files missing from a folder that had lost its marker were not deleted by the user.
          if (!existsSync(join(pairing['sync.folder'], MARKER))) State.forgetFolder(home);
          const deletions = request.deletions ?? (await proposeDeletions(server, settings.current)).deletions;
          await createFolders(server, pairing['sync.folder']);
          settings.update({ ...pairing, 'sync.deletions': deletions });
          // Opening it seals the folder. What stands in the way of that is shown by the first sync.
          const replica = await Replica.open(context).catch(() => undefined);
          await replica?.close();
          const seal = replica?.state.notes.seal?.name;
          await dropEarlierNotes(server, pairing['sync.device'], seal);
          await leaveDeviceNote(server, settings.current, seal);
        }),
      );
      return syncer.status();
    },
    'sync.installKey': async ({ server, hostKey, password }) => {
      const { ssh } = parseAddress(server);
      if (!ssh) throw new ProblemError(badAddress(server));
      const identity = join(home.device, 'id_ed25519');
      await (
        await import('../../server/install-key.ts')
      ).installKey(ssh, { ...credentialsFor(home, undefined, hostKey), password }, identity);
      return { identity };
    },
    'sync.unlockKey': async ({ identity, passphrase }) => {
      await (await import('../../server/user-keys.ts')).unlockKey(expandTilde(identity), passphrase, home.run);
      syncer.wake();
    },
  };
}
