import { type ChildProcess, spawn, type SpawnOptions } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, realpathSync, renameSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

const live = new Set<Sandbox>();

// Ctrl-C does not reach processes in groups of their own. Nothing is awaited, so that no more can be started.
process.once('SIGINT', () => {
  for (const sandbox of live) sandbox.destroy();
  process.exit(130);
});

/** A temporary folder, and the processes started for it. Tests, benchmarks and the demo share it. */
export class Sandbox {
  readonly root = realpathSync(mkdtempSync(join(tmpdir(), 'syncbox-')));
  isKept = false;
  private readonly children: ChildProcess[] = [];
  private readonly cleanups: (() => unknown)[] = [];

  constructor() {
    live.add(this);
  }

  path(...parts: string[]) {
    return join(this.root, ...parts);
  }

  folder(...parts: string[]) {
    mkdirSync(this.path(...parts), { recursive: true });
    return this.path(...parts);
  }

  defer(cleanup: () => unknown) {
    this.cleanups.push(cleanup);
  }

  /** Starts a process in a group of its own, which ends with the sandbox. */
  spawn(command: string, args: string[], options: SpawnOptions = {}) {
    const child = spawn(command, args, { stdio: 'ignore', detached: true, ...options });
    this.children.push(child);
    this.defer(() => killGroup(child));
    return child;
  }

  /** Ends the processes and moves the files out of reach of `dispose`. Returns where they are. */
  async keep() {
    this.isKept = true;
    for (const cleanup of this.cleanups.splice(0).reverse()) await cleanup();
    renameSync(this.root, `${this.root}-kept`);
    return `${this.root}-kept`;
  }

  async dispose() {
    for (const cleanup of this.cleanups.splice(0).reverse()) await cleanup();
    this.destroy();
  }

  /** Ends the processes that are left and removes the folder, without waiting for anything. */
  destroy() {
    for (const child of this.children) void killGroup(child);
    rmSync(this.root, { recursive: true, force: true, maxRetries: 10 });
    live.delete(this);
  }
}

export async function killGroup(child: ChildProcess, signal: NodeJS.Signals = 'SIGKILL') {
  if (child.pid === undefined || child.exitCode !== null || child.signalCode !== null) return;
  const exited = once(child, 'exit');
  process.kill(-child.pid, signal);
  await exited;
}

export async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as { port: number };
  await once(server.close(), 'close');
  return port;
}

/** Waits until `check` is truthy; an exception means not yet. */
export async function until<T>(
  check: () => T | Promise<T>,
  { timeout = 30_000, every = 20, what = String(check) } = {},
) {
  const deadline = Date.now() + timeout;
  for (let cause; ; await sleep(every)) {
    try {
      const value = await check();
      if (value) return value;
    } catch (error) {
      cause = error;
    }
    if (Date.now() > deadline) throw new Error(`Timed out waiting for ${what}`, { cause });
  }
}
