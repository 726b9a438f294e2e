import { randomUUID } from 'node:crypto';
import { existsSync, lstatSync, mkdirSync, readFileSync, renameSync } from 'node:fs';
import { copyFile, open, rm, utimes } from 'node:fs/promises';
import { homedir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import type { Settings } from '../../../shared/settings/index.ts';
import { expandTilde } from '../../platform/home.ts';

/** Leaves room under 255 bytes for the date, a number and a sync conflict's note. */
const MAX_TITLE_BYTES = 150;
const SYNCED_SUBFOLDER = 'Recordings';
let videos: string | undefined;

function findVideosFolder(): string {
  if (process.platform === 'darwin') return join(homedir(), 'Movies');
  // The file that xdg-user-dir reads. Running that would add a tenth to the time of a booking.
  const list = join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'user-dirs.dirs');
  const written = existsSync(list) ? /^XDG_VIDEOS_DIR="(.*)"/m.exec(readFileSync(list, 'utf8'))?.[1] : undefined;
  const named = written?.replace(/\\(.)/g, '$1').replace(/^\$HOME/, () => homedir());
  if (named?.startsWith('/') && resolve(named) !== resolve(homedir())) return resolve(named);
  return join(homedir(), 'Videos');
}

export function recordingsFolder(settings: Settings): string {
  return expandTilde(settings['recorder.folder']) || (videos ??= findVideosFolder());
}

/** Sync ignores this name, should the recordings folder lie inside the synced one. */
export function hiddenName(folder: string): string {
  return join(folder, `.syncbox-recording-${randomUUID()}`);
}

/** Nothing if the switch is off, or the synced folder is not there (an unmounted disk). */
export function syncedDestination(settings: Settings): string | undefined {
  const synced = settings['sync.folder'];
  if (!settings['recorder.saveToSyncedFolder'] || !synced || !existsSync(synced)) return undefined;
  return join(synced, SYNCED_SUBFOLDER);
}

/** "Title 2027-01-31 2000", in local time, and good on every file system. */
export function fileNameOf(title: string, start: number): string {
  const wide = (character: string): string => String.fromCharCode(character.charCodeAt(0) + 0xfee0);
  const safe = title
    .normalize('NFC')
    .replace(/[/\\:*?"<>|]/g, wide)
    .replace(/[\s\p{Cc}\p{Cs}\p{Bidi_Control}]+/gu, ' ')
    .replace(/^[ .~#-]+/, '');
  const { read } = new TextEncoder().encodeInto(safe, new Uint8Array(MAX_TITLE_BYTES));
  const local = new Date(start - new Date(start).getTimezoneOffset() * 60_000).toISOString();
  return `${safe.slice(0, read).trim() || 'Recording'} ${local.slice(0, 10)} ${local.slice(11, 13)}${local.slice(14, 16)}`;
}

function freeName(folder: string, name: string): string {
  for (let copy = 1; ; copy++) {
    const file = join(folder, `${name}${copy > 1 ? ` (${copy})` : ''}.ts`);
    if (!lstatSync(file, { throwIfNoEntry: false })) return file;
  }
}

/** Moves a finished file into a folder, whole and over nothing. `intend` hears the name just before it appears. */
export async function moveInto(
  file: string,
  folder: string,
  name: string,
  intend: (target: string) => void,
): Promise<string> {
  const renameIn = (source: string): string => {
    const target = freeName(folder, name);
    intend(target);
    renameSync(source, target);
    return target;
  };
  mkdirSync(folder, { recursive: true });
  await utimes(file, new Date(), new Date());
  try {
    return renameIn(file);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EXDEV') throw error;
  }
  // Named after the recording's own hidden folder, so that a copy cut short is replaced by the next try.
  const copy = join(folder, `${basename(dirname(file))}.ts`);
  try {
    await copyFile(file, copy);
    const written = await open(copy, 'r+');
    await written.sync().finally(() => written.close());
    return renameIn(copy);
  } finally {
    await rm(copy, { force: true });
  }
}
