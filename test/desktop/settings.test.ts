import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { DesktopApp, noDesktop } from '../support/desktop-app.ts';
import { Device } from '../support/device.ts';
import { testSandbox } from '../support/test-sandbox.ts';

const RELEASED = join(import.meta.dirname, 'version-0.1.0');
const JAPANESE = { env: { LANG: 'ja_JP.UTF-8' } };

/** A device with the settings and the log that version 0.1.0 wrote. It accepted `*.mp4` as a folder to leave out. */
function releasedDevice(edits: object = {}) {
  const device = new Device(testSandbox());
  const folder = join(device.home, 'device');
  mkdirSync(folder, { recursive: true });
  const stored = JSON.parse(readFileSync(join(RELEASED, 'settings.json'), 'utf8'));
  writeFileSync(join(folder, 'settings.json'), JSON.stringify({ ...stored, ...edits }));
  writeFileSync(join(folder, 'log.jsonl'), readFileSync(join(RELEASED, 'log.jsonl')));
  return device;
}

describe('settings on the command line', () => {
  test('a refusal says what the setting takes, in the language of the user', async () => {
    const device = new Device(testSandbox());
    const refusal = async (key: string, value: string, options = {}) => {
      const { code, stderr } = await device.cli(['config', 'set', key, value], options);
      expect(code).toBe(2);
      return stderr;
    };
    expect(await refusal('sync.bandwidthKBps', '1.5')).toMatch(/"1.5".*\n.*KBps takes a whole number, 0 or more/);
    expect(await refusal('sync.historyDays', '0', JAPANESE)).toMatch(/「0」.*\n.*1 から 36,500 までの整数/);
    expect(await refusal('sync.deletions', 'all')).toContain('one of keep, mirror');
    expect(await refusal('sync.exclude', '../up', JAPANESE)).toContain('同期フォルダー内');
    expect(await refusal('sync.exclude', 'Videos,*.mp4')).toMatch(/"\*.mp4".*pattern.*\n.*\.syncboxignore/);
    expect(await refusal('recorder.command', 'rec hunter2 {nope}', JAPANESE)).toMatch(/\{title\}.*以外の値/);
    expect(await refusal('recorder.xToken', 'hunter2 x')).toContain('a token without spaces');
    await device.cli(['init', 'ssh://me:hunter2@127.0.0.1/x']);
    const [failed] = JSON.parse((await device.cli(['doctor', '--json'])).stdout).filter(({ ok }) => !ok);
    const log = await device.ok('log');
    expect(log).toContain(`error sync: ${failed.name}: ${failed.detail}`);
    expect(log).toMatch(/error engine: sync.bandwidthKBps: "1.5"[^]*error sync: .*is not a server address/);
    expect(log).not.toContain('hunter2');
  });

  test('what version 0.1.0 stored opens whole, and what has no effect is named', async () => {
    const device = releasedDevice({ 'sync.historyDay': 7 });
    const { code, stdout, stderr } = await device.cli(['config', 'get', '--json']);
    expect(code).toBe(0);
    expect(JSON.parse(stdout)).toMatchObject({ 'sync.exclude': ['Videos', '*.mp4'], 'sync.bandwidthKBps': 500 });
    expect(stderr).toMatch(/"sync.historyDay".*no effect.\n.*"sync.historyDays"[^]*"\*.mp4" leaves nothing out/);
    await device.ok('config', 'set', 'sync.exclude', '*.mp4,Music');
    expect((await device.cli(['log'], JAPANESE)).stdout).toContain('engine: Started.');

    const damaged = await releasedDevice({ 'sync.historyDays': 'many' }).cli(['status'], JAPANESE);
    expect(damaged.stderr).toContain('sync.historyDays には 1 から 36,500 までの整数が必要です');
  });
});

test.skipIf(noDesktop)('Settings and Logs speak Japanese, and the log has each problem that was shown', async () => {
  const device = releasedDevice({ 'sync.historyDay': 7, language: 'ja' });
  await device.init(device.sandbox.path('server', 'SYNCBOX'));
  const app = await DesktopApp.launch(device, { tab: 'settings' });
  await app.resizeToSmallest();
  await expect.poll(() => app.text()).toMatch(/「sync.historyDays」の誤り[^]*「\*.mp4」では何も除外されません/);
  await device.ok('config', 'set', 'sync.exclude', 'Videos');
  await expect.poll(() => app.text()).not.toContain('*.mp4');

  await app.page.getByRole('radio', { name: '同期', exact: true }).check();
  await app.page.getByLabel('速度制限').fill('1.5');
  await app.page.keyboard.press('Enter');
  const refusal = app.page.getByRole('alert').filter({ hasText: '1.5' });
  expect(await refusal.innerText()).toMatch(/^「1.5」はこの設定には使えません。\s+0 以上の整数を指定してください。/);
  expect(await app.isInView(refusal)).toBe(true);

  await app.button('空にする…').click();
  await device.init(device.sandbox.path('other', 'SYNCBOX'));
  await app.button('完全に削除').click();
  await expect.poll(() => app.text()).toContain('サーバーが変更されました');
  await app.button('閉じる').click();

  await app.openTab('logs');
  await expect.poll(() => app.text()).toMatch(/Started\.[^]*起動しました。/);
  process.kill((await device.engine.call('engine.info', {})).pid, 'SIGKILL');
  await expect.poll(() => app.text()).toContain('強制終了');
  await app.page.getByLabel('レベル').selectOption('error');
  await expect.poll(() => app.text()).not.toContain('起動しました。');
  expect(await app.text()).toMatch(/sync.historyDay[^]*「1.5」[^]*エンジンが予期せず停止しました/);
  expect(app.errors).toEqual([]);
});
