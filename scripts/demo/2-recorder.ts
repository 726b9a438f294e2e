import assert from 'node:assert/strict';
import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { relative } from 'node:path';
import { formatBytes } from '../../src/shared/text.ts';
import { broadcast, probe, serve, testClip } from '../../test/recorder/support/broadcast.ts';
import { HOUR, inSeconds, m3u, xmltv } from '../../test/recorder/support/guides.ts';
import { Device } from '../../test/support/device.ts';
import { type Sandbox, until } from '../../test/support/sandbox.ts';
import { Sshd } from '../../test/support/sshd.ts';

export default async function recorderAct(sandbox: Sandbox) {
  console.log('\n== Recorder: one sentence, and the programme turns up on the other computer ==');
  const [sshd] = await Promise.all([new Sshd(sandbox).start(), testClip()]);
  const [desk, laptop] = [new Device(sandbox, 'desk'), new Device(sandbox, 'laptop')];
  for (const device of [desk, laptop]) await device.init(sshd.initArgs()).then(() => device.start());
  const run = async (...args: string[]) => {
    console.log(`desk$ syncbox ${args.join(' ')}`);
    process.stdout.write((await desk.ok(...args)).replace(/^(?=.)/gm, '  '));
  };
  await desk.ok('config', 'set', 'recorder.keepAwake', 'false');
  await desk.ok('config', 'set', 'recorder.marginSeconds', '1');
  await run('config', 'set', 'recorder.saveToSyncedFolder', 'true');

  const station = await serve(sandbox, (_request, response) => broadcast(response));
  writeFileSync(`${desk.userHome}/streams.m3u`, m3u({ one: station }));
  await run('guide', 'add', '--m3u', 'streams.m3u');
  const start = inSeconds(5);
  const shows = [
    { title: 'うぽって!! #1[字]', start, stop: start + 4000 },
    { title: 'ニュース', description: '今夜の「ウポッテ!!」の見どころ', start: start + HOUR },
  ];
  writeFileSync(`${desk.userHome}/guide.xml`, xmltv(shows, { one: 'Loopback TV' }));
  await run('guide', 'add', 'guide.xml');
  await run('reserve', 'うぽって録画して');

  console.log('Waiting while ffmpeg records the four-second programme from a station on this computer…');
  const over = async () =>
    (await desk.engine.call('recorder.reservations', {})).find(
      ({ state }) => !['waiting', 'recording'].includes(state),
    );
  const { state, file, reason } = (await until(over, { every: 200 }))!;
  assert.equal(state, 'recorded', reason?.en);
  await run('reservations');

  const name = relative(desk.folder, file!);
  await until(() => readFileSync(laptop.path(name)).equals(readFileSync(file!)), {
    what: 'the recording on the laptop',
  });
  const { seconds, tracks } = await probe(laptop.path(name));
  assert.ok(seconds > 3 && tracks.includes('video'));
  const size = formatBytes(statSync(file!).size);
  console.log(
    `The laptop has the same ${size} as "${name}". ffprobe: ${seconds.toFixed(1)} s of ${tracks.join(', ')}.`,
  );
}
