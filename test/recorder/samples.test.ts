import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { describe, expect, onTestFinished, vi } from 'vitest';
import { GuideWriter } from '../../src/main/recorder/guide/guide-writer.ts';
import { loadM3u } from '../../src/main/recorder/guide/m3u.ts';
import { loadXmltv } from '../../src/main/recorder/guide/xmltv.ts';
import { mockMirakurun } from './support/mirakurun.ts';
import { test } from './support/rig.ts';
import { REAL_GUIDES, titleMisses } from './support/title-rate.ts';

// Real guides are not ours to ship. They are only parsed: nothing is booked, so no address in them is contacted.
const samples = process.env.SYNCBOX_GUIDE_SAMPLES ?? resolve(import.meta.dirname, '../../../shared/guides');
const filesIn = (folder: string) => (existsSync(samples) ? readdirSync(join(samples, folder)) : []);
/** Programmes of no length. */
const SKIPPED: Record<string, number> = {
  'intervals.xml': 1,
  'jp-jcom.xml': 2,
  'overlap.xml': 2,
  'test_sort_by_channel.xml': 1,
};

function setClock(time: string) {
  vi.useFakeTimers({ toFake: ['Date'], now: new Date(time) });
  onTestFinished(() => void vi.useRealTimers());
}

describe.skipIf(!existsSync(samples))('real guides', () => {
  for (const [kind, load, entry] of [
    ['xmltv', loadXmltv, /<programme\s/g],
    ['m3u', loadM3u, /^#EXTINF/gm],
  ] as const) {
    test.for(filesIn(kind))('every entry of %s is accounted for', async (name, { sandbox }) => {
      const location = join(samples, kind, name);
      const writer = new GuideWriter(sandbox.path('guide.db'));
      await load({ kind, location }, writer);
      const { loaded, duplicates, skipped } = writer.finish();
      expect(loaded + duplicates + skipped).toBe(readFileSync(location, 'latin1').match(entry)?.length ?? 0);
      expect(skipped).toBe(SKIPPED[name] ?? 0);
    });
  }

  test.for([
    ['', 2],
    ['-2018', 1],
  ] as const)('the tuner server replies%s are read', async ([suffix, loaded], { rig, sandbox }) => {
    const read = (name: string) => JSON.parse(readFileSync(join(samples, 'mirakurun', `${name}.json`), 'utf8'));
    const data = { services: read(`services${suffix}`), programs: read(`programs${suffix}`), tuners: read('tuners') };
    const { url } = await mockMirakurun(sandbox, data);
    expect((await rig.call('recorder.addSource', { kind: 'mirakurun', location: url })).report).toMatchObject({
      loaded,
      skipped: 0,
    });
  });

  test('a zone puts the six o’clock news at six', async ({ rig }) => {
    const location = join(samples, 'xmltv/uk-freeview.xml');
    const { report } = await rig.call('recorder.addSource', { kind: 'xmltv', location, zone: 'Europe/London' });
    expect(report).toMatchObject({ duplicates: 2055, zoneless: false });
    setClock('2023-04-17T12:00Z');
    const [first] = await rig.call('recorder.search', { phrase: 'record BBC News at Six', limit: 1 });
    expect(first.start).toBe('2023-04-17T17:00:00.000Z');
  });

  test.for(Object.entries(REAL_GUIDES))(
    'a sample of the titles in %s books just what it names',
    async ([name, time], { rig }) => {
      await rig.call('recorder.addSource', { kind: 'xmltv', location: join(samples, 'xmltv', name) });
      setClock(time);
      const { titles, once, every } = await titleMisses(rig.engine, 12);
      expect(titles).toBeGreaterThan(10);
      expect({ once, every }).toEqual({ once: [], every: [] });
    },
  );

  test('a phrase finds a marked title', async ({ rig }) => {
    await rig.call('recorder.addSource', { kind: 'xmltv', location: join(samples, 'xmltv/jp-jcom.xml') });
    setClock('2025-01-26T12:00Z');
    expect((await rig.titles('ﾀｲﾆｰとぅーんず録画して'))[0]).toContain('タイニー・トゥーンズ');
  });
});
