import type { Forecast, SomeFiles } from '../../../shared/control/sync.ts';
import type { Server } from '../../server/server.ts';
import { hashAnySize } from '../local/hashing.ts';
import type { LocalRoot } from '../local/root.ts';
import type { Scanner } from '../local/scanner.ts';
import { type DeletionLog, reviewDeletions } from '../plan/deletion-guard.ts';
import { Moves } from '../plan/moves.ts';
import type { Observing } from '../plan/observer.ts';
import { plan, type Policy, type Step } from '../plan/planner.ts';
import { type Item, opposite, type Side, SIDES, type Tree } from '../plan/tree.ts';
import { forEachInSlices, timeSlices } from '../time-slices.ts';
import { isDoubtful, markRenames } from '../work/deletion-gate.ts';
import { digestOnServer } from '../work/identify.ts';

/** How much a preview reads to tell equal files from different ones. */
const HASHED_BYTES = 200e6;
const EXAMPLES = 5;

export const noFiles = (): SomeFiles => ({ files: 0, examples: [] });

export function countIn(some: SomeFiles, { path }: Item): void {
  if (some.files++ < EXAMPLES) some.examples.push(path);
}

export interface Sides {
  /** A tree that nothing else uses, with both sides listed. */
  tree: Tree;
  /** Absent while the folder does not exist. */
  root?: LocalRoot;
  server: Server;
  deletionLog: DeletionLog;
  /** What the folder was scanned with, if agreements apply. Without them nothing can have vanished. */
  scan?: { scanner: Scanner; shared: Observing };
}

/** Takes the planner's steps in the tree alone, as if each had worked, and counts them. It changes no file. */
export class DryRun {
  readonly forecast: Forecast = {
    up: { files: 0, bytes: 0 },
    down: { files: 0, bytes: 0 },
    removed: { local: noFiles(), server: noFiles() },
    isHeld: false,
    conflicts: noFiles(),
    moved: 0,
    uncompared: 0,
    skipped: noFiles(),
    bytesNeeded: { local: 0, server: 0 },
  };
  private readonly moves = new Moves();
  private readonly policy: Policy;
  private readonly toIdentify = { local: new Set<Item>(), server: new Set<Item>() };
  /** Items of which nothing more can be foretold. */
  private readonly givenUp = new Set<Item>();
  private readonly traced = new Set<Item>();
  private guardedRemovals = 0;
  private hashedBytes = 0;

  constructor(
    private readonly sides: Sides,
    choices: Pick<Policy, 'deletions' | 'device'>,
  ) {
    const { tree, root, server } = sides;
    const isCaseBlind = { local: root?.caseBlind, server: server.facts.caseBlind };
    this.policy = {
      ...choices,
      moves: this.moves,
      twinsOn: (item, side) => (isCaseBlind[side] ? tree.twinsOf(item) : []),
    };
  }

  async run(): Promise<Forecast> {
    const { tree, server, deletionLog } = this.sides;
    const { fileCount } = tree;
    const waiting = new Set<Item>();
    for (const item of tree.faulty)
      if (SIDES.some((side) => typeof item.faults?.[side] === 'object')) countIn(this.forecast.skipped, item);
    tree.replan(tree.root);
    while (tree.unplanned.size > 0) {
      server.link.signal.throwIfAborted();
      const items = [...new Set([...tree.unplanned, ...waiting])].filter((item) => !this.givenUp.has(item));
      tree.unplanned.clear();
      waiting.clear();
      await forEachInSlices(items, (item) => void this.moves.note(item));
      const doubtful = new Map<Item, Step>();
      await forEachInSlices(items, (item) => {
        const step = plan(item, this.policy);
        if (step?.do === 'await') waiting.add(item);
        else if (step && isDoubtful(step) && !item.local && !this.traced.has(item)) doubtful.set(item, step);
        else if (step) this.take(item, step);
      });
      await this.trace(doubtful);
      for (const side of SIDES) await this.identify(side);
    }
    this.sides.scan?.scanner.close();
    this.forecast.isHeld = reviewDeletions(deletionLog, this.guardedRemovals, fileCount, Date.now()).holding;
    return this.forecast;
  }

  private take(item: Item, step: Step): void {
    const {
      forecast,
      sides: { tree },
    } = this;
    switch (step.do) {
      case 'agree':
      case 'retouch':
        return this.agree(item);
      case 'forget':
        return tree.setBase(item, undefined);
      case 'leave':
        return tree.amendBase(item, { deletedOn: step.deletedOn, held: undefined });
      case 'identify':
        // With its own hash known, the agreement's is missing, and only a transfer would settle it.
        if (item[step.on]?.hash) return this.giveUp(item);
        return void this.toIdentify[step.on].add(item);
      case 'copy':
        return this.copy(item, step.on, step.conflict);
      case 'remove':
        if (item[step.on]?.kind !== 'folder') {
          countIn(forecast.removed[step.on], item);
          if (step.guarded) this.guardedRemovals++;
        }
        tree.clear(item, step.on);
        return tree.setBase(item, undefined);
      case 'move': {
        const entry = step.from[step.on];
        if (entry) {
          forecast.moved++;
          this.makeFoldersAbove(item, step.on);
          tree.relocate(step.from, item, step.on, { ...entry, name: item.name });
        }
        return tree.relocateBase(step.from, item);
      }
      case 'rebase':
        return tree.rebase(item, step.to);
      case 'setAside':
        countIn(forecast.conflicts, item);
        forecast.bytesNeeded[opposite(step.on)] += item[step.on]?.size ?? 0;
        tree.clear(item, step.on);
        return tree.forget(item);
      case 'clash':
      case 'awaitJournal':
        countIn(forecast.skipped, item);
        return void this.givenUp.add(item);
    }
  }

  /** Asks, as sync does, whether names that vanished here were renamed, and has them planned again. */
  private async trace(doubtful: Map<Item, Step>): Promise<void> {
    const { tree, root, server, scan } = this.sides;
    const vanished = [...doubtful.keys()];
    const left = vanished.filter((item) => doubtful.get(item)?.do === 'leave');
    if (root && scan && (left.length > 0 || (vanished.length > 0 && tree.hidesChosen.size > 0)))
      await markRenames({ tree, root, server, scanner: scan.scanner }, scan.shared, this.moves, { vanished, left });
    for (const item of vanished) {
      this.traced.add(item);
      tree.unplanned.add(item);
    }
  }

  private giveUp(item: Item): void {
    this.forecast.uncompared++;
    this.givenUp.add(item);
  }

  private agree(item: Item): void {
    const { local, server } = item;
    if (local && server) this.sides.tree.setBase(item, { local, server });
  }

  private makeFoldersAbove(item: Item, side: Side): void {
    for (const folder of item.ancestors().filter((each) => !each[side])) {
      this.sides.tree.set(folder, side, folder[opposite(side)]);
      this.agree(folder);
    }
  }

  private copy(item: Item, to: Side, isConflict: boolean): void {
    const { forecast } = this;
    const entry = item[opposite(to)];
    if (entry && entry.kind !== 'folder') {
      forecast.bytesNeeded[to] += entry.size;
      if (isConflict) {
        countIn(forecast.conflicts, item);
        // The version that loses the name travels the other way.
        forecast.bytesNeeded[opposite(to)] += item[to]?.size ?? 0;
      } else {
        const amount = to === 'server' ? forecast.up : forecast.down;
        amount.files++;
        amount.bytes += entry.size;
      }
    }
    this.makeFoldersAbove(item, to);
    this.sides.tree.set(item, to, entry);
    this.agree(item);
  }

  /** Fills in the hashes that the planner asked for, smallest file first. */
  private async identify(side: Side): Promise<void> {
    const { tree, root, server } = this.sides;
    const asked = [...this.toIdentify[side]].flatMap((item) => {
      const entry = item[side];
      return entry ? { item, entry, path: item.pathOn(side), kind: entry.kind } : [];
    });
    this.toIdentify[side].clear();
    const toRead = asked
      .sort((a, b) => a.entry.size - b.entry.size)
      .filter(({ item, entry }) => {
        // Files of different sizes differ, so any two different hashes will do.
        if (!item.base && item.local?.size !== item.server?.size) entry.hash = side;
        return !entry.hash && (this.hashedBytes += entry.size) <= HASHED_BYTES;
      });
    const onServer = side === 'server' ? await digestOnServer(server, '"$root"', toRead) : undefined;
    const breathe = timeSlices();
    for (const { item, entry, path } of toRead) {
      server.link.signal.throwIfAborted();
      if (onServer) entry.hash = onServer.get(path);
      else if (root)
        entry.hash = await hashAnySize(root.fileOf(item), entry, server.link.signal).catch(() => undefined);
      await breathe();
    }
    for (const { item, entry } of asked) {
      if (entry.hash) tree.unplanned.add(item);
      else this.giveUp(item);
    }
  }
}
