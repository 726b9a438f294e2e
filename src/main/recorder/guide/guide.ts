import { join } from 'node:path';
import { messageOf } from '../../../shared/problem.ts';
import type { Log } from '../../platform/feature.ts';
import type { SourceRow, Store } from '../store.ts';
import { fold, foldWords } from './fold.ts';
import { GuideFile, type Match, type Query } from './guide-file.ts';
import { bestStreams } from './stream-match.ts';
import { type Channel, CHANNEL_TYPES, type Listing, type Stream } from './types.ts';

function compareMatches(a: Match, b: Match): number {
  const typeRank = ({ listing }: Match): number => CHANNEL_TYPES.indexOf(listing.channel.type);
  return b.score - a.score || a.listing.start - b.listing.start || typeRank(a) - typeRank(b);
}

/** Names one airing, whichever source lists it. */
export function airingOf({ channel, start, title }: Pick<Listing, 'channel' | 'start' | 'title'>): string {
  return `${start}/${encodeURIComponent(channel.key.replace(/\p{Cs}/gu, ''))}/${fold(title)}`;
}

/** All loaded sources as one guide. */
export class Guide {
  private readonly open = new Map<number, { loadedAt: number; file?: GuideFile }>();
  private readonly streams = new Map<string, Stream[]>();

  constructor(
    private readonly store: Store,
    private readonly log: Log,
  ) {}

  pathOf(source: number): string {
    return join(this.store.folder, `guide-${source}.db`);
  }

  /** Nothing if the file is lost or damaged; the next refresh makes it again. */
  fileOf({ id, loadedAt }: SourceRow): GuideFile | undefined {
    if (this.open.get(id)?.loadedAt !== loadedAt) {
      this.forget(id);
      this.open.set(id, { loadedAt });
      try {
        this.open.set(id, { loadedAt, file: new GuideFile(id, this.pathOf(id)) });
      } catch (error) {
        this.log.warn(`Cannot open the guide of source ${id}: ${messageOf(error)}`);
      }
    }
    return this.open.get(id)?.file;
  }

  /** Best first, across sources. */
  *search(query: Query): Generator<Listing> {
    const cursors = this.files(false).map((file) => file.search(query));
    const heads = cursors.map((cursor): Match | undefined => cursor.next().value);
    const seen = new Set<string>();
    for (;;) {
      const best = heads.filter((head) => head !== undefined).sort(compareMatches)[0];
      if (!best) return;
      const airing = airingOf(best.listing);
      if (!seen.has(airing)) yield best.listing;
      seen.add(airing);
      const index = heads.indexOf(best);
      heads[index] = cursors[index]!.next().value;
    }
  }

  find(airing: string): Listing | undefined {
    const [start, key = ''] = airing.split('/');
    return this.files(false)
      .flatMap((file) => file.between(decodeURIComponent(key), Number(start), Number(start) + 1))
      .find((listing) => airingOf(listing) === airing);
  }

  /** Those with all these words in their name. */
  channels(words: string): { channel: Channel; file: GuideFile }[] {
    const wanted = foldWords(words);
    return this.files(false)
      .flatMap((file) => file.channelsWithProgrammes().map((channel) => ({ channel, file })))
      .filter(({ channel }) => wanted.every((word) => fold(channel.names[0]!).includes(word)));
  }

  streamsOf(channel: Channel): Stream[] {
    const key = JSON.stringify(channel);
    if (!this.streams.has(key)) {
      const alike = this.files(true).flatMap((file) => file.streamsLike(channel));
      this.streams.set(key, bestStreams(channel, alike));
    }
    return this.streams.get(key)!;
  }

  forget(source: number): void {
    this.open.get(source)?.file?.close();
    this.open.delete(source);
    this.streams.clear();
  }

  close(): void {
    for (const source of this.open.keys()) this.forget(source);
  }

  private files(playlists: boolean): GuideFile[] {
    const sources = this.store.sources().filter(({ kind }) => (kind === 'm3u') === playlists);
    return sources.flatMap((source) => this.fileOf(source) ?? []);
  }
}
