import * as z from 'zod';
import type { Settings } from '../../../shared/settings/index.ts';
import { quote } from '../../server/quote.ts';
import type { Server } from '../../server/server.ts';
import type { Clocks } from '../history/dating.ts';

const deviceNote = z.object({
  name: z.string(),
  deletions: z.enum(['keep', 'mirror']),
  /** Minutes ahead of UTC, in winter and summer. History keeps what a file held at the end of each of these days. */
  zones: z.array(z.number()).max(2),
  /** Tells two computers of one name apart. */
  seal: z.string().optional(),
});

export type DeviceNote = z.infer<typeof deviceNote>;

export function ownZones(): number[] {
  return [...new Set([0, 6].map((month) => -new Date(new Date().getFullYear(), month, 1).getTimezoneOffset() || 0))];
}

export async function leaveDeviceNote(server: Server, settings: Settings, seal: string | undefined): Promise<void> {
  const name = settings['sync.device'];
  const note: DeviceNote = { name, deletions: settings['sync.deletions'], zones: ownZones(), seal };
  await server.run(`write_note ${quote(`devices/${name}.json`)} ${quote(JSON.stringify(note))}`);
}

/** Frees the names that the device with this seal had before. */
export async function dropEarlierNotes(server: Server, name: string, seal: string | undefined): Promise<void> {
  for (const note of seal ? await readDeviceNotes(server) : []) {
    // The name comes from the server, and must not lead out of the folder.
    if (note.seal === seal && note.name !== name && !note.name.includes('/'))
      await server.run(`rm -f "$store"/devices/${quote(`${note.name}.json`)}`);
  }
}

export async function readDeviceNotes(server: Server): Promise<DeviceNote[]> {
  const { output } = await server.run('cat "$store"/devices/* "$store"/devices/.*.json');
  return output
    .toString()
    .split('\n')
    .flatMap((line) => {
      try {
        return deviceNote.parse(JSON.parse(line));
      } catch {
        return [];
      }
    });
}

export function clocksOf(server: Server): Clocks {
  return { server: server.now(), device: Date.now(), areOne: !server.address.ssh };
}

/** The time that the last thinning, by any device, went by. */
export async function readThinningTime(server: Server): Promise<number | undefined> {
  return Number((await server.run('cat "$store/thinned"')).output.toString()) || undefined;
}

export async function noteThinningTime(server: Server, time: number): Promise<void> {
  await server.run(`write_note thinned ${Math.floor(time)}`);
}
