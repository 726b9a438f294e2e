import { type ChildProcess, spawn } from 'node:child_process';
import { EventEmitter } from 'node:events';
import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Control, Events, MethodName, Params, Result } from '../../shared/control/index.ts';
import type { EngineState } from '../../shared/desktop.ts';
import { messageOf, type Problem, ProblemError } from '../../shared/problem.ts';
import { engineFailed } from '../../shared/texts/desktop.ts';
import { engineGone } from '../../shared/texts/engine.ts';
import { connectToEngine, type EngineConnection } from '../engine/control-client.ts';
import { socketPath } from '../engine/control-wire.ts';
import type { Home } from '../platform/home.ts';
import { CLI } from './command-line.ts';

const FIRST_RETRY_MS = 250;
const TROUBLE_AT_RETRY_MS = FIRST_RETRY_MS * 4;
const LONGEST_RETRY_MS = 30_000;
const LOOK_FOR_ENGINE_MS = 2000;
const STOP_WAIT_MS = 15_000;

export interface EngineLaunch {
  home: Home;
  onStarted(pid: number): void;
  onState(): void;
  onCannotStart(problem: Problem): void;
  /** Restarting has not helped, several times over. */
  onTrouble(problem: Problem): void;
}

/** An engine that cannot start says why in its last line, as JSON. One that crashed leaves a trace, or nothing. */
function problemAmong(lastWords: string): Problem {
  try {
    const problem: Problem = JSON.parse(lastWords.trim().split('\n').at(-1)!);
    if (problem.title.en) return problem;
  } catch {
    // Not a problem of ours, then.
  }
  return engineFailed(lastWords.trim().slice(-1000));
}

/** Keeps a line to the engine: attaches to one that runs, starts one otherwise, and starts it again if it dies. */
export class EngineLink implements Control {
  state: EngineState = { phase: 'starting' };
  private connection?: EngineConnection;
  private child?: ChildProcess;
  private lastWords = '';
  private interrupt = new AbortController();
  private closing = false;
  private readonly events = new EventEmitter().setMaxListeners(0);
  private readonly subscribed = new Set<keyof Events>();

  constructor(private readonly launch: EngineLaunch) {}

  async call<Name extends MethodName>(name: Name, params: Params<Name>): Promise<Result<Name>> {
    if (!this.connection) throw new ProblemError(this.state.problem ?? engineGone());
    return this.connection.call(name, params);
  }

  /** The subscription outlives restarts of the engine. */
  on<Name extends keyof Events>(name: Name, listener: (payload: Events[Name]) => void): () => void {
    if (!this.subscribed.has(name)) this.relay(name);
    this.subscribed.add(name);
    this.events.on(name, listener);
    return () => this.events.off(name, listener);
  }

  async run(): Promise<void> {
    for (let retryMs = FIRST_RETRY_MS; !this.closing;) {
      const began = Date.now();
      try {
        await this.serve((await connectToEngine(this.launch.home)) ?? (await this.start()));
        // An engine that was told to stop removes its socket; one that died leaves it behind.
        while (!this.closing && !existsSync(socketPath(this.launch.home))) {
          if (this.state.phase !== 'stopped') this.setState({ phase: 'stopped' });
          if (await this.pause(LOOK_FOR_ENGINE_MS)) break;
        }
        if (this.state.phase === 'stopped') continue;
      } catch (error) {
        this.lastWords ||= messageOf(error);
      }
      if (this.closing) return;
      if (Date.now() - began > LONGEST_RETRY_MS) retryMs = FIRST_RETRY_MS;
      const problem = problemAmong(this.lastWords);
      // An engine that had been running is logged as dead by the next one; one that cannot start has no next.
      if (this.state.phase !== 'running') this.launch.onCannotStart(problem);
      this.setState({ phase: 'failed', problem });
      if (retryMs === TROUBLE_AT_RETRY_MS) this.launch.onTrouble(problem);
      await this.pause(retryMs);
      retryMs = Math.min(retryMs * 2, LONGEST_RETRY_MS);
    }
  }

  /** Ends any wait before the next start. */
  startNow(): void {
    this.interrupt.abort();
  }

  /** Whether the engine is the process with this id. */
  async hasPid(pid: number): Promise<boolean> {
    const info = await Promise.race([this.call('engine.info', {}).catch(() => undefined), sleep(2000)]);
    return (info?.pid ?? this.child?.pid) === pid;
  }

  /** Hangs up, and first ends the engine if it is the process `ownPid`. */
  async close(ownPid: number): Promise<void> {
    this.closing = true;
    this.startNow();
    if (await this.hasPid(ownPid)) {
      if (this.connection) this.connection.call('engine.stop', {}).catch(() => {});
      else this.child?.kill();
      await Promise.race([this.connection?.closed, sleep(STOP_WAIT_MS)]);
    }
    this.connection?.close();
  }

  private async start(): Promise<EngineConnection> {
    if (this.state.phase === 'stopped') this.setState({ phase: 'starting' });
    const child = spawn(process.execPath, [CLI, 'run', '--for-app'], {
      cwd: '/',
      env: { ...process.env, ELECTRON_RUN_AS_NODE: '1', SYNCBOX_HOME: this.launch.home.root },
      stdio: ['ignore', 'ignore', 'pipe'],
    });
    this.child = child;
    this.lastWords = '';
    let alive = true;
    child.stderr.setEncoding('utf8').on('data', (words) => (this.lastWords = (this.lastWords + words).slice(-4000)));
    child.on('error', (error) => (this.lastWords = error.message)).on('close', () => (alive = false));
    if (child.pid) this.launch.onStarted(child.pid);
    for (let waitMs = 10; ; waitMs = Math.min(waitMs + 2, 500)) {
      await sleep(waitMs);
      // Looked for once more after its end, as it may have given way to another engine.
      const connection = await connectToEngine(this.launch.home);
      if (connection) return connection;
      if (!alive) throw new Error(`exit status ${child.exitCode ?? child.signalCode}`);
    }
  }

  private async serve(connection: EngineConnection): Promise<void> {
    this.connection = connection;
    for (const name of this.subscribed) this.relay(name);
    this.setState({ phase: 'running' });
    await connection.closed;
    this.connection = undefined;
  }

  private relay(name: keyof Events): void {
    this.connection?.on(name, (payload) => this.events.emit(name, payload));
  }

  /** Says whether it was cut short by `startNow`. */
  private pause(ms: number): Promise<boolean> {
    this.interrupt = new AbortController();
    return sleep(ms, false, { signal: this.interrupt.signal }).catch(() => true);
  }

  private setState(state: EngineState): void {
    this.state = state;
    this.launch.onState();
  }
}
