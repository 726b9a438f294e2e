import { mkdirSync, utimesSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { databaseInUse, noRoom } from '../../../shared/texts/sync-safety.ts';
import * as texts from '../../../shared/texts/sync.ts';
import { inSeconds, setMode } from '../local/editor.ts';
import { freezeDatabase, freezeGrowing, type Frozen } from '../local/frozen-copy.ts';
import { journalsOf } from '../plan/databases.ts';
import type { Entry } from '../plan/tree.ts';
import { inStaging } from '../remote/commit-script.ts';
import type { Context, Job, StepOf, Task } from './context.ts';
import { failUnreadable } from './identify.ts';
import { commitUploads, flushStaged, newBatchName, uploadsFor } from './upload.ts';
import { sendToStaging } from './upload-rsync.ts';

/** Copies the task's file to its own path under `folder`. Nothing, if no whole state of it could be caught. */
async function freeze(
  { root, scanner, room }: Context,
  task: Task,
  entry: Entry,
  folder: string,
): Promise<Frozen | undefined> {
  const { item } = task;
  const journals = journalsOf(item, 'local');
  const bytes = journals.reduce((sum, { local }) => sum + 2 * (local?.size ?? 0), entry.size);
  if (!(await room.fits('local', bytes))) return void (task.problem = noRoom(item.path, 'local', bytes));
  const copy = join(folder, item.pathOn('local'));
  try {
    mkdirSync(dirname(copy), { recursive: true });
    const frozen = await (entry.journal ? freezeDatabase : freezeGrowing)(root.fileOf(item), entry, copy);
    const isStillSo = [item, ...journals].every((each) => each.name.endsWith('-shm') || root.shows(each, each.local));
    if (frozen && item.local === entry && isStillSo) entry.hash = frozen.hash;
    else scanner.doubt(item);
    if (!frozen) task.problem = texts.keepsChanging(item.path);
    return frozen;
  } catch (error) {
    scanner.doubt(item);
    // Otherwise it is SQLite's: an encrypted database can be sent only once its journal is gone.
    if (error instanceof Error && 'syscall' in error) failUnreadable(task, error);
    else task.problem = databaseInUse(item.path);
    return undefined;
  }
}

/** Sends a database with what its journal holds, or a file that does not stop growing. */
export const uploadFrozen: Job<StepOf<'copy' | 'identify'>> = async (context, [task], { cancel }) => {
  const { editor, server } = context;
  const folder = editor.newStagingName();
  try {
    const frozen = task?.local && (await freeze(context, task, task.local, folder));
    if (!frozen || task.step.do !== 'copy' || frozen.hash === task.server?.hash) return;
    const [live] = uploadsFor(context, [task as Task<StepOf<'copy'>>]);
    if (!live) return;
    const upload = { ...live, entry: { ...live.entry, ...frozen } };
    // rsync takes modes and times from the copy.
    setMode(join(folder, upload.staged), upload.entry.mode);
    utimesSync(join(folder, upload.staged), new Date(), inSeconds(frozen.mtime));
    for (const above of task.item.ancestors())
      setMode(join(folder, above.pathOn('local')), (above.local?.mode ?? 0o755) | 0o700);

    const batch = newBatchName(context);
    const sent = await sendToStaging(context, batch, [upload], { cancel, from: folder });
    const flushed = await server.run([`cd ${inStaging(batch)}`, ...flushStaged([upload.staged])].join(' && '));
    const hasArrived = sent.outcome === 'whole' && flushed.status === 0 && !cancel.aborted;
    if (!hasArrived) task.problem = texts.transferFailed(task.item.path, 'server', sent.errors || flushed.errors);
    await commitUploads(context, batch, hasArrived ? [upload] : [], () => ({ commands: [] }));
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
};
