import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { Device } from '../../support/device.ts';
import { type Sandbox, until } from '../../support/sandbox.ts';
import { testSandbox } from '../../support/test-sandbox.ts';
import { ServerFolder } from './peer.ts';
import { filesIn } from './trees.ts';

export type Mode = 'mirror' | 'keep';
export const MODES: Mode[] = ['mirror', 'keep'];

/** A device that is driven through the command line alone. */
export class Computer extends Device {
  get files() {
    return filesIn(this.folder);
  }

  /** What its own history holds. */
  get history() {
    return Object.values(filesIn(`${this.home}/device/history`));
  }

  rm(name: string) {
    fs.rmSync(this.path(name), { recursive: true });
  }

  mv(from: string, to: string) {
    fs.renameSync(this.path(from), this.path(to));
  }

  /** Saves as most editors do: by renaming a new file over the old one. */
  save(name: string, content: string) {
    fs.writeFileSync(`${this.userHome}/saving`, content);
    fs.renameSync(`${this.userHome}/saving`, this.path(name));
  }

  git(...args: string[]) {
    const who = ['-c', 'user.name=test', '-c', 'user.email=test@example.com', '-c', 'gc.autoDetach=false'];
    return execFileSync('git', [...who, ...args], {
      cwd: this.path('repo'),
      env: this.env,
      encoding: 'utf8',
      stdio: 'pipe',
    });
  }

  commit(message: string, files: Record<string, string> = { [message]: message }) {
    for (const [name, content] of Object.entries(files)) this.write(`repo/${name}`, content);
    this.git('add', '--', ...Object.keys(files));
    this.git('commit', '-qm', message);
  }

  /** Starts its engine, and waits until that has nothing to do. */
  async run() {
    await this.start();
    await this.idle();
  }

  idle() {
    return this.until(({ state }) => state === 'idle');
  }

  until(holds: (status: any) => unknown) {
    return until(async () => holds(await this.json('status')), { what: `${this.name}: ${holds}`, every: 100 });
  }
}

export async function syncAll(...computers: Computer[]) {
  for (const computer of computers) await computer.ok('sync');
}

/** Two computers and a folder that serves as their server, all holding `files`. */
export async function computers(
  files: Record<string, string | Buffer> = {},
  mode?: Mode,
  sandbox: Sandbox = testSandbox(),
) {
  const server = new ServerFolder(sandbox.path('server', 'SYNCBOX'));
  const [a, b] = ['A', 'B'].map((name) => new Computer(sandbox, name));
  for (const computer of [a, b]) await computer.init(server.folder, ...(mode ? ['--deletions', mode] : []));
  for (const [name, content] of Object.entries(files)) a.write(name, content);
  if (Object.keys(files).length > 0) await syncAll(a, b);
  return { sandbox, server, a, b };
}
