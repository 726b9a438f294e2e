import { DatabaseSync } from '@photostructure/sqlite';
import { messageOf } from '../../shared/problem.ts';

export interface ProcessLock {
  release(): void;
}

/**
 * Takes a lock on this computer, or returns nothing if it is held. Node has no flock, so this borrows SQLite's
 * file lock, which the kernel drops when the holder dies.
 */
export function tryProcessLock(file: string): ProcessLock | undefined {
  // The short wait lets one of two simultaneous takers win; without it, each could turn the other away.
  const database = new DatabaseSync(file, { timeout: 50 });
  try {
    database.exec('PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE');
    return { release: () => void (database.isOpen && database.close()) };
  } catch (error) {
    database.close();
    if (messageOf(error).includes('locked')) return undefined;
    throw error;
  }
}
