import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { recordingsAtRisk } from '../../src/main/desktop/recording-words.ts';
import { broadcast, serve, testClip } from '../recorder/support/broadcast.ts';
import { HOUR, inSeconds, m3u, xmltv } from '../recorder/support/guides.ts';
import { DesktopApp, noDesktop } from '../support/desktop-app.ts';
import { Device } from '../support/device.ts';
import { testSandbox } from '../support/test-sandbox.ts';

test.each([
  [11, 1],
  [13, 0],
])('quitting %i hours before a recording puts %i at risk', (hours, count) => {
  const next: any = { title: 'News', start: new Date(hours * HOUR).toISOString() };
  expect(recordingsAtRisk({ recording: [], next }, 0)).toHaveLength(count);
});

test.skipIf(noDesktop)('the tray shows the next and the current recording, and Quit asks first', async () => {
  const sandbox = testSandbox();
  const device = new Device(sandbox);
  const [app] = await Promise.all([DesktopApp.launch(device, { args: ['--hidden'] }), testClip()]);
  await app.watchTray();
  const stream = await serve(sandbox, (_request, response) => broadcast(response));
  writeFileSync(sandbox.path('tv.m3u'), m3u({ one: stream }));
  writeFileSync(
    sandbox.path('tv.xml'),
    xmltv([
      { title: 'Q&A', start: inSeconds(3600) },
      { title: 'Live', start: inSeconds(-5) },
    ]),
  );
  await device.engine.call('settings.set', { key: 'recorder.minFreeMB', value: 1 });
  await device.engine.call('recorder.addSource', { kind: 'm3u', location: sandbox.path('tv.m3u') });
  await device.engine.call('recorder.addSource', { kind: 'xmltv', location: sandbox.path('tv.xml') });
  await device.engine.call('recorder.reserve', { phrase: 'Q&A' });
  await expect
    .poll(() => app.tray())
    .toMatchObject({ labels: expect.arrayContaining([expect.stringMatching(/^Next recording: .* Q&&A$/)]) });
  await device.engine.call('recorder.reserve', { phrase: 'Live' });
  await expect
    .poll(() => app.tray())
    .toEqual({ icon: 'recording', labels: expect.arrayContaining(['Recording: Live']) });
  expect(await app.electron.evaluate(({ powerSaveBlocker }) => powerSaveBlocker.isStarted(0))).toBe(true);

  // The first answer is "Keep running", the second "Quit anyway".
  await app.electron.evaluate(({ dialog }) => {
    const asked: string[] = ((globalThis as any).asked = []);
    dialog.showMessageBox = async ({ detail }: any) => ({ response: asked.push(detail) - 1, checkboxChecked: false });
  });
  await app.clickTray('Quit');
  await expect.poll(() => app.electron.evaluate(() => (globalThis as any).asked)).toEqual(['Recording: Live']);
  expect((await device.engine.call('recorder.status', {})).recording).toHaveLength(1);
  const exited = once(app.electron.process(), 'exit');
  await app.clickTray('Quit');
  await exited;
  expect((await device.json('status')).state).toBe('stopped');
});
