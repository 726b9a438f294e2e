import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { expect } from 'vitest';
import { Device } from '../support/device.ts';
import { until } from '../support/sandbox.ts';
import { Sshd } from '../support/sshd.ts';
import { broadcast, probe, serve, testClip } from './support/broadcast.ts';
import { inSeconds, m3u, xmltv } from './support/guides.ts';
import { test } from './support/rig.ts';

test('a phrase written on one device is recorded by ffmpeg on another, and the recording syncs back', async ({
  sandbox,
}) => {
  const [sshd] = await Promise.all([new Sshd(sandbox).start(), testClip()]);
  const [recorder, laptop] = [new Device(sandbox, 'recorder'), new Device(sandbox, 'laptop')];
  for (const device of [recorder, laptop]) await device.init(sshd.initArgs()).then(() => device.start());
  const settings = { keepAwake: false, marginSeconds: 1, minFreeMB: 1, saveToSyncedFolder: true, takeRequests: true };
  for (const [key, value] of Object.entries(settings))
    await recorder.engine.call('settings.set', { key: `recorder.${key}`, value });
  writeFileSync(
    sandbox.path('tv.m3u'),
    m3u({ one: await serve(sandbox, (_request, response) => broadcast(response)) }),
  );
  await recorder.ok('guide', 'add', '--m3u', sandbox.path('tv.m3u'));
  await until(() => existsSync(laptop.path('record.txt')));

  const start = inSeconds(8);
  writeFileSync(sandbox.path('tv.xml'), xmltv([{ title: 'うぽって!! #1[字]', start, stop: start + 4000 }]));
  await recorder.ok('guide', 'add', sandbox.path('tv.xml'));
  laptop.write('record.txt', 'うぽって録画して\n');
  await until(() => laptop.read('record-answers.txt').includes('を予約しました'));

  await until(() => readdirSync(laptop.path('Recordings')).length > 0);
  const [{ state, file }, ...others] = await recorder.json('reservations');
  expect([state, dirname(file), others]).toEqual(['recorded', recorder.path('Recordings'), []]);
  const copy = laptop.path(`Recordings/${basename(file)}`);
  await until(() => readFileSync(copy).equals(readFileSync(file)));
  const { seconds, tracks } = await probe(copy);
  expect(tracks).toEqual(['video', 'audio', 'audio']);
  expect(seconds).toBeGreaterThan(3);
  expect(await laptop.json('reservations')).toEqual([]);
});
