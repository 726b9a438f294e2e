import * as z from 'zod';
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
  genres?: string[];
  /** In a search: it holds the words, but too scattered for a phrase to book it. */
  loose?: true;
  /** The guide gives no end, so `stop` is assumed. */
  openEnded?: true;
  /** The reservation that covers it, and how that stands. */
  reservation?: number;
  state?: ReservationState;
  reason?: Text;
  warning?: Text;
}

export interface Reservation extends Slot {
  id: number;
  state: ReservationState;
  /** Absolute. */
  file?: string;
  size?: number;
  /** The file is no longer there, and SYNCBOX did not delete it. */
  gone?: true;
  deleted?: true;
  reason?: Text;
  /** What would spoil it, unless it is put right in time. */
  warning?: Text;
  /** The id of its channel, if that has no stream. */
  unpairedChannel?: string;
  /** In a conflict, the reservations that hold the tuners. */
  heldBy?: number[];
  /** Set if a break splits its programme. */
  piece?: { number: number; of: number };
  /** The rule that booked it. */
  rule?: number;
}

const clockTime = z.string().regex(/^([01]\d|2[0-3]):[0-5]\d$/);
const term = z.string().trim().max(MAX_PHRASE_LENGTH);

const ruleDraft = z.object({
  words: z.string().trim(),
  /**
   * `exact`: the show of just that name. `words`: titles that hold the words whole and in order. `anywhere`: titles that
   * hold them in any order, even inside other words. Left out, it is `exact` if the guide has such a show, or else `words`.
   */
  match: z.enum(['exact', 'words', 'anywhere']).optional(),
  except: z.array(term.min(1)).max(40).optional(),
  channel: term.optional(),
  genre: term.optional(),
  /** The days on which a programme may start, in local time; 0 is Sunday. */
  days: z.array(z.int().min(0).max(6)).min(1).optional(),
  /** It must start at or after `from`, and before `to`. */
  hours: z.object({ from: clockTime, to: clockTime }).optional(),
  /** After each recording, those before the last so many are deleted. */
  keep: z.int().min(1).optional(),
});
export type RuleDraft = z.output<typeof ruleDraft>;
export type RuleSpec = RuleDraft & Required<Pick<RuleDraft, 'match'>>;

/** A programme whose title holds a rule's words, and which the rule left out. */
export interface Skip extends Slot {
  reason: Text;
}

export interface Rule extends RuleSpec {
  id: number;
  upcoming: number;
  /** Earliest first, from two weeks ago on. */
  skipped: Skip[];
}

/** What to take back: reservations that were just booked, a new rule, or the cancelling of a reservation. */
const undo = z.object({ booked: z.array(z.int()).optional(), rule: z.int().optional(), cancelled: z.int().optional() });
export type Undo = z.output<typeof undo>;

/** What a request led to: one programme's reservations, or a rule and all that it has booked. */
export interface Booking {
  reservations: Reservation[];
  rule?: Rule;
  answer: Text;
  warnings: Text[];
  /** For `recorder.undo`. */
  undo?: Undo;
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
  /** How many entries and channels have bytes that do not fit the encoding. */
  garbled?: number;
  /** Some times were read as UTC because neither they nor the source name a zone. */
  zoneless: boolean;
  /** When the last programme ends. */
  until?: string;
  /** The guides that a playlist names, without the parts of their addresses that may be secret. */
  guides: string[];
}

export interface Source {
  id: number;
  kind: SourceKind;
  /** Without the parts of an address that may be secret. */
  location: string;
  zone?: string;
  encoding?: string;
  loadedAt: string;
  report: LoadReport;
  /** Why the last refresh failed. */
  problem?: Problem;
}

/** A playlist's channel, without its address. `id` is its tvg-id, and may be empty. */
export interface StreamLabel {
  id: string;
  name: string;
}

/** A guide's channel, and the stream that it is recorded from. */
export interface ChannelPairing {
  id: string;
  name: string;
  stream?: StreamLabel;
  /** The user chose a stream for it. */
  byHand: boolean;
  /** If it has no stream, those with the likest names. */
  suggestions: StreamLabel[];
}

export interface GridPage {
  /** How many channels there are on all pages. */
  total: number;
  channels: { name: string; programmes: Programme[] }[];
}

const nothing = z.object({});
const id = z.object({ id: z.int() });
const limit = z.int().min(1).optional();
/** Says what would happen, and changes nothing. */
const dryRun = z.boolean().optional();
/** A name of the caller's choice, by which `recorder.abandonLoad` can stop the load. */
const ticket = z.string().max(100).optional();
/** One that is not given stays as it was, and an empty one is removed. */
const reading = { zone: z.string().trim().optional(), encoding: z.string().trim().optional() };

export const recorderMethods = {
  'recorder.status': takes(nothing).returns<RecorderStatus>(),
  /** Programmes that have not ended, best first. The phrase is read as `recorder.reserve` reads it. */
  'recorder.search': takes(z.object({ phrase: z.string(), limit })).returns<Programme[]>(),
  /** One airing each of the titles that come nearest to a phrase. */
  'recorder.near': takes(z.object({ phrase: z.string(), limit: z.int().min(1) })).returns<Programme[]>(),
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
  'recorder.genres': takes(nothing).returns<string[]>(),
  'recorder.reserve': takes(z.object({ phrase: z.string(), dryRun })).returns<Booking>(),
  'recorder.reserveProgramme': takes(z.object({ id: z.string() })).returns<Booking>(),
  /** Earliest first. `finished` keeps only so many of the latest that are over. */
  'recorder.reservations': takes(z.object({ finished: limit })).returns<Reservation[]>(),
  /** `stopped` says that it was being recorded. With `unlessRecording`, that is the problem `recording-now` instead. */
  'recorder.cancel': takes(id.extend({ unlessRecording: z.boolean().optional() })).returns<
    Reservation & { stopped: boolean }
  >(),
  'recorder.undo': takes(undo).returns<void>(),
  /** The reservations that left a file, latest first. */
  'recorder.recordings': takes(nothing).returns<Reservation[]>(),
  /** Refuses if the file is gone. */
  'recorder.recordingFile': takes(id).returns<string>(),
  'recorder.deleteRecording': takes(id).returns<Reservation>(),
  'recorder.rules': takes(nothing).returns<Rule[]>(),
  /** Makes a rule or, given an id, replaces one. What it had booked and no longer wants is dropped. */
  'recorder.saveRule': takes(z.object({ id: z.int().optional(), rule: ruleDraft, dryRun })).returns<Booking>(),
  /** Also drops what the rule has booked and not yet begun. */
  'recorder.removeRule': takes(id).returns<void>(),
  'recorder.sources': takes(nothing).returns<Source[]>(),
  /** `location` is an http(s) address or an absolute path. Adding it again loads it again. */
  'recorder.addSource': takes(
    z.object({ kind: z.enum(sourceKinds), location: z.string().trim().max(8000), ...reading, ticket }),
  ).returns<Source>(),
  /** Adds one of the `guides` in a playlist's report, counting from 1. */
  'recorder.addNamedGuide': takes(z.object({ playlist: z.int(), number: z.int(), ticket })).returns<Source>(),
  'recorder.changeSource': takes(id.extend({ ...reading, ticket })).returns<Source>(),
  'recorder.abandonLoad': takes(z.object({ ticket: z.string() })).returns<void>(),
  'recorder.removeSource': takes(id).returns<void>(),
  /** Loads every source now. One that fails keeps its data and comes back with a `problem`. */
  'recorder.refresh': takes(nothing).returns<Source[]>(),
  /** The channels of XMLTV guides that have these words in their name. */
  'recorder.channels': takes(z.object({ words: z.string().max(200) })).returns<ChannelPairing[]>(),
  'recorder.streams': takes(z.object({ words: z.string().max(200), limit })).returns<StreamLabel[]>(),
  /** `channel`, and `stream` if it is text, are an id or a name. Without a stream, the pairing is undone. */
  'recorder.pair': takes(
    z.object({
      channel: z.string(),
      stream: z.union([z.string(), z.object({ id: z.string(), name: z.string() })]).optional(),
    }),
  ).returns<ChannelPairing>(),
  /** Why posts on Mastodon or X are not being read. */
  'recorder.listenerProblems': takes(nothing).returns<Problem[]>(),
};

export interface RecorderEvents {
  'recorder.status': RecorderStatus;
  /** Ask again for whatever shows this. */
  'recorder.changed': 'reservations' | 'guide' | 'listeners';
}
