import { once } from 'node:events';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Activity, SyncStatus } from '../../shared/control/sync.ts';
import { type Problem, ProblemError, problemOf, problemText } from '../../shared/problem.ts';
import { OFFLINE_CODES } from '../../shared/texts/connection.ts';
import * as lines from '../../shared/texts/sync-log.ts';
import { keptOnServer } from '../../shared/texts/sync-notices.ts';
import * as texts from '../../shared/texts/sync.ts';
import type { FeatureContext } from '../platform/feature.ts';
import { tryProcessLock } from '../platform/process-lock.ts';
import type { Item } from './plan/tree.ts';
import { Publisher, type Snapshot } from './publisher.ts';
import { Replica } from './replica.ts';
import { Reporting } from './reporting.ts';
import { Session } from './session.ts';
import { connectAsSetUp } from './setup.ts';
import { isDamagedDatabase, State } from './state.ts';
import { faultsOf, incomingOf, NOTHING_OUTSTANDING, type Outstanding, outstandingOf, statusOf } from './status.ts';
import { Troubles } from './troubles.ts';
import { Upkeep } from './upkeep.ts';

const OTHER_PROCESS_WAIT_MS = 30_000;
/** After these the local view cannot be trusted, so the folder is opened afresh. */
const LOCAL_HALTS = ['local-folder-missing', 'folder-put-back', 'bad-ignore-file', 'unexpected'];
/** Each try shows in the server's log, and many would get this computer banned. */
const REFUSALS = ['login-refused', 'key-locked', 'changed-host-key', 'unknown-host-key', 'revoked-host-key'];

function retryDelay({ code }: Problem, failures: number): number {
  if (LOCAL_HALTS.includes(code) && code !== 'unexpected') return 1000;
  return REFUSALS.includes(code)
    ? 300_000
    : Math.min(250 * 2 ** failures, OFFLINE_CODES.includes(code) ? 15_000 : 10_000);
}

/** Keeps a session going while the engine runs, and opens one for a single command when it does not. */
export class Syncer {
  readonly reporting: Reporting;
  private readonly publisher: Publisher;
  private readonly troubles: Troubles;
  private replica?: Replica;
  private session?: Session;
  private halt?: Problem;
  private retryAt?: number;
  /** Whoever has the folder and its state: the background loop, or one command. */
  private turn: Promise<unknown> = Promise.resolve();
  private loop?: { stop: AbortController; isPaused: boolean; ended: Promise<void> };
  private restarting: Promise<void> = Promise.resolve();
  private retryNow = new AbortController();
  /** Settles when the background loop's current attempt to connect does. */
  private attempt?: Promise<Session>;
  /** Counts the deletes that stayed on this computer, of which no transfer tells. */
  private leftOnServer = 0;
  private isClosed = false;

  constructor(private readonly context: FeatureContext) {
    this.publisher = new Publisher(context, () => this.takeSnapshot());
    this.troubles = new Troubles(context);
    this.reporting = new Reporting(context, {
      onActivity: (activity) => this.replica?.state.addActivity(activity),
      onProgress: () => this.publisher.soon(),
    });
  }

  get totals(): Reporting['totals'] {
    return { ...this.reporting.totals };
  }

  status(): SyncStatus {
    const { replica, session, halt, retryAt, context } = this;
    const outstanding = replica
      ? outstandingOf(replica, session, context.settings.current['sync.device'])
      : this.storedOutstanding();
    if (replica && !session) outstanding.pending += this.useState((state) => state.read<number>('incoming')) ?? 0;
    const status = statusOf(context.settings.current, {
      isRunning: context.resident || Boolean(replica),
      halt,
      session,
      outstanding,
    });
    return {
      ...status,
      // rsync takes a moment to end after the link has.
      transfers: session?.signal.aborted ? [] : this.reporting.transfers,
      retryAt: status.state === 'offline' && retryAt ? new Date(retryAt).toISOString() : undefined,
    };
  }

  activity(limit: number): Activity[] {
    return this.useState((state) => state.recentActivity(limit)) ?? [];
  }

  /** Nothing, if the state is damaged and no session is there to mend it. */
  useState<T>(use: (state: State) => T): T | undefined {
    const { replica } = this;
    return replica ? replica.repairing(() => use(replica.state)) : this.readStored(use);
  }

  /** Stops the background loop, runs `change`, and starts the loop again if the settings then call for one. */
  restart(change?: () => Promise<void>): Promise<void> {
    const result = this.restarting.then(() => this.restartNow(change));
    this.restarting = result.catch(() => {});
    return result;
  }

  private async restartNow(change?: () => Promise<void>): Promise<void> {
    const stopping = this.loop;
    this.loop = undefined;
    stopping?.stop.abort();
    await stopping?.ended;
    try {
      if (change) await this.takeTurn(change);
    } finally {
      const { current } = this.context.settings;
      this.halt = undefined;
      if (this.context.resident && !this.isClosed && current['sync.server']) {
        const [stop, isPaused] = [new AbortController(), current['sync.paused']];
        const run = (): Promise<void> => (isPaused ? this.keepWatching(stop.signal) : this.keepSyncing(stop.signal));
        this.loop = { stop, isPaused, ended: this.takeTurn(run, stop.signal).catch(() => {}) };
      }
      this.publisher.soon();
    }
  }

  /** Settings that the running session reads as it goes have changed. */
  replan(): void {
    const { replica, session } = this;
    replica?.choices.refresh();
    replica?.tree.replan(replica.tree.root);
    replica?.onHint();
    session?.leaveNote().catch(() => {});
  }

  wake(): void {
    this.retryNow.abort();
    this.replica?.scanner.hint('', 'all');
    // The old connection is probably dead, and a new one finds that out sooner than a keepalive.
    this.session?.server.link.close();
  }

  /** Runs `work` on a live session. One opened only for it syncs no more than `scope`. */
  async withSession<T>(
    scope: (item: Item) => boolean,
    work: (session: Session, isFresh: boolean) => Promise<T>,
  ): Promise<T> {
    if (!this.context.settings.current['sync.server']) throw new ProblemError(texts.notSetUp());
    // A restore that is noticed on the way ends the session, and the next one deals with it.
    return this.onSession(scope, work).catch((error: unknown) => {
      if (problemOf(error).code !== 'folder-put-back') throw error;
      return this.onSession(scope, work);
    });
  }

  private async onSession<T>(
    scope: (item: Item) => boolean,
    work: (session: Session, isFresh: boolean) => Promise<T>,
  ): Promise<T> {
    await this.restarting;
    if (this.loop?.isPaused === false)
      return work(this.session?.signal.aborted === false ? this.session : await this.nextAttempt(), false);
    const runOnce = async (): Promise<T> => {
      try {
        return await work(await this.connect(false, scope), true);
      } finally {
        // The command may end before any timer has had its problems logged.
        if (this.session) this.publisher.now();
        this.troubles.announce();
        await this.disconnect();
        await this.closeReplica();
      }
    };
    if (!this.loop) return this.takeTurn(runOnce);
    let result!: T;
    await this.restart(async () => void (result = await runOnce()));
    return result;
  }

  /** Runs `work` on this computer's side alone, which needs no connection. */
  async withReplica(work: (replica: Replica) => Promise<void>): Promise<void> {
    if (!this.context.settings.current['sync.server']) throw new ProblemError(texts.notSetUp());
    await this.restarting;
    if (this.loop && this.replica) return work(this.replica);
    await this.restart(async () => {
      const replica = await Replica.open(this.context);
      await work(replica).finally(() => replica.close());
    });
  }

  async close(): Promise<void> {
    this.isClosed = true;
    this.publisher.close();
    this.session?.server.link.close();
    await this.restart();
    await this.turn;
    this.troubles.announce();
  }

  private async nextAttempt(): Promise<Session> {
    const deadline = performance.now() + OTHER_PROCESS_WAIT_MS;
    for (; !this.attempt; await sleep(10)) {
      this.retryNow.abort();
      if (this.loop?.isPaused !== false || performance.now() > deadline)
        throw new ProblemError(this.halt ?? texts.busyElsewhere());
      if (this.session?.signal.aborted === false) return this.session;
    }
    return this.attempt;
  }

  /** One user of the state at a time, in this process and among processes. */
  private takeTurn<T>(work: () => Promise<T>, cancel?: AbortSignal): Promise<T> {
    const result = this.turn.then(async () => {
      const deadline = performance.now() + OTHER_PROCESS_WAIT_MS;
      for (;;) {
        const lock = tryProcessLock(join(this.context.home.run, 'sync.lock'));
        try {
          if (lock) return await work();
        } finally {
          lock?.release();
        }
        if (!cancel && performance.now() > deadline) throw new ProblemError(texts.busyElsewhere());
        await sleep(200, undefined, { signal: cancel });
      }
    });
    this.turn = result.catch(() => {});
    return result;
  }

  /** While paused. It keeps the count of waiting changes, and sees renames as they happen. */
  private async keepWatching(stop: AbortSignal): Promise<void> {
    while (!stop.aborted) {
      this.retryNow = new AbortController();
      try {
        await this.openReplica(true);
        this.halt = undefined;
        const end = AbortSignal.any([stop, this.retryNow.signal]);
        if (!end.aborted) await once(end, 'abort');
      } catch (error) {
        this.halt = problemOf(error);
      }
      await this.closeReplica();
      this.publisher.soon();
      await sleep(1000, undefined, { signal: stop }).catch(() => {});
    }
  }

  private async openReplica(watch: boolean): Promise<Replica> {
    if (!this.replica) {
      this.replica = await Replica.open(this.context);
      void this.replica.begin(watch);
    }
    this.scanWhileOffline(this.replica);
    return this.replica;
  }

  private async keepSyncing(stop: AbortSignal): Promise<void> {
    const { log } = this.context;
    stop.addEventListener('abort', () => {
      this.session?.server.link.close();
      this.retryNow.abort();
    });
    for (let failures = 0; !stop.aborted; failures++) {
      let upkeep: Upkeep | undefined;
      let problem: Problem;
      try {
        const session = await (this.attempt = this.connect(true, () => true)).finally(() => (this.attempt = undefined));
        const connectedAt = performance.now();
        // The engine logs each halt that a status has shown. This one was over before that.
        if (this.halt && !this.publisher.hasShown(this.halt)) log.warn(problemText(this.halt));
        this.halt = undefined;
        log.info(lines.connected(this.context.settings.current['sync.server']));
        session.server.warmUp();
        upkeep = new Upkeep(this.context, session, () => this.wake());
        if (!stop.aborted && !session.signal.aborted) await once(session.signal, 'abort');
        if (performance.now() - connectedAt > 10_000) failures = 0;
        problem = problemOf(session.signal.reason);
      } catch (error) {
        problem = problemOf(error);
      }
      upkeep?.stop();
      this.retryNow = new AbortController();
      this.halt = stop.aborted ? undefined : problem;
      await this.disconnect();
      if (LOCAL_HALTS.includes(problem.code)) await this.closeReplica();
      const delay = retryDelay(problem, failures);
      this.retryAt = Date.now() + delay;
      this.publisher.soon();
      if (!stop.aborted) await sleep(delay, undefined, { signal: this.retryNow.signal }).catch(() => {});
    }
    await this.closeReplica();
  }

  private async connect(watch: boolean, scope: (item: Item) => boolean): Promise<Session> {
    const replica = await this.openReplica(watch);
    const session = new Session(this.context, replica, await connectAsSetUp(this.context), {
      reporter: this.reporting,
      onChange: () => this.publisher.soon(),
      tell: (wording) => this.reporting.tell(wording),
      onLeftOnServer: (item) => {
        this.leftOnServer++;
        if (!replica.state.notes.explainedKeep) this.reporting.tell(keptOnServer(item.path));
        replica.state.notes.explainedKeep = true;
      },
    });
    session.scheduler.scope = scope;
    try {
      await replica.lookForUnseenWrites(!watch);
      await session.start();
    } catch (error) {
      await session.close();
      throw error;
    }
    this.session = session;
    return session;
  }

  /** Keeps the count of waiting changes true. */
  private scanWhileOffline(replica: Replica): void {
    let isDue = false;
    const scan = async (): Promise<void> => {
      isDue = false;
      if (this.replica !== replica) return;
      await replica.scan().catch(() => this.retryNow.abort());
      replica.saveSoon();
      this.publisher.soon();
    };
    replica.onHint = () => {
      if (!isDue) setImmediate(() => void scan());
      isDue = true;
    };
    replica.onHint();
  }

  private async disconnect(): Promise<void> {
    const { session, replica } = this;
    if (!session || !replica) return;
    await session.close();
    const outstanding = outstandingOf(replica, session, session.context.device);
    this.store(replica, outstanding, incomingOf(session));
    this.session = undefined;
    this.reporting.interrupted(this.halt, outstanding.pending);
    this.scanWhileOffline(replica);
  }

  private async closeReplica(): Promise<void> {
    const { replica } = this;
    this.replica = undefined;
    await replica?.close();
  }

  private store({ state }: Replica, outstanding: Outstanding, incoming: number): void {
    try {
      state.write('outstanding', outstanding);
      state.write('incoming', incoming);
    } catch {
      // Only a status without a connection reads them, and a full disk is reported when the state is saved.
    }
  }

  private storedOutstanding(): Outstanding {
    try {
      return this.readStored((state) => state.read<Outstanding>('outstanding')) ?? NOTHING_OUTSTANDING;
    } catch (error) {
      // A running engine meets the same cause, and halts with it.
      return { ...NOTHING_OUTSTANDING, problems: this.halt ? [] : [problemOf(error)] };
    }
  }

  private readStored<T>(read: (state: State) => T): T | undefined {
    let state: State | undefined;
    try {
      return read((state = new State(this.context.home)));
    } catch (error) {
      if (isDamagedDatabase(error)) return undefined;
      throw error;
    } finally {
      state?.close();
    }
  }

  private takeSnapshot(): Snapshot {
    const { replica, session, reporting } = this;
    const status = this.status();
    reporting.onStatus(status);
    this.troubles.onStatus(status);
    const stalled = session?.scheduler.agenda.stalled ?? [];
    if (replica) this.troubles.logFaults([...faultsOf(replica), ...stalled], Boolean(session?.isQuiet));
    const counts = [replica?.state.notes.cursor?.id, reporting.totals.up, reporting.totals.down, this.leftOnServer];
    return { status, revision: replica && counts.join() };
  }
}
