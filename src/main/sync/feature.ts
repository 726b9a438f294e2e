import { existsSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Handlers } from '../../shared/control/method.ts';
import type { syncMethods } from '../../shared/control/sync.ts';
import { ProblemError } from '../../shared/problem.ts';
import { badAddress } from '../../shared/texts/connection.ts';
import * as texts from '../../shared/texts/sync.ts';
import type { Feature, FeatureContext } from '../platform/feature.ts';
import { expandTilde } from '../platform/home.ts';
import { parseAddress } from '../server/address.ts';
import { runChecks } from './doctor.ts';
import { type Archive, withArchives } from './history/archive.ts';
import { emptyHistory, listRemoved, listVersions, restore } from './history/restore.ts';
import { LocalRoot, MARKER, readIgnoreFile } from './local/root.ts';
import { IGNORE_FILE } from './plan/ignore-rules.ts';
import type { Item } from './plan/tree.ts';
import { isSafePath } from './remote/journal.ts';
import { splitPath } from './remote/listing.ts';
import { answerDeletions, removeEverywhere, settleConflict } from './removal.ts';
import type { Session } from './session.ts';
import { createFolders, credentialsFor, pairingFor, preview, withTestedServer } from './setup.ts';
import { State } from './state.ts';
import { outstandingOf } from './status.ts';
import { Syncer } from './syncer.ts';
import { thinWhenDue } from './upkeep.ts';

type SyncHandlers = Handlers<typeof syncMethods>;
type Scope = (item: Item) => boolean;

const EVERYTHING: Scope = () => true;
const NOTHING: Scope = () => false;

function checked(path: string): string {
  if (path !== '' && !isSafePath(path)) throw new ProblemError(texts.outsideFolder(path));
  return path.normalize('NFC');
}

/** These paths, what lies below them, and the folders above them. */
function around(paths: readonly string[]): Scope {
  return ({ path }) =>
    paths.some((top) => top === '' || `${path}/`.startsWith(`${top}/`) || top.startsWith(`${path}/`));
}

function setupHandlers(
  { home, settings }: FeatureContext,
  syncer: Syncer,
): Pick<SyncHandlers, 'sync.probe' | 'sync.init' | 'sync.installKey' | 'sync.unlockKey'> {
  return {
    'sync.probe': (request) => {
      const pairing = pairingFor(request, settings.current);
      return withTestedServer(home, pairing, request.hostKey, (server) =>
        preview(server, pairing['sync.folder'], settings.current['sync.exclude']),
      );
    },
    'sync.init': async (request) => {
      const pairing = pairingFor(request, settings.current);
      await withTestedServer(home, pairing, request.hostKey, (server) =>
        syncer.restart(async () => {
          // Files missing from a folder that had lost its marker were not deleted by the user.
          if (!existsSync(join(pairing['sync.folder'], MARKER))) State.forgetFolder(home);
          await createFolders(server, pairing['sync.folder']);
          settings.update(pairing);
        }),
      );
      return syncer.status();
    },
    'sync.installKey': async ({ server, hostKey, password }) => {
      const { ssh } = parseAddress(server);
      if (!ssh) throw new ProblemError(badAddress(server));
      const identity = join(home.device, 'id_ed25519');
      await (
        await import('../server/install-key.ts')
      ).installKey(ssh, { ...credentialsFor(home, undefined, hostKey), password }, identity);
      return { identity };
    },
    'sync.unlockKey': async ({ identity, passphrase }) => {
      await (await import('../server/user-keys.ts')).unlockKey(expandTilde(identity), passphrase, home.run);
      syncer.wake();
    },
  };
}

export function createSync(context: FeatureContext): Feature<typeof syncMethods> {
  const { home, settings } = context;
  const syncer = new Syncer(context);
  const folder = (): string => {
    if (!settings.current['sync.server']) throw new ProblemError(texts.notSetUp());
    return settings.current['sync.folder'];
  };
  /** Runs `work` once the items in `scope` are in sync, and answers once they are again. */
  const between = <T>(scope: Scope, work: (session: Session) => T | Promise<T>): Promise<T> =>
    syncer.withSession(scope, async (session) => {
      await session.settle(scope);
      const result = await work(session);
      await session.settle(scope);
      return result;
    });
  const withHistory = <T>(scope: Scope, work: (session: Session, archives: Archive[]) => Promise<T>): Promise<T> =>
    between(scope, (session) => withArchives(home, session.server, folder(), (archives) => work(session, archives)));

  const unsubscribe = settings.onChange((now, before) => {
    if (now['sync.paused'] !== before['sync.paused']) void syncer.restart();
    else if (
      now['sync.deletions'] !== before['sync.deletions'] ||
      String(now['sync.exclude']) !== String(before['sync.exclude'])
    )
      syncer.replan();
  });

  const handlers: SyncHandlers = {
    ...setupHandlers(context, syncer),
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
        return {
          sent: up - before.up,
          received: down - before.down,
          left: outstandingOf(session.replica, session).problems,
        };
      }),
    'sync.browse': ({ path }) =>
      between(NOTHING, ({ replica }) => {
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
    'sync.history': ({ path }) => withHistory(NOTHING, (_session, archives) => listVersions(archives, checked(path))),
    'sync.removed': () => withHistory(NOTHING, listRemoved),
    'sync.emptyHistory': () => withHistory(NOTHING, emptyHistory),
    'sync.restore': async ({ path, version, asOf }) => {
      const request = { path: checked(path), version, asOf: asOf === undefined ? undefined : Date.parse(asOf) };
      if (Number.isNaN(request.asOf)) throw new ProblemError(texts.badTime(asOf ?? ''));
      return {
        restored: await withHistory(around([request.path]), (session, archives) => restore(session, archives, request)),
      };
    },
    'sync.remove': async ({ paths }) => ({
      removed: await between(around(paths.map(checked)), (session) => removeEverywhere(session, paths)),
    }),
    'sync.deletions': async ({ answer }) => ({
      count: await between(EVERYTHING, (session) => answerDeletions(session, answer)),
    }),
    'sync.settle': ({ copy, keep }) => {
      const place = splitPath(checked(copy))[0];
      return between(
        (item) => item.parent?.path === place,
        (session) => settleConflict(session, copy, keep),
      );
    },
    'sync.getIgnores': () => readIgnoreFile(folder()),
    'sync.setIgnores': ({ patterns }) => {
      const { path } = new LocalRoot(folder());
      writeFileSync(join(path, '.syncbox-ignores'), patterns, { flush: true });
      renameSync(join(path, '.syncbox-ignores'), join(path, IGNORE_FILE));
    },
  };

  return {
    handlers,
    start: () => syncer.restart(),
    wake: () => syncer.wake(),
    stop: () => {
      unsubscribe();
      return syncer.close();
    },
  };
}
