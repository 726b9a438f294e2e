import { DatabaseSync, type DatabaseSyncInstance } from '@photostructure/sqlite';
import { ProblemError } from '../../shared/problem.ts';
import { newerFormat } from '../../shared/texts/engine.ts';

export type Database = DatabaseSyncInstance;

/** Opens a database whose format version is the number of `migrations`, running those that it has not seen. */
export function openDatabase(file: string, migrations: readonly string[]): Database {
  const database = new DatabaseSync(file, { timeout: 30_000 });
  try {
    database.exec('PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL');
    const version = (): number => Number(database.prepare('PRAGMA user_version').get().user_version);
    if (version() > migrations.length) throw new ProblemError(newerFormat(file));
    if (version() < migrations.length) {
      transaction(database, () => {
        for (const step of migrations.slice(version())) database.exec(step);
        database.exec(`PRAGMA user_version = ${migrations.length}`);
      });
    }
    return database;
  } catch (error) {
    database.close();
    throw error;
  }
}

/** Runs `work` as the only writer among all processes. Calls may nest. */
export function transaction<T>(database: Database, work: () => T): T {
  if (database.isTransaction) return work();
  database.exec('BEGIN IMMEDIATE');
  try {
    const result = work();
    database.exec('COMMIT');
    return result;
  } catch (error) {
    // SQLite has already rolled back after some errors, such as a full disk.
    if (database.isTransaction) database.exec('ROLLBACK');
    throw error;
  }
}
