import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, it } from 'vitest';
import { dateCommit, timeForThinning } from '../../src/main/sync/history/dating.ts';
import { expiredVersions, versionsToGiveUp } from '../../src/main/sync/history/thinning.ts';
import { type Kept, versionName } from '../../src/main/sync/history/versions.ts';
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
  /** Replaced so many hours ago, and written just before. */
  const kept = (hours: number, more: Partial<Kept> = {}) => {
    const time = now - hours * HOUR;
    return { path: 'f', time, keepFrom: time, mtime: time - 1, kind: 'replaced', size: 10, ...more } as Kept;
  };
  const hoursOf = (versions: Kept[]) => versions.map(({ time }) => (now - time) / HOUR);
  const expired = (versions: Kept[], zones = [0]) => hoursOf(expiredVersions(versions, zones, now, 30));

  it('keeps all for a day, then what the file held at the end of each day, to 30 days', () => {
    expect(expired([1, 2, 23, 49, 50, 51, 73, 719, 745].map((hours) => kept(hours)))).toEqual([745, 50, 49]);
  });

  it("keeps the end of each device's day", () => {
    // Midnight in Tokyo was 45 hours ago.
    const versions = [40, 44, 46, 50].map((hours) => kept(hours));
    expect(expired(versions, [0])).toEqual([46, 44, 40]);
    expect(expired(versions, [0, 540])).toEqual([46, 40]);
  });

  it('keeps a version that was written on an earlier day, or came after a removal', () => {
    expect(expired([kept(49, { mtime: now - 90 * HOUR }), kept(50), kept(51, { kind: 'removed' })])).toEqual([]);
  });

  it('for room gives up in-between versions of the greediest file, then the oldest, and never the last', () => {
    const versions = [
      ...[0.1, 0.2, 0.3].map((hours) => kept(hours, { path: 'greedy', size: 1000 })),
      ...[1, 2, 100, 200].map((hours) => kept(hours)),
      kept(300, { path: 'only' }),
      kept(400, { path: 'gone', kind: 'removed' }),
    ];
    expect(hoursOf(versionsToGiveUp(versions, [0]))).toEqual([0.2, 0.1, 1, 200, 100]);
  });

  it('believes no single clock', () => {
    const [right, previous] = [{ server: now, device: now, areOne: false }, { time: now - DAY }];
    expect(dateCommit(right, previous)).toEqual({ time: now });
    for (const wrong of ['server', 'device']) {
      expect(dateCommit({ ...right, [wrong]: now - 60 * DAY }, previous)).toEqual({ time: now });
      expect(dateCommit({ ...right, [wrong]: now + 60 * DAY }, previous).time).toBe(now);
      expect(timeForThinning({ ...right, [wrong]: now + 60 * DAY }, undefined)).toBe(now);
    }
    const alone = (time: number) => ({ server: time, device: time, areOne: true });
    expect(dateCommit(alone(0), previous).keepFrom).toBe(previous.time);
    expect(timeForThinning(alone(now + 60 * DAY), now)).toBe(now + DAY);
  });
});
