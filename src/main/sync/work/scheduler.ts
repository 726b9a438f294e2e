import type { Problem } from '../../../shared/problem.ts';
import { journalOnServer } from '../../../shared/texts/sync-safety.ts';
import * as texts from '../../../shared/texts/sync.ts';
import { IGNORE_FILE } from '../plan/ignore-rules.ts';
import { Moves } from '../plan/moves.ts';
import { isStale, readyAt } from '../plan/patience.ts';
import { plan, type Policy, type Step } from '../plan/planner.ts';
import { type Item, type Side } from '../plan/tree.ts';
import { forEachInSlices } from '../time-slices.ts';
import { Agenda, isWorthShowing } from './agenda.ts';
import type { Context, Task } from './context.ts';
import { DeletionGate, type GateHost } from './deletion-gate.ts';
import { isLarge, readLocal } from './identify.ts';
import { BatchBudget, type Lane, laneFor, LANES } from './lanes.ts';
import { spareOpenDatabases } from './open-databases.ts';
import { Restless } from './restless.ts';

const FEW_BLOCKED = 200;

export interface SchedulerHost extends GateHost {
  deletions(): Policy['deletions'];
  onProblem(problem: Problem): void;
  onLeftOnServer(item: Item): void;
  onRenamedTwice(item: Item): void;
}

interface RunningJob {
  tasks: Task[];
  cancel: AbortController;
}

function taskFor(item: Item, step: Step): Task {
  return { item, step, local: item.local, server: item.server };
}

/** Plans the items that changed, and hands their steps to jobs when their time has come. */
export class Scheduler {
  readonly agenda: Agenda;
  /** Items outside it are left as they are. */
  scope: (item: Item) => boolean = () => true;
  private readonly moves = new Moves();
  readonly restless = new Restless();
  /** Whether a transfer has ended that may have left something to resume. */
  mayHaveLeftovers = true;
  private readonly gate: DeletionGate;
  private readonly busyLanes = new Set<Lane>();
  private readonly jobs = new Map<RunningJob, Promise<void>>();
  readonly outOfScope = new Set<Item>();
  /** Items that wait for others. They are not told when those are done, but planned again after any change. */
  private readonly blocked = new Set<Item>();
  private blockedMayBeFree = false;

  constructor(
    private readonly context: Context,
    private readonly host: SchedulerHost,
  ) {
    this.agenda = new Agenda((items) => {
      for (const item of items) if (this.agenda.pending.has(item)) context.tree.unplanned.add(item);
      host.wake();
    });
    this.gate = new DeletionGate(context, this.agenda, this.moves, host);
  }

  async planChanges(): Promise<void> {
    const { tree, view } = this.context;
    if (!view.isLooking) for (const item of this.agenda.untilLooked) tree.unplanned.add(item);
    const items = new Set(tree.unplanned);
    tree.unplanned.clear();
    await forEachInSlices(items, (item) => {
      const partner = this.moves.note(item);
      if (partner) partner.forEach((each) => items.add(each));
    });
    const policy = this.policy();
    await forEachInSlices(items, (item) => this.consider(item, policy));
    this.blockedMayBeFree ||= items.size > 0;
    // Going through many again is put off until nothing else is left.
    if (
      this.blockedMayBeFree &&
      tree.unplanned.size === 0 &&
      (this.blocked.size < FEW_BLOCKED || !this.agenda.hasWork)
    ) {
      this.blockedMayBeFree = false;
      await forEachInSlices([...this.blocked], (item) => this.consider(item, policy));
    }
    if (this.agenda.pending.size + this.blocked.size + tree.unplanned.size === 0) this.moves.clear();
  }

  dispatch(): void {
    const policy = this.policy();
    this.gate.review((item) => plan(item, policy));
    this.cancelJobs((tasks) => tasks.every(isOutdatedDownload));
    // New ignore rules come first, or we might upload what they are meant to keep here.
    const rules = this.context.tree.root.children?.get(IGNORE_FILE);
    const awaitsRules =
      rules &&
      this.agenda.pending.has(rules) &&
      !this.agenda.failures.has(rules) &&
      !rules.base &&
      rules.server &&
      !rules.local;
    for (const [lane, queue] of this.agenda.queues) {
      if (lane.overflow) this.spill(lane, lane.overflow);
      if (queue.size === 0 || this.busyLanes.has(lane)) continue;
      const tasks = this.takeBatch(lane, awaitsRules ? (queue.has(rules) ? [rules] : []) : queue.keys());
      if (tasks.length > 0) this.start(lane, tasks);
    }
  }

  /** For when nothing is under way: the items that still wait for others, where nothing shown explains that. */
  get stalled(): Item[] {
    const { faulty, held } = this.context.tree;
    return this.agenda.pending.size + this.outOfScope.size + faulty.size + held.size > 0 ? [] : [...this.blocked];
  }

  /** Stops the transfers of whatever has come to be ignored. The rest of such a batch is planned again. */
  cancelIgnored(): void {
    const { rules } = this.host.shared;
    this.cancelJobs((tasks) => tasks.some(({ item }) => rules.ignoresWithAncestors(item.path, false)));
  }

  /** Waits for jobs to end, which they do soon after the link has closed, and leaves unfinished items unplanned. */
  async close(): Promise<void> {
    await Promise.all([...this.jobs.values(), this.gate.tracing]);
    this.agenda.close();
    for (const item of [...this.agenda.pending, ...this.blocked, ...this.outOfScope])
      this.context.tree.unplanned.add(item);
  }

  private cancelJobs(isUnwanted: (tasks: Task[]) => boolean): void {
    for (const { tasks, cancel } of this.jobs.keys())
      if (tasks[0]?.step.do === 'copy' && isUnwanted(tasks)) cancel.abort();
  }

  private policy(): Policy {
    const { tree, root, server, device } = this.context;
    const isCaseBlind = (side: Side): boolean => (side === 'local' ? root.caseBlind : Boolean(server.facts.caseBlind));
    return {
      deletions: this.host.deletions(),
      device,
      moves: this.moves,
      twinsOn: (item, side) => (isCaseBlind(side) ? tree.twinsOf(item) : []),
    };
  }

  private consider(item: Item, policy: Policy): void {
    const { agenda } = this;
    if (agenda.busy.has(item)) return;
    agenda.withdraw(item);
    this.blocked.delete(item);
    this.outOfScope.delete(item);
    const step = plan(item, policy);
    if (!step || step.do === 'await' || !this.scope(item)) {
      if (step && !this.scope(item)) this.outOfScope.add(item);
      else if (step) this.blocked.add(item);
      agenda.finish(item);
      this.restless.delete(item);
      if (!step && isStale(item.churn, performance.now())) item.churn = undefined;
      return step ? undefined : this.context.tree.prune(item);
    }
    agenda.pending.add(item);
    const isUpload = step.do === 'copy' && step.on === 'server';
    if (!isUpload) this.restless.delete(item);
    else if (item.local?.journal) this.restless.add(item);
    const { restsAt = readyAt(item, step, this.host.shared.lastDelete), freezeAt = Infinity } =
      this.restless.timesOf(item) ?? {};
    const startAt = Math.min(Math.max(restsAt, agenda.failures.get(item)?.retryAt ?? 0), freezeAt);
    const isIdle = step.do === 'agree' || step.do === 'forget';
    const trustsServerAbsence =
      step.do === 'remove' ? step.guarded && step.on === 'local' : step.do === 'leave' && step.deletedOn === 'server';
    if (!isIdle && startAt > performance.now()) agenda.postpone(item, startAt);
    else if (trustsServerAbsence && this.context.view.isLooking) agenda.untilLooked.add(item);
    else if (step.do === 'remove' && step.guarded && item.base?.held) return;
    else if (!item.base?.held && this.gate.stops(item, step)) agenda.enqueue(item, step, agenda.unreviewed);
    else if (freezeAt <= performance.now()) agenda.enqueue(item, step, agenda.queues.get(LANES.uploadFrozen));
    else if (this.doAtOnce(item, step)) this.consider(item, policy);
    else if ('on' in step) agenda.enqueue(item, step, agenda.queues.get(laneFor(item, step)));
  }

  /** Takes the steps that need no job. Returns whether the item should be planned again. */
  private doAtOnce(item: Item, step: Step): boolean {
    const { tree } = this.context;
    const { local, server } = item;
    if (step.do === 'agree' && local && server) {
      server.content = undefined;
      tree.setBase(item, { local, server });
    } else if (step.do === 'forget') {
      tree.setBase(item, undefined);
    } else if (step.do === 'leave') {
      tree.amendBase(item, { deletedOn: step.deletedOn, deletedAt: Date.now(), held: undefined });
      if (step.deletedOn === 'local') this.host.onLeftOnServer(item);
    } else if (step.do === 'move' && !step.from[step.on]) {
      // Deleted on that side anyway: only the memory of that moves.
      tree.relocateBase(step.from, item);
    } else if (step.do === 'rebase') {
      tree.rebase(item, step.to);
      if (!step.to.server) this.host.onRenamedTwice(step.to);
      this.moves.note(step.to)?.forEach((each) => tree.unplanned.add(each));
    } else if (step.do === 'awaitJournal') {
      this.fail(item, journalOnServer(item.path, step.journal.name));
    } else if (step.do === 'clash') {
      this.fail(item, texts.caseClash(item.path, step.other.name));
    } else if (step.do === 'identify' && step.on === 'local' && !isLarge(local) && !local?.journal) {
      const task = taskFor(item, step);
      if (!readLocal(this.context, task)) this.fail(item, task.problem ?? texts.keepsChanging(item.path));
    } else {
      return false;
    }
    return true;
  }

  private fail(item: Item, problem: Problem): void {
    const before = this.agenda.failures.get(item);
    const wasShown = before && isWorthShowing(before) && before.problem.code === problem.code;
    if (isWorthShowing(this.agenda.fail(item, problem)) && !wasShown) this.host.onProblem(problem);
  }

  private spill(lane: Lane, overflow: Lane): void {
    const queue = this.agenda.queues.get(lane) ?? new Map<Item, Step>();
    const budget = new BatchBudget(lane, this.context.throttles);
    for (const [item, step] of queue) {
      if (budget.admits(item, step)) continue;
      for (const [each, itsStep] of queue) this.agenda.enqueue(each, itsStep, this.agenda.queues.get(overflow));
      return;
    }
  }

  private takeBatch(lane: Lane, candidates: Iterable<Item>): Task[] {
    const { agenda } = this;
    const policy = this.policy();
    const tasks: Task[] = [];
    /** Folders that this batch moves, or moves into: nothing else in it may lie below them. */
    const moving: Item[] = [];
    let budget: BatchBudget | undefined;
    for (const item of candidates) {
      const [queued, step] = [agenda.queues.get(lane)?.get(item), plan(item, policy)];
      if (!step || !queued || this.context.tree.unplanned.has(item) || !isSameStep(step, queued)) {
        agenda.withdraw(item);
        this.context.tree.unplanned.add(item);
        this.host.wake();
        continue;
      }
      const involved = step.do === 'move' ? [item, step.from] : [item];
      const movesFolder = step.do === 'move' && step.from[step.on]?.kind === 'folder';
      if (involved.some((each) => moving.some((folder) => each.isWithin(folder)))) continue;
      // A folder waits for jobs on its contents; otherwise their agreements would be left behind.
      if (movesFolder && involved.some((folder) => [...agenda.busy].some((other) => other.isWithin(folder)))) continue;
      if (involved.some((each) => agenda.busy.has(each))) continue;
      const failure = agenda.failures.get(item);
      const suspicion = failure && failure.problem.code !== 'disk-full' ? failure.count : 0;
      budget ??= new BatchBudget(lane, this.context.throttles, 8 ** -suspicion);
      if (!budget.admits(item, step)) break;
      if (movesFolder) moving.push(...involved);
      for (const each of involved) {
        agenda.withdraw(each);
        agenda.busy.add(each);
      }
      tasks.push(taskFor(item, step));
    }
    return tasks;
  }

  private start(lane: Lane, tasks: Task[]): void {
    const before = tasks.map(progressOf);
    let holdsLane = true;
    const releaseLane = (): void => {
      if (holdsLane) this.busyLanes.delete(lane);
      holdsLane = false;
      this.host.wake();
    };
    this.busyLanes.add(lane);
    const job = { tasks, cancel: new AbortController() };
    const control = { releaseLane, cancel: job.cancel.signal };
    const work = (going: Task[]): Promise<void> => lane.job(this.context, going as Task<never>[], control);
    const run = async (): Promise<void> => {
      try {
        await spareOpenDatabases(this.context, tasks);
        const [going, step] = [tasks.filter(({ problem }) => !problem), tasks[0]?.step];
        if (going.length > 0) await (step?.do === 'copy' ? this.context.room.admit(step.on, going, work) : work(going));
        if (!control.cancel.aborted) tasks.forEach((task, index) => this.judge(lane, task, before[index] ?? []));
        if (lane === LANES.uploadFrozen) for (const { item } of tasks) this.restless.noteFrozen(item);
        this.mayHaveLeftovers ||=
          Boolean(lane.pacedBy) && (control.cancel.aborted || tasks.some(({ problem }) => problem));
      } catch (error) {
        this.host.abort(error);
      }
      for (const { item, step } of tasks) {
        for (const each of step.do === 'move' ? [item, step.from] : [item]) {
          this.agenda.busy.delete(each);
          if (step.do === 'move') this.context.tree.replan(each);
          else this.context.tree.unplanned.add(each);
        }
      }
      this.jobs.delete(job);
      releaseLane();
    };
    this.jobs.set(job, run());
  }

  private hasOutgrownUpload({ item, step, local, server, problem }: Task): boolean {
    if (step.do !== 'copy' || step.on !== 'server' || item.server !== server || local?.kind !== 'file') return false;
    return (!problem || problem.code === 'keeps-changing') && this.context.root.hasGrown(item, local);
  }

  /** A job that changed nothing and named no problem would otherwise be repeated without end. */
  private judge(lane: Lane, task: Task, before: unknown[]): void {
    const { item, problem } = task;
    if (lane !== LANES.uploadFrozen && this.hasOutgrownUpload(task)) {
      // That is no trouble: a frozen copy of it goes out when its time has come.
      this.restless.add(item);
      this.agenda.failures.delete(item);
    } else if (problem) this.fail(item, problem);
    else if (progressOf(task).some((value, index) => value !== before[index])) this.agenda.failures.delete(item);
    else {
      this.fail(item, texts.stuck(item.path));
      const failure = this.agenda.failures.get(item);
      // Usually the file had just changed again, and the look that the job asked for will show it.
      if (failure && failure.count === 1) failure.retryAt = 0;
    }
  }
}

function isOutdatedDownload({ item, step, server }: Task): boolean {
  return 'on' in step && step.on === 'local' && item.server !== server;
}

function progressOf({ item: { local, server, base } }: Task): unknown[] {
  return [local, server, base, local?.hash, server?.hash];
}

function isSameStep(a: Step, b: Step): boolean {
  return Object.entries(a).every(([key, value]) => b[key as keyof Step] === value);
}
