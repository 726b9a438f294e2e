import { type ChildProcess, spawn, type StdioOptions } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { messageOf } from '../../../shared/problem.ts';
import { reasons } from '../../../shared/texts/recorder.ts';
import type { Attempt, Ending } from './attempt.ts';
import { programEnvironment } from './command.ts';

/** The signals that end a program, each with its delay in milliseconds. */
export type Stops = [number, NodeJS.Signals][];

export function startProgram([program, ...args]: string[], stdio: StdioOptions, env?: NodeJS.ProcessEnv): ChildProcess {
  return spawn(program!, args, { stdio, env: { ...programEnvironment(), ...env }, detached: true });
}

/** If this process is killed, the guard's input closes and it ends the group, which would else hold a tuner for ever. */
function startGuard(group: number): ChildProcess {
  const args = ['-c', 'read -r line; kill -s KILL -- "-$0"', String(group)];
  return spawn('/bin/sh', args, { stdio: ['pipe', 'ignore', 'ignore'], detached: true }).on('error', () => {});
}

/** Waits for a program to end, and ends its whole process group when the attempt is over. */
export async function supervise(child: ChildProcess, stops: Stops, { signal, say }: Attempt): Promise<Ending> {
  const signalGroup = (name: NodeJS.Signals): void => {
    try {
      if (child.pid) process.kill(-child.pid, name);
    } catch {
      // All of it has ended.
    }
  };
  const guard = child.pid ? startGuard(child.pid) : undefined;
  let timers: NodeJS.Timeout[] = [];
  const stop = (): void => void (timers = stops.map(([delay, name]) => setTimeout(signalGroup, delay, name)));
  if (signal.aborted) stop();
  signal.addEventListener('abort', stop);
  let lastLine = '';
  createInterface(child.stderr!).on('line', (line) => line.trim() && say((lastLine = line.slice(0, 500))));
  child.once('exit', () => signalGroup('SIGKILL'));
  try {
    const [code, killedBy] = await once(child, 'close');
    return { cause: code === 0 ? reasons.closed : reasons.exited(child.spawnfile, code ?? killedBy, lastLine) };
  } catch (error) {
    const hopeless = ['ENOENT', 'EACCES'].includes((error as NodeJS.ErrnoException).code ?? '');
    return { cause: hopeless ? reasons.noProgram(child.spawnfile) : reasons.broke(messageOf(error)), hopeless };
  } finally {
    guard?.kill();
    timers.forEach(clearTimeout);
    signal.removeEventListener('abort', stop);
  }
}
