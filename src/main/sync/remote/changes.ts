import type { Server } from '../../server/server.ts';
import { forEachInSlices } from '../time-slices.ts';
import { type Header, header } from './journal.ts';

/** A commit in the lasting record. That is written before the commit acts, so a change in it may not have happened. */
export interface Recorded extends Header {
  number: number;
}

/** The commits from number `first` on, oldest first, as far as the record has them. */
export async function readChanges(server: Server, first: number): Promise<Recorded[]> {
  const { output } = await server.run(`read_changes ${Math.floor(first)}`);
  const commits = new Map<number, Recorded>();
  for (let start = 0; start < output.length;) {
    // A record can be larger than the longest string.
    const end = output.indexOf('\n', start + 4_000_000) + 1 || output.length;
    await forEachInSlices(output.toString('utf8', start, end).split('\n'), (line) => {
      const number = parseInt(line);
      if (!(number >= first)) return;
      try {
        commits.set(number, { ...header.parse(JSON.parse(line.slice(line.indexOf(' ')))), number });
      } catch {
        // Torn by a kill or a full disk.
      }
    });
    start = end;
  }
  return [...commits.values()].sort((a, b) => a.number - b.number);
}
