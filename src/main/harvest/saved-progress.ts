import { NO_ROUND, type HarvestProgress } from '../../shared/harvest.ts';
import { freshRoot } from './folder-names.ts';
import { tallyOf } from './ledger.ts';
import { stateIn } from './saved-state.ts';

/** How far the job in a folder has come, by what is on disk. Of a fresh reading, if one is under way. */
export function savedProgress(root: string): HarvestProgress | undefined {
  const saved = stateIn(freshRoot(root)) ?? stateIn(root);
  if (!saved) return undefined;
  const leftByRound = saved.record.steps.map(({ left }) => left);
  return {
    ...NO_ROUND,
    phase: 'waiting',
    counts: { ...tallyOf(saved.entries), rounds: leftByRound.length },
    leftByRound,
  };
}
