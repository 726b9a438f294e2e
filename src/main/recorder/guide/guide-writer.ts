import { DatabaseSync, type StatementSyncInstance } from '@photostructure/sqlite';
import { ProblemError } from '../../../shared/problem.ts';
import type { Text } from '../../../shared/text.ts';
import * as texts from '../../../shared/texts/recorder-guide.ts';
import type { Database } from '../../platform/database.ts';
import { HOUR, iso } from '../time.ts';
import { foldToUnits } from './fold.ts';
import { DESCRIPTION, GRAM_TABLE, GramWriter, TITLE } from './gram-index.ts';
import { streamId, streamName } from './stream-match.ts';
import {
  ASSUMED_LENGTH,
  type Channel,
  CHANNEL_TYPES,
  type ChannelType,
  type Entry,
  GUIDE_FORMAT,
  type Ranking,
  type StoredReport,
  type Stream,
} from './types.ts';

const MAX_ENTRIES = 5_000_000;
const MAX_CHANNELS = 100_000;
const MAX_TITLE = 500;
const MAX_DESCRIPTION = 10_000;
const MAX_GENRES = 500;
const MAX_SKIPS_NAMED = 5;
const MAX_LENGTH = 7 * 24 * HOUR;

const SCHEMA = `
  PRAGMA page_size = 16384; PRAGMA journal_mode = MEMORY; PRAGMA cache_size = -24000;
  PRAGMA user_version = ${GUIDE_FORMAT};
  BEGIN;
  CREATE TABLE programmes (
    row INTEGER PRIMARY KEY, channel INTEGER, start INTEGER, stop INTEGER, title TEXT, otherTitles TEXT,
    description TEXT, episode TEXT, event INTEGER, extras TEXT, UNIQUE (channel, start, title)
  );
  CREATE TABLE streams (id TEXT, guideName TEXT, name TEXT, stream TEXT UNIQUE);
  CREATE INDEX streamsById ON streams (id);
  CREATE INDEX streamsByGuideName ON streams (guideName);
  CREATE INDEX streamsByName ON streams (name);
  CREATE TABLE wholes (name TEXT PRIMARY KEY, value);
  ${GRAM_TABLE}`;

/** Guides made from Japanese tuners name the band in the id or the name. Others count as terrestrial. */
export function guessChannelType(...labels: string[]): ChannelType {
  const band = labels.map((label) => /(?<![A-Z])(GR|BS|CS)(?![A-Za-z])/.exec(label.normalize('NFKC'))?.[1]);
  return (band.find(Boolean) as ChannelType | undefined) ?? 'GR';
}

/** Writes one source into a new file, which nothing reads until it is complete. */
export class GuideWriter {
  readonly report: StoredReport = { channels: 0, loaded: 0, duplicates: 0, skipped: 0, skips: [], zoneless: false };
  /** For each tuner, the bands that it receives. */
  tuners: string[][] = [];
  private readonly database: Database;
  private readonly grams: GramWriter;
  private readonly insert: StatementSyncInstance;
  private readonly completeStop: StatementSyncInstance;
  private readonly insertStream: StatementSyncInstance;
  private readonly channels: Channel[] = [];
  private readonly channelNumbers = new Map<string, number>();
  private readonly genres = new Set<string>();

  constructor(file: string) {
    this.database = new DatabaseSync(file);
    this.database.exec(SCHEMA);
    this.grams = new GramWriter(this.database);
    this.insert = this.database.prepare('INSERT OR IGNORE INTO programmes VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)');
    this.completeStop = this.database.prepare(
      'UPDATE programmes SET stop = ? WHERE channel = ? AND start = ? AND title = ? AND stop IS NULL',
    );
    this.insertStream = this.database.prepare('INSERT OR IGNORE INTO streams VALUES (?, ?, ?, ?)');
  }

  addChannel(channel: Channel): void {
    this.channels[this.channelNumber(channel.key)] = structuredClone(channel);
    this.checkDecoded(...channel.names);
  }

  /** `place` tells the user where the entry is: a line, or an event's id. */
  add(entry: Entry, place: number | string): void {
    const { start, stop = null } = entry;
    if (!entry.title) return this.skip(place, texts.flaws.noTitle);
    if (!entry.channel) return this.skip(place, texts.flaws.noChannel);
    if (stop !== null && (stop <= start || stop - start > MAX_LENGTH)) return this.skip(place, texts.flaws.badLength);
    const channel = this.channelNumber(entry.channel);
    const title = entry.title.slice(0, MAX_TITLE);
    const otherTitles = entry.otherTitles.slice(0, MAX_TITLE);
    const description = entry.description.slice(0, MAX_DESCRIPTION);
    const rest = [
      otherTitles,
      description,
      entry.episode.slice(0, MAX_TITLE),
      entry.event ?? null,
      this.extrasOf(entry),
    ];
    if (!this.count(this.insert.run(this.report.loaded, channel, start, stop, title, ...rest).changes)) {
      return void this.completeStop.run(stop, channel, start, title);
    }
    this.grams.add(foldToUnits(title), TITLE);
    if (otherTitles) for (const other of otherTitles.split('\n')) this.grams.add(foldToUnits(other), TITLE);
    this.grams.add(foldToUnits(description), DESCRIPTION);
    this.grams.endRow();
    this.checkDecoded(title, otherTitles, description);
  }

  addStream(stream: Stream): void {
    const names = [stream.guideName, stream.name].map(streamName);
    this.count(this.insertStream.run(streamId(stream.id), ...names, JSON.stringify(stream)).changes);
    this.checkDecoded(stream.id, stream.guideName, stream.name);
  }

  skip(place: number | string, flaw: Text): void {
    if (this.report.skipped++ < MAX_SKIPS_NAMED) this.report.skips.push(texts.skippedEntry(place, flaw));
  }

  finish(): StoredReport {
    const { garbled = 0, loaded } = this.report;
    if (garbled > Math.max(1, loaded / 10) || (garbled > 0 && garbled >= loaded))
      throw new ProblemError(texts.wrongEncoding());
    this.grams.flush();
    // A tuner's event with no end is running over, so the next start says nothing about it.
    this.database.exec(`
      UPDATE programmes SET stop = (
        SELECT min(start) FROM programmes later
        WHERE later.channel = programmes.channel AND later.start > programmes.start
          AND later.start <= programmes.start + ${24 * HOUR}
      ) WHERE stop IS NULL AND event IS NULL`);
    const save = this.database.prepare('INSERT INTO wholes VALUES (?, ?)');
    save.run('channels', JSON.stringify(this.channels));
    save.run('tuners', JSON.stringify(this.tuners));
    save.run('genres', JSON.stringify([...this.genres]));
    const ranking = this.rank();
    for (const [name, { buffer }] of Object.entries(ranking)) save.run(name, Buffer.from(buffer));
    this.database.exec('COMMIT');
    this.database.close();
    const { stops } = ranking;
    const until = stops.length > 0 ? iso(stops.reduce((a, b) => Math.max(a, b))) : undefined;
    return { ...this.report, channels: this.channels.length, until };
  }

  /** The decoder leaves U+FFFD for bytes that do not fit the encoding. */
  private checkDecoded(...fields: string[]): void {
    if (fields.some((field) => field.includes('\ufffd'))) this.report.garbled = (this.report.garbled ?? 0) + 1;
  }

  private extrasOf({ subTitle, genres = [], showing }: Entry): string | null {
    if (!subTitle && genres.length === 0 && !showing) return null;
    const kept = genres.slice(0, 10).map((genre) => genre.slice(0, 100));
    for (const genre of kept)
      if (!this.genres.has(genre) && this.genres.size < MAX_GENRES) this.genres.add(structuredClone(genre));
    return JSON.stringify({ subTitle: subTitle?.slice(0, MAX_TITLE), genres: kept, showing });
  }

  private rank(): Ranking {
    const { count } = this.database.prepare('SELECT count(*) AS count FROM programmes').get();
    const ranks = new Float64Array(count);
    const ends = new Float64Array(count);
    const typeRanks = this.channels.map(({ type }) => CHANNEL_TYPES.indexOf(type));
    // One JSON value for many rows is several times faster than an object for each.
    const read = this.database.prepare(`
      SELECT json_group_array(json_array(row, channel, start, coalesce(stop, start + ${ASSUMED_LENGTH}))) AS batch
      FROM programmes WHERE row >= ? AND row < ?`);
    for (let first = 0; first < count; first += 10_000) {
      const batch: [number, number, number, number][] = JSON.parse(read.get(first, first + 10_000).batch);
      for (const [row, channel, start, stop] of batch) {
        ranks[row] = start * CHANNEL_TYPES.length + typeRanks[channel]!;
        ends[row] = stop;
      }
    }
    const order = Uint32Array.from(Array.from(ranks.keys()).sort((a, b) => ranks[a]! - ranks[b]!));
    const places = new Uint32Array(count);
    order.forEach((row, place) => (places[row] = place));
    return { order, places, stops: ends.map((_, place) => ends[order[place]!]!) };
  }

  private count(inserted: number | bigint): boolean {
    if (!inserted) this.report.duplicates++;
    else if (++this.report.loaded > MAX_ENTRIES) throw new ProblemError(texts.tooLarge('5,000,000 entries'));
    return Boolean(inserted);
  }

  private channelNumber(key: string): number {
    let number = this.channelNumbers.get(key);
    if (number === undefined) {
      if (this.channels.length >= MAX_CHANNELS) throw new ProblemError(texts.tooLarge('100,000 channels'));
      // A copy: the parser's slices would keep whole chunks of the file in memory.
      const channel = structuredClone({ key, names: [key], type: guessChannelType(key) });
      number = this.channels.push(channel) - 1;
      this.channelNumbers.set(channel.key, number);
    }
    return number;
  }
}
