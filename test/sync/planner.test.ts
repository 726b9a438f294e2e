import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { conflictName } from '../../src/main/sync/plan/conflict-names.ts';
import { Moves } from '../../src/main/sync/plan/moves.ts';
import { nextChurn, readyAt } from '../../src/main/sync/plan/patience.ts';
import { plan, type Policy, type Step } from '../../src/main/sync/plan/planner.ts';
import { type Entry, type Item, opposite, type Side, SIDES, Tree } from '../../src/main/sync/plan/tree.ts';

/** A path's content, or `/` for a folder. */
type Layout = Map<string, string>;

let inodes = 0;
function entryFor(item: Item, content: string): Entry {
  const kind = content === '/' ? 'folder' : 'file';
  return {
    kind,
    name: item.name,
    size: 1,
    mtime: content.charCodeAt(0) * 1000,
    ctime: 1,
    mode: 0o644,
    inode: ++inodes,
    born: inodes,
    hash: kind === 'file' ? content : undefined,
  };
}

function layoutOf(tree: Tree, side: Side): Layout {
  const layout: Layout = new Map();
  tree.root.forEach((item) => item[side] && layout.set(item.path, item[side].hash ?? '/'));
  return layout;
}

/** Makes `item` possible on a side, as `mkdir -p` after removing whatever is in the way. */
function makeWay(tree: Tree, item: Item, side: Side) {
  for (const folder of item.ancestors().reverse())
    if (folder[side]?.kind !== 'folder') tree.set(folder, side, entryFor(folder, '/'));
}

const path = fc.array(fc.constantFrom('a', 'b', 'c'), { minLength: 1, maxLength: 3 }).map((names) => names.join('/'));
const edit = fc.oneof(
  { weight: 3, arbitrary: fc.record({ path, content: fc.constantFrom(...'/uvwxyz') }) },
  fc.record({ remove: path }),
  fc.record({ from: path, to: path }),
);
const edits = fc.array(edit, { maxLength: 8 });

function perform(tree: Tree, side: Side, list: any[]) {
  for (const { path, content, remove, from, to } of list) {
    if (remove) tree.clear(tree.ensure(remove), side);
    if (path) {
      const item = tree.ensure(path);
      makeWay(tree, item, side);
      if ((item[side]?.hash ?? (item[side] && '/')) !== content) tree.set(item, side, entryFor(item, content));
    }
    if (!from) continue;
    const [source, target] = [tree.ensure(from), tree.ensure(to)];
    if (!source[side] || target[side] || target.isWithin(source)) continue;
    makeWay(tree, target, side);
    tree.relocate(source, target, side, { ...source[side], name: target.name });
  }
}

/** Carries out a step in memory, refusing what a real disk would refuse. */
function execute(tree: Tree, item: Item, step: Step, history: string[]) {
  const agree = () => tree.setBase(item, { local: item.local!, server: item.server! });
  const aside = (side: Side) => tree.child(item.parent!, conflictName(item, side, new Date(0)));
  if (step.do === 'agree') return agree();
  if (step.do === 'forget') return tree.setBase(item, undefined);
  if (step.do === 'rebase') return tree.rebase(item, step.to);
  if (step.do === 'leave') return tree.amendBase(item, { deletedOn: step.deletedOn });
  if (!('on' in step) || step.do === 'identify' || step.do === 'retouch')
    throw new Error(`Unexpected step: ${step.do}`);
  const [side, old] = [step.on, item[step.on]];
  expect(item.ancestors().filter((folder) => folder[side] && folder[side].kind !== 'folder')).toEqual([]);
  if (step.do === 'remove') {
    expect(item.someChild((child) => Boolean(child[side]))).toBe(false);
    history.push(old!.hash!);
    tree.clear(item, side);
  } else if (step.do === 'setAside') {
    const copy = aside(side);
    tree.relocate(item, copy, side, { ...old!, name: copy.name });
    tree.forget(item);
  } else if (step.do === 'move') {
    if (step.from[side]) makeWay(tree, item, side);
    if (step.from[side]) tree.relocate(step.from, item, side, { ...step.from[side], name: item.name });
    tree.relocateBase(step.from, item);
  } else {
    expect(old?.kind).not.toBe('folder');
    const copy = step.conflict && aside(side);
    if (copy) tree.set(copy, side, entryFor(copy, old!.hash!));
    else if (old) history.push(old.hash!);
    makeWay(tree, item, side);
    tree.set(item, side, entryFor(item, item[opposite(side)]!.hash ?? '/'));
    agree();
  }
}

/** Takes one step at a time, in the order that `choose` gives, until none is left. Returns how many there were. */
function runToRest(tree: Tree, deletions: Policy['deletions'], history: string[], choose: (count: number) => number) {
  const moves = new Moves();
  for (let count = 0; count < 1000; count++) {
    const steps: [Item, Step][] = [];
    tree.root.forEach((item) => moves.note(item));
    tree.root.forEach((item) => {
      const step = plan(item, { deletions, device: 'A', moves, twinsOn: () => [] });
      if (step && step.do !== 'await') steps.push([item, step]);
    });
    if (steps.length === 0) return count;
    execute(tree, ...steps[choose(steps.length)], history);
  }
  throw new Error('The plan never ends.');
}

describe.each(['mirror', 'keep'] as const)('on random overlapping trees (%s)', (deletions) => {
  it('converges, is idempotent, and drops no content', () => {
    const property = fc.property(
      edits,
      edits,
      edits,
      fc.boolean(),
      fc.infiniteStream(fc.nat()),
      (common, here, there, isFirstPairing, order) => {
        const tree = new Tree();
        const choose = (count: number) => order.next().value % count;
        perform(tree, 'local', common);
        runToRest(tree, deletions, [], choose);
        const agreed = layoutOf(tree, 'local');
        if (isFirstPairing) tree.forget(tree.root);
        perform(tree, 'local', here);
        perform(tree, 'server', there);
        const before = SIDES.flatMap((side) => [...layoutOf(tree, side).values()]).filter((content) => content !== '/');
        const history: string[] = [];
        runToRest(tree, deletions, history, choose);

        const [local, server] = SIDES.map((side) => layoutOf(tree, side));
        if (deletions === 'mirror' || isFirstPairing) expect(local).toEqual(server);
        for (const [name, content] of local) expect(server.get(name) ?? content).toBe(content);
        expect(runToRest(tree, deletions, history, choose)).toBe(0);
        if (isFirstPairing) expect(history).toEqual([]);
        const survivors = [...local.values(), ...server.values()];
        for (const content of before) {
          // What is new since the agreement must stay in the folder itself.
          expect([...agreed.values()].includes(content) ? [...survivors, ...history] : survivors).toContain(content);
        }
      },
    );
    fc.assert(property, { seed: 2027, numRuns: 2500 });
  });
});

describe('patience', () => {
  const waitFor = (name: string, sizeBefore: number | undefined, ...sizes: number[]) => {
    const item = new Tree().ensure(name);
    const sized = (size: number) => ({ ...entryFor(item, 'x'), inode: 1, size });
    if (sizeBefore !== undefined) item.base = { local: (item.local = sized(sizeBefore)), server: sized(sizeBefore) };
    sizes.forEach((size, index) => {
      item.churn = nextChurn(item.churn, item.local, sized(size), index * 20);
      item.local = sized(size);
    });
    return readyAt(item, { do: 'copy', on: 'server', conflict: false }, 0) - item.churn!.last;
  };

  it.each([
    ['a small save goes at once', 'f', 16_000, [4096], 0],
    ['also when it was seen empty in between', 'f', 16_000, [0, 4096], 0],
    ['an emptied file waits', 'f', 100, [0], 2000],
    ['a much shortened one waits', 'f', 1_000_000, [8192], 2000],
    ['a growing one waits', 'f', undefined, [100, 200], 1000],
    ['a temporary name waits', 'f.tmp42', undefined, [100], 1000],
    ['one that keeps changing backs off', 'f', 100, [100, 100, 100, 100], 80],
  ])('%s', (_what, name, before, sizes, wait) => {
    expect(waitFor(name, before, ...sizes)).toBe(wait);
  });
});
