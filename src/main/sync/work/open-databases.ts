import { databaseInUse } from '../../../shared/texts/sync-safety.ts';
import { openAmong } from '../local/open-files.ts';
import { isJournal, journalsOf } from '../plan/databases.ts';
import type { Context, Task } from './context.ts';

/** Gives a problem to each task that would change a database here which a program has open with its journal. */
export async function spareOpenDatabases({ root }: Context, tasks: Task[]): Promise<void> {
  const files = new Map<string, Task>();
  for (const task of tasks) {
    const { step } = task;
    if (!('on' in step) || step.on !== 'local' || step.do === 'identify' || step.do === 'retouch') continue;
    const item = step.do === 'move' ? step.from : task.item;
    for (const journal of isJournal(item) ? [item] : journalsOf(item, 'local'))
      for (const each of [journal, item]) files.set(root.fileOf(each), task);
  }
  for (const file of await openAmong([...files.keys()], root.path)) {
    const task = files.get(file);
    if (task) task.problem = databaseInUse(task.item.path);
  }
}
