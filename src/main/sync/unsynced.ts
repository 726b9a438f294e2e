import { type Dirent, readdirSync } from 'node:fs';
import type { Unsynced } from '../../shared/control/sync.ts';
import { IGNORE_REASONS } from '../../shared/texts/sync-safety.ts';
import type { Server } from '../server/server.ts';
import { entryOf, statOf } from './local/disk.ts';
import { isDatabase } from './local/frozen-copy.ts';
import { isJournal, databaseNameFor, knownDatabases } from './plan/databases.ts';
import type { IgnoreRules } from './plan/ignore-rules.ts';
import type { Sighting } from './plan/observer.ts';
import { childPath, composed, Tree } from './plan/tree.ts';
import { readListing } from './remote/listing.ts';
import { timeSlices } from './time-slices.ts';

/** What SYNCBOX itself keeps at the top of the folder. */
const OWN_FILE = /^\.syncbox-(?:folder|commit|work|seal-\w+)$/;

function entriesIn(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return []; // Sync lists it as a problem.
  }
}

function isJournalOnDisk(folder: string, name: string): boolean {
  const databaseName = databaseNameFor(name);
  if (databaseName === undefined) return false;
  const tree = new Tree();
  for (const each of [name, databaseName]) {
    const stats = statOf(`${folder}/${each}`);
    tree.set(tree.ensure(each), 'local', stats && entryOf(each, stats));
  }
  if (isDatabase(`${folder}/${databaseName}`)) knownDatabases.add(tree.ensure(databaseName));
  return isJournal(tree.ensure(name));
}

/** All that the rules keep from being synced, on either side. Without `server`, only what lies on this computer. */
export async function listUnsynced(root: string, rules: IgnoreRules, server: Server | undefined): Promise<Unsynced[]> {
  const found = new Map<string, keyof typeof IGNORE_REASONS>();
  const listing = server && (await readListing(server, new Tree(), 'walk .').catch(() => undefined));
  const onServer = new Map<string, Sighting>();
  const breathe = timeSlices();
  for (const [folder, sightings] of listing ?? [])
    for (const sighting of sightings) onServer.set(composed(childPath(folder, sighting.name)), sighting);

  const isOnServer = (file: string, path: string): boolean => {
    const [ours, theirs] = [statOf(file), onServer.get(path)];
    if (!ours || !theirs || theirs.kind === 'unusable') return !ours;
    return ours.size === theirs.size && (ours.isSymbolicLink() || Math.abs(ours.mtimeMs - theirs.mtime) < 1000);
  };
  const walk = async (folder: string, folderPath: string, isLeftOut: boolean): Promise<void> => {
    for (const entry of entriesIn(folder)) {
      const [file, path] = [`${folder}/${entry.name}`, childPath(folderPath, composed(entry.name))];
      const reason = rules.reasonToIgnore(path, entry.isDirectory());
      if (isLeftOut && reason === 'litter') continue;
      if (reason && !isLeftOut && !OWN_FILE.test(path))
        found.set(path, reason === 'left-out' && !listing ? 'unchecked' : reason);
      const looksInside = isLeftOut || (reason === 'left-out' && listing !== undefined);
      if (reason && !looksInside) continue;
      if (entry.isDirectory()) await walk(file, path, looksInside);
      else if (looksInside && !isOnServer(file, path)) found.set(path, 'only-copy');
      else if (!looksInside && isJournalOnDisk(folder, entry.name)) found.set(path, 'journal');
    }
    await breathe();
  };
  await walk(root, '', false);

  for (const [folder, sightings] of listing ?? []) {
    if (folder !== '' && rules.ignoresWithAncestors(composed(folder), true)) continue;
    for (const sighting of sightings) {
      const path = composed(childPath(folder, sighting.name));
      const reason = rules.reasonToIgnore(path, sighting.kind === 'folder');
      if (reason && !found.has(path) && !OWN_FILE.test(path)) found.set(path, reason);
    }
    await breathe();
  }
  return [...found].map(([path, code]) => ({ path, code, reason: IGNORE_REASONS[code] }));
}
