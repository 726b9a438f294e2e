import { execFileSync } from 'node:child_process';
import { appendFileSync, existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, describe, expect, test } from 'vitest';
import { DesktopApp, noDesktop } from '../support/desktop-app.ts';
import { Device } from '../support/device.ts';
import { Sandbox } from '../support/sandbox.ts';

// One app serves all of these, each in a folder of its own, as a launch takes seconds.
describe.skipIf(noDesktop)('the window', () => {
  let sandbox: Sandbox, device: Device, other: Device, app: DesktopApp, server: string;
  const sync = () => device.engine.call('sync.now', {});
  const onServer = (path) => readFileSync(join(server, path), 'utf8');
  const accessible = async () => expect(await app.accessibilityProblems()).toEqual([]);
  const row = (words) => app.page.getByRole('listitem').filter({ hasText: words });
  const choose = (name) => app.page.getByRole('radio', { name, exact: true }).check();

  beforeAll(async () => {
    sandbox = new Sandbox();
    server = sandbox.path('server', 'SYNCBOX');
    [device, other] = [new Device(sandbox, 'A'), new Device(sandbox, 'B')];
    await device.init(server, '--deletions', 'mirror');
    await other.init(server);
    app = await DesktopApp.launch(device);
    await app.watchTray();
  });
  afterEach(() => expect(app.errors.splice(0)).toEqual([]));
  afterAll(() => sandbox.dispose());

  test('Activity settles a conflict that arose while the tray had it paused', async () => {
    await expect.poll(() => app.text()).toContain('Nothing has moved yet');
    device.write('plan/plan.txt', 'first');
    await sync();
    await other.ok('sync');
    await app.clickTray('Pause');
    await expect.poll(() => app.text()).toContain('Paused');
    device.write('plan/plan.txt', 'mine');
    other.write('plan/plan.txt', 'theirs');
    await other.ok('sync');
    await app.button('Resume').click();
    await expect.poll(async () => (await app.tray()).labels).toContain('Settle 1 conflict…');
    await accessible();
    await app.button('Keep mine').click();
    await expect.poll(() => readdirSync(join(server, 'plan'))).toEqual(['plan.txt']);
    await expect.poll(() => onServer('plan/plan.txt')).toBe('mine');
    await expect.poll(() => app.text()).not.toContain('Keep mine');
  });

  test('a mass deletion waits: the window brings the files back, the tray lets it through', async () => {
    for (let index = 0; index < 20; index++) device.write(`many/${index}.txt`, String(index));
    await sync();
    rmSync(device.path('many'), { recursive: true });
    await app.openTab('activity');
    await expect.poll(() => app.text()).toContain('Delete 20 files everywhere?');
    await accessible();
    expect(onServer('many/7.txt')).toBe('7');
    await app.button('Bring them back').click();
    await expect.poll(() => readdirSync(device.path('many')).length).toBe(20);
    await expect.poll(() => app.tray()).toMatchObject({ icon: 'idle' });

    rmSync(device.path('many'), { recursive: true });
    await app.clickTray('Delete 20 files everywhere');
    await expect.poll(() => existsSync(join(server, 'many/7.txt'))).toBe(false);
  });

  test('History restores an earlier version and a removed file', async () => {
    device.write('letters/gone.txt', 'missed');
    for (const content of ['draft', 'ruined']) {
      device.write('letters/letter.txt', content);
      await sync();
    }
    await device.engine.call('sync.remove', { paths: ['letters/gone.txt'] });
    await app.openTab('history');
    await row('letters').getByRole('button').click();
    await row('letter.txt').getByRole('button').click();
    await expect.poll(() => app.text()).toContain('A · 5 B');
    await accessible();
    await app.button('Restore').click();
    await expect.poll(() => device.read('letters/letter.txt')).toBe('draft');

    await choose('Removed files');
    await app.page.getByLabel('Filter by name').fill('ＧＯＮＥ');
    await expect.poll(() => app.page.getByRole('listitem').count()).toBe(1);
    await accessible();
    await app.button('Restore').click();
    await expect.poll(() => device.read('letters/gone.txt')).toBe('missed');
    await expect.poll(() => app.text()).toContain('No removed file matches');
  });

  test('Settings are checked, and apply without a restart', async () => {
    device.write('videos/old.txt', 'old');
    await sync();
    await app.openTab('settings');
    await choose('Sync');
    const limit = app.page.getByLabel('Speed limit');
    await limit.fill('-5');
    await limit.press('Enter');
    await expect.poll(() => app.page.getByRole('alert').innerText()).toContain('does not fit');
    await limit.fill('９０００');
    await limit.press('Enter');
    await expect.poll(() => limit.inputValue()).toBe('9000');

    await app.button('Edit…').click();
    await app.page.getByLabel('Patterns').fill('*.iso');
    await app.button('Save').click();
    await app.button('Choose…').click();
    await app.page.getByRole('checkbox', { name: 'videos' }).uncheck();
    await accessible();
    await app.button('Save').click();
    await expect.poll(() => app.text()).toContain('All but videos');
    other.write('videos/new.txt', 'left out');
    other.write('wanted.txt', 'wanted');
    await other.ok('sync');
    device.write('disk.iso', 'ignored');
    await sync();
    expect(
      [device.path('wanted.txt'), device.path('videos/new.txt'), join(server, 'disk.iso')].map(existsSync),
    ).toEqual([true, false, false]);

    await app.button('Check…').click();
    await expect.poll(() => app.page.getByRole('dialog').innerText()).toContain('rsync');
    await app.page.keyboard.press('Escape');
    await app.button('Empty…').click();
    await app.button('Cancel').click();
    expect(await device.engine.call('sync.history', { path: 'letters/letter.txt' })).not.toEqual([]);
    await app.button('Empty…').click();
    await app.button('Delete for good').click();
    await expect.poll(() => device.engine.call('sync.history', { path: 'letters/letter.txt' })).toEqual([]);
  });

  test('History rewinds a folder to a time', async () => {
    device.write('thesis/chapter.txt', 'good');
    await sync();
    const second = Math.ceil(Date.now() / 1000 + 1) * 1000;
    await expect.poll(() => Date.now() > second + 1000).toBe(true);
    device.write('thesis/chapter.txt', 'ruined');
    await sync();
    await app.openTab('history');
    await row('thesis').getByRole('button').click();
    await app.button('Rewind folder…').click();
    const localTime = await app.page.evaluate((time) => new Date(time).toLocaleString('sv').replace(' ', 'T'), second);
    await app.page.getByLabel('As of').fill(localTime.replace(/:00$/, ''));
    await app.button('Rewind').click();
    await expect.poll(() => device.read('thesis/chapter.txt')).toBe('good');
  });

  test('Settings installs a command line that reaches the engine', async () => {
    await app.openTab('settings');
    await app.button('Install').click();
    await expect.poll(() => app.text()).toContain('Installed as');
    const command = join(device.userHome, '.local/bin/syncbox');
    expect(execFileSync(command, ['config', 'get', 'sync.device'], { env: device.env, encoding: 'utf8' })).toBe('A\n');
  });

  test('Logs holds 100,000 lines, draws few of them, filters, and follows', async () => {
    const line = (index) => ({
      time: new Date().toISOString(),
      level: index % 1000 ? 'info' : 'error',
      feature: index % 2000 ? 'harvest' : 'recorder',
      message: `Line (${index})`,
    });
    const lines = Array.from({ length: 100_000 }, (_, index) => `${JSON.stringify(line(index + 1))}\n`);
    appendFileSync(join(device.home, 'device/log.jsonl'), lines.join(''));
    await app.openTab('logs');
    await expect.poll(() => app.text()).toMatch(/100,000 lines[^]*Line \(100000\)/);
    expect(await app.page.getByRole('listitem').count()).toBeLessThan(100);
    await app.page.getByLabel('Level').selectOption('error');
    await expect.poll(() => app.text()).toContain('100 lines');
    await app.page.getByLabel('Feature').selectOption('recorder');
    await expect.poll(() => app.text()).toContain('50 lines');
    await app.page.getByLabel('Search the log').fill('line (42');
    await expect.poll(() => app.text()).toMatch(/1 line[^]*Line \(42000\)/);

    await app.openTab('activity');
    await app.openTab('logs');
    await expect.poll(() => app.text()).toContain('100,000 lines');
    device.write('live.txt', 'now');
    await expect.poll(() => app.text()).toContain('live.txt');
  });

  test.each([
    ['light', 'en'],
    ['dark', 'ja'],
  ] as const)('every tab is reached by keyboard and accessible, in %s and %s', async (theme, language) => {
    await app.setLook(theme, language);
    await app.openTab('activity');
    const visited: string[] = [];
    do {
      await expect.poll(() => app.page.locator('.loading').count()).toBe(0);
      await accessible();
      visited.push(await app.page.locator('h1').innerText());
      await app.page.keyboard.press('ArrowDown');
    } while ((await app.page.evaluate('document.activeElement.id')) !== 'tab-activity');
    expect(visited).toEqual(await app.page.getByRole('tab').allInnerTexts());
    await expect
      .poll(async () => (await app.tray()).labels)
      .toContain(language === 'ja' ? 'SYNCBOX を終了' : 'Quit SYNCBOX');
  });
});
