import { existsSync, readFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { gunzipSync, gzip } from 'node:zlib';
import { ProblemError } from '../../shared/problem.ts';
import { newerFormat } from '../../shared/texts/engine.ts';
import { damagedFolder } from '../../shared/texts/harvest-folder.ts';
import { ownFile } from './folder-names.ts';
import type { Shape } from './formats/index.ts';
import type { KeyIndex } from './key-list.ts';

/** Version 1 knew only strings, and only the job's latest server. */
const VERSION = 2;

/** All that a folder remembers, beside the ledger's entries. */
export interface JobRecord extends Shape {
  index: KeyIndex;
  match?: string;
  /** Without its password. */
  server: string;
  database: number;
  /** For each round: how much of its step file counts, the keys left after it, and where it read. */
  steps: { bytes: number; left: number; server: string }[];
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

function fromVersion1(record: JobRecord): JobRecord {
  return { ...record, allTypes: false, steps: record.steps.map((step) => ({ ...step, server: record.server })) };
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
    return { record: version === 1 ? fromVersion1(record) : record, entries };
  } catch (error) {
    throw error instanceof ProblemError ? error : new ProblemError(damagedFolder(file));
  }
}

export function stateIn(root: string): SavedState | undefined {
  return existsSync(ownFile(root, 'state')) ? loadState(ownFile(root, 'state')) : undefined;
}
