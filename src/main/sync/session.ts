import { EventEmitter, once } from 'node:events';
import type { Notice } from '../../shared/notice.ts';
import { messageOf, type Problem, ProblemError, problemOf, problemText } from '../../shared/problem.ts';
import * as lines from '../../shared/texts/sync-log.ts';
import * as notices from '../../shared/texts/sync-notices.ts';
import * as texts from '../../shared/texts/sync.ts';
import type { FeatureContext } from '../platform/feature.ts';
import { lineageOf, type Server } from '../server/server.ts';
import { Throttle } from '../server/throttle.ts';
import { giveUpHistory } from './history/tidy.ts';
import { IdleWork } from './idle-work.ts';
import { OwnServer } from './own-server.ts';
import type { Item, Side } from './plan/tree.ts';
import { recover } from './recovery.ts';
import { RecordApplier } from './remote/apply-record.ts';
import { Committer } from './remote/committer.ts';
import { Follower } from './remote/follower.ts';
import { bridgeGap } from './remote/gap.ts';
import { ServerView } from './remote/server-view.ts';
import { leaveDeviceNote } from './remote/store-notes.ts';
import type { Replica } from './replica.ts';
import { isSameFolder } from './setup.ts';
import type { Context, Reporter } from './work/context.ts';
import { Room } from './work/room.ts';
import { Scheduler } from './work/scheduler.ts';

const LOCK_SHOWN_AFTER_MS = 5000;
const LOCK_GIVEN_UP_AFTER_MS = 30_000;
/** A backup that is being put back is left to finish, for up to a minute. */
const RESTORE = { quietMs: 2000, longestMs: 60_000 };

export interface SessionListener {
  reporter: Reporter;
  onChange(): void;
  onLeftOnServer(item: Item): void;
  tell(wording: Omit<Notice, 'level'>): void;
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
  private readonly startedAt = performance.now();
  private readonly idleWork: IdleWork;
  private isStarted = false;
  /** Looks at the server that run beside the rounds. */
  private backgroundLooks = 0;

  constructor(
    private readonly feature: FeatureContext,
    readonly replica: Replica,
    readonly server: Server,
    private readonly listener: SessionListener,
  ) {
    const { tree, root, scanner, editor, gitIndexes } = replica;
    const { notes } = replica.state;
    const { settings, log } = feature;
    const wake = (): void => this.wake();
    const view = new ServerView(server, replica);
    this.applier = new RecordApplier(replica, view);
    this.follower = new Follower(server, notes, this.applier, {
      onRecords: wake,
      onGap: () => this.compareAll(),
    });
    const device = settings.current['sync.device'];
    const committer = new Committer(server, view, this.follower, { device, notes, root }, wake);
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
      device,
      notes,
      gitIndexes,
      room: new Room(root, server, (side, choose) => this.makeRoom(side, choose)),
    };
    this.scheduler = new Scheduler(this.context, {
      shared: replica,
      notes,
      onProblem: (problem) => log.error(problemText(problem)),
      onMovedOutOfSight: ({ path }) => listener.tell(notices.movedOutOfSync(path)),
      onRenamedTwice: ({ path }) => listener.tell(notices.renamedTwice(path)),
      wake,
      deletions: () => settings.current['sync.deletions'],
      abort: (error) => this.abort(error),
      onLeftOnServer: listener.onLeftOnServer,
    });
    this.idleWork = new IdleWork(this, log);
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
    const { scanner, tree, state, rulesAreNew } = this.replica;
    if (state.notes.recovery || rulesAreNew) return false;
    const isLooking = this.wantsListing || this.backgroundLooks > 0 || !scanner.hasScanned || scanner.hasHints;
    return this.isStarted && !isLooking && tree.unplanned.size === 0 && !this.ownServer?.hasWork;
  }

  get lockProblem(): Problem | undefined {
    return this.lockWait > LOCK_SHOWN_AFTER_MS ? texts.lockHeld(this.server.facts.lock) : undefined;
  }

  /** Checks that the server is the one that the agreements were made with, catches up, and begins. */
  async start(): Promise<void> {
    const { server, replica } = this;
    const { notes } = replica.state;
    if (!server.facts.marked) throw new ProblemError(texts.serverFolderMissing(server.facts.root));
    server.checkWritable();
    await server.openStore();
    const identity = `${lineageOf(server.facts.epoch)} ${server.anchor?.inode}`;
    const merge = (why: 'replaced' | 'rolled back'): void => {
      this.logMerge(why);
      replica.startAfresh();
    };
    if (notes.serverRoot !== identity) merge('replaced');
    notes.serverRoot = identity;
    replica.save();
    await Promise.all([
      this.follower.start(() => merge('rolled back')),
      server.run(`clear_staging ${notes.deviceId}; clear_stale_lock`),
    ]);
    // These two wait, as each further script at once would have to open a shell first.
    await this.leaveNote();
    await this.context.room.measure('server');
    this.isStarted = true;
    replica.onHint = () => this.wake();
    this.wake();
  }

  leaveNote(): Promise<void> {
    return leaveDeviceNote(this.server, this.feature.settings.current, this.replica.state.notes.seal?.name);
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
    await this.replica.lookForUnseenWrites(true);
    this.replica.scanner.hint('', 'all');
    this.scheduler.agenda.retryAll();
    this.compareAll();
  }

  /** Resolves once nothing in `scope` is under way. Rejects if the link is lost, or the lock stays held. */
  async settle(scope: (item: Item) => boolean): Promise<void> {
    const { restless, agenda } = this.scheduler;
    const isAwaited = (item: Item): boolean => agenda.busy.has(item) || restless.isAwaited(item);
    restless.hurry(scope);
    for (const item of restless.keys()) this.replica.tree.unplanned.add(item);
    const isSettled = (): boolean =>
      this.isPlanned &&
      !this.replica.scanner.hasUnsure &&
      !this.scheduler.agenda.hasWorkIn((item) => scope(item) && isAwaited(item));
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
    return performance.now() - (this.context.committer.waitingSince ?? performance.now());
  }

  private abort(error: unknown): void {
    if (!(error instanceof ProblemError) && !this.signal.aborted)
      this.feature.log.error(String((error as Error).stack));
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
    if (this.mustWaitUntil(replica.rulesSettleAt)) return;
    if (replica.refreshRules()) {
      scheduler.cancelIgnored();
      return this.compareAll();
    }
    if (this.wantsListing || (replica.state.notes.recovery && !(await this.recover()))) return;
    this.followGit();
    this.followUpDoubts();
    if (this.ownServer) this.ownServer.noteChanges();
    else await scheduler.planChanges();
    if (this.signal.aborted) return;
    if (!replica.rulesAreNew) scheduler.dispatch();
    if (replica.tree.unplanned.size > 0 || replica.rulesAreNew) this.wake();
    else if (this.isPlanned && !scheduler.agenda.hasWork) await this.idleWork.run();
    this.listener.onChange();
  }

  private mustWaitUntil(time: number): boolean {
    if (time <= performance.now()) return false;
    clearTimeout(this.wakeTimer);
    this.wakeTimer = setTimeout(() => this.wake(), time - performance.now() + 1);
    return true;
  }

  /** Returns whether it is done. */
  private async recover(): Promise<boolean> {
    const { watcher, scanner, state } = this.replica;
    const quietAt = Math.min(scanner.lastHintAt + RESTORE.quietMs, this.startedAt + RESTORE.longestMs);
    if (watcher && this.mustWaitUntil(quietAt)) return false;
    const old = state.notes.recovery && !this.ownServer ? await recover(this.context, state.notes.recovery) : 0;
    state.notes.recovery = undefined;
    if (old > 0) this.listener.tell(notices.caughtUp(old));
    return true;
  }

  private followGit(): void {
    try {
      this.replica.repairing(() => this.replica.gitIndexes.followChanges());
    } catch (error) {
      // git's deletes then count like any others.
      this.feature.log.warn(lines.choreFailed(messageOf(error)));
    }
  }

  private async makeRoom(side: Side, choose: (availableBytes: number) => number): Promise<void> {
    const { feature, server, replica } = this;
    if (side === 'local') await replica.editor.spares.review(true).catch(() => {});
    const dropped = await giveUpHistory(feature, server, replica.root.path, side, choose);
    if (dropped > 0) feature.log.info(lines.madeRoom(dropped));
  }

  private logMerge(why: 'replaced' | 'rolled back'): void {
    if (this.replica.tree.fileCount > 0) this.feature.log.warn(lines.merging(why));
  }

  private async listAll(): Promise<void> {
    const { context, replica } = this;
    const { notes } = replica.state;
    const [gapAfter, startedAt] = [notes.gapAfter, this.server.now()];
    this.wantsListing = false;
    this.applier.doubts = { paths: new Set(), folders: new Set() };
    const wasRolledBack = gapAfter && (await bridgeGap(context, replica, gapAfter));
    if (wasRolledBack) {
      this.logMerge('rolled back');
      replica.forgetAgreements();
    }
    if (!gapAfter || wasRolledBack) await context.view.listAll();
    // Another gap may have opened meanwhile.
    if (!this.wantsListing) [notes.gapAfter, notes.caughtUpAt] = [undefined, startedAt];
  }

  private followUpDoubts(): void {
    const { paths, folders } = this.applier.doubts;
    if (paths.size + folders.size === 0) return;
    this.applier.doubts = { paths: new Set(), folders: new Set() };
    const { view } = this.context;
    void this.lookInBackground(() => Promise.all([view.examine([...paths]), view.list([...folders], true)]));
  }
}
