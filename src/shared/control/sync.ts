import * as z from 'zod';
import type { Problem } from '../problem.ts';
import type { Text } from '../text.ts';
import { takes } from './method.ts';

// Paths are relative to the synced folder and times are ISO 8601, unless stated.

export type SyncState = 'idle' | 'syncing' | 'paused' | 'offline' | 'attention' | 'stopped';

export interface Transfer {
  direction: 'up' | 'down';
  /** The largest file of the batch. */
  path: string;
  files: number;
  /** Includes what an interrupted attempt has brought. */
  bytes: number;
  totalBytes: number;
  /** Over the last few seconds. */
  bytesPerSecond: number;
}

/** One of a conflict's two versions. */
export interface ConflictSide {
  device: string;
  /** Holds even where another computer has this one's name. */
  isFromHere: boolean;
  /** When it was last changed. */
  time: string;
  size: number;
}

export interface ConflictSides {
  /** What `path` holds. */
  file: ConflictSide;
  copy: ConflictSide;
  /** This computer's latest version; where neither is from here, the one that has the name. */
  mine: 'file' | 'copy';
  /** `path` was edited after the conflict arose, as in a merge by hand. */
  isEditedSince: boolean;
  /** Changes whenever either version does. */
  stamp: string;
}

export interface Conflict {
  /** The name that the newer version kept. */
  path: string;
  /** Where the other version is. */
  copy: string;
  /** The device named in the copy. */
  device: string;
  /** Absent while `path` holds no file, and in a status that version 0.1.0 stored. */
  sides?: ConflictSides;
}

export interface SyncStatus {
  state: SyncState;
  /** False until `sync.init` has succeeded; `state` is then `attention`, with a problem that says so. */
  configured: boolean;
  /** Absolute. */
  folder: string;
  server: string;
  pending: number;
  transfers: Transfer[];
  conflicts: Conflict[];
  problems: Problem[];
  /** A mass deletion that waits for `sync.deletions`. */
  heldDeletions?: { count: number; examples: string[]; upTo: number };
  /** While offline: when the next attempt is made. */
  retryAt?: string;
}

export interface Activity {
  time: string;
  path: string;
  direction: 'up' | 'down';
  change: 'added' | 'changed' | 'removed' | 'moved';
  /** Who made the change, where known. */
  device?: string;
}

export interface Version {
  /** Opaque; pass it to `sync.restore`. */
  version: string;
  /** When it was replaced or removed. */
  time: string;
  /** Set if it was removed. */
  isRemoved?: true;
  device: string;
  size: number;
}

export interface RemovedFile {
  path: string;
  time: string;
  size: number;
  /** Deleted on this computer alone; the server still has it. */
  onlyHere: boolean;
}

export interface Amount {
  files: number;
  bytes: number;
}

export interface SomeFiles {
  files: number;
  examples: string[];
}

/** What the planner would do if syncing began now. Folders are not counted. */
export interface Forecast {
  up: Amount;
  down: Amount;
  removed: Record<'local' | 'server', SomeFiles>;
  /** The deletions are so many that they will wait for an answer. */
  isHeld: boolean;
  /** Both versions of each are kept. They do not count towards `up` and `down`. */
  conflicts: SomeFiles;
  /** Renames, of files or of whole folders. */
  moved: number;
  /** Too much to read for a preview. Sync compares them, and keeps both versions of any that differ. */
  uncompared: number;
  /** Files and folders that will be listed as problems. */
  skipped: SomeFiles;
  /** What each disk must take. */
  bytesNeeded: Record<'local' | 'server', number>;
}

export interface Preview extends Forecast {
  /** Absolute. */
  folder: string;
  server: string;
  /** This computer has synced these very folders before, so what was deleted since counts as deleted. */
  isKnownPair: boolean;
  /** By how much each disk is too small, with the reserve that SYNCBOX leaves free; 0 if all fits. */
  bytesLacking: Record<'local' | 'server', number>;
  /** The deletion mode to propose: `keep` if the folder's other devices use that. The request's own mode goes first. */
  deletions: 'keep' | 'mirror';
  othersKeep: boolean;
  /** This computer's name, as it would be saved. */
  device: string;
  otherDevices: string[];
  /** On a change of server: what only the old one has, besides the history. */
  staysBehind?: { server: string; leftOut: string[]; deletedHere: SomeFiles };
}

export interface SyncReport {
  sent: number;
  received: number;
  /** What could not be synced. */
  left: Problem[];
}

export interface Unsynced {
  path: string;
  /** `only-copy` marks a file in a left-out folder that the server does not have. */
  code: string;
  reason: Text;
}

export interface Check {
  name: Text;
  ok: boolean;
  detail: Text;
  remedy?: Text;
  commandRemedy?: Text;
}

const nothing = z.object({});
const path = z.string();
const keep = z.enum(['mine', 'theirs', 'both']);
const login = z.object({
  server: z.string(),
  identity: z.string().optional(),
  /** The fingerprint that the user accepted, from the `details.fingerprint` of an `unknown-host-key` problem. */
  hostKey: z.string().optional(),
});
const setup = login.extend({
  folder: z.string().optional(),
  device: z.string().optional(),
  deletions: z.enum(['keep', 'mirror']).optional(),
});

export type SetupRequest = z.infer<typeof setup>;

export const syncMethods = {
  'sync.status': takes(nothing).returns<SyncStatus>(),
  /**
   * Tests a set-up and says what would move; saves nothing. Problems to act on: `unknown-host-key`,
   * `key-locked` (call `sync.unlockKey` with `details.identity`), `login-refused` (offer `sync.installKey`),
   * `store-unusable` (offer `details.server`, a subfolder).
   */
  'sync.probe': takes(setup).returns<Preview>(),
  /** Tests and saves a set-up, with the problems of `sync.probe`. A running engine starts syncing. */
  'sync.init': takes(setup).returns<SyncStatus>(),
  /** Makes a key for this device and installs it on the server. The password is used once and not kept. */
  'sync.installKey': takes(login.extend({ password: z.string() })).returns<{ identity: string }>(),
  /** Hands the key to the ssh agent where one runs, and holds it in memory until the engine ends. */
  'sync.unlockKey': takes(z.object({ identity: z.string(), passphrase: z.string() })).returns<void>(),
  /** Compares both sides in full and answers when nothing more can be done. */
  'sync.now': takes(nothing).returns<SyncReport>(),
  'sync.pause': takes(nothing).returns<void>(),
  'sync.resume': takes(nothing).returns<void>(),
  /** Newest first. */
  'sync.activity': takes(z.object({ limit: z.int().min(1).max(1000) })).returns<Activity[]>(),
  /** The synced entries directly inside a folder (`''` is the top), folders that this device leaves out included. */
  'sync.browse': takes(z.object({ path })).returns<{ path: string; isFolder: boolean; size: number }[]>(),
  /** Newest first. */
  'sync.history': takes(z.object({ path })).returns<Version[]>(),
  /** Newest first. */
  'sync.removed': takes(nothing).returns<RemovedFile[]>(),
  /**
   * A file, or a folder (`''` is everything), optionally as it was at the time `asOf`. A list passes on what it showed,
   * and is refused if that no longer holds: the `removedAt` of a removed file, or a file's `newest` version.
   */
  'sync.restore': takes(
    z.object({
      path,
      version: z.string().optional(),
      asOf: z.string().optional(),
      removedAt: z.string().optional(),
      newest: z.string().optional(),
    }),
  ).returns<{
    restored: string[];
    /** What could not be brought back. */
    left: Problem[];
  }>(),
  /** Drops all earlier versions and removed files, for good. */
  'sync.emptyHistory': takes(nothing).returns<void>(),
  'sync.remove': takes(z.object({ paths: z.array(path).min(1) })).returns<{ removed: number }>(),
  /**
   * Answers for the deletions that were held when the status had this `upTo`. Without it, for those last shown on the
   * command line. `count` is of the files dealt with, and `left` says what stands in the way of others.
   */
  'sync.deletions': takes(z.object({ answer: z.enum(['confirm', 'reject']), upTo: z.int().optional() })).returns<{
    count: number;
    left: Problem[];
  }>(),
  'sync.deletionsShown': takes(z.object({ upTo: z.int() })).returns<void>(),
  /** What is not synced, and why. An ignored folder stands for all that is in it. */
  'sync.ignored': takes(nothing).returns<Unsynced[]>(),
  /** Settles one conflict, given by its name or its copy. `ConflictSides` says which version `mine` is. */
  'sync.settle': takes(z.object({ copy: path, keep })).returns<void>(),
  /**
   * Settles several; a folder stands for all conflicts in it. One whose `stamp` is no longer true is left. So is one
   * that would lose an edit made since, unless `force` is set.
   */
  'sync.settleMany': takes(
    z.object({
      conflicts: z.array(z.object({ path, stamp: z.string().optional() })).min(1),
      keep,
      force: z.boolean().optional(),
    }),
  ).returns<{ settled: string[]; left: Problem[]; undoId: string }>(),
  /** Reopens the conflicts that one call settled; without `undoId`, those of the last. */
  'sync.unsettle': takes(z.object({ undoId: z.string().optional() })).returns<{
    reopened: string[];
    left: Problem[];
  }>(),
  /** The text of `.syncboxignore`. */
  'sync.getIgnores': takes(nothing).returns<string>(),
  /** `basedOn` is the text that was edited. Lines that were added or removed elsewhere since then stay so. */
  'sync.setIgnores': takes(z.object({ patterns: z.string(), basedOn: z.string().optional() })).returns<void>(),
  'sync.doctor': takes(nothing).returns<Check[]>(),
};

export interface SyncEvents {
  'sync.status': SyncStatus;
  /** New entries of `sync.activity`, newest first; at most 50 of a large batch. */
  'sync.activity': Activity[];
  /** Files, versions or ignore patterns may have changed, so a list of them should be loaded again. */
  'sync.changed': null;
}
