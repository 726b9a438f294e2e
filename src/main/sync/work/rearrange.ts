import { transferFailed } from '../../../shared/texts/sync.ts';
import { codeOf } from '../local/disk.ts';
import { flush } from '../local/flush.ts';
import { conflictName } from '../plan/conflict-names.ts';
import { isJournal } from '../plan/databases.ts';
import { childPath, type Entry, type Item, opposite, type Side } from '../plan/tree.ts';
import { type CommitScript, UNKNOWN_AUTHOR } from '../remote/commit-script.ts';
import { forEachInSlices } from '../time-slices.ts';
import type { Context, Happening, Job, StepOf, Task } from './context.ts';
import { editLocally, keepingFor } from './install.ts';
import { isStillPlanned } from './upload.ts';

/** The changes that move no content. */
export type Rearrangement = StepOf<'remove' | 'move' | 'retouch' | 'setAside'>;

function happeningOf({ item, step, local, server }: Task<Rearrangement>, device?: string): Happening[] {
  const direction = step.on === 'server' ? 'up' : 'down';
  if (step.do === 'move') return [{ path: item.path, direction, change: 'moved', device }];
  const isFile = (step.on === 'server' ? server : local)?.kind !== 'folder';
  return step.do === 'remove' && isFile ? [{ path: item.path, direction, change: 'removed', device }] : [];
}

/** A folder that cannot be removed holds ignored files, or news that a look will bring. It stays, quietly. */
function leaveFolder({ tree }: Context, item: Item, side: Side): void {
  tree.amendBase(item, { deletedOn: opposite(side), removal: 'removed' });
}

/** After a retouch each side is taken as it now is, so a disk that cannot hold a mode or a time is not asked again. */
function agreeAfterRetouch({ tree }: Context, item: Item, local?: Entry, server?: Entry): void {
  if (local?.hash && local.hash === server?.hash) tree.setBase(item, { local, server });
}

/** Whether the absence that a removal passes on is still a fact. */
function isGoneLocally({ root, scanner }: Context, { item }: Task): boolean {
  const top = item.ancestors().findLast((folder) => folder.local?.kind !== 'folder') ?? item;
  if (root.showsFolder(top.parent) && (top.local ? root.shows(top, top.local) : root.lacks(top))) return true;
  scanner.doubt(top);
  return false;
}

export const rearrangeServer: Job<Rearrangement> = async (context, tasks) => {
  const { tree, view, server, reporter } = context;
  const sources = new Map(tasks.map(({ step, item }) => [item, step.do === 'move' ? step.from.server : undefined]));
  const copies = new Map<Item, string>();
  const write = (script: CommitScript, { item, step, server: old }: Task<Rearrangement>): void => {
    if (step.do === 'move') {
      const onlyCase = Boolean(server.facts.caseBlind) && tree.twinsOf(item).includes(step.from);
      script.move(step.from, item, item.pathOn('server'), { repeats: true, onlyCase });
    } else if (old && step.do === 'setAside') {
      copies.set(item, conflictName(item, old.author ?? UNKNOWN_AUTHOR, new Date()));
      script.move(item, item, childPath(item.parent?.pathOn('server') ?? '', copies.get(item) ?? ''), {
        repeats: false,
        onlyCase: false,
      });
    } else if (old && step.do === 'retouch') script.retouch(item, old, step.mode, step.mtime);
    else if (old) script.remove(item, old);
  };
  const holds = (task: Task<Rearrangement>): boolean =>
    isStillPlanned(task) &&
    (task.step.do === 'move'
      ? task.step.from.server === sources.get(task.item)
      : task.step.do !== 'remove' || isJournal(task.item) || isGoneLocally(context, task));

  let going = tasks;
  const { outcome, errors } = await context.committer.commit({
    write(script) {
      going = going.filter(holds);
      context.root.verify();
      for (const task of going) write(script, task);
    },
  });
  if (outcome === 'refused') return;
  if (outcome === 'partial') await view.examine(going.map(({ item }) => item.pathOn('server')));
  const survivors: Item[] = [];
  for (const task of going) {
    const { item, step } = task;
    const isUnchanged =
      item.server?.inode === task.server?.inode &&
      item.server?.mode === task.server?.mode &&
      item.server?.mtime === task.server?.mtime;
    if (outcome !== 'whole' && isUnchanged) task.problem = transferFailed(item.path, 'server', errors);
    else if (step.do === 'retouch') agreeAfterRetouch(context, item, task.local, item.server);
    else if (step.do === 'remove' && item.server?.kind === 'folder') survivors.push(item);
    else if (step.do === 'setAside') reporter.conflict(item.path, copies.get(item) ?? '');
  }
  for (const folder of survivors) leaveFolder(context, folder, 'server');
  await view.list(survivors, false);
  reporter.done(going.filter((task) => !task.problem).flatMap((task) => happeningOf(task, context.device)));
};

function rearrangeOne(context: Context, task: Task<Rearrangement>): void {
  const { tree, editor, scanner } = context;
  const { item, step, local } = task;
  if (step.do === 'move') {
    editor.makeFolder(item.parent);
    editor.move(step.from, item);
    tree.relocateBase(step.from, item);
    // Other ignore rules may apply in the new place.
    scanner.hint(item.pathOn('local'), 'all');
  } else if (local && item.parent && step.do === 'setAside') {
    const copy = conflictName(item, context.device, new Date());
    editor.move(item, tree.child(item.parent, copy));
    tree.forget(item);
    context.reporter.conflict(item.path, copy);
  } else if (local && step.do === 'retouch') {
    const retouched = editor.retouch(item, local, step.mode, step.mtime);
    agreeAfterRetouch(
      context,
      item,
      retouched && { ...retouched, ctime: 0, size: local.size, hash: local.hash },
      task.server,
    );
  } else if (local) {
    try {
      editor.remove(item, local, keepingFor(item, 'removed'));
    } catch (error) {
      if (codeOf(error) !== 'ENOTEMPTY') throw error;
      leaveFolder(context, item, 'local');
      scanner.hint(item.pathOn('local'), 'all');
    }
  }
}

export const rearrangeLocally: Job<Rearrangement> = async (context, tasks) => {
  const { root, reporter } = context;
  const happenings: Happening[] = [];
  const folders = new Set<string>();
  root.verify();
  await forEachInSlices(tasks, (task) =>
    editLocally(context, task, () => {
      if (task.item.server !== task.server) return;
      rearrangeOne(context, task);
      happenings.push(...happeningOf(task));
      if (task.item.parent) folders.add(root.fileOf(task.item.parent));
    }),
  );
  await flush([...folders], root.path);
  reporter.done(happenings);
};
