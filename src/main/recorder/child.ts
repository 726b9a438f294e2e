import { type ChildProcess, fork } from 'node:child_process';
import { bundledFile } from '../platform/bundled.ts';

/** Starts one of our `.child.ts` files in a process group of its own. It ends itself when this process is gone. */
export function startChild(name: string): ChildProcess {
  return fork(bundledFile(`${name}.child`), {
    env: { ...process.env, ELECTRON_RUN_AS_NODE: '1' },
    execArgv: [],
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    detached: true,
  });
}
