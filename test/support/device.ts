import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, openSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { connectToEngine, type EngineConnection } from '../../src/main/engine/control-client.ts';
import { openHome } from '../../src/main/platform/home.ts';
import { killGroup, type Sandbox, until } from './sandbox.ts';

export const CLI = fileURLToPath(new URL('../../bin/syncbox', import.meta.url));

/** One computer, with a home of its own, driven through the built CLI and its engine's socket. */
export class Device {
  readonly userHome: string;
  readonly home: string;
  readonly folder: string;
  readonly env: NodeJS.ProcessEnv;
  /** The program that runs the CLI, with its first arguments. */
  runner = [process.execPath];
  process?: ChildProcess;
  engine!: EngineConnection;

  constructor(
    readonly sandbox: Sandbox,
    readonly name = 'A',
  ) {
    this.userHome = sandbox.folder(name);
    this.home = join(this.userHome, '.syncbox');
    this.folder = join(this.userHome, 'SYNCBOX');
    this.env = { PATH: process.env.PATH, HOME: this.userHome, SYNCBOX_HOME: this.home, LANG: 'C.UTF-8' };
  }

  async cli(args: string[], { input = '', env = {}, cwd = this.userHome } = {}) {
    const child = spawn(this.runner[0], [...this.runner.slice(1), CLI, ...args], { env: { ...this.env, ...env }, cwd });
    child.stdin.on('error', () => {}).end(input);
    const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
    return { code, stdout, stderr };
  }

  /** Runs a command that must succeed, and returns what it printed. */
  async ok(...args: string[]) {
    const { code, stdout, stderr } = await this.cli(args);
    if (code !== 0) throw new Error(`syncbox ${args.join(' ')} exited with ${code}: ${stderr}${stdout}`);
    return stdout;
  }

  async json(...args: string[]) {
    return JSON.parse(await this.ok(...args, '--json'));
  }

  /** Pairs the folder with a server: a local folder, or the arguments from `Sshd.initArgs`. */
  init(server: string | string[], ...more: string[]) {
    return this.ok('init', ...[server].flat(), '--folder', this.folder, '--device', this.name, ...more);
  }

  async start() {
    const output = openSync(join(this.userHome, 'engine.out'), 'a');
    this.process = this.sandbox.spawn(this.runner[0], [...this.runner.slice(1), CLI, 'run'], {
      env: this.env,
      stdio: ['ignore', output, output],
    });
    this.engine = (await until(() => connectToEngine(openHome(this.home)), { what: `${this.name}'s engine` }))!;
  }

  async stop(signal: NodeJS.Signals = 'SIGTERM') {
    if (this.process) await killGroup(this.process, signal);
  }

  path(name: string) {
    return join(this.folder, name);
  }

  write(name: string, content: string | Buffer) {
    mkdirSync(dirname(this.path(name)), { recursive: true });
    writeFileSync(this.path(name), content);
  }

  read(name: string) {
    return readFileSync(this.path(name), 'utf8');
  }
}
