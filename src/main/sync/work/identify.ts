import { messageOf } from '../../../shared/problem.ts';
import { unreadable } from '../../../shared/texts/sync.ts';
import { here, inArgumentBatches } from '../../server/quote.ts';
import type { Server } from '../../server/server.ts';
import { codeOf } from '../local/disk.ts';
import { hashLarge } from '../local/hashing.ts';
import { LARGE_FILE_BYTES } from '../plan/planner.ts';
import type { Entry } from '../plan/tree.ts';
import type { Context, Job, StepOf, Task } from './context.ts';

export function failUnreadable(task: Task, error: unknown): void {
  task.problem = unreadable(task.item.path, 'local', codeOf(error) ?? messageOf(error));
}

/** Reads and hashes a task's small local file. Nothing, if it has changed or cannot be read. */
export function readLocal({ scanner }: Pick<Context, 'scanner'>, task: Task): Buffer | undefined {
  try {
    return task.local && scanner.read(task.item, task.local);
  } catch (error) {
    failUnreadable(task, error);
    return undefined;
  }
}

export async function hashLargeLocal(
  { root, scanner, server }: Context,
  task: Task,
  cancel: AbortSignal,
): Promise<void> {
  const { item, local } = task;
  if (!local || local.hash) return;
  try {
    const hash = await hashLarge(root.fileOf(item), local.size, AbortSignal.any([server.link.signal, cancel]));
    if (!root.shows(item, local)) return scanner.doubt(item);
    local.hash = hash;
    scanner.proofs.noteHashed(item, local);
  } catch (error) {
    server.link.signal.throwIfAborted();
    scanner.doubt(item);
    if (codeOf(error) !== 'ENOENT') failUnreadable(task, error);
  }
}

export function isLarge(entry: Entry | undefined): boolean {
  return entry?.kind === 'file' && entry.size > LARGE_FILE_BYTES;
}

export const identifyLocally: Job<StepOf<'identify'>> = async (context, tasks, { cancel }) => {
  for (const task of tasks) await hashLargeLocal(context, task, cancel);
};

/** The hashes of files under `folder` (a word for sh) on the server. Unreadable ones are left out. */
export async function digestOnServer(
  server: Server,
  folder: string,
  files: { path: string; kind: Entry['kind'] }[],
): Promise<Map<string, string>> {
  const hashes = new Map<string, string>();
  // The digest programs differ in how they print odd names, so those go one by one, through standard input.
  const isPlain = ({ path, kind }: (typeof files)[number]): boolean => kind === 'file' && !/[\\\n\r]/.test(path);
  for (const paths of inArgumentBatches(files.filter(isPlain).map(({ path }) => path))) {
    const { output } = await server.run(`cd ${folder} && digest_many ${paths.map(here).join(' ')}`);
    for (const line of output.toString().split('\n')) {
      const [, hash, path] = /^([\da-f]{64}) [ *]?\.\/(.*)$/s.exec(line) ?? [];
      if (hash && path) hashes.set(path, hash);
    }
  }
  for (const paths of inArgumentBatches(files.filter((file) => !isPlain(file)).map(({ path }) => path))) {
    const { output } = await server.run(`cd ${folder} && digest ${paths.map(here).join(' ')}`);
    const lines = output.toString().split('\n');
    paths.forEach((path, index) => {
      const hash = /^[\da-f]{64}/.exec(lines[index] ?? '')?.[0];
      if (hash) hashes.set(path, hash);
    });
  }
  return hashes;
}

/** Hashes are taken only if a look afterwards finds the files unchanged. */
export async function identifyOnServer({ server, view }: Context, tasks: readonly Task[]): Promise<void> {
  const files = tasks.flatMap((task) =>
    task.server ? [{ task, entry: task.server, path: task.item.pathOn('server'), kind: task.server.kind }] : [],
  );
  const hashes = await digestOnServer(server, '"$root"', files);
  await view.examine(files.map(({ path }) => path));
  for (const { task, entry, path } of files) {
    if (task.item.server !== entry) continue;
    entry.hash = hashes.get(path);
    if (!entry.hash) task.problem = unreadable(task.item.path, 'server', 'EACCES');
  }
}
