import { join } from 'node:path';
import type { StreamLabel } from '../../../shared/control/recorder.ts';
import * as logged from '../../../shared/texts/recorder-log.ts';
import type { Log } from '../../platform/feature.ts';
import type { SourceRow, Store } from '../store.ts';
import { fold, foldWords } from './fold.ts';
import { GuideFile, type Match } from './guide-file.ts';
import type { Query } from './scores.ts';
import { bestStreams, pairedStreams } from './stream-match.ts';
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
  private cachedFiles?: { guides: GuideFile[]; playlists: GuideFile[] };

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
        this.log.warn(logged.cannotOpenGuide(id, error));
      }
    }
    return this.open.get(id)?.file;
  }

  /** Best first, across sources. A programme counts as ended when it is over on its channel's stream. */
  *search(query: Query): Generator<Listing> {
    const now = query.now - Math.max(0, ...this.files(true).map((file) => file.longestShift()));
    const cursors = this.files(false).map((file) => file.search({ ...query, now }));
    const heads = cursors.map((cursor): Match | undefined => cursor.next().value);
    const seen = new Set<string>();
    for (;;) {
      const best = heads.filter((head) => head !== undefined).sort(compareMatches)[0];
      if (!best) return;
      const airing = airingOf(best.listing);
      if (!seen.has(airing) && best.listing.stop + this.shiftOf(best.listing) > query.now) yield best.listing;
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

  resembling(words: string[], now: number, limit: number): Listing[] {
    return this.files(false).flatMap((file) => file.resembling(words, now, limit));
  }

  /** The file that a listing came from. */
  fileListing({ source }: Listing): GuideFile {
    return this.open.get(source)!.file!;
  }

  genres(): string[] {
    return [...new Set(this.files(false).flatMap((file) => file.genres()))].sort();
  }

  channelNames(): string[][] {
    return this.files(false).flatMap((file) => file.channels.map(({ names }) => names));
  }

  streamLabels(): StreamLabel[] {
    return this.files(true).flatMap((file) => file.streamLabels());
  }

  /** Those with all these words in their name. */
  channels(words: string): { channel: Channel; file: GuideFile }[] {
    const wanted = foldWords(words);
    return this.files(false)
      .flatMap((file) => file.channelsWithProgrammes().map((channel) => ({ channel, file })))
      .filter(({ channel }) => wanted.every((word) => fold(channel.names[0]!).includes(word)));
  }

  /** Those that the user paired with it, or else those that match it best. */
  streamsOf(channel: Channel): Stream[] {
    const key = `${channel.key}\n${channel.names}`;
    if (!this.streams.has(key)) {
      const playlists = this.files(true);
      const label = playlists.length > 0 ? this.store.pairingOf(channel.key) : undefined;
      const wanted = label ? { key: label.id, names: [label.name] } : channel;
      const alike = playlists.flatMap((file) => file.streamsLike(wanted));
      this.streams.set(key, label ? pairedStreams(label, alike) : bestStreams(channel, alike));
    }
    return this.streams.get(key)!;
  }

  /** How far a programme's stream runs behind the guide. A tuner server's never does. */
  shiftOf({ channel, event }: Pick<Listing, 'channel' | 'event'>): number {
    return event ? 0 : (this.streamsOf(channel)[0]?.shift ?? 0);
  }

  /** To be called when sources or pairings have changed, in this process or another. */
  reread(): void {
    this.streams.clear();
    this.cachedFiles = undefined;
  }

  forget(source: number): void {
    this.open.get(source)?.file?.close();
    this.open.delete(source);
    this.reread();
  }

  close(): void {
    for (const source of this.open.keys()) this.forget(source);
  }

  private files(playlists: boolean): GuideFile[] {
    if (!this.cachedFiles) {
      const sources = this.store.sources();
      const filesOf = (wanted: boolean): GuideFile[] =>
        sources.filter(({ kind }) => (kind === 'm3u') === wanted).flatMap((source) => this.fileOf(source) ?? []);
      this.cachedFiles = { guides: filesOf(false), playlists: filesOf(true) };
    }
    return playlists ? this.cachedFiles.playlists : this.cachedFiles.guides;
  }
}
