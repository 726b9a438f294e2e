import * as z from 'zod';
import { parseStatRecord, splitRecords, type StatRecord } from '../../server/stat-records.ts';
import { tidyDeviceName } from '../plan/conflict-names.ts';

/** Whatever the server says is data: a path must stay inside the folder. */
export function isSafePath(path: string): boolean {
  return !/(?:^|\/)\.{0,2}(?:\/|$)|\0/.test(path);
}

const path = z.string().refine(isSafePath);
const hash = z.string().regex(/^[\da-f]{64}$/);

const change = z.discriminatedUnion('do', [
  z.object({
    do: z.literal('put'),
    path,
    size: z.number(),
    mtime: z.number(),
    mode: z.number(),
    hash: hash.optional(),
    /** The content that went into history. */
    replaces: hash.optional(),
    /** The name was free before. */
    isNew: z.boolean().optional(),
    /** The inode and birth time of the file on the committing device, if it came from there. */
    source: z.tuple([z.number(), z.number()]).optional(),
    /** Base64, for a small file. */
    content: z.string().optional(),
  }),
  z.object({ do: z.literal('retouch'), path, hash: hash.optional() }),
  z.object({ do: z.literal('remove'), path, replaces: hash.optional(), isFolder: z.boolean().optional() }),
  /** `repeats` says that the committing device had already made the same move. */
  z.object({ do: z.literal('move'), from: path, path, repeats: z.boolean() }),
  /** Something changed here by other means. */
  z.object({ do: z.literal('look'), path }),
]);

export const header = z.object({
  id: z.string(),
  /** See `Dating`. */
  time: z.number().optional(),
  keepFrom: z.number().optional(),
  deviceId: z.string(),
  device: z.string().transform((name) => tidyDeviceName(name) || 'server'),
  changes: z.array(change),
});

export type Change = z.infer<typeof change>;
export type Header = z.infer<typeof header>;

export interface JournalRecord extends Header {
  epoch: string;
  number: number;
  /** False if some change failed; then only a look can tell what is there. */
  isWhole: boolean;
  /** The changed paths just after the commit. */
  results: StatRecord[];
}

const START = '\n//@';
const END = /\n\/\/=(whole|partial)\n/;
const MAX_RECORD_BYTES = 64_000_000;

function parseRecord(bytes: Buffer): JournalRecord | undefined {
  const [first, ...rest] = splitRecords(bytes);
  const [, epoch, number, json] = /^@(\S+) (\d+) (.*)$/s.exec(first?.toString() ?? '') ?? [];
  if (!epoch || !json) return undefined;
  try {
    const isWhole = rest.pop()?.toString() === '=whole';
    const results = rest.flatMap((line) => parseStatRecord(line) ?? []);
    return { ...header.parse(JSON.parse(json)), epoch, number: Number(number), isWhole, results };
  } catch {
    return undefined;
  }
}

/** Cuts a stream into records. One that is torn or malformed is skipped, and so shows as a gap in the numbers. */
export class JournalReader {
  private unread = '\n';
  /** The end of `unread`, kept apart because a look at the whole would copy it for each chunk. */
  private tail = '\n';

  push(chunk: Buffer): JournalRecord[] {
    const records: JournalRecord[] = [];
    // latin1 maps bytes to characters one to one.
    const text = chunk.toString('latin1');
    const recent = this.tail + text;
    this.unread += text;
    this.tail = recent.slice(-16);
    if (!END.test(recent)) {
      if (this.unread.length > MAX_RECORD_BYTES) this.unread = '';
      return records;
    }
    for (let end = END.exec(this.unread); end; end = END.exec(this.unread)) {
      const stop = end.index + end[0].length;
      const start = this.unread.lastIndexOf(START, end.index);
      const record = start < 0 ? undefined : parseRecord(Buffer.from(this.unread.slice(start, stop), 'latin1'));
      if (record) records.push(record);
      this.unread = this.unread.slice(stop - 1);
    }
    return records;
  }
}
