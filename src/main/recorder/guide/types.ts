import type { LoadReport, SourceKind } from '../../../shared/control/recorder.ts';
import { HOUR } from '../time.ts';

/** Format 1, which is still read, lacks `Extras` and the index of whole words and titles. */
export const GUIDE_FORMAT = 2;
/** How long a programme with no known end is taken to be. */
export const ASSUMED_LENGTH = 2 * HOUR;

/** In the order that breaks a tie between programmes. */
export const CHANNEL_TYPES = ['GR', 'CS', 'BS', 'SKY'] as const;
export type ChannelType = (typeof CHANNEL_TYPES)[number];

export interface Channel {
  /** The source's own id. */
  key: string;
  /** The first is shown. */
  names: string[];
  type: ChannelType;
  /** The frequency's name on a tuner, such as 27 or BS15_0. Services on the same one share a tuner. */
  physical?: string;
  service?: number;
}

/** What only some sources say of a programme. */
export interface Extras {
  subTitle?: string;
  genres?: string[];
  showing?: 'live' | 'new' | 'repeat';
}

/** A programme as a source gives it. Times are milliseconds since 1970. */
export interface Entry extends Extras {
  channel: string;
  start: number;
  stop?: number;
  title: string;
  /** Titles in other languages, a line each. */
  otherTitles: string;
  description: string;
  /** An episode's number or name, where the source has one. */
  episode: string;
  /** Mirakurun's programme id. */
  event?: number;
}

/** A programme as a loaded guide gives it. */
export interface Listing extends Omit<Entry, 'channel' | 'stop'> {
  source: number;
  channel: Channel;
  stop: number;
  openEnded: boolean;
}

/** Programmes by start and then channel type. A search walks this without reading any of them. */
export interface Ranking {
  /** The row at each place. */
  order: Uint32Array;
  /** The place of each row. */
  places: Uint32Array;
  /** The end at each place. */
  stops: Float64Array;
}

export interface Stream {
  id: string;
  guideName: string;
  name: string;
  url: string;
  headers: Record<string, string>;
  /** Milliseconds by which the stream runs behind the guide. */
  shift: number;
}

export interface SourceSpec {
  kind: SourceKind;
  location: string;
  zone?: string;
  /** Overrules what the source declares. */
  encoding?: string;
}

/** `LoadReport` as it is stored. */
export interface StoredReport extends Omit<LoadReport, 'guides'> {
  /** The guides that a playlist names, separated by commas. They may hold passwords. */
  guideAddress?: string;
  /** Some times name no zone, so they depend on the source's. */
  localTimes?: boolean;
}
