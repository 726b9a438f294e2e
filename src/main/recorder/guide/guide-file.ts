import { DatabaseSync, type StatementSyncInstance } from '@photostructure/sqlite';
import { ProblemError } from '../../../shared/problem.ts';
import { newerFormat } from '../../../shared/texts/engine.ts';
import type { Database } from '../../platform/database.ts';
import { fold } from './fold.ts';
import { DESCRIPTION, rowsThatMayHold, TITLE } from './gram-index.ts';
import { streamId, streamName } from './stream-match.ts';
import { ASSUMED_LENGTH, type Channel, type Entry, GUIDE_FORMAT, type Listing, type Stream } from './types.ts';

const TITLE_SCORE = 5;
const DESCRIPTION_SCORE = 1;

export interface Match {
  listing: Listing;
  score: number;
}

export interface Query {
  /** Folded. A programme must hold them all; with none, every programme matches. */
  words: string[];
  titlesOnly?: boolean;
  now: number;
}

type Row = Omit<Entry, 'channel' | 'stop' | 'event'> & { channel: number; stop: number | null; event: number | null };

/** -1 if a word is missing. */
function scoreOf(listing: Listing, { words, titlesOnly }: Query): number {
  if (words.length === 0) return 0;
  const title = `${fold(listing.title)}\n${fold(listing.otherTitles)}`;
  const description = titlesOnly ? '' : fold(listing.description);
  const scores = words.map(
    (word) => (title.includes(word) ? TITLE_SCORE : 0) + (description.includes(word) ? DESCRIPTION_SCORE : 0),
  );
  return scores.includes(0) ? -1 : scores.reduce((a, b) => a + b);
}

/** One loaded source. The file never changes: a refresh replaces it. */
export class GuideFile {
  readonly channels: Channel[];
  readonly tuners: string[][];
  private readonly database: Database;
  private readonly readRow: StatementSyncInstance;
  private readonly channelNumbers: Map<string, number>;
  private ranking?: { order: Uint32Array; stops: Float64Array };

  constructor(
    private readonly source: number,
    file: string,
  ) {
    this.database = new DatabaseSync(file, { readOnly: true });
    try {
      const { user_version: format } = this.database.prepare('PRAGMA user_version').get();
      if (format > GUIDE_FORMAT) throw new ProblemError(newerFormat(file));
      // Spares a lock and a look at the file's header for each row read.
      this.database.exec('BEGIN');
      this.channels = JSON.parse(this.whole('channels'));
      this.tuners = JSON.parse(this.whole('tuners'));
      this.channelNumbers = new Map(this.channels.map(({ key }, number) => [key, number]));
      this.readRow = this.database.prepare('SELECT * FROM programmes WHERE row = ?');
    } catch (error) {
      this.close();
      throw error;
    }
  }

  /** Programmes that have not ended: by score, then start, then channel type. Reads only as far as it is asked. */
  *search(query: Query): Generator<Match> {
    const { order } = this.loadRanking();
    const levels = this.placesByBestPossibleScore(query);
    for (let score = levels.length - 1; score >= 0; score--) {
      for (const place of Uint32Array.from(levels[score]!).sort()) {
        const listing = this.listing(this.readRow.get(order[place]!));
        const actual = scoreOf(listing, query);
        if (actual === score) yield { listing, score };
        else levels[actual]?.push(place);
      }
    }
  }

  /** What a channel shows between two times, earliest first. */
  between(channelKey: string, from: number, to: number): Listing[] {
    const rows = this.database
      .prepare(
        `SELECT * FROM programmes WHERE channel = ? AND start < ? AND coalesce(stop, start + ${ASSUMED_LENGTH}) > ?
         ORDER BY start`,
      )
      .all(this.channelNumbers.get(channelKey) ?? -1, to, from);
    return rows.map((row) => this.listing(row));
  }

  /** Leaves out a tuner's data services, and channels that a guide only names. */
  channelsWithProgrammes(): Channel[] {
    const rows = this.database
      .prepare(`SELECT key FROM json_each(?) WHERE EXISTS (SELECT 1 FROM programmes WHERE channel = key)`)
      .all(JSON.stringify(this.channels.map(() => 0)));
    return rows.map(({ key }) => this.channels[key]!);
  }

  /** Streams that may be the channel's, in the playlist's order. */
  streamsLike({ key, names }: Channel): Stream[] {
    const rows = this.database
      .prepare(
        `WITH names AS (SELECT value FROM json_each(?))
         SELECT stream FROM streams WHERE id = ? OR guideName IN names OR name IN names ORDER BY rowid`,
      )
      .all(JSON.stringify(names.map(streamName).filter(Boolean)), streamId(key));
    return rows.map(({ stream }) => JSON.parse(stream));
  }

  close(): void {
    this.database.close();
  }

  private placesByBestPossibleScore({ words, titlesOnly, now }: Query): number[][] {
    const { order, stops } = this.loadRanking();
    const rows = order.length;
    const bounds = new Int16Array(rows);
    for (const word of words) {
      const inTitle = rowsThatMayHold(this.database, rows, word, TITLE);
      const inText = titlesOnly ? new Uint8Array(rows) : rowsThatMayHold(this.database, rows, word, DESCRIPTION);
      for (let row = 0; row < rows; row++) {
        const score = inTitle[row]! * TITLE_SCORE + inText[row]! * DESCRIPTION_SCORE;
        bounds[row] = score === 0 || bounds[row]! < 0 ? -1 : bounds[row]! + score;
      }
    }
    const levels = Array.from({ length: words.length * (TITLE_SCORE + DESCRIPTION_SCORE) + 1 }, (): number[] => []);
    for (let place = 0; place < rows; place++) {
      const bound = bounds[order[place]!]!;
      if (bound >= 0 && stops[place]! > now) levels[bound]!.push(place);
    }
    return levels;
  }

  private loadRanking(): { order: Uint32Array; stops: Float64Array } {
    const bytes = (name: string): ArrayBuffer => new Uint8Array(this.whole<Uint8Array | null>(name) ?? []).buffer;
    return (this.ranking ??= { order: new Uint32Array(bytes('order')), stops: new Float64Array(bytes('stops')) });
  }

  private whole<Value = string>(name: string): Value {
    return this.database.prepare('SELECT value FROM wholes WHERE name = ?').get(name).value;
  }

  private listing({ channel, start, stop, title, otherTitles, description, episode, event }: Row): Listing {
    return {
      source: this.source,
      channel: this.channels[channel]!,
      start,
      stop: stop ?? start + ASSUMED_LENGTH,
      openEnded: stop === null,
      title,
      otherTitles,
      description,
      episode,
      event: event ?? undefined,
    };
  }
}
