import { randomBytes } from 'node:crypto';
import * as fs from 'node:fs';
import { describe, expect, it } from 'vitest';
import { testSandbox } from '../support/test-sandbox.ts';
import { linkedPair } from './support/linked-pair.ts';
import { numbered, pair, sync } from './support/peer.ts';
import { before, shims } from './support/shims.ts';
import { fingerprints } from './support/trees.ts';

/** Two devices whose server runs the command given to `once` just before rsync next reads from it. */
async function interceptedPair() {
  const sandbox = testSandbox();
  const script = sandbox.path('script');
  const intercept = `case "$*" in *--sender*) [ ! -f ${script} ] || { sh ${script}; rm ${script}; } </dev/null;; esac`;
  const devices = await linkedPair({}, before(shims(sandbox, ['rsync'], intercept)));
  return { ...devices, once: (command: string) => fs.writeFileSync(script, command) };
}

describe('a folder that is new on a device', () => {
  it('arrives with its modes and links, and is watched from then on', async () => {
    const { a, b } = await pair();
    await b.run();
    for (const [name, content] of Object.entries({ ...numbered(20, 'top/inner'), 'top/run': '#!/bin/sh' }))
      a.write(name, content, 7200);
    fs.symlinkSync('inner/f1', a.path('top/link'));
    fs.chmodSync(a.path('top/run'), 0o750);
    fs.chmodSync(a.path('top/inner'), 0o700);
    fs.chmodSync(a.path('top'), 0o777);
    await sync(a);
    await expect.poll(() => fingerprints(b.folder)).toEqual(fingerprints(a.folder));
    const modes = ['top', 'top/inner'].map((name) => fs.statSync(b.path(name)).mode & 0o777);
    expect(modes).toEqual([0o777 & ~process.umask(), 0o700]);

    b.write('top/inner/f3', 'edited');
    await expect.poll(async () => (await sync(a), a.read('top/inner/f3'))).toBe('edited');
    expect(a.contents).toEqual(b.contents);
  });

  it('may have any name', async () => {
    const names = ['#hash', ';semi', '[1]', 'a*', 'a1', 'q?', 'back\\slash', '-rf', ' spaced ', 'cr\rlf\n', '日本語'];
    const files = Object.assign({}, ...names.map((name) => ({ ...numbered(2, name), ...numbered(2, `in/${name}`) })));
    files['in/beside the folders'] = 'a file';
    const { b } = await linkedPair(files);
    expect(b.files).toEqual(files);
  });

  it('comes without the ignored files that the server has in it, which are not even fetched', async () => {
    const { a, server, linkA } = await linkedPair();
    for (const [name, content] of Object.entries(numbered(3))) server.write(name, content, 7200);
    server.write('many/film.part', randomBytes(3_000_000), 7200);
    server.write('beside/file', 'a file', 7200);
    server.write('beside/inner/file', 'another', 7200);
    server.write('beside/inner/film.part', randomBytes(3_000_000), 7200);
    let wasFetched = false;
    linkA.after(1_000_000, () => (wasFetched = true));
    await sync(a);
    expect(a.files).toEqual({ ...numbered(3), 'beside/file': 'a file', 'beside/inner/file': 'another' });
    expect(wasFetched).toBe(false);
  });

  it('is sent and fetched together with all below it', async () => {
    const { a, b } = await pair();
    const paths = ['one/f', 'one/deep/f', 'one/deep/deeper/f', 'two/f', 'two/deep/f'];
    for (const path of paths) a.write(path, randomBytes(70_000), 7200);
    await sync(a, b);
    for (const device of [a, b]) {
      const tops = (await device.call('sync.activity', { limit: 5 })).map(({ path }) => path.split('/')[0]);
      expect(tops.join(' ')).toMatch(/^(two two one one one|one one one two two)$/);
    }
  });

  it('comes without a file that nobody planned', async () => {
    const { a, server, once } = await interceptedPair();
    for (const [name, content] of Object.entries(numbered(3))) server.write(name, content, 7200);
    once(`echo half >${server.path('many/film.part')}`);
    await sync(a);
    expect(server.has('many/film.part')).toBe(true);
    expect(a.files).toEqual(numbered(3));
  });

  it('never shows a file that changed on the server meanwhile as the planned version', async () => {
    const { a, server, once } = await interceptedPair();
    for (const [name, content] of Object.entries(numbered(3))) server.write(name, content, 7200);
    once(`printf 'changed 1' >${server.path('many/f1')}`);
    await sync(a);
    expect(a.files).toEqual({ ...numbered(3), 'many/f1': 'changed 1' });
    expect(await a.call('sync.history', { path: 'many/f1' })).toEqual([]);
  });

  it('joins one that the user made meanwhile', async () => {
    const { a, server, once } = await interceptedPair();
    for (const [name, content] of Object.entries(numbered(3))) server.write(name, content, 7200);
    once(`mkdir ${a.path('many')} && printf mine >${a.path('many/f1')}`);
    await sync(a);
    expect(Object.values(a.files).sort()).toEqual([...Object.values(numbered(3)), 'mine']);
    expect(server.files).toEqual(a.files);
  });
});
