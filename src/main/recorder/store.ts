import { closeSync, mkdirSync, openSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import type { ReservationState, RuleSpec, Skip, StreamLabel } from '../../shared/control/recorder.ts';
import type { Problem } from '../../shared/problem.ts';
import type { Text } from '../../shared/text.ts';
import { type Database, openDatabase, transaction } from '../platform/database.ts';
import type { Verdict } from './capture/verdict.ts';
import type { Channel, SourceSpec, StoredReport } from './guide/types.ts';
import type { Evidence } from './schedule/episode.ts';
import type { Piece } from './schedule/pieces.ts';

export interface SourceRow extends SourceSpec {
  id: number;
  loadedAt: number;
  /** The last attempt, whatever came of it. */
  triedAt: number;
  report: StoredReport;
  problem?: Problem;
}

export interface ReservationRow {
  id: number;
  state: ReservationState;
  /** See `airingOf`. */
  airing: string;
  /** See `episodeOf`. */
  episode: string;
  evidence?: Evidence;
  /** Set if a break splits its programme. */
  piece?: Piece;
  source: number;
  channel: Channel;
  event?: number;
  title: string;
  /** As the guide has them. */
  start: number;
  stop: number;
  /** How far the channel's stream runs behind the guide. */
  shift: number;
  rule?: number;
  reason?: Text;
  /** In a conflict, the reservations that hold the tuners. */
  heldBy?: { id: number; title: string }[];
  /** It was not in conflict when it was cancelled. */
  heldTuner?: boolean;
  /** Its airing had been cancelled before this booking. */
  wasCancelled?: boolean;
  /** It was lost, and no notification has said so yet. */
  untold?: boolean;
  /** The last thing that went wrong since it came due. */
  failure?: Text;
  /** The hidden folder where it grows, until it has been delivered. */
  parts?: string;
  /** Kept while it is being delivered. */
  verdict?: Verdict;
  file?: string;
  deleted?: true;
}

export interface RuleRow extends RuleSpec {
  id: number;
}

const MIGRATIONS = [
  `CREATE TABLE sources (id INTEGER PRIMARY KEY AUTOINCREMENT, data TEXT NOT NULL);
   CREATE TABLE rules (id INTEGER PRIMARY KEY AUTOINCREMENT, data TEXT NOT NULL);
   CREATE TABLE reservations (
     id INTEGER PRIMARY KEY AUTOINCREMENT, data TEXT NOT NULL,
     state TEXT AS (data ->> 'state'), airing TEXT AS (data ->> 'airing'), episode TEXT AS (data ->> 'episode'),
     start INTEGER AS (data ->> 'start'), parts TEXT AS (data ->> 'parts'), event INTEGER AS (data ->> 'event')
   );
   CREATE INDEX reservationsByState ON reservations (state);
   CREATE INDEX reservationsByAiring ON reservations (airing);
   CREATE INDEX reservationsByEpisode ON reservations (episode);
   CREATE INDEX reservationsByEvent ON reservations (event);
   CREATE INDEX reservationsByStart ON reservations (start);
   CREATE INDEX reservationsUndelivered ON reservations (parts) WHERE parts IS NOT NULL;
   CREATE TABLE notes (name TEXT PRIMARY KEY, data TEXT NOT NULL)`,
  // Until now a rule's words counted anywhere in a title, and those rules go on that way.
  `UPDATE rules SET data = json_set(data, '$.match', 'anywhere');
   CREATE INDEX reservationsUntold ON reservations (id) WHERE data ->> 'untold';
   CREATE TABLE pairings (channel TEXT PRIMARY KEY, data TEXT NOT NULL);
   CREATE TABLE skips (rule INTEGER PRIMARY KEY, data TEXT NOT NULL)`,
];

interface Tables {
  sources: SourceRow;
  rules: RuleRow;
  reservations: ReservationRow;
}

const OPEN = `state IN ('waiting', 'conflict', 'recording')`;

export function isOpen({ state }: Pick<ReservationRow, 'state'>): boolean {
  return state === 'waiting' || state === 'conflict' || state === 'recording';
}

/** What the recorder must remember. Guides, which can be loaded again, lie beside it in files of their own. */
export class Store {
  private readonly database: Database;
  private readonly statements = new Map<string, ReturnType<Database['prepare']>>();

  constructor(readonly folder: string) {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    const file = join(folder, 'recorder.db');
    // A source's address may hold a password.
    if (!existsSync(file)) closeSync(openSync(file, 'a', 0o600));
    this.database = openDatabase(file, MIGRATIONS);
  }

  /** Runs `work` while no other process can write. */
  exclusively<T>(work: () => T): T {
    return transaction(this.database, work);
  }

  /** Runs `work`, and then takes back all that it wrote. */
  trial<T>(work: () => T): T {
    this.database.exec('BEGIN IMMEDIATE');
    try {
      return work();
    } finally {
      if (this.database.isTransaction) this.database.exec('ROLLBACK');
    }
  }

  insert<Name extends keyof Tables>(table: Name, row: Omit<Tables[Name], 'id'>): Tables[Name] {
    const { lastInsertRowid } = this.statement(`INSERT INTO ${table} (data) VALUES (?)`).run(JSON.stringify(row));
    return { ...row, id: Number(lastInsertRowid) } as Tables[Name];
  }

  get<Name extends keyof Tables>(table: Name, id: number): Tables[Name] | undefined {
    return this.select(table, 'WHERE id = ?', id)[0];
  }

  update<Name extends keyof Tables>(table: Name, id: number, changes: Partial<Tables[Name]>): Tables[Name] {
    return this.exclusively(() => this.replace(table, { ...this.get(table, id)!, ...changes, id }));
  }

  replace<Name extends keyof Tables>(table: Name, row: Tables[Name]): Tables[Name] {
    this.statement(`UPDATE ${table} SET data = ? WHERE id = ?`).run(JSON.stringify(row), row.id);
    return row;
  }

  remove(table: keyof Tables, id: number): void {
    this.statement(`DELETE FROM ${table} WHERE id = ?`).run(id);
  }

  sources(): SourceRow[] {
    return this.select('sources', 'ORDER BY id');
  }

  rules(): RuleRow[] {
    return this.select('rules', 'ORDER BY id');
  }

  /** Those that are not over, earliest first. */
  open(): ReservationRow[] {
    return this.select('reservations', `WHERE ${OPEN} ORDER BY +start, id`);
  }

  /** The id of the open reservation of each airing that has one. */
  openAirings(): Map<string, number> {
    const rows = this.statement(`SELECT airing, id FROM reservations WHERE ${OPEN}`).all();
    return new Map(rows.map(({ airing, id }) => [airing, id]));
  }

  /** Latest first; -1 is all. */
  finished(limit: number): ReservationRow[] {
    return this.select('reservations', `WHERE NOT ${OPEN} ORDER BY start DESC LIMIT ?`, limit);
  }

  cancelledSince(start: number): ReservationRow[] {
    return this.select('reservations', `WHERE state = 'cancelled' AND start > ?`, start);
  }

  untold(): ReservationRow[] {
    return this.select('reservations', `WHERE data ->> 'untold'`);
  }

  undelivered(): ReservationRow[] {
    return this.select('reservations', 'WHERE parts IS NOT NULL');
  }

  reservationsOf(column: 'airing' | 'episode' | 'event', value: string | number): ReservationRow[] {
    return this.select('reservations', `WHERE ${column} = ?`, value);
  }

  /** The stream that the user chose for a channel. */
  pairingOf(channel: string): StreamLabel | undefined {
    const row = this.statement('SELECT data FROM pairings WHERE channel = ?').get(channel);
    return row && JSON.parse(row.data);
  }

  setPairing(channel: string, stream: StreamLabel | undefined): void {
    if (stream) this.statement('INSERT OR REPLACE INTO pairings VALUES (?, ?)').run(channel, JSON.stringify(stream));
    else this.statement('DELETE FROM pairings WHERE channel = ?').run(channel);
  }

  skipsOf(rule: number): Skip[] {
    return JSON.parse(this.statement('SELECT data FROM skips WHERE rule = ?').get(rule)?.data ?? '[]');
  }

  setSkips(rule: number, skips: Skip[]): void {
    if (skips.length > 0) this.statement('INSERT OR REPLACE INTO skips VALUES (?, ?)').run(rule, JSON.stringify(skips));
    else this.statement('DELETE FROM skips WHERE rule = ?').run(rule);
  }

  /** Small things that the ways of asking keep between runs. */
  note<Value>(name: string): Value | undefined {
    const row = this.statement('SELECT data FROM notes WHERE name = ?').get(name);
    return (row && JSON.parse(row.data)) ?? undefined;
  }

  setNote(name: string, value: unknown): void {
    this.statement('INSERT OR REPLACE INTO notes VALUES (?, ?)').run(name, JSON.stringify(value ?? null));
  }

  forgetNotes(prefix: string): void {
    this.statement('DELETE FROM notes WHERE instr(name, ?) = 1').run(prefix);
  }

  close(): void {
    this.database.close();
  }

  private select<Name extends keyof Tables>(table: Name, rest: string, ...values: (string | number)[]): Tables[Name][] {
    const rows = this.statement(`SELECT id, data FROM ${table} ${rest}`).all(...values);
    return rows.map(({ id, data }) => ({ ...JSON.parse(data), id }));
  }

  private statement(sql: string): ReturnType<Database['prepare']> {
    if (!this.statements.has(sql)) this.statements.set(sql, this.database.prepare(sql));
    return this.statements.get(sql)!;
  }
}
