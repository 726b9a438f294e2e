import type { Text } from '../../../shared/text.ts';
import { reasons } from '../../../shared/texts/recorder.ts';
import { SECOND } from '../time.ts';
import type { Part } from './parts.ts';

const SLACK = 5 * SECOND;

export interface Verdict {
  state: 'recorded' | 'partial' | 'failed';
  reason?: Text;
}

/** Judges a recording by how much of the programme its parts cover. `failure` is the last thing that went wrong. */
export function judge(parts: Pick<Part, 'from' | 'to'>[], start: number, stop: number, failure?: Text): Verdict {
  if (parts.length === 0) return { state: 'failed', reason: failure ?? reasons.silent };
  let missing = 0;
  let reached = start;
  for (const { from, to } of parts) {
    missing += Math.max(0, Math.min(from, stop) - reached);
    reached = Math.max(reached, Math.min(to, stop), Math.min(from, stop));
  }
  missing += stop - reached;
  const breaks = parts.slice(1).filter(({ from }) => from > start && from < stop).length;
  if (breaks > 0 || missing > Math.min(SLACK, (stop - start) / 3)) {
    const late = parts[0]!.from > start + SECOND && breaks === 0;
    const cause = failure ?? (late ? reasons.joinedLate : reasons.interrupted);
    return { state: 'partial', reason: reasons.gap(Math.max(1, Math.round(missing / SECOND)), cause) };
  }
  return { state: 'recorded', reason: parts.length > 1 ? reasons.gapInMargin : undefined };
}
