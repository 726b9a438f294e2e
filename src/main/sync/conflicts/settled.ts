import type { ConflictSides } from '../../../shared/control/sync.ts';
import type { Replica } from '../replica.ts';

const NOTE = 'settled conflicts';
const EARLIER_KEPT = 200;

/** A conflict as it was when it was settled: enough to reopen it, and then to say again whose each version is. */
export interface Settled {
  undoId: string;
  path: string;
  copy: string;
  /** The name that the copy was given. Without one, it went into history. */
  movedTo?: string;
  hashes: Record<'file' | 'copy', string | undefined>;
  sides?: ConflictSides;
  isReopened?: boolean;
}

/** Oldest first. */
export function readSettled(replica: Replica): Settled[] {
  return replica.repairing(() => replica.state.read<Settled[]>(NOTE)) ?? [];
}

export function noteSettled(replica: Replica, newest: Settled[]): void {
  const copies = new Set(newest.map(({ copy }) => copy));
  const earlier = readSettled(replica).filter(({ copy }) => !copies.has(copy));
  replica.repairing(() => replica.state.write(NOTE, [...earlier.slice(-EARLIER_KEPT), ...newest]));
}
