import { writeFileSync } from 'node:fs';
import { openHome } from '../../../src/main/platform/home.ts';
import { type ReservationRow, Store } from '../../../src/main/recorder/store.ts';
import { HOUR } from './guides.ts';

/** Stores reservations of yesterday, an hour each and `recorded` unless they say otherwise. Returns their files. */
export function storeRecordings(home: string, folder: string, rows: (Partial<ReservationRow> & { title: string })[]) {
  const store = new Store(`${openHome(home).device}/recorder`);
  const channel = { key: 'one', names: ['one'], type: 'GR' as const };
  const yesterday = Date.now() - 24 * HOUR;
  const files = rows.map((row, index) => {
    const [file, start] = [`${folder}/${row.title}.ts`, yesterday + index * HOUR];
    const usual = { airing: row.title, episode: '', source: 1, channel, start, stop: start + HOUR, shift: 0 };
    const recorded = row.state !== 'waiting';
    if (recorded) writeFileSync(file, 'video');
    store.insert('reservations', { ...usual, state: 'recorded', file: recorded ? file : undefined, ...row });
    return file;
  });
  store.close();
  return files;
}
