import { z } from 'zod';
import type { Problem } from '../problem.ts';
import type { Text } from '../text.ts';
import { takes } from './method.ts';

export const MAX_PHRASE_LENGTH = 500;

export type ReservationState =
  'waiting' | 'conflict' | 'recording' | 'recorded' | 'partial' | 'failed' | 'missed' | 'cancelled';

/** Times are ISO 8601. */
export interface Slot {
  title: string;
  channel: string;
  start: string;
  stop: string;
}

export interface Programme extends Slot {
  /** Holds across refreshes for as long as the title and start do. */
  id: string;
  description: string;
  /** The guide gives no end, so `stop` is assumed. */
  openEnded?: true;
  /** The reservation that covers it. */
  reservation?: number;
}

export interface Reservation extends Slot {
  id: number;
  state: ReservationState;
  /** Absolute. */
  file?: string;
  reason?: Text;
  /** The rule that booked it. */
  rule?: number;
}

export interface Rule {
  id: number;
  words: string;
  upcoming: number;
}

/** What a request led to: one reservation, or a rule and all that it has booked. */
export interface Booking {
  reservations: Reservation[];
  rule?: Rule;
  answer: Text;
  warnings: Text[];
}

export interface RecorderStatus {
  recording: Reservation[];
  /** The first that will be recorded. */
  next?: Reservation;
}

export const sourceKinds = ['xmltv', 'm3u', 'mirakurun'] as const;
export type SourceKind = (typeof sourceKinds)[number];

/** Accounts for every entry of a source: programmes or, in a playlist, streams. */
export interface LoadReport {
  channels: number;
  loaded: number;
  duplicates: number;
  skipped: number;
  /** Where the first few skipped entries are, and what is wrong with them. */
  skips: Text[];
  /** Some times were read as UTC because neither they nor the source name a zone. */
  zoneless: boolean;
  /** When the last programme ends. */
  until?: string;
  /** The guide that a playlist recommends. */
  guideAddress?: string;
}

export interface Source {
  id: number;
  kind: SourceKind;
  /** Without the parts of an address that may be secret. */
  location: string;
  zone?: string;
  loadedAt: string;
  report: LoadReport;
  /** Why the last refresh failed. */
  problem?: Problem;
}

export interface GridPage {
  /** How many channels there are on all pages. */
  total: number;
  channels: { name: string; programmes: Programme[] }[];
}

const nothing = z.object({});
const id = z.object({ id: z.int() });
const limit = z.int().min(1).optional();

export const recorderMethods = {
  'recorder.status': takes(nothing).returns<RecorderStatus>(),
  /** Programmes that have not ended, best first. The phrase is read as `recorder.reserve` reads it. */
  'recorder.search': takes(z.object({ phrase: z.string(), limit })).returns<Programme[]>(),
  /** Programmes that have not ended, earliest first. */
  'recorder.programmes': takes(z.object({ limit })).returns<Programme[]>(),
  /** `from` and `to` are milliseconds since 1970; `channel` is part of a name; the rest count channels. */
  'recorder.grid': takes(
    z.object({
      from: z.number(),
      to: z.number(),
      channel: z.string().max(200),
      offset: z.int().min(0),
      limit: z.int().min(1).max(200),
    }),
  ).returns<GridPage>(),
  'recorder.reserve': takes(z.object({ phrase: z.string() })).returns<Booking>(),
  'recorder.reserveProgramme': takes(z.object({ id: z.string() })).returns<Booking>(),
  /** Earliest first. `finished` keeps only so many of the latest that are over. */
  'recorder.reservations': takes(z.object({ finished: limit })).returns<Reservation[]>(),
  'recorder.cancel': takes(id).returns<Reservation>(),
  'recorder.rules': takes(nothing).returns<Rule[]>(),
  /** Also drops what the rule has booked and not yet begun. */
  'recorder.removeRule': takes(id).returns<void>(),
  'recorder.sources': takes(nothing).returns<Source[]>(),
  /** `location` is an http(s) address or an absolute path. Adding it again loads it again. */
  'recorder.addSource': takes(
    z.object({ kind: z.enum(sourceKinds), location: z.string().trim().max(8000), zone: z.string().trim().optional() }),
  ).returns<Source>(),
  'recorder.removeSource': takes(id).returns<void>(),
  /** Loads every source now. One that fails keeps its data and comes back with a `problem`. */
  'recorder.refresh': takes(nothing).returns<Source[]>(),
};

export interface RecorderEvents {
  'recorder.status': RecorderStatus;
  /** Ask again for whatever shows this. */
  'recorder.changed': 'reservations' | 'guide';
}
