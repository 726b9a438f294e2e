import { mergePatterns } from '../../../shared/ignore-merge.ts';
import type { FeatureContext } from '../../platform/feature.ts';
import { LocalRoot, readIgnoreFile } from '../local/root.ts';
import { Choices } from '../plan/choices.ts';
import { IGNORE_FILE } from '../plan/ignore-rules.ts';
import { connectAsSetUp } from '../setup.ts';
import type { Syncer } from '../syncer.ts';
import { listUnsynced } from '../unsynced.ts';
import { syncedFolder, type SyncHandlers } from './commands.ts';

export function ignoreHandlers(
  context: FeatureContext,
  syncer: Syncer,
): SyncHandlers<'ignored' | 'getIgnores' | 'setIgnores'> {
  const { settings } = context;
  return {
    'sync.ignored': async () => {
      const root = new LocalRoot(syncedFolder(context)).path;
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
    'sync.getIgnores': () => readIgnoreFile(syncedFolder(context)),
    'sync.setIgnores': ({ patterns, basedOn }) =>
      syncer.withReplica(async (replica) => {
        const { scanner, editor, tree, root } = replica;
        scanner.hint(IGNORE_FILE);
        await replica.scan();
        const merged = basedOn === undefined ? patterns : mergePatterns(basedOn, patterns, readIgnoreFile(root.path));
        editor.write(tree.ensure(IGNORE_FILE), merged);
        scanner.hint(IGNORE_FILE);
      }),
  };
}
