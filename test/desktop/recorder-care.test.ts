import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { serve } from '../recorder/support/broadcast.ts';
import { HOUR, inSeconds, m3u, type Show, xmltv } from '../recorder/support/guides.ts';
import { storeRecordings } from '../recorder/support/recordings.ts';
import { DesktopApp, noDesktop } from '../support/desktop-app.ts';
import { Device } from '../support/device.ts';
import { until } from '../support/sandbox.ts';
import { testSandbox } from '../support/test-sandbox.ts';

const start = inSeconds(3600);

/** The app at its smallest size, on the Recorder tab. */
async function launch(device: Device, shows: Show[] = []) {
  const app = await DesktopApp.launch(device, { tab: 'recorder' });
  const { page } = app;
  await app.electron.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows()[0]!.setSize(680, 460));
  await until(() => page.evaluate('innerWidth <= 680'));
  const set = (key: string, value: unknown) => device.engine.call('settings.set', { key: `recorder.${key}`, value });
  await set('keepAwake', false);
  const add = (kind: 'xmltv' | 'm3u', content: string) => {
    writeFileSync(device.sandbox.path(kind), content);
    return device.engine.call('recorder.addSource', { kind, location: device.sandbox.path(kind) });
  };
  if (shows.length > 0) await add('xmltv', xmltv(shows));
  return {
    app,
    page,
    set,
    add,
    sees: (words: string) => expect.poll(() => app.text()).toContain(words),
    view: (name: string) => page.getByRole('radio', { name, exact: true }).click(),
    states: async () => (await device.engine.call('recorder.reservations', {})).map(({ state }) => state),
    /** Whether all of each element is on the screen, and not scrolled away or covered. */
    inView: (selector: string) =>
      page.evaluate(`[...document.querySelectorAll('${selector}')].map((element) => {
        const { left, top, width, height } = element.getBoundingClientRect();
        return [top + 2, top + height - 2].every((y) => element.contains(document.elementFromPoint(left + width / 2, y)));
      })`),
  };
}

test.skipIf(noDesktop)(
  'a double click is one action, it can be undone, and stopping a recording asks first',
  async () => {
    const device = new Device(testSandbox());
    const shows = [0, 1, 2].map((index) => ({ title: `Show ${index}`, start: start + index * HOUR }));
    const live = { title: 'Live', start: inSeconds(-60), channel: 'two' };
    const { app, page, set, sees, view, states } = await launch(device, [
      ...shows,
      live,
      { ...live, title: 'Rival', channel: 'three' },
    ]);
    await set('command', 'sh -c "while :; do echo tick; sleep 0.1; done"');
    /** The second click comes only when the first has had its effect, which is when it does harm. */
    const doubleClick = async (name: string, effect: string) => {
      await app.button(name).hover();
      for (const clickCount of [1, 2]) {
        await page.mouse.down({ clickCount });
        await page.mouse.up({ clickCount });
        await sees(effect);
      }
    };

    await page.getByLabel('What to record').fill('show');
    await doubleClick('Record', 'Booked "Show 0"');
    await app.button('Undo').click();
    await expect.poll(states).toEqual([]);

    await page.getByLabel('What to record').fill('');
    await device.engine.call('recorder.reserve', { phrase: 'record every show' });
    await doubleClick('Cancel Show 0', 'Finished');
    await app.button('Undo').click();
    await expect.poll(states).toEqual(['waiting', 'waiting', 'waiting']);

    await set('tuners', 1);
    await view('Guide');
    await page.getByRole('button', { name: /^Live/ }).click();
    await doubleClick('Record', 'Stop recording…');
    await app.button('Stop recording…').click();
    await sees('It is being recorded now');
    await app.button('Cancel').click();
    await app.button('Close').click();
    await device.engine.call('recorder.reserve', { phrase: 'Rival' });
    await page.getByRole('button', { name: /^Rival.*Conflict/ }).click();
    await sees('"Live" holds the tuner');
    expect((await states()).slice(0, 2)).toEqual(['recording', 'conflict']);
    expect(app.errors).toEqual([]);
  },
);

test.skipIf(noDesktop)(
  'adding a source stops when it is cancelled, and forms keep errors and buttons in view',
  async () => {
    const sandbox = testSandbox();
    const device = new Device(sandbox);
    let [asked, hungUp] = [0, 0];
    const url = await serve(
      sandbox,
      (_request, response) => (asked++, response.on('close', () => hungUp++).write('<tv>')),
    );
    const { app, page, sees, inView, add } = await launch(device);
    await app.button('Add a guide').click();
    for (const [index, leave] of [() => app.button('Cancel').click(), () => page.keyboard.press('Escape')].entries()) {
      await app.button('Add…').click();
      await page.getByLabel('Address or file').fill(url);
      await app.button('Save').click();
      await until(() => asked > index);
      await leave();
      await until(() => hungUp > index);
    }
    expect(await device.engine.call('recorder.sources', {})).toEqual([]);

    await app.button('Add…').click();
    await page.getByLabel('Address or file').fill(sandbox.path('none'));
    await app.button('Save').click();
    await sees('Cannot read');
    for (const language of ['ja', 'en'] as const) {
      await app.setLook('light', language);
      expect(await inView('dialog .note, .dialog-actions button')).toEqual([true, true, true]);
    }
    await app.button('Cancel').click();

    const { location } = await add('xmltv', xmltv([{ title: 'Show', start }]).replaceAll(' +0000', ''));
    for (const zone of ['Asia/Tokyo', '']) {
      await app.button(`Change ${location}`).click();
      await page.getByLabel('Time zone').selectOption(zone);
      await app.button('Save').click();
      await page.locator('dialog').waitFor({ state: 'detached' });
      expect((await device.engine.call('recorder.sources', {}))[0].zone).toBe(zone || undefined);
    }

    const token = page.getByLabel('X bearer token', { exact: true });
    const saved = () => JSON.parse(readFileSync(`${device.home}/device/settings.json`, 'utf8'))['recorder.xToken'];
    for (const typed of ['first', 'second']) {
      await token.pressSequentially(`${typed}\n`);
      await expect.poll(saved).toBe(typed);
      await expect.poll(() => token.inputValue()).toBe('');
    }
    await token.pressSequentially('a b\n');
    await sees('without spaces');
    expect(await inView('.setting-row .note')).toEqual([true]);
    expect(app.errors).toEqual([]);
  },
);

test.skipIf(noDesktop)('the window tells of a miss, pairs a channel, edits a rule, and plays and deletes', async () => {
  const sandbox = testSandbox();
  const device = new Device(sandbox);
  const [film, old] = storeRecordings(device.home, sandbox.folder('tv'), [
    { title: 'Film' },
    { title: 'Old' },
    { title: 'Lost', state: 'waiting' },
  ]);
  const shows = ['Night Sky #1', 'Night Sky Shopping'].map((title, index) => ({
    title,
    channel: 'Dave',
    start: start + index * HOUR,
  }));
  const { app, page, sees, view, states, inView, add } = await launch(device, shows);
  await expect.poll(() => app.desktop.notifications().map(({ title }) => title)).toContain('Missed: Lost');

  const opened = await app.watchFileManager();
  await app.button('Play Film').click();
  await expect.poll(opened).toEqual([film]);
  rmSync(old);
  await app.button('Delete Film').click();
  await app.button('Delete').click();
  await sees('The recording was deleted');
  await sees('The file is gone');
  expect(existsSync(film)).toBe(false);

  await page.getByLabel('What to record').fill('Nihgt Sky');
  await sees('No good match');
  await app.button('Book Night Sky #1').waitFor();

  await view('Rules');
  await app.button('New rule…').click();
  await page.getByLabel('Title or words').fill('Night Sky');
  await sees('2 upcoming');
  await page.getByLabel('Keep only the last').fill('1.5');
  await sees('"1.5" is not a number');
  expect(await inView('dialog .note, .dialog-actions button')).toEqual([true, true, true]);
  await page.getByLabel('Keep only the last').fill('２');
  await page.locator('dialog .note').waitFor({ state: 'detached' });
  expect(await app.accessibilityProblems()).toEqual([]);
  expect(await states()).toHaveLength(3);
  await app.button('Save').click();
  await app.button('Edit Night Sky').click();
  await page.getByLabel('Except').fill('shopping');
  await app.button('Save').click();
  await sees('except "shopping" · keeps the last 2');
  await app.button('Dismiss').click();
  await app.button('Skipped by Night Sky').click();
  await sees('"shopping" is ruled out');
  await app.button('Close').click();

  await add('m3u', m3u({ 'Dave HD': 'http://127.0.0.1:9/', Other: 'http://127.0.0.1:9/' }));
  await view('Bookings');
  await app.button('Pair Dave with a stream').click();
  const suggested = page.getByRole('region', { name: 'Suggestions' }).getByRole('button', { name: 'Use Dave HD' });
  await suggested.waitFor();
  expect(await app.accessibilityProblems()).toEqual([]);
  await suggested.click();
  await expect.poll(() => app.text()).not.toContain('No stream address');
  expect(app.errors).toEqual([]);
});
