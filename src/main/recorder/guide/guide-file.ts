import { DatabaseSync, type StatementSyncInstance } from '@photostructure/sqlite';
import type { StreamLabel } from '../../../shared/control/recorder.ts';
import { ProblemError } from '../../../shared/problem.ts';
import { newerFormat } from '../../../shared/texts/engine.ts';
import type { Database } from '../../platform/database.ts';
import { GramReader } from './gram-index.ts';
import { bestPossibleScores, highestScore, likelyRows, type Query, scoreOf } from './scores.ts';
import { streamId, streamName } from './stream-match.ts';
import {
  ASSUMED_LENGTH,
  type Channel,
  type Entry,
  GUIDE_FORMAT,
  type Listing,
  type Ranking,
  type Stream,
} from './types.ts';

export interface Match {
  listing: Listing;
  score: number;
}

type Row = Omit<Entry, 'channel' | 'stop' | 'event'> & {
  channel: number;
  stop: number | null;
  event: number | null;
  extras?: string | null;
};

/** One loaded source. The file never changes: a refresh replaces it. */
export class GuideFile {
  readonly channels: Channel[];
  readonly tuners: string[][];
  readonly format: number;
  private readonly database: Database;
  private readonly readRow: StatementSyncInstance;
  private readonly channelNumbers: Map<string, number>;
  private readonly readBetween: StatementSyncInstance;
  private ranking?: Ranking;
  private grams?: GramReader;
  private shift?: number;

  constructor(
    readonly source: number,
    file: string,
  ) {
    this.database = new DatabaseSync(file, { readOnly: true });
    try {
      this.format = this.database.prepare('PRAGMA user_version').get().user_version;
      if (this.format > GUIDE_FORMAT) throw new ProblemError(newerFormat(file));
      // Spares a lock and a look at the file's header for each row read.
      this.database.exec('BEGIN');
      this.channels = JSON.parse(this.whole('channels'));
      this.tuners = JSON.parse(this.whole('tuners'));
      this.channelNumbers = new Map(this.channels.map(({ key }, number) => [key, number]));
      this.readRow = this.database.prepare('SELECT * FROM programmes WHERE row = ?');
      this.readBetween = this.database.prepare(
        `SELECT * FROM programmes WHERE channel = ? AND start < ? AND coalesce(stop, start + ${ASSUMED_LENGTH}) > ?
         ORDER BY start`,
      );
    } catch (error) {
      this.close();
      throw error;
    }
  }

  /** Programmes that have not ended: by score, then start, then channel type. Reads only as far as it is asked. */
  *search(query: Query): Generator<Match> {
    const { order, places, stops } = this.loadRanking();
    const bounds = bestPossibleScores(query, this.loadGrams(), places, this.format);
    for (let score = bounds.length > 0 ? highestScore(query) : 0; score > 0; score--) {
      for (let place = -1; (place = bounds.indexOf(score, place + 1)) >= 0;) {
        if (stops[place]! <= query.now) continue;
        const listing = this.listing(this.readRow.get(order[place]!));
        bounds[place] = scoreOf(listing, query);
        if (bounds[place] === score) yield { listing, score };
      }
    }
  }

  /** Programmes that have not ended, and whose titles share the most letters with these folded words. */
  resembling(words: string[], now: number, limit: number): Listing[] {
    const { places, stops } = this.loadRanking();
    const rows = likelyRows(words, this.loadGrams(), places.length).filter((row) => stops[places[row]!]! > now);
    return rows.slice(0, limit).map((row) => this.listing(this.readRow.get(row)));
  }

  genres(): string[] {
    return this.format > 1 ? JSON.parse(this.whole('genres')) : [];
  }

  /** What a channel shows between two times, earliest first. */
  between(channelKey: string, from: number, to: number): Listing[] {
    const rows = this.readBetween.all(this.channelNumbers.get(channelKey) ?? -1, to, from);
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
  streamsLike({ key, names }: Pick<Channel, 'key' | 'names'>): Stream[] {
    const rows = this.database
      .prepare(
        `WITH names AS (SELECT value FROM json_each(?))
         SELECT stream FROM streams WHERE id = ? OR guideName IN names OR name IN names ORDER BY rowid`,
      )
      .all(JSON.stringify(names.map(streamName).filter(Boolean)), streamId(key));
    return rows.map(({ stream }) => JSON.parse(stream));
  }

  /** Each of a playlist's channels once, without addresses. */
  streamLabels(): StreamLabel[] {
    return this.database.prepare(`SELECT DISTINCT stream ->> 'id' AS id, stream ->> 'name' AS name FROM streams`).all();
  }

  /** How far the slowest of a playlist's streams runs behind the guide. */
  longestShift(): number {
    const sql = `SELECT max(stream ->> 'shift') AS shift FROM streams WHERE stream NOT LIKE '%"shift":0}'`;
    return (this.shift ??= Number(this.database.prepare(sql).get().shift));
  }

  close(): void {
    this.database.close();
  }

  private loadGrams(): GramReader {
    return (this.grams ??= new GramReader(this.database, this.loadRanking().places.length));
  }

  private loadRanking(): Ranking {
    const bytes = (name: string): ArrayBuffer => new Uint8Array(this.whole<Uint8Array | null>(name) ?? []).buffer;
    return (this.ranking ??= {
      order: new Uint32Array(bytes('order')),
      places: new Uint32Array(bytes('places')),
      stops: new Float64Array(bytes('stops')),
    });
  }

  private whole<Value = string>(name: string): Value {
    return this.database.prepare('SELECT value FROM wholes WHERE name = ?').get(name).value;
  }

  private listing({ channel, start, stop, title, otherTitles, description, episode, event, extras }: Row): Listing {
    // Format 1 put a sub-title both in place of a missing episode number and before the description.
    const subTitle = this.format === 1 && episode && description.split('\n')[0] === episode ? episode : undefined;
    return {
      subTitle,
      ...(extras && JSON.parse(extras)),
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
