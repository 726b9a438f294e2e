import { randomBytes } from 'node:crypto';
import * as texts from '../../../shared/texts/sync.ts';
import { here, printBytes } from '../../server/quote.ts';
import { FLUSH_SINGLY_UP_TO } from '../local/flush.ts';
import { conflictName } from '../plan/conflict-names.ts';
import type { Entry } from '../plan/tree.ts';
import { inStaging, type Put, setMtime, UNKNOWN_AUTHOR } from '../remote/commit-script.ts';
import type { Preparation } from '../remote/committer.ts';
import type { Context, Job, StepOf, Task } from './context.ts';
import { readLocal } from './identify.ts';

/** Up to this much rides with the commit and the journal record, which saves two rsync runs and six round trips. */
export const INLINE_BYTES = 64 * 1024;
export const INLINE_FILES = 16;

export interface Upload extends Put {
  task: Task<StepOf<'copy'>>;
}

export function newBatchName({ notes }: Pick<Context, 'notes'>): string {
  return `${notes.deviceId}-batch-${randomBytes(6).toString('hex')}`;
}

export function uploadsFor({ root, scanner }: Context, tasks: Task<StepOf<'copy'>>[]): Upload[] {
  return tasks.flatMap((task) => {
    const { item, local: entry } = task;
    if (entry && root.showsFolder(item.parent))
      return [{ task, item, entry, staged: item.pathOn('local'), isLocal: true }];
    scanner.doubt(item);
    return [];
  });
}

/** Whether the server still has what the plan meant to replace, and nothing but folders above it. */
export function isStillPlanned({ item, server }: Pick<Task, 'item' | 'server'>): boolean {
  return (
    item.server === server &&
    item.ancestors().every((folder) => (folder.server?.kind ?? 'folder') === 'folder' && !folder.faults)
  );
}

/** Commits staged files. `prepare` is given those that still go and those that do not, before each attempt. */
export async function commitUploads(
  context: Context,
  batch: string,
  uploads: Upload[],
  prepare: (going: Upload[], dropped: Upload[]) => Preparation,
): Promise<void> {
  let going = uploads;
  const { outcome, errors } = await context.committer.commit({
    staging: inStaging(batch),
    write(script) {
      going = going.filter(({ task }) => isStillPlanned(task) && !task.item.faults);
      for (const upload of going) {
        const author = upload.task.server?.author ?? UNKNOWN_AUTHOR;
        if (upload.task.step.conflict) upload.conflictName = conflictName(upload.item, author, new Date());
        script.put(batch, upload);
      }
      const stillGoing = new Set(going);
      return prepare(
        going,
        uploads.filter((upload) => !stillGoing.has(upload)),
      );
    },
  });
  if (outcome === 'partial') await context.view.examine(going.map(({ item }) => item.pathOn('server')));
  if (outcome !== 'whole' && outcome !== 'partial' && batch.includes('-batch-'))
    await context.server.run(`rm -rf ${inStaging(batch)}`);
  const hasArrived = ({ item, task }: Upload): boolean =>
    outcome === 'whole' || (outcome === 'partial' && item.server?.inode !== task.server?.inode);
  for (const upload of going) {
    const { item, task } = upload;
    if (hasArrived(upload) && upload.conflictName) context.reporter.conflict(item.path, upload.conflictName);
    if (!hasArrived(upload) && outcome !== 'refused') task.problem = texts.transferFailed(item.path, 'server', errors);
  }
  const files = going.filter((upload) => upload.entry.kind !== 'folder' && hasArrived(upload));
  context.reporter.done(
    files.map(({ item, task }) => ({
      path: item.path,
      direction: 'up',
      change: task.server ? 'changed' : 'added',
      device: context.device,
    })),
  );
}

export function flushStaged(files: string[]): string[] {
  if (files.length === 0) return [];
  return [files.length > FLUSH_SINGLY_UP_TO ? 'flush_disk_of .' : `flush ${files.map(here).join(' ')}`];
}

/** The commands that give a file written by the shell its mode. A umask does that without a process. */
function writeWithMode({ staged, entry, content }: Upload): string[] {
  if (entry.kind === 'link')
    return [`target=$(${printBytes(content ?? Buffer.alloc(0))}; echo .)`, `make_link ${here(staged)}`];
  const write = `umask ${(~entry.mode & 0o777).toString(8).padStart(3, '0')} && ${printBytes(content ?? Buffer.alloc(0))} >${here(staged)}`;
  const makeExecutable = entry.mode & 0o111 ? [`chmod ${entry.mode.toString(8)} ${here(staged)}`] : [];
  return [write, 'umask 022', ...makeExecutable, `${setMtime(entry.mtime)} ${here(staged)}`];
}

/** Small files, links and folders, written into staging by the commit's own script. */
export const uploadInline: Job<StepOf<'copy'>> = async (context, tasks) => {
  const uploads = uploadsFor(context, tasks).filter((upload) => {
    if (upload.entry.kind === 'folder') return true;
    const content = readLocal(context, upload.task);
    return content && (upload.content = Buffer.from(content));
  });
  const batch = newBatchName(context);
  let attempts = 0;
  await commitUploads(context, batch, uploads, (going) => {
    const files = going.filter(({ entry }) => entry.kind !== 'folder');
    const folders = new Map<string, Entry | undefined>([['', undefined]]);
    for (const { item, staged, entry } of going) {
      const names = staged.split('/');
      const chain = entry.kind === 'folder' ? [item, ...item.ancestors()] : item.ancestors();
      chain.forEach((folder, index) =>
        folders.set(names.slice(0, chain.length - index).join('/'), folder.server ? undefined : folder.local),
      );
    }
    const words = [...folders.keys()].map((path) => inStaging(batch, path));
    const modes = [...folders].flatMap(([path, entry]) =>
      entry && entry.mode !== 0o755 ? [`chmod ${(entry.mode | 0o700).toString(8)} ${here(path)}`] : [],
    );
    const afresh = attempts++ > 0 ? [`rm -rf ${inStaging(batch)}`, `mkdir -p ${words.join(' ')}`] : [];
    const commands = [
      ...afresh,
      `cd ${inStaging(batch)}`,
      ...modes,
      ...files.flatMap(writeWithMode),
      ...flushStaged(files.flatMap(({ staged, entry }) => (entry.kind === 'file' ? staged : []))),
    ];
    return { folders: words, commands };
  });
};
