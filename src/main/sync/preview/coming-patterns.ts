import { join } from 'node:path';
import type { Server } from '../../server/server.ts';
import { statOf } from '../local/disk.ts';
import { hashOf } from '../local/hashing.ts';
import { readIgnoreFile } from '../local/root.ts';
import { IGNORE_FILE } from '../plan/ignore-rules.ts';
import { Tree } from '../plan/tree.ts';
import { readListing } from '../remote/listing.ts';

/** The text of whichever side's ignore file will hold once it has been synced. `tree` has the agreements. */
export async function comingPatterns(folder: string, server: Server, tree: Tree): Promise<string> {
  const ours = readIgnoreFile(folder);
  if (server.facts.anchor !== server.facts.root) return ours;
  const [onServer] = (await readListing(server, new Tree(), `examine ./${IGNORE_FILE}`)).get('') ?? [];
  if (onServer?.kind !== 'file') return ours;
  const { output } = await server.run(`head -c 1000000 "$root"/${IGNORE_FILE}`);
  const agreed = tree.find(IGNORE_FILE)?.base?.local.hash;
  if (hashOf(output) === agreed) return ours;
  const isOursNewer = (statOf(join(folder, IGNORE_FILE))?.mtimeMs ?? -Infinity) > onServer.mtime;
  return isOursNewer && hashOf(Buffer.from(ours)) !== agreed ? ours : output.toString();
}
