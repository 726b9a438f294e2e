import { readdirSync, statSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { HOUR, inSeconds, xmltv } from '../recorder/support/guides.ts';
import { DesktopApp, noDesktop } from '../support/desktop-app.ts';
import { Device } from '../support/device.ts';
import { testSandbox } from '../support/test-sandbox.ts';

test.skipIf(noDesktop)(
  'the window adds a guide, books by phrase, rule and grid, records, and reveals the file',
  async () => {
    const sandbox = testSandbox();
    const device = new Device(sandbox);
    await device.ok('config', 'set', 'recorder.keepAwake', 'false');
    await device.ok('config', 'set', 'recorder.command', 'sh -c "while :; do echo tick; sleep 0.1; done"');
    const start = inSeconds(3600);
    const shows = [
      { title: 'うぽって #1', start },
      { title: 'うぽって #2', start: start + 24 * HOUR },
      { title: '<b>Live</b>', start: inSeconds(-60), channel: 'two', description: '<img src=x>' },
    ];
    writeFileSync(sandbox.path('guide.xml'), xmltv(shows));
    const app = await DesktopApp.launch(device, { tab: 'recorder' });
    const { page } = app;
    const click = (name: string | RegExp) => page.getByRole('button', { name, exact: true }).click();
    const view = (name: string) => page.getByRole('radio', { name }).click();
    const sees = (words: string) => expect.poll(() => app.text()).toContain(words);
    const reservations = () => device.engine.call('recorder.reservations', {});

    await click('Add a guide');
    await click('Add…');
    await page.getByLabel('Address or file').fill(sandbox.path('guide.xml'));
    await click('Save');
    await sees('3 programmes on 2 channels');
    expect(await app.accessibilityProblems()).toEqual([]);

    await app.openTab('recorder');
    const box = page.getByLabel('What to record');
    await box.fill('ｳﾎﾟｯﾃ録画して');
    await sees('うぽって #2');
    await box.press('Enter');
    await sees('Booked "うぽって #1" on one');
    await box.fill('毎週うぽって録画して');
    await box.press('Enter');
    await sees('Every "うぽって" will be recorded. 1 booked');
    expect(await app.accessibilityProblems()).toEqual([]);
    await click('Cancel うぽって #1');
    await view('Rules');
    await click('Remove うぽって');
    await click('Remove');
    await sees('No rules');
    expect(await reservations()).toMatchObject([{ title: 'うぽって #1', state: 'cancelled' }]);

    await view('Guide');
    await page.locator('.guide-cell').first().waitFor();
    expect(await app.accessibilityProblems()).toEqual([]);
    await click(/^<b>Live<\/b>/);
    await sees('<img src=x>');
    await click('Record');
    await sees('only the rest is recorded');
    await click('Close');
    await view('Bookings');
    await sees('Recording now');
    expect(await app.accessibilityProblems()).toEqual([]);
    await expect
      .poll(() =>
        readdirSync(device.userHome, { recursive: true }).some(
          (name) => /\/\d+\.ts$/.test(`${name}`) && statSync(`${device.userHome}/${name}`).size > 0,
        ),
      )
      .toBe(true);
    await click('Cancel <b>Live</b>');
    await click('Stop recording');
    const revealed = await app.watchFileManager();
    await click('Show <b>Live</b> in its folder');
    await expect.poll(revealed).toEqual([(await reservations())[0].file]);
    expect(app.errors).toEqual([]);
  },
);
