import * as texts from '../../../shared/texts/sync.ts';
import type { Log } from '../../platform/feature.ts';
import { reviewDeletions } from '../plan/deletion-guard.ts';
import { IGNORE_FILE } from '../plan/ignore-rules.ts';
import { Moves } from '../plan/moves.ts';
import type { Observing } from '../plan/observer.ts';
import { isStale, readyAt } from '../plan/patience.ts';
import { plan, type Policy, type Step } from '../plan/planner.ts';
import type { Agreement, Item, Side } from '../plan/tree.ts';
import type { Notes } from '../state.ts';
import { forEachInSlices } from '../time-slices.ts';
import { Agenda } from './agenda.ts';
import type { Context, Task } from './context.ts';
import { isLarge, readLocal } from './identify.ts';
import { BatchBudget, type Lane, laneFor } from './lanes.ts';

const FEW_BLOCKED = 200;

export interface SchedulerHost {
  shared: Observing;
  notes: Notes;
  log: Log;
  deletions(): Policy['deletions'];
  /** Asks for another round of scan, plan and dispatch. */
  wake(): void;
  /** A job hit something that ends the session. */
  abort(error: unknown): void;
  onLeftOnServer(item: Item): void;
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
  private readonly reviewed = new WeakSet<Agreement>();
  private readonly busyLanes = new Set<Lane>();
  private readonly jobs = new Set<Promise<void>>();
  private readonly outOfScope = new Set<Item>();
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
    this.reviewDeletions();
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

  /** Waits for jobs to end, which they do soon after the link has closed, and leaves unfinished items unplanned. */
  async close(): Promise<void> {
    await Promise.all(this.jobs);
    this.agenda.close();
    for (const item of [...this.agenda.pending, ...this.blocked, ...this.outOfScope])
      this.context.tree.unplanned.add(item);
  }

  private policy(): Policy {
    const { tree, root, server } = this.context;
    const isCaseBlind = (side: Side): boolean => (side === 'local' ? root.caseBlind : Boolean(server.facts.caseBlind));
    return {
      deletions: this.host.deletions(),
      moves: this.moves,
      twinsOn: (item, side) => (isCaseBlind(side) ? tree.twinsOf(item) : []),
    };
  }

  private consider(item: Item, policy: Policy): void {
    const { agenda } = this;
    if (agenda.busy.has(item)) return;
    agenda.withdraw(item);
    this.blocked.delete(item);
    const step = plan(item, policy);
    if (!step || step.do === 'await' || !this.scope(item)) {
      if (step && !this.scope(item)) this.outOfScope.add(item);
      else if (step) this.blocked.add(item);
      agenda.finish(item);
      if (!step && isStale(item.churn, Date.now())) item.churn = undefined;
      return step ? undefined : this.context.tree.prune(item);
    }
    agenda.pending.add(item);
    const startAt = Math.max(readyAt(item, step, this.host.shared.lastDelete), agenda.failures.get(item)?.retryAt ?? 0);
    const isIdle = step.do === 'agree' || step.do === 'forget';
    const trustsServerAbsence =
      step.do === 'remove' ? step.guarded && step.on === 'local' : step.do === 'leave' && step.deletedOn === 'server';
    if (!isIdle && startAt > Date.now()) agenda.postpone(item, startAt);
    else if (trustsServerAbsence && this.context.view.isLooking) agenda.untilLooked.add(item);
    else if (step.do === 'remove' && step.guarded && item.base && !this.reviewed.has(item.base))
      agenda.enqueue(item, step, agenda.unreviewed);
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
      tree.amendBase(item, { deletedOn: step.deletedOn, deletedAt: Date.now() });
      if (step.deletedOn === 'local') this.host.onLeftOnServer(item);
    } else if (step.do === 'move' && !step.from[step.on]) {
      // Deleted on that side anyway: only the memory of that moves.
      tree.relocateBase(step.from, item);
    } else if (step.do === 'clash') {
      this.fail(item, texts.caseClash(item.path, step.other.name));
    } else if (step.do === 'identify' && step.on === 'local' && !isLarge(local)) {
      const task = taskFor(item, step);
      if (!readLocal(this.context, task)) this.fail(item, task.problem ?? texts.keepsChanging(item.path));
    } else {
      return false;
    }
    return true;
  }

  private fail(item: Item, problem: NonNullable<Task['problem']>): void {
    const { count } = this.agenda.fail(item, problem);
    if (count === 1 && this.agenda.failures.size <= 20) this.host.log.warn(problem.title.en);
  }

  private reviewDeletions(): void {
    const { unreviewed } = this.agenda;
    const { notes } = this.host;
    if (unreviewed.size === 0) {
      if (notes.deletions.holding && !this.agenda.hasWork && this.outOfScope.size === 0)
        notes.deletions = { ...notes.deletions, holding: false };
      return;
    }
    if (notes.deletions.holding) return;
    // Deletes that are still waiting out their second belong to the same sweep.
    const policy = this.policy();
    const sweep = [...this.agenda.pending].filter((item) => {
      if (!item.base || item.base.local.kind === 'folder' || this.reviewed.has(item.base)) return false;
      const step = plan(item, policy);
      return step?.do === 'remove' && step.guarded;
    });
    notes.deletions = reviewDeletions(notes.deletions, sweep.length, this.context.tree.fileCount, Date.now());
    if (notes.deletions.holding) return;
    for (const { base } of [...sweep, ...unreviewed.keys()]) if (base) this.reviewed.add(base);
    for (const [item, step] of [...unreviewed])
      if ('on' in step) this.agenda.enqueue(item, step, this.agenda.queues.get(laneFor(item, step)));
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
      budget ??= new BatchBudget(lane, this.context.throttles, 8 ** -(agenda.failures.get(item)?.count ?? 0));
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
    const run = async (): Promise<void> => {
      try {
        await lane.job(this.context, tasks as Task<never>[], releaseLane);
        tasks.forEach((task, index) => this.judge(task, before[index] ?? []));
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
    const job = run();
    this.jobs.add(job);
  }

  /** A job that changed nothing and named no problem would otherwise be repeated without end. */
  private judge(task: Task, before: unknown[]): void {
    const { item, problem } = task;
    if (problem) this.fail(item, problem);
    else if (progressOf(task).some((value, index) => value !== before[index])) this.agenda.failures.delete(item);
    else {
      this.fail(item, texts.stuck(item.path));
      const failure = this.agenda.failures.get(item);
      // Usually the file had just changed again, and the look that the job asked for will show it.
      if (failure && failure.count === 1) failure.retryAt = 0;
    }
  }
}

function progressOf({ item: { local, server, base } }: Task): unknown[] {
  return [local, server, base, local?.hash, server?.hash];
}

function isSameStep(a: Step, b: Step): boolean {
  return Object.entries(a).every(([key, value]) => b[key as keyof Step] === value);
}
