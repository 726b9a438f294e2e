import { readFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { gunzipSync, gzip } from 'node:zlib';
import type { HarvestFormat } from '../../shared/harvest.ts';
import { ProblemError } from '../../shared/problem.ts';
import { newerFormat } from '../../shared/texts/engine.ts';
import { damagedFolder } from '../../shared/texts/harvest-problems.ts';
import type { KeyIndex } from './key-list.ts';

const VERSION = 1;

/** All that a folder remembers, beside the ledger's entries. */
export interface JobRecord {
  index: KeyIndex;
  match?: string;
  format: HarvestFormat;
  /** Without its password. */
  server: string;
  database: number;
  /** For each round: how much of its step file counts, and the keys left after it. */
  steps: { bytes: number; left: number }[];
  /** Whether the final files show this very state. */
  published: boolean;
}

export interface SavedState {
  record: JobRecord;
  entries: Uint16Array;
}

/** One line of JSON, then the entries; gzip adds a checksum. The state is copied before this returns. */
export function packState({ record, entries }: SavedState): Promise<Buffer> {
  const header = Buffer.from(`${JSON.stringify({ version: VERSION, ...record })}\n`);
  return promisify(gzip)(Buffer.concat([header, new Uint8Array(entries.buffer)]), { level: 1 });
}

export function loadState(file: string): SavedState {
  const packed = readFileSync(file);
  try {
    const bytes = gunzipSync(packed);
    const end = bytes.indexOf('\n');
    const { version, ...record } = JSON.parse(bytes.toString('utf8', 0, end)) as JobRecord & { version: number };
    if (version > VERSION) throw new ProblemError(newerFormat(file));
    const entries = new Uint16Array(record.index.total);
    bytes.copy(new Uint8Array(entries.buffer), 0, end + 1);
    return { record, entries };
  } catch (error) {
    throw error instanceof ProblemError ? error : new ProblemError(damagedFolder(file));
  }
}
