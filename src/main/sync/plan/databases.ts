import type { Item, Side } from './tree.ts';

// An SQLite database and its journal are sound only as a pair from one moment. So a journal never travels: what it
// holds is folded into a copy of the database, and that is sent.

export const JOURNAL_SUFFIXES = ['-wal', '-journal', '-shm'];
const JOURNAL_NAME = /^(.+)-(wal|journal|shm)$/s;
const DATABASE_NAME = /\.(?:db3?|sqlite\w*)$/i;
const WITH_EXTENSION = /.\.[a-z][a-z\d]*$/i;

/** Files whose content the scanner found to be a database's. */
export const knownDatabases = new WeakSet<Item>();

/** The name of the database that a file of this name would be the journal of. */
export function databaseNameFor(name: string): string | undefined {
  return JOURNAL_NAME.exec(name)?.[1];
}

/** `travel-journal` is an ordinary name, even beside a file called `travel`, unless that is a database. */
export function isJournal(item: Item): boolean {
  const name = databaseNameFor(item.name);
  if (name === undefined || (item.local ?? item.server)?.kind !== 'file') return false;
  if (DATABASE_NAME.test(name)) return true;
  const database = item.parent?.children?.get(name);
  if ((database?.local ?? database?.server)?.kind !== 'file' || !database) return false;
  return WITH_EXTENSION.test(name) || knownDatabases.has(database);
}

export function journalsOf({ name, parent }: Item, side: Side): Item[] {
  const journals: Item[] = [];
  for (const suffix of JOURNAL_SUFFIXES) {
    const sibling = parent?.children?.get(name + suffix);
    if (sibling?.[side] && isJournal(sibling)) journals.push(sibling);
  }
  return journals;
}

/** Changes whenever the journals' content does. Nothing, if the database file alone is whole. */
export function journalStateOf(database: Item, side: Side): string | undefined {
  const states = journalsOf(database, side).flatMap(({ name, [side]: entry }) =>
    entry?.size && !name.endsWith('-shm') ? `${entry.size} ${entry.mtime} ${entry.ctime}` : [],
  );
  return states.join() || undefined;
}
