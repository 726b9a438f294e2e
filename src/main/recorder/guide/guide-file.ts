import { DatabaseSync, type StatementSyncInstance } from '@photostructure/sqlite';
import { ProblemError } from '../../../shared/problem.ts';
import { newerFormat } from '../../../shared/texts/engine.ts';
import type { Database } from '../../platform/database.ts';
import { fold } from './fold.ts';
import { DESCRIPTION, rowsThatMayHold, TITLE } from './gram-index.ts';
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

const TITLE_SCORE = 5;
const DESCRIPTION_SCORE = 1;

export interface Match {
  listing: Listing;
  score: number;
}

export interface Query {
  /** Folded, and at most 42, so that a score fits a byte. A programme must hold them all; with none, every programme matches. */
  words: string[];
  titlesOnly?: boolean;
  now: number;
}

type Row = Omit<Entry, 'channel' | 'stop' | 'event'> & { channel: number; stop: number | null; event: number | null };

/** 0 if a word is missing. */
function scoreOf(listing: Listing, { words, titlesOnly }: Query): number {
  if (words.length === 0) return 1;
  const title = `${fold(listing.title)}\n${fold(listing.otherTitles)}`;
  const description = titlesOnly ? '' : fold(listing.description);
  const scores = words.map(
    (word) => (title.includes(word) ? TITLE_SCORE : 0) + (description.includes(word) ? DESCRIPTION_SCORE : 0),
  );
  return scores.includes(0) ? 0 : scores.reduce((a, b) => a + b);
}

function boundScores(inTitles: Int32Array[], inTexts: Int32Array[], places: Uint32Array): Buffer {
  const bounds = Buffer.alloc(places.length);
  for (let block = 0; block * 32 < places.length; block++) {
    let hits = -1;
    for (let word = 0; word < inTitles.length; word++) hits &= inTitles[word]![block]! | inTexts[word]![block]!;
    for (; hits !== 0; hits &= hits - 1) {
      const bit = 31 - Math.clz32(hits & -hits);
      let score = 0;
      for (let word = 0; word < inTitles.length; word++) {
        score += ((inTitles[word]![block]! >>> bit) & 1) * TITLE_SCORE;
        score += ((inTexts[word]![block]! >>> bit) & 1) * DESCRIPTION_SCORE;
      }
      bounds[places[block * 32 + bit]!] = score;
    }
  }
  return bounds;
}

/** One loaded source. The file never changes: a refresh replaces it. */
export class GuideFile {
  readonly channels: Channel[];
  readonly tuners: string[][];
  private readonly database: Database;
  private readonly readRow: StatementSyncInstance;
  private readonly channelNumbers: Map<string, number>;
  private ranking?: Ranking;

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
    const { order, stops } = this.loadRanking();
    const bounds = this.bestPossibleScores(query);
    for (let score = Math.max(1, query.words.length * (TITLE_SCORE + DESCRIPTION_SCORE)); score > 0; score--) {
      for (let place = -1; (place = bounds.indexOf(score, place + 1)) >= 0;) {
        if (stops[place]! <= query.now) continue;
        const listing = this.listing(this.readRow.get(order[place]!));
        bounds[place] = scoreOf(listing, query);
        if (bounds[place] === score) yield { listing, score };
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

  /** By place in the ranking; 0 where a word is sure to be missing. */
  private bestPossibleScores({ words, titlesOnly }: Query): Buffer {
    const { places } = this.loadRanking();
    const rows = places.length;
    if (words.length === 0) return Buffer.alloc(rows, 1);
    const inTitles = words.map((word) => rowsThatMayHold(this.database, rows, word, TITLE));
    const inTexts = words.map((word, index) =>
      titlesOnly ? new Int32Array(inTitles[index]!.length) : rowsThatMayHold(this.database, rows, word, DESCRIPTION),
    );
    return boundScores(inTitles, inTexts, places);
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
