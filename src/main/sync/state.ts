import { randomBytes } from 'node:crypto';
import { renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Activity } from '../../shared/control/sync.ts';
import { messageOf, ProblemError } from '../../shared/problem.ts';
import { cannotSaveState } from '../../shared/texts/sync.ts';
import { type Database, openDatabase, transaction } from '../platform/database.ts';
import type { Home } from '../platform/home.ts';
import type { ChoiceNotes } from './plan/choices.ts';
import type { DeletionLog } from './plan/deletion-guard.ts';
import type { Agreement, Entry, Item, Tree } from './plan/tree.ts';
import type { Recovery } from './recovery.ts';
import { forEachInSlices } from './time-slices.ts';

const MIGRATIONS = [
  `CREATE TABLE agreements (path TEXT PRIMARY KEY, agreement TEXT NOT NULL) WITHOUT ROWID;
   CREATE TABLE notes (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
   CREATE TABLE activity (id INTEGER PRIMARY KEY, activity TEXT NOT NULL);`,
];
const ACTIVITY_KEPT = 1000;
const ROWS_PER_READ = 2000;

/** The last journal record that the agreements reflect. */
export interface Cursor {
  number: number;
  id: string;
  /** Its dates; see `Dating`. */
  time?: number;
  keepFrom?: number;
}

/** All that a device remembers besides its agreements. */
export interface Notes {
  /** Marks this device's records and staging folders. A lost or copied state gets a new one. */
  deviceId: string;
  /** The agreements hold only for these very folders. */
  localRoot?: string;
  serverRoot?: string;
  /** Which seal in the folder is ours, and its count. */
  seal?: { name: string; count: number };
  /** Set from when the folder or the state is found to be a copy until that has been dealt with. */
  recovery?: Recovery;
  cursor?: Cursor;
  /** The last record before a gap in the journal, until the gap has been made up for. */
  gapAfter?: Cursor;
  choices?: ChoiceNotes;
  /** The server's time when the journal was last known to be complete. */
  caughtUpAt?: number;
  deletions: DeletionLog;
  explainedKeep?: boolean;
  thinnedAt?: number;
}

type Row = [kind: Entry['kind'], hash: string, local: Fields, server: Fields, rest?: Rest];
type Rest = Partial<Agreement> & Pick<Entry, 'unproven'>;
/** `extra` is the birth time on the local side, and the stamp on the server's. */
type Fields = [
  size: number,
  mtime: number,
  ctime: number,
  mode: number,
  inode: number,
  extra: number | string,
  author?: string,
  name?: string,
];

function encode({ name }: Item, { local, server, ...flags }: Agreement): string {
  const rest: Rest = { ...flags, unproven: local.unproven || undefined };
  const fields = (entry: Entry): Fields => {
    const known: Fields = [
      entry.size,
      entry.mtime,
      // A hash that includes a journal must not be taken for that of the file alone.
      entry.journal ? 0 : entry.ctime,
      entry.mode,
      entry.inode,
      entry.stamp ?? entry.born ?? 0,
    ];
    if (entry.author || entry.name !== name) known.push(entry.author ?? '');
    if (entry.name !== name) known.push(entry.name);
    return known;
  };
  const row: Row = [local.kind, local.hash ?? '', fields(local), fields(server)];
  if (Object.values(rest).some(Boolean)) row.push(rest);
  return JSON.stringify(row);
}

function decode(item: Item, [kind, hash, local, server, rest]: Row): Agreement {
  const entry = ([size, mtime, ctime, mode, inode, extra, author, name = item.name]: Fields): Entry =>
    typeof extra === 'number'
      ? { kind, name, size, mtime, ctime, mode, inode, hash: hash || undefined, born: extra }
      : {
          kind,
          name,
          size,
          mtime,
          ctime,
          mode,
          inode,
          hash: hash || undefined,
          stamp: extra,
          author: author || undefined,
        };
  if (!rest) return { local: entry(local), server: entry(server) };
  const { unproven, ...flags } = rest;
  return { local: { ...entry(local), unproven }, server: entry(server), ...flags };
}

export function isDamagedDatabase(error: unknown): boolean {
  return /not a database|malformed|no such table/.test(messageOf(error)) || error instanceof SyntaxError;
}

export function newId(): string {
  return randomBytes(8).toString('hex');
}

/** A device's memory of its sync, in SQLite. Losing it is safe: the next cycle merges. */
export class State {
  readonly notes: Notes;
  private database: Database;
  private savedNotes = '';
  private unsavedActivity: Activity[] = [];

  constructor(private readonly home: Home) {
    try {
      this.database = openDatabase(join(home.device, 'sync.db'), MIGRATIONS);
    } catch (error) {
      if (error instanceof ProblemError || isDamagedDatabase(error)) throw error;
      // Even reading it takes some space.
      throw new ProblemError(cannotSaveState(home.device, messageOf(error)));
    }
    const fresh: Notes = { deviceId: newId(), deletions: { recent: [], holding: false } };
    try {
      this.notes = this.read<Notes>('sync') ?? fresh;
    } catch (error) {
      this.database.close();
      throw error;
    }
  }

  static setAside(home: Home): void {
    const file = join(home.device, 'sync.db');
    renameSync(file, `${file}.damaged`);
    for (const suffix of ['-wal', '-shm']) rmSync(file + suffix, { force: true });
  }

  /** Makes the next cycle a merge. */
  static forgetFolder(home: Home): void {
    try {
      const state = new State(home);
      state.notes.localRoot = undefined;
      state.save();
      state.close();
    } catch (error) {
      if (!isDamagedDatabase(error)) throw error;
    }
  }

  /** Fills the tree as if neither side had changed since. */
  async load(tree: Tree): Promise<void> {
    const page = this.database.prepare(`
      SELECT '[' || group_concat('[' || json_quote(path) || ',' || agreement || ']') || ']' AS rows, max(path) AS last
      FROM (SELECT * FROM agreements WHERE path > ? ORDER BY path LIMIT ${ROWS_PER_READ})`);
    function* pages(): Generator<string> {
      for (let found = page.get(''); found.rows; found = page.get(found.last)) yield found.rows;
    }
    await forEachInSlices(pages(), (rows) => {
      for (const [path, row] of JSON.parse(rows) as [string, Row][]) {
        const item = tree.ensure(path);
        tree.adopt(item, decode(item, row));
      }
    });
  }

  /** Saves agreements and notes together, so that the journal's cursor always matches them. */
  save(tree?: Tree): void {
    const notes = JSON.stringify(this.notes);
    if (!tree?.unsaved.size && notes === this.savedNotes && this.unsavedActivity.length === 0) return;
    transaction(this.database, () => {
      const put = this.database.prepare('REPLACE INTO agreements VALUES (?, ?)');
      const drop = this.database.prepare('DELETE FROM agreements WHERE path = ?');
      for (const [path, item] of tree?.unsaved ?? []) {
        if (item.base) put.run(path, encode(item, item.base));
        else drop.run(path);
      }
      this.write('sync', this.notes);
      this.database
        .prepare('INSERT INTO activity (activity) SELECT value FROM json_each(?)')
        .run(JSON.stringify(this.unsavedActivity));
      this.database.exec(`DELETE FROM activity WHERE id <= (SELECT max(id) FROM activity) - ${ACTIVITY_KEPT}`);
    });
    tree?.unsaved.clear();
    this.savedNotes = notes;
    this.unsavedActivity = [];
  }

  /** Replaces a damaged file. All that matters is in memory, and goes into the new one with the next save. */
  rebuild(tree: Tree): void {
    this.close();
    State.setAside(this.home);
    this.database = openDatabase(join(this.home.device, 'sync.db'), MIGRATIONS);
    this.savedNotes = '';
    tree.root.forEach((item) => item.base && tree.unsaved.set(item.path, item));
  }

  addActivity(oldestFirst: readonly Activity[]): void {
    this.unsavedActivity = [...this.unsavedActivity, ...oldestFirst].slice(-ACTIVITY_KEPT);
  }

  recentActivity(limit: number): Activity[] {
    const saved = this.database.prepare('SELECT activity FROM activity ORDER BY id DESC LIMIT ?').all(limit);
    return [...this.unsavedActivity.toReversed(), ...saved.map((row) => JSON.parse(row.activity) as Activity)].slice(
      0,
      limit,
    );
  }

  read<T>(name: string): T | undefined {
    const row = this.database.prepare('SELECT value FROM notes WHERE name = ?').get(name);
    return row && (JSON.parse(row.value) as T);
  }

  write(name: string, value: unknown): void {
    if (value === undefined) this.database.prepare('DELETE FROM notes WHERE name = ?').run(name);
    else this.database.prepare('REPLACE INTO notes VALUES (?, ?)').run(name, JSON.stringify(value));
  }

  close(): void {
    if (this.database.isOpen) this.database.close();
  }
}
