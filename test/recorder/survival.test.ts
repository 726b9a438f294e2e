import { existsSync, mkdirSync, readdirSync, readFileSync, utimesSync, writeFileSync } from 'node:fs';
import { expect, onTestFinished, vi } from 'vitest';
import { joinParts, partFile, sealParts } from '../../src/main/recorder/capture/parts.ts';
import { Store } from '../../src/main/recorder/store.ts';
import { Device } from '../support/device.ts';
import { until } from '../support/sandbox.ts';
import { HOUR, inSeconds, xmltv } from './support/guides.ts';
import { test } from './support/rig.ts';

const ticker = `sh -c "while :; do echo tick; sleep 0.1; done"`;

function isRunning(pid: number) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

test('a killed engine leaves no recorder or wake lock behind, and the next one carries on in the same file', async ({
  sandbox,
}) => {
  const device = new Device(sandbox);
  const [awake, runs] = [sandbox.path('awake'), sandbox.path('runs')];
  const standIn = `#!/bin/sh\ntouch ${awake}; cat; rm ${awake}\n`;
  for (const name of ['systemd-inhibit', 'caffeinate'])
    writeFileSync(`${sandbox.folder('bin')}/${name}`, standIn, { mode: 0o755 });
  writeFileSync(`${sandbox.folder('A', '.config')}/user-dirs.dirs`, 'XDG_VIDEOS_DIR="$HOME/ビデオ"\n');
  device.env.PATH = `${sandbox.path('bin')}:${device.env.PATH}`;
  const command = `sh -c 'echo $$; echo $$ >> ${runs}; while :; do echo tick; sleep 0.1; done'`;
  await device.start();
  await device.engine.call('settings.set', { key: 'recorder.command', value: command });
  await device.engine.call('settings.set', { key: 'recorder.marginSeconds', value: 0 });
  const location = sandbox.path('guide.xml');
  const show = { title: 'show', start: inSeconds(-60) };
  writeFileSync(location, xmltv([show]));
  await device.engine.call('recorder.addSource', { kind: 'xmltv', location });
  await device.engine.call('recorder.reserve', { phrase: 'show' });
  const pids = () => readFileSync(runs, 'utf8').trim().split('\n');
  await until(() => pids()[0] && existsSync(awake));

  device.process!.kill('SIGKILL');
  await until(() => !existsSync(awake));
  await until(() => !isRunning(Number(pids()[0])));
  await device.start();
  await until(() => pids().length === 2);
  writeFileSync(location, xmltv([{ ...show, stop: inSeconds(0) }]));
  await device.engine.call('recorder.refresh', {});
  const file = await until(
    async () => (await device.engine.call('recorder.reservations', {})).find(({ state }) => state === 'partial')?.file,
  );
  expect(readFileSync(file!, 'utf8').match(/\d+/g)).toEqual(pids());
  expect(readdirSync(`${device.userHome}/${process.platform === 'darwin' ? 'Movies' : 'ビデオ'}`)).toHaveLength(1);
  await until(() => !existsSync(awake));
});

test('a receiver does not outlive the process that minds it, and another takes over', async ({ rig, sandbox }) => {
  const runs = sandbox.path('runs');
  await rig.set({ command: `sh -c 'echo $$ $PPID >> ${runs}; while :; do echo tick; sleep 0.1; done'` });
  await rig.guide([{ title: 'show', start: inSeconds(-60) }]);
  await rig.reserve('show');
  await rig.start();
  const lines = () => (existsSync(runs) ? readFileSync(runs, 'utf8').split('\n').slice(0, -1) : []);
  const [receiver, minder] = (await until(() => lines()[0]))!.split(' ').map(Number);
  onTestFinished(() => void (isRunning(receiver!) && process.kill(receiver!)));

  process.kill(minder!, 'SIGKILL');
  await until(() => lines().length === 2);
  await expect.poll(() => isRunning(receiver!), { timeout: 10_000 }).toBe(false);
});

test('when the clock jumps, what passed is missed and what is on air is joined, unprompted', async ({ rig }) => {
  const start = inSeconds(3600);
  await rig.set({ command: ticker, refreshHours: 100 });
  await rig.guide([
    { title: 'show 1', start },
    { title: 'show 2', start: start + HOUR },
    { title: 'show 3', start: start + 2 * HOUR },
  ]);
  await rig.reserve('record every show');
  await rig.start();
  expect(await rig.states()).toEqual(['waiting', 'waiting', 'waiting']);
  vi.useFakeTimers({ toFake: ['Date'], now: start + HOUR + 60_000, shouldAdvanceTime: true });
  onTestFinished(() => void vi.useRealTimers());
  await until(async () => (await rig.states()).join() === 'missed,recording,waiting');
  expect(await rig.call('recorder.status', {})).toMatchObject({
    recording: [{ title: 'show 2' }],
    next: { title: 'show 3' },
  });
  expect(rig.notices).toContainEqual(
    expect.objectContaining({ title: expect.objectContaining({ en: 'Missed: show 1' }) }),
  );
});

test('an exception does not stop the scheduler', async ({ rig }) => {
  await rig.set({ command: ticker });
  await rig.guide([{ title: 'show', start: inSeconds(0) }]);
  await rig.reserve('show');
  const broken = vi.spyOn(Store.prototype, 'open').mockImplementation(() => {
    throw new Error('disk I/O error');
  });
  await rig.start();
  await until(async () => (await rig.log()).includes('will try again: disk I/O error')).finally(() =>
    broken.mockRestore(),
  );
  await rig.call('engine.wake', {});
  await expect.poll(() => rig.states()).toEqual(['recording']);
});

test('joining parts can be cut short and run again', async ({ sandbox }) => {
  const folder = sandbox.path('parts');
  mkdirSync(folder);
  ['first ', 'second ', 'third'].forEach((words, index) => writeFileSync(partFile(folder, 998 + index), words));
  utimesSync(partFile(folder, 998), 5, 5);
  const parts = await sealParts(folder);
  await joinParts(parts.slice(0, 2));
  writeFileSync(parts[0].file, 'th', { flag: 'a' });
  expect(await sealParts(folder)).toEqual(parts);
  expect(readFileSync(await joinParts(await sealParts(folder)), 'utf8')).toBe('first second third');
});
