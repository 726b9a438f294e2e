import { ProblemError } from '../../../shared/problem.ts';
import { connectionLost } from '../../../shared/texts/connection.ts';
import { folderPutBack } from '../../../shared/texts/sync-safety.ts';
import { serverFolderMissing } from '../../../shared/texts/sync.ts';
import { quote } from '../../server/quote.ts';
import { lineageOf, type Server } from '../../server/server.ts';
import type { Cursor, Notes } from '../state.ts';
import type { RecordApplier } from './apply-record.ts';
import { JournalReader, type JournalRecord } from './journal.ts';

export interface FollowerListener {
  onRecords(): void;
  /** Records are missing; only a full listing can make up for them. */
  onGap(): void;
}

interface Excerpt {
  /** The number of the last commit begun. */
  head: number;
  journalBytes: number;
  records: JournalRecord[];
}

function cursorAt({ number, id, time, keepFrom }: Cursor): Cursor {
  return { number, id, time, keepFrom };
}

/** Applies each journal record once, in order, as soon as it is written. */
export class Follower {
  /** This device's own records, applied from the commit's answer before the journal brought them. */
  private readonly appliedEarly = new Set<number>();
  private missing = { number: 0, timesSeen: 0 };

  constructor(
    private readonly server: Server,
    private readonly notes: Notes,
    private readonly applier: RecordApplier,
    private readonly listener: FollowerListener,
  ) {}

  /** Replays what was missed, then follows. `onRollback` is called first if the server has gone back in time. */
  async start(onRollback: () => void): Promise<void> {
    const opening = this.server.openShell();
    opening.catch(() => {});
    const { head, journalBytes, records } = await this.read();
    const { cursor } = this.notes;
    const atCursor = records.find((record) => record.number === cursor?.number);
    if (cursor && (head < cursor.number || (atCursor && cursor.id !== '' && atCursor.id !== cursor.id))) onRollback();
    for (const record of records) this.applier.describe(record);
    if (this.notes.cursor) this.receive(records, true);
    // With an empty journal, only the last commit begun may still be under way.
    else this.notes.cursor = cursorAt(records.at(-1) ?? { number: Math.max(head - 1, 0), id: '' });
    if (cursor && (this.notes.cursor?.number ?? 0) < head) this.noteGap();

    const { output, errors } = await (await opening).become(`follow_journal ${journalBytes}`);
    const reader = new JournalReader();
    errors.resume();
    output.on('data', (chunk: Buffer) => this.receive(reader.push(chunk))).resume();
    output.once('close', () => this.server.link.close());
  }

  /** Asks for the newest records instead of waiting for them. */
  async catchUp(): Promise<void> {
    const before = this.notes.cursor?.number ?? 0;
    // The last record may be a megabyte, and this runs every minute.
    const { head, records } = await this.read(`{"id":"${this.notes.cursor?.id}"`);
    if (head < before) return this.reconnect();
    this.receive(records);
    if ((this.notes.cursor?.number ?? 0) >= head) return;
    // A number without a record is a commit under way or, if it stays so, one that was killed.
    this.missing = { number: head, timesSeen: this.missing.number === head ? this.missing.timesSeen + 1 : 1 };
    if (this.missing.timesSeen === 2) this.noteGap();
  }

  /** Whether this very record is the last one that the journal brought. */
  hasApplied({ number, id }: Cursor): boolean {
    return this.notes.cursor?.number === number && this.notes.cursor.id === id;
  }

  applyOwn(record: JournalRecord): void {
    const { number = 0 } = this.notes.cursor ?? {};
    if (record.number <= number + 1) return this.receive([record]);
    this.appliedEarly.add(record.number);
    this.applier.apply(record);
    this.listener.onRecords();
  }

  private receive(records: readonly JournalRecord[], isReplay = false): void {
    if (this.server.link.signal.aborted) return;
    for (const record of records) {
      if (lineageOf(record.epoch) !== lineageOf(this.server.facts.epoch)) return this.reconnect();
      const { number = 0, id = '' } = this.notes.cursor ?? {};
      if (record.number === number && id !== '' && record.id !== id) return this.reconnect();
      if (record.number <= number) continue;
      if (record.number > number + 1) this.noteGap();
      if (!this.appliedEarly.delete(record.number)) this.applier.apply(record, isReplay);
      this.notes.cursor = cursorAt(record);
    }
    if (records.length > 0) this.listener.onRecords();
  }

  private noteGap(): void {
    this.notes.gapAfter ??= this.notes.cursor;
    this.listener.onGap();
  }

  /** The store is not the one that this connection began with; a new connection finds out what that means. */
  private reconnect(): void {
    this.server.link.close(connectionLost('the server was replaced or rolled back'));
  }

  private async read(knownHeader = ''): Promise<Excerpt> {
    const { output } = await this.server.run(`read_journal ${this.notes.cursor?.number ?? 0} ${quote(knownHeader)}`);
    const lineEnd = output.indexOf('\n');
    const [epoch, head, bytes] = output.toString('latin1', 0, lineEnd).trim().split(/\s+/);
    if (epoch !== this.server.facts.epoch) {
      const problem = (epoch ? folderPutBack : serverFolderMissing)(this.server.facts.root);
      this.server.link.close(problem);
      throw new ProblemError(problem);
    }
    return {
      head: Number(head),
      journalBytes: Number(bytes ?? 0),
      records: new JournalReader().push(output.subarray(lineEnd)),
    };
  }
}
