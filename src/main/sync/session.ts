import { EventEmitter, once } from 'node:events';
import { type Problem, ProblemError, problemOf } from '../../shared/problem.ts';
import * as texts from '../../shared/texts/sync.ts';
import type { FeatureContext } from '../platform/feature.ts';
import type { Server } from '../server/server.ts';
import { Throttle } from '../server/throttle.ts';
import { markRemovalsFromHistory } from './history/archive.ts';
import { OwnServer } from './own-server.ts';
import type { Item } from './plan/tree.ts';
import { RecordApplier } from './remote/apply-record.ts';
import { Committer } from './remote/committer.ts';
import { Follower } from './remote/follower.ts';
import { ServerView } from './remote/server-view.ts';
import type { Replica } from './replica.ts';
import { isSameFolder } from './setup.ts';
import type { Context, Reporter } from './work/context.ts';
import { Scheduler } from './work/scheduler.ts';

const LOCK_SHOWN_AFTER_MS = 5000;
const LOCK_GIVEN_UP_AFTER_MS = 30_000;

export interface SessionListener {
  reporter: Reporter;
  onChange(): void;
  onLeftOnServer(item: Item): void;
}

/** Syncing over one connection: rounds of scan, plan and dispatch, for as long as the link lives. */
export class Session {
  readonly context: Context;
  readonly scheduler: Scheduler;
  readonly follower: Follower;
  private readonly applier: RecordApplier;
  private readonly ownServer?: OwnServer;
  private readonly rounds = new EventEmitter().setMaxListeners(0);
  private running?: Promise<void>;
  private wakeTimer?: NodeJS.Timeout;
  private wantsRound = false;
  private wantsListing = true;
  private hasGap = false;
  private isStarted = false;
  /** Looks at the server that run beside the rounds. */
  private backgroundLooks = 0;

  constructor(
    private readonly feature: FeatureContext,
    readonly replica: Replica,
    readonly server: Server,
    private readonly listener: SessionListener,
  ) {
    const { tree, root, scanner, editor } = replica;
    const { notes } = replica.state;
    const { settings, log } = feature;
    const wake = (): void => this.wake();
    const view = new ServerView(server, replica);
    this.applier = new RecordApplier(replica, view, notes.deviceId);
    this.follower = new Follower(server, notes, this.applier, {
      onRecords: wake,
      onGap: () => {
        this.hasGap = true;
        this.compareAll();
      },
    });
    const author = { device: settings.current['sync.device'], deviceId: notes.deviceId };
    const committer = new Committer(server, view, this.follower, author, wake);
    const throttle = (): Throttle => new Throttle(() => settings.current['sync.bandwidthKBps'] * 1000);
    const throttles = { up: throttle(), down: throttle() };
    this.context = {
      tree,
      root,
      scanner,
      editor,
      server,
      view,
      committer,
      throttles,
      reporter: listener.reporter,
      ...author,
    };
    this.scheduler = new Scheduler(this.context, {
      shared: replica,
      notes,
      log,
      wake,
      deletions: () => settings.current['sync.deletions'],
      abort: (error) => this.abort(error),
      onLeftOnServer: listener.onLeftOnServer,
    });
    if (isSameFolder(server, root.path))
      this.ownServer = new OwnServer(this.context, wake, (error) => this.abort(error));
  }

  get signal(): AbortSignal {
    return this.server.link.signal;
  }

  /** Whether all that can be done without the user has been done. */
  get isQuiet(): boolean {
    return this.isPlanned && !this.running && !this.replica.scanner.hasUnsure && !this.scheduler.agenda.hasWork;
  }

  /** Whether every change seen on either side has been planned. */
  private get isPlanned(): boolean {
    const { scanner, tree } = this.replica;
    const isLooking = this.wantsListing || this.backgroundLooks > 0 || !scanner.hasScanned || scanner.hasHints;
    return this.isStarted && !isLooking && tree.unplanned.size === 0 && !this.ownServer?.hasWork;
  }

  get lockProblem(): Problem | undefined {
    return this.lockWait > LOCK_SHOWN_AFTER_MS ? texts.lockHeld(this.server.facts.lock) : undefined;
  }

  /** Checks that the server is the one that the agreements were made with, catches up, and begins. */
  async start(): Promise<void> {
    const { server, replica, feature } = this;
    const { notes } = replica.state;
    if (!server.facts.marked) throw new ProblemError(texts.serverFolderMissing(server.facts.root));
    server.checkWritable();
    await server.openStore();
    const identity = `${server.facts.epoch} ${server.anchor?.inode}`;
    const merge = (why: string): void => {
      if (replica.tree.fileCount > 0)
        feature.log.warn(`The server's folder was ${why}. Both sides are merged; nothing is deleted.`);
      replica.startAfresh();
    };
    if (notes.serverRoot !== identity) merge('replaced');
    notes.serverRoot = identity;
    // A commit must never carry a device id that a crash could make us forget.
    replica.save();
    await Promise.all([
      this.follower.start(() => merge('rolled back')),
      server.run(`clear_staging ${notes.deviceId}; clear_stale_lock`),
    ]);
    this.isStarted = true;
    replica.onHint = () => this.wake();
    this.wake();
  }

  wake(): void {
    this.wantsRound = true;
    if (!this.isStarted || this.signal.aborted) return;
    this.running ??= this.runRounds();
  }

  /** Lists the server in full before anything more is planned. */
  compareAll(): void {
    this.wantsListing = true;
    this.wake();
  }

  /** Runs a look at the server beside the rounds, so that it delays no save. */
  async lookInBackground(look: () => Promise<unknown>): Promise<void> {
    this.backgroundLooks++;
    await look().catch((error: unknown) => this.abort(error));
    this.backgroundLooks--;
    this.wake();
  }

  /** Looks at both sides in full again, and gives every failure another try. */
  async compareAgain(): Promise<void> {
    await Promise.all([this.follower.catchUp(), this.server.run('clear_stale_lock')]);
    this.replica.scanner.hint('', true);
    this.scheduler.agenda.retryAll();
    this.compareAll();
  }

  /** Resolves once nothing in `scope` is under way. Rejects if the link is lost, or the lock stays held. */
  async settle(scope: (item: Item) => boolean): Promise<void> {
    const isSettled = (): boolean =>
      this.isPlanned && !this.replica.scanner.hasUnsure && !this.scheduler.agenda.hasWorkIn(scope);
    this.wake();
    do {
      await once(this.rounds, 'end', { signal: this.signal }).catch(() => this.signal.throwIfAborted());
      if (this.lockWait > LOCK_GIVEN_UP_AFTER_MS) throw new ProblemError(texts.lockHeld(this.server.facts.lock));
    } while (!isSettled());
    this.signal.throwIfAborted();
    this.replica.save();
  }

  async close(): Promise<void> {
    this.server.link.close();
    await this.running;
    clearTimeout(this.wakeTimer);
    this.ownServer?.close();
    await this.scheduler.close();
    this.replica.save();
  }

  private get lockWait(): number {
    return Date.now() - (this.context.committer.waitingSince ?? Date.now());
  }

  private abort(error: unknown): void {
    if (!(error instanceof ProblemError) && !this.signal.aborted)
      this.feature.log.error(`Sync failed: ${(error as Error).stack}`);
    this.server.link.close(problemOf(error));
  }

  private async runRounds(): Promise<void> {
    try {
      while (this.wantsRound && !this.signal.aborted) {
        // Events of one save arrive together; this lets all of them in first.
        await new Promise(setImmediate);
        this.wantsRound = false;
        await this.round();
        this.replica.saveSoon();
        this.rounds.emit('end');
      }
    } catch (error) {
      this.abort(error);
    }
    this.running = undefined;
    this.listener.onChange();
  }

  private async round(): Promise<void> {
    const { replica, scheduler } = this;
    await Promise.all([replica.scan(), this.wantsListing && this.listAll()]);
    if (!replica.scanner.hasScanned) return;
    if (replica.rulesSettleAt > Date.now()) {
      clearTimeout(this.wakeTimer);
      this.wakeTimer = setTimeout(() => this.wake(), replica.rulesSettleAt - Date.now() + 1);
      return;
    }
    if (await replica.refreshRules()) return this.compareAll();
    if (this.wantsListing) return;
    this.followUpDoubts();
    if (this.ownServer) this.ownServer.noteChanges();
    else await scheduler.planChanges();
    if (this.signal.aborted) return;
    scheduler.dispatch();
    if (replica.tree.unplanned.size > 0) this.wake();
    this.listener.onChange();
  }

  private async listAll(): Promise<void> {
    const { notes } = this.replica.state;
    const [hadGap, startedAt] = [this.hasGap, this.server.now()];
    [this.wantsListing, this.hasGap] = [false, false];
    this.applier.doubts = { paths: new Set(), folders: new Set() };
    await this.context.view.listAll();
    if (hadGap) await markRemovalsFromHistory(this.server, this.replica.tree, notes.caughtUpAt ?? startedAt);
    notes.caughtUpAt = startedAt;
  }

  private followUpDoubts(): void {
    const { paths, folders } = this.applier.doubts;
    if (paths.size + folders.size === 0) return;
    this.applier.doubts = { paths: new Set(), folders: new Set() };
    const { view } = this.context;
    void this.lookInBackground(() => Promise.all([view.examine([...paths]), view.list([...folders], true)]));
  }
}
