import { reviewDeletions } from '../plan/deletion-guard.ts';
import type { Moves } from '../plan/moves.ts';
import type { Observing } from '../plan/observer.ts';
import type { Step } from '../plan/planner.ts';
import type { Agreement, Item } from '../plan/tree.ts';
import type { Notes } from '../state.ts';
import type { Agenda } from './agenda.ts';
import type { Context } from './context.ts';
import { movedOutOfSight, renamedAndSaved } from './trace.ts';

export interface GateHost {
  shared: Observing;
  notes: Notes;
  wake(): void;
  abort(error: unknown): void;
  onMovedOutOfSight(item: Item): void;
}

export function isDoubtful(step: Step | undefined): boolean {
  return step?.do === 'remove' ? step.guarded : step?.do === 'leave' && step.deletedOn === 'local';
}

const isFile = ({ base }: Item): boolean => base?.local.kind !== 'folder';

/**
 * Amends the agreements of `vanished` names that were renamed after all. `left` are those whose delete would stay here.
 * Returns what was moved to a place that is not synced.
 */
export async function markRenames(
  context: Pick<Context, 'root' | 'tree' | 'scanner' | 'server'>,
  shared: Observing,
  moves: Moves,
  { vanished, left }: Record<'vanished' | 'left', Item[]>,
): Promise<Item[]> {
  const { tree } = context;
  const hidden = await movedOutOfSight(context, shared, vanished);
  for (const top of hidden) {
    const leave = (item: Item): void => {
      if (!item.local && !item.base?.deletedOn) tree.amendBase(item, { deletedOn: 'local', deletedAt: Date.now() });
    };
    top.forEach(leave);
    top.ancestors().forEach(leave);
  }
  const isStillGone = (item: Item): boolean => !item.local && !item.base?.deletedOn;
  for (const item of await renamedAndSaved(context, left.filter(isStillGone), moves.newHere)) {
    if (isStillGone(item)) tree.amendBase(item, { removal: 'removed' });
    for (const folder of item.ancestors()) {
      if (isStillGone(folder) && !folder.someChild(({ base }) => base !== undefined && !base.removal))
        tree.amendBase(folder, { removal: 'removed' });
    }
  }
  return hidden;
}

/** Before a vanished name counts as deleted: was it a rename after all, and are there too many at once? */
export class DeletionGate {
  /** Settles when the search for renames that is under way ends. */
  tracing?: Promise<void>;
  private readonly traced = new WeakSet<Agreement>();
  private readonly passed = new WeakSet<Agreement>();

  constructor(
    private readonly context: Context,
    private readonly agenda: Agenda,
    private readonly moves: Moves,
    private readonly host: GateHost,
  ) {}

  stops(item: Item, step: Step): boolean {
    return isDoubtful(step) && item.base !== undefined && !this.passed.has(item.base);
  }

  review(plan: (item: Item) => Step | undefined): void {
    const { agenda, context } = this;
    const { tree } = context;
    const { notes } = this.host;
    if (notes.deletions.holding && agenda.unreviewed.size === 0 && !agenda.hasWork && ![...tree.held].some(isFile)) {
      // Only files are asked about, so empty folders do not wait once those are dealt with.
      notes.deletions = { ...notes.deletions, holding: false };
    }
    if (!notes.deletions.holding) for (const folder of [...tree.held]) tree.amendBase(folder, { held: undefined });
    if (agenda.unreviewed.size === 0 || this.tracing) return;
    // Deletes that are still waiting out their second belong to the same sweep.
    const sweep = [...agenda.pending].flatMap((item) => {
      const step = item.base && !item.base.held && !agenda.busy.has(item) ? plan(item) : undefined;
      return step && this.stops(item, step) ? { item, step } : [];
    });
    const untraced = sweep.filter(({ item }) => !item.local && item.base && !this.traced.has(item.base));
    if (untraced.length > 0) {
      const left = untraced.flatMap(({ item, step }) => (step.do === 'leave' ? item : []));
      this.tracing = this.trace(
        untraced.map(({ item }) => item),
        left,
      )
        .catch(this.host.abort)
        .finally(() => {
          this.tracing = undefined;
          this.host.wake();
        });
      return;
    }
    const files = sweep.filter(({ item, step }) => step.do === 'remove' && isFile(item)).length;
    const { holding, lastHeld = 0 } = (notes.deletions =
      files > 0 ? reviewDeletions(notes.deletions, files, tree.fileCount, Date.now()) : notes.deletions);
    if (holding) notes.deletions.lastHeld = lastHeld + 1;
    for (const { item, step } of sweep) {
      if (holding && step.do === 'remove') tree.amendBase(item, { held: lastHeld + 1 });
      else if (item.base) this.passed.add(item.base);
    }
    for (const item of agenda.unreviewed.keys()) tree.unplanned.add(item);
  }

  private async trace(vanished: Item[], left: Item[]): Promise<void> {
    const { context, host } = this;
    const bases = vanished.flatMap(({ base }) => base ?? []);
    const hidden = await markRenames(context, host.shared, this.moves, { vanished, left });
    if (hidden[0]) host.onMovedOutOfSight(hidden[0]);
    for (const base of bases) this.traced.add(base);
  }
}
