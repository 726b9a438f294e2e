import { expect, it } from 'vitest';
import { DepthFirst } from '../../src/main/sync/plan/depth-first.ts';
import { Tree } from '../../src/main/sync/plan/tree.ts';

it('a folder that is found while it already waits is listed once, with its parent', () => {
  const tree = new Tree();
  tree.ensure('a/inner/deep');
  const folders = new DepthFirst(['a', 'b', 'a/inner'].map((path) => tree.ensure(path)));
  const listed = [];
  for (const folder of folders) {
    listed.push(folder.path);
    folders.visitNext([...(folder.children?.values() ?? [])]);
  }
  expect(listed).toEqual(['a', 'a/inner', 'a/inner/deep', 'b']);
});
