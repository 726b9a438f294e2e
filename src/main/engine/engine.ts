import { EventEmitter } from 'node:events';
import { version } from '../../../package.json';
import type { engineMethods } from '../../shared/control/engine.ts';
import {
  type Control,
  type Events,
  type MethodName,
  methods,
  type Params,
  type Result,
} from '../../shared/control/index.ts';
import type { Handlers } from '../../shared/control/method.ts';
import type { Notice } from '../../shared/notice.ts';
import { messageOf, ProblemError, problemOf } from '../../shared/problem.ts';
import { text } from '../../shared/text.ts';
import { unknownCall } from '../../shared/texts/engine.ts';
import { badParams } from '../../shared/texts/params.ts';
import { cancellable } from '../platform/cancellable.ts';
import type { Feature, Log } from '../platform/feature.ts';
import type { Home } from '../platform/home.ts';
import { featureLoaders } from './features.ts';
import { LogFile } from './log-file.ts';
import { ProblemLog } from './problem-log.ts';
import { SettingsStore } from './settings-store.ts';
import { CANCELLABLE_CALLS, setupHandlers } from './setup-handlers.ts';

type AnyFeature = Feature<Record<never, never>>;

const MAX_UNHEARD = 10;

const prefixOf = (name: string): string => name.slice(0, name.indexOf('.'));

/** Puts the features together behind the control schema. */
export class Engine implements Control {
  readonly log: Log;
  private readonly events = new EventEmitter().setMaxListeners(0);
  private readonly settings: SettingsStore;
  private readonly logFile: LogFile;
  private readonly problemLog: ProblemLog;
  private readonly handlers: Handlers<typeof engineMethods>;
  private readonly features = new Map<string, Promise<AnyFeature>>();
  /** Problems that were announced while nobody listened, as happens just after the start. */
  private unheard: Notice[] = [];

  /** A resident engine has `requestStop`, which ends it; one that serves a single CLI command has none. */
  constructor(
    private readonly home: Home,
    private readonly requestStop?: () => void,
  ) {
    this.settings = new SettingsStore(home);
    this.settings.onChange(() => this.events.emit('settings', this.settings.masked()));
    this.logFile = new LogFile(home, (line) => this.events.emit('log', line));
    this.log = this.logFile.for('engine');
    this.problemLog = new ProblemLog(this.logFile);
    this.handlers = { ...this.ownHandlers, ...setupHandlers(home) };
    this.events.on('sync.status', (status) => this.problemLog.follow(status));
    this.events.on('notice', (notice: Notice) => this.keepIfUnheard(notice));
  }

  /** A feature that cannot start is logged, and leaves the others running. */
  async start(): Promise<void> {
    for (const slip of this.settings.slips()) this.problemLog.add('engine', slip);
    for (const name of Object.keys(featureLoaders)) {
      try {
        await (await this.feature(name))?.start?.();
      } catch (error) {
        const { title } = problemOf(error);
        this.log.error(text(`Cannot start ${name}: ${title.en}`, `${name} を開始できません: ${title.ja}`));
      }
    }
  }

  async close(): Promise<void> {
    await Promise.allSettled([...this.features.values()].map(async (feature) => (await feature).stop()));
  }

  async call<Name extends MethodName>(name: Name, params: Params<Name>): Promise<Result<Name>> {
    try {
      const result = await this.dispatch(name, params);
      if (name === 'sync.doctor') this.problemLog.addFailed(result as Result<'sync.doctor'>);
      return result;
    } catch (error) {
      this.logFailure(name, error);
      throw error instanceof ProblemError ? error : new ProblemError(problemOf(error));
    }
  }

  on<Name extends keyof Events>(name: Name, listener: (payload: Events[Name]) => void): () => void {
    this.events.on(name, listener);
    if (name === 'notice') for (const notice of this.unheard.splice(0)) this.events.emit(name, notice);
    return () => this.events.off(name, listener);
  }

  private async dispatch<Name extends MethodName>(name: Name, params: Params<Name>): Promise<Result<Name>> {
    if (!Object.hasOwn(methods, name)) throw new ProblemError(unknownCall(name));
    const parsed = methods[name].params.safeParse(params);
    if (!parsed.success) throw new ProblemError(badParams(name, methods[name].params, parsed.error));
    const owner = await this.feature(prefixOf(name));
    const handlers = (owner?.handlers ?? this.handlers) as Record<Name, (params: unknown) => Promise<Result<Name>>>;
    const work = (): Promise<Result<Name>> => handlers[name](parsed.data);
    return CANCELLABLE_CALLS.includes(name) ? cancellable(work) : work();
  }

  private logFailure(name: string, error: unknown): void {
    if (!(error instanceof ProblemError)) {
      const trace = error instanceof Error ? error.stack : messageOf(error);
      this.log.error(text(`${name} failed: ${trace}`, `${name} に失敗しました: ${trace}`));
    } else if (error.problem.code !== 'cancelled') {
      const prefix = prefixOf(name) === 'setup' ? 'sync' : prefixOf(name);
      this.problemLog.add(Object.hasOwn(featureLoaders, prefix) ? prefix : 'engine', error.problem);
    }
  }

  private keepIfUnheard(notice: Notice): void {
    this.unheard = this.unheard.filter(({ category }) => category !== notice.category);
    // Sync's problems may be over by the time someone listens, and its status shows those that are not.
    const lasts = notice.level === 'problem' && !notice.category.startsWith('sync');
    if (lasts && this.events.listenerCount('notice') === 1)
      this.unheard = [...this.unheard, notice].slice(-MAX_UNHEARD);
  }

  private feature(name: string): Promise<AnyFeature> | undefined {
    const load = featureLoaders[name];
    if (load && !this.features.has(name)) {
      const loading = load({
        home: this.home,
        settings: this.settings,
        log: this.logFile.for(name),
        resident: Boolean(this.requestStop),
        emit: (event, payload) => void this.events.emit(event, payload),
      });
      this.features.set(name, loading);
    }
    return this.features.get(name);
  }

  private readonly ownHandlers: Omit<Handlers<typeof engineMethods>, `setup.${string}`> = {
    'engine.info': () => ({ pid: process.pid, version, home: this.home.root, resident: Boolean(this.requestStop) }),
    'engine.stop': () => void setImmediate(() => this.requestStop?.()),
    'engine.wake': async () => {
      for (const feature of this.features.values()) (await feature).wake?.();
    },
    'settings.get': () => this.settings.masked(),
    'settings.set': ({ key, value }) => {
      this.settings.set(key, value);
      return this.settings.masked();
    },
    'settings.slips': () => this.settings.slips(),
    'log.tail': ({ limit }) => this.logFile.tail(limit),
  };
}
