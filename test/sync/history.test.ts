import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, it } from 'vitest';
import { type Kept, versionName, versionsToDrop } from '../../src/main/sync/history/versions.ts';
import { numbered, pair, Peer, sync } from './support/peer.ts';

const HOUR = 3600_000;
const DAY = 24 * HOUR;

describe('history and restore', () => {
  it('lists versions newest first with their authors, and restores one with the current time', async () => {
    const { a, b } = await pair({ f: '1' });
    b.write('f', '22');
    await sync(b, a);
    a.write('f', '333');
    await sync(a, b);
    const versions = await b.call('sync.history', { path: 'f' });
    expect(versions).toMatchObject([
      { device: 'B', size: 2 },
      { device: 'A', size: 1 },
    ]);
    await b.call('sync.restore', { path: 'f', version: versions[1].version });
    await sync(a);
    expect(a.read('f')).toBe('1');
    expect(fs.statSync(a.path('f')).mtimeMs).toBeGreaterThan(Date.now() - HOUR);
    await a.call('sync.restore', { path: 'f' });
    expect(a.read('f')).toBe('333');
    await expect(a.call('sync.restore', { path: 'f', version: '../x' })).rejects.toThrow(/has no version/);
  });

  it('keeps an edit that had not been synced when a restore replaced it', async () => {
    const { a, server } = await pair({ f: 'first' });
    a.write('f', 'second');
    await sync(a);
    const [{ version }] = await a.call('sync.history', { path: 'f' });
    a.write('f', 'unsynced');
    await a.call('sync.restore', { path: 'f', version });
    expect(a.read('f')).toBe('first');
    expect(server.history).toContain('unsynced');
  });

  it('restores a removed folder with its links and modes', async () => {
    const { a, b } = await pair({ ...numbered(3, 'd/e'), 'd/run': 'x' });
    fs.symlinkSync('e', a.path('d/link'));
    fs.chmodSync(a.path('d/run'), 0o755);
    await sync(a);
    const before = a.contents;
    await a.call('sync.remove', { paths: ['d'] });
    expect(await b.call('sync.removed', {})).toHaveLength(5);
    await b.call('sync.restore', { path: 'd' });
    await sync(a);
    expect(a.contents).toEqual(before);
    expect(fs.statSync(a.path('d/run')).mode & 0o100).toBeTruthy();
  });

  it('restores everything as of a time, and leaves later files alone', async () => {
    const { a } = await pair({ edited: 'too old', removed: 'r', untouched: 'u' });
    a.write('edited', 'right');
    await sync(a);
    await sleep(100);
    const asOf = new Date().toISOString();
    await sleep(100);
    a.rm('removed');
    for (const content of ['later', 'latest']) {
      for (const name of ['edited', 'new']) a.write(name, content);
      await sync(a);
    }
    await a.call('sync.restore', { path: '', asOf });
    expect(a.files).toEqual({ edited: 'right', removed: 'r', untouched: 'u', new: 'latest' });
  });

  it('emptying leaves no content behind, in the journal either', async () => {
    const { a, b, server } = await pair({ f: 'a secret' });
    await a.call('sync.remove', { paths: ['f'] });
    await a.call('sync.emptyHistory', {});
    expect(server.history).toEqual([]);
    expect(fs.readFileSync(join(server.store, 'journal'), 'utf8')).toBe('');
    await sync(b);
    expect(b.files).toEqual({});
  });

  it('a sync thins the history', async () => {
    const { server, sandbox } = await pair();
    const keep = (age: number, kind: 'replaced' | 'removed', name: string) => {
      const file = join(server.store, 'history', versionName(Date.now() - age, '00', kind, 'A'), name);
      fs.mkdirSync(dirname(file), { recursive: true });
      fs.writeFileSync(file, name);
    };
    keep(40 * DAY, 'replaced', 'expired');
    keep(41 * DAY, 'removed', 'removed');
    keep(HOUR, 'replaced', 'recent');
    await sync(await new Peer(sandbox, 'C').init(server.folder));
    expect(server.history.sort()).toEqual(['recent', 'removed']);
  });
});

describe('thinning', () => {
  const now = Date.parse('2027-03-01T12:00:00Z');
  const kept = (hours: number, kind: Kept['kind'] = 'replaced') =>
    ({ path: 'f', time: now - hours * HOUR, kind, size: 10 }) as Kept;
  const dropped = (versions: Kept[], bytesWanted = 0) =>
    versionsToDrop(versions, now, 30, bytesWanted).map(({ time }) => (now - time) / HOUR);

  it('keeps all for a day, then the last of each day, to 30 days', () => {
    expect(dropped([1, 2, 23, 49, 50, 51, 73, 719, 745].map((hours) => kept(hours)))).toEqual([50, 51, 745]);
  });

  it('on a low disk drops the oldest first, but never the last hour or the last of a removed file', () => {
    const versions = [kept(0.5), kept(5), kept(10), { ...kept(9000, 'removed'), path: 'gone' }];
    expect(dropped(versions, 10)).toEqual([10]);
    expect(dropped(versions, 1e9)).toEqual([10, 5]);
  });
});
