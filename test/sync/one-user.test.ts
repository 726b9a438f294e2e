import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, it, onTestFailed } from 'vitest';
import { pair, type Peer, sync } from './support/peer.ts';
import { seeded } from './support/seeded.ts';
import { walk } from './support/trees.ts';
import { copyOver } from './support/world.ts';

// One person moves between two computers, and lets each catch up before working on it. Nothing is ever concurrent,
// so the right result is known exactly: no conflict, nothing reverted, and nothing brought back.

const [first, count] = (process.env.SEEDS ?? '1,4').split(',').map(Number);

it.each(Array.from({ length: count }, (_, index) => first + index))(
  'through restores and long absences, both computers show what their one user last saw (seed %i)',
  async (seed) => {
    const [random, story] = [seeded(seed), [] as string[]];
    const pick = <T>(values: T[]) => values[random(values.length)];
    onTestFailed(() => console.log(story.join('\n')));
    const mode = seed % 2 ? 'mirror' : 'keep';
    const { a, b, server, sandbox } = await pair({}, mode);
    const partsOf = (peer: Peer) => ({ folder: peer.folder, state: peer.home.device });
    let truth = {};

    const edit = async (peer: Peer) => {
      const existing = walk(peer.folder);
      const isFolder = (path: string) => fs.statSync(peer.path(path)).isDirectory();
      const fresh = join(pick(['', '', ...existing.filter(isFolder)]), pick(['', 'd', 'e']), pick(['f', 'g', 'h']));
      const isFree = !peer.has(fresh) && (!peer.has(dirname(fresh)) || isFolder(dirname(fresh)));
      const [action, name] = [
        existing.length === 0 ? 0 : random(7),
        pick(['', ...existing].slice(Number(existing.length > 0))),
      ];
      const write = (path: string) => {
        story.push(`${peer.name}: write ${path}`);
        fs.rmSync(peer.path(path), { force: true });
        // Old enough not to be waited for.
        peer.write(path, `content ${story.length}`, 1000 - story.length);
      };
      if (action < 2 && isFree) write(fresh);
      else if (action < 4 && !isFolder(name)) write(name);
      else if (action < 6 && name && isFree && !fresh.startsWith(`${name}/`)) {
        story.push(`${peer.name}: move ${name} to ${fresh}`);
        peer.mv(name, fresh);
      } else if (action === 6) {
        story.push(`${peer.name}: remove ${name}`);
        if (mode === 'keep') await peer.call('sync.remove', { paths: [name] });
        else peer.rm(name);
      }
    };

    for (let step = 0; step < 14; step++) {
      const peer = pick([a, a, b]);
      const [mishap, backup] = [random(6), sandbox.path(`backup-${peer.name}`)];
      if (mishap < 2 && fs.existsSync(backup)) {
        const parts = pick([['folder', 'state'], ['folder'], ['state']] as const);
        story.push(`${peer.name}: ${parts.join(' and ')} put back`);
        // These engines run inside the test, where SQLite may still have the old files mapped.
        if (parts.some((part) => part === 'state')) fs.rmSync(peer.home.device, { recursive: true });
        for (const part of parts) copyOver(join(backup, part), partsOf(peer)[part]);
      } else if (mishap < 3) {
        story.push(`${peer.name}: backed up`);
        for (const [part, path] of Object.entries(partsOf(peer))) copyOver(path, join(backup, part));
      } else if (mishap === 3) {
        story.push('the journal has rotated');
        fs.writeFileSync(join(server.store, 'journal'), '');
      }
      story.push(`${peer.name}: catch up`);
      await sync(peer);
      expect([peer.contents, server.contents]).toEqual([truth, truth]);
      // With `keep`, a rename and a wholly new content in one go could not be told from a delete.
      for (let edits = mode === 'keep' ? 1 : 1 + random(3); edits > 0; edits--) await edit(peer);
      truth = peer.contents;
      if ((await peer.sync()).left.length > 0) await peer.call('sync.deletions', { answer: 'confirm' });
      expect([peer.contents, server.contents]).toEqual([truth, truth]);
    }
  },
);
