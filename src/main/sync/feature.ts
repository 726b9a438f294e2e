import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Handlers } from '../../shared/control/method.ts';
import type { syncMethods } from '../../shared/control/sync.ts';
import { type Problem, ProblemError } from '../../shared/problem.ts';
import { badAddress } from '../../shared/texts/connection.ts';
import * as texts from '../../shared/texts/sync.ts';
import type { Feature, FeatureContext } from '../platform/feature.ts';
import { expandTilde } from '../platform/home.ts';
import { parseAddress } from '../server/address.ts';
import { runChecks } from './doctor.ts';
import { type Archive, withArchives } from './history/archive.ts';
import { emptyHistory, listRemoved, listVersions, restore } from './history/restore.ts';
import { LocalRoot, MARKER, readIgnoreFile } from './local/root.ts';
import { Choices } from './plan/choices.ts';
import { IGNORE_FILE } from './plan/ignore-rules.ts';
import { isAtOrBelow, type Item } from './plan/tree.ts';
import { isSafePath } from './remote/journal.ts';
import { splitPath } from './remote/listing.ts';
import { leaveDeviceNote } from './remote/store-notes.ts';
import { answerDeletions, removeEverywhere, settleConflict } from './removal.ts';
import { Replica } from './replica.ts';
import type { Session } from './session.ts';
import {
  connectAsSetUp,
  createFolders,
  credentialsFor,
  deletionsToPropose,
  pairingFor,
  preview,
  withTestedServer,
} from './setup.ts';
import { State } from './state.ts';
import { outstandingOf } from './status.ts';
import { Syncer } from './syncer.ts';
import { listUnsynced } from './unsynced.ts';
import { thinWhenDue } from './upkeep.ts';

type SyncHandlers = Handlers<typeof syncMethods>;
type Scope = (item: Item) => boolean;

const EVERYTHING: Scope = () => true;
const NOTHING: Scope = () => false;
/** The stored note of which held deletions the command line last showed. */
const SHOWN = 'deletions shown';

function checked(path: string): string {
  if (path !== '' && !isSafePath(path)) throw new ProblemError(texts.outsideFolder(path));
  return path.normalize('NFC');
}

/** These paths, what lies below them, and the folders above them. */
function around(paths: readonly string[]): Scope {
  return ({ path }) => paths.some((top) => isAtOrBelow(path, top) || isAtOrBelow(top, path));
}

/** The problems of the items in `scope`. */
function problemsIn(session: Session, scope: Scope): Problem[] {
  return [...session.scheduler.agenda.failures].flatMap(([item, { problem }]) => (scope(item) ? problem : []));
}

function setupHandlers(
  context: FeatureContext,
  syncer: Syncer,
): Pick<SyncHandlers, 'sync.probe' | 'sync.init' | 'sync.installKey' | 'sync.unlockKey'> {
  const { home, settings } = context;
  return {
    'sync.probe': (request) => {
      const pairing = pairingFor(request, settings.current);
      return withTestedServer(home, pairing, request.hostKey, async (server) => ({
        ...(await preview(server, pairing['sync.folder'], settings.current['sync.exclude'])),
        deletions: await deletionsToPropose(server, settings.current),
      }));
    },
    'sync.init': async (request) => {
      const pairing = pairingFor(request, settings.current);
      await withTestedServer(home, pairing, request.hostKey, (server) =>
        syncer.restart(async () => {
          // Files missing from a folder that had lost its marker were not deleted by the user.
          if (!existsSync(join(pairing['sync.folder'], MARKER))) State.forgetFolder(home);
          const deletions = request.deletions ?? (await deletionsToPropose(server, settings.current));
          await createFolders(server, pairing['sync.folder']);
          settings.update({ ...pairing, 'sync.deletions': deletions });
          // Opening it seals the folder. What stands in the way of that is shown by the first sync.
          const replica = await Replica.open(context).catch(() => undefined);
          await replica?.close();
          await leaveDeviceNote(server, settings.current, replica?.state.notes.seal?.name);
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
        const { problems } = outstandingOf(session.replica, session);
        const unsent = [...session.scheduler.restless.keys()].filter(
          ({ path }) => !problems.some((each) => each.path === path),
        );
        return {
          sent: up - before.up,
          received: down - before.down,
          left: [...problems, ...unsent.map(({ path }) => texts.keepsChanging(path))],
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
      const scope = around([request.path]);
      return syncer.withSession(scope, async (session) => {
        await session.settle(scope);
        const { restored, left } = await withArchives(home, session.server, folder(), (archives) =>
          restore(session, archives, request),
        );
        await session.settle(scope);
        const paths = new Set(restored);
        const stuck = problemsIn(session, (item) => paths.has(item.path));
        for (const problem of stuck) paths.delete(problem.path ?? '');
        return { restored: [...paths], left: [...left, ...stuck] };
      });
    },
    'sync.remove': async ({ paths }) => ({
      removed: await between(around(paths.map(checked)), (session) => removeEverywhere(session, paths)),
    }),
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
        await session.settle(scope);
        const isDone = ({ local, server }: Item): boolean =>
          answer === 'confirm' ? !local && !server : Boolean(local && server);
        const stillHeld = outstandingOf(session.replica, session).problems.filter(
          ({ code }) => code === 'deletions-held',
        );
        return { count: files.filter(isDone).length, left: [...problemsIn(session, scope), ...stillHeld] };
      });
    },
    'sync.ignored': async () => {
      const root = new LocalRoot(folder()).path;
      const notes = syncer.useState((state) => structuredClone(state.notes.choices));
      const leftOut = { get: () => settings.current['sync.exclude'], set: () => {} };
      const { rules } = new Choices(
        notes ?? { identities: {}, strays: [], patterns: [] },
        leftOut,
        readIgnoreFile(root),
      );
      const server = await connectAsSetUp(context).catch(() => undefined);
      const unsynced = await listUnsynced(root, rules, server).finally(() => server?.link.close());
      const faults = syncer
        .status()
        .problems.flatMap(({ path, code, title }) => (path ? { path, code, reason: title } : []));
      return [...unsynced, ...faults].sort((a, b) => (a.path < b.path ? -1 : 1));
    },
    'sync.settle': ({ copy, keep }) => {
      const place = splitPath(checked(copy))[0];
      return between(
        (item) => item.parent?.path === place,
        (session) => settleConflict(session, copy, keep),
      );
    },
    'sync.getIgnores': () => readIgnoreFile(folder()),
    'sync.setIgnores': ({ patterns }) =>
      syncer.withReplica(async (replica) => {
        const { scanner, editor, tree } = replica;
        scanner.hint(IGNORE_FILE);
        await replica.scan();
        editor.write(tree.ensure(IGNORE_FILE), patterns);
        scanner.hint(IGNORE_FILE);
      }),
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
