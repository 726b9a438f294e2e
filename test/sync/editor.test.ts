import { lstatSync } from 'node:fs';
import { expect, it } from 'vitest';
import { entryOf } from '../../src/main/sync/local/disk.ts';
import { Editor } from '../../src/main/sync/local/editor.ts';
import { LocalRoot, markFolder } from '../../src/main/sync/local/root.ts';
import { Tree } from '../../src/main/sync/plan/tree.ts';
import { testSandbox } from '../support/test-sandbox.ts';
import { Folder } from './support/peer.ts';

it('a stored agreement whose folder has none is not taken for a file that is still there', () => {
  const tree = new Tree();
  const [item, entry] = [tree.ensure('d/f'), entryOf('f', lstatSync(import.meta.filename))!];
  tree.adopt(item, { local: entry, server: entry });
  expect([item.local, item.server, tree.unplanned.has(item)]).toEqual([undefined, undefined, true]);
});

it("sync's own removal leaves no agreement for a move to carry along, where it would pass for the user's", () => {
  const sandbox = testSandbox();
  const folder = new Folder(sandbox.path('SYNCBOX'));
  markFolder(folder.folder);
  for (const path of ['d/removed', 'd/stays']) folder.write(path, 'x');
  const tree = new Tree();
  for (const path of ['d', 'd/removed', 'd/stays']) {
    const item = tree.ensure(path);
    const entry = entryOf(item.name, lstatSync(folder.path(path)))!;
    tree.adopt(item, { local: entry, server: { ...entry } });
  }
  const editor = new Editor(new LocalRoot(folder.folder), tree, sandbox.folder('work'), {
    device: 'A',
    latestKnownTime: () => undefined,
    onConflict: () => {},
  });
  const [removed, from, to] = ['d/removed', 'd', 'e'].map((path) => tree.ensure(path));

  editor.remove(removed, removed.local!, { as: 'removed', author: 'B' });
  editor.move(from, to);
  tree.relocateBase(from, to);

  expect(folder.files).toEqual({ 'e/stays': 'x' });
  expect(tree.find('e/stays')?.base).toBeDefined();
  expect(tree.find('e/removed')?.base).toBeUndefined();
});
