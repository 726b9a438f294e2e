import type { Problem } from './problem.ts';

export const HARVEST_DEFAULTS = { batch: 5000, parallel: 4, timeoutSeconds: 10, patienceSeconds: 60 } as const;

export const HARVEST_LIMITS = {
  keys: 100_000_000,
  keyBytes: 1_000_000,
  batch: 100_000,
  parallel: 64,
  rounds: 1_000_000,
  rate: 1_000_000_000,
  seconds: 604_800,
} as const;

/** A count as people type it: 5000, 5,000 or ５０００. Nothing if it is none, or over `most`. */
export function wholeNumberIn(typed: string, most: number): number | undefined {
  const digits = typed
    .normalize('NFKC')
    .trim()
    .replace(/[,_](?=\d{3}(?!\d))/g, '');
  return /^[1-9]\d*$/.test(digits) && Number(digits) <= most ? Number(digits) : undefined;
}

export const HARVEST_FORMATS = ['tsv', 'jsonl', 'csv', 'resp'] as const;
export type HarvestFormat = (typeof HARVEST_FORMATS)[number];

/** With neither `keysFile` nor `match`, the job that `out` holds goes on with its own list. */
export interface HarvestRequest {
  /** `-` is standard input. */
  keysFile?: string;
  match?: string;
  redis: string;
  out: string;
  /** Used when the address holds none. */
  password?: string;
  sentinelPassword?: string;
  /** Paths of PEM files. */
  ca?: string;
  cert?: string;
  key?: string;
  /** This and `allTypes`, if left out, stay as the folder has them. `resp` always reads all types. */
  format?: HarvestFormat;
  allTypes?: boolean;
  /**
   * Reads anew in a folder whose job is finished, or is another than this one; `if-changed` only in the latter. The
   * old results stay until the new are whole.
   */
  fresh?: boolean | 'if-changed';
  /** The most rounds of this run. */
  rounds?: number;
  batch?: number;
  parallel?: number;
  /** The most keys asked for in a second. */
  rate?: number;
  timeoutSeconds?: number;
  patienceSeconds?: number;
}

/** The four outcomes sum to `total`. */
export interface HarvestCounts {
  total: number;
  found: number;
  absent: number;
  wrongType: number;
  unresolved: number;
  rounds: number;
}

export interface HarvestProgress {
  phase: 'listing' | 'reading' | 'waiting' | 'writing';
  counts: HarvestCounts;
  /** Keys left after each round so far. */
  leftByRound: number[];
  /** Of the latest round: the keys it set out to read, those answered, and those with a value. */
  planned: number;
  read: number;
  withValue: number;
  keysPerSecond: number;
  secondsToGo?: number;
  /** The round's latest failure, in the server's or the system's words. */
  trouble?: string;
}

export const NO_ROUND = { planned: 0, read: 0, withValue: 0, keysPerSecond: 0 } as const;

export interface HarvestResult {
  /** `already-finished`: an earlier run left nothing to do. `gave-up`: out of rounds or patience. */
  ending: 'finished' | 'already-finished' | 'gave-up' | 'stopped';
  counts: HarvestCounts;
  leftByRound: number[];
  /** The absolute path of the file with every value. */
  file: string;
  /** That of the list of unresolved keys. A job that went to a stream has none, and names the first of them. */
  leftFile?: string;
  leftKeys?: string[];
  /** This fresh reading is not whole, so the folder still shows the results of the one before. */
  keptOld?: boolean;
  advice: Problem[];
}

export const SECRET_NAMES = ['password', 'sentinelPassword'] as const;
export type SecretName = (typeof SECRET_NAMES)[number];
export type HarvestSecrets = Pick<HarvestRequest, SecretName>;

/** A harvest that the engine runs or remembers. Its folder, `request.out`, identifies it. */
export interface HarvestJob {
  /** Holds no password. */
  request: HarvestRequest;
  state: 'running' | 'stopping' | 'stopped' | 'finished' | 'gave-up' | 'failed';
  startedAt: string;
  /** The passwords that it was run with. */
  logsInWith?: SecretName[];
  /** Those that must be given to go on, as the engine no longer has them or the server refused them. */
  asksFor?: SecretName[];
  progress?: HarvestProgress;
  result?: HarvestResult;
  problem?: Problem;
}
