// `npm run screenshots` retakes docs/images from the real app. With a folder as its argument, it saves every
// view there instead, in both themes and both languages.
import { randomBytes } from 'node:crypto';
import { appendFileSync, mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { falseNils, FlakyProxy } from '../test/harvest/flaky-proxy.ts';
import { Job, keysOf } from '../test/harvest/job.ts';
import { numbered, Redis } from '../test/harvest/redis.ts';
import { HOUR, m3u, xmltv } from '../test/recorder/support/guides.ts';
import { DesktopApp } from '../test/support/desktop-app.ts';
import { Device } from '../test/support/device.ts';
import { Sandbox, until } from '../test/support/sandbox.ts';
import { Sshd } from '../test/support/sshd.ts';
import { VirtualDesktop } from '../test/support/virtual-desktop.ts';

const LOOKS = [
  ['light', 'en'],
  ['dark', 'en'],
  ['light', 'ja'],
  ['dark', 'ja'],
] as const;
const FOR_DOCS = [
  'activity-light-en',
  'activity-dark-en',
  'activity-light-ja',
  'setup-review-light-en',
  'history-versions-light-en',
  'recorder-light-en',
];
const SCALE = 2;

const everything = process.argv[2];
const output = resolve(everything ?? 'docs/images');
const sandbox = new Sandbox();
let app: DesktopApp;

async function shoot(view: string) {
  await app.page.mouse.move(0, 0);
  for (const [theme, language] of LOOKS) {
    const name = `${view}-${theme}-${language}`;
    if (!everything && !FOR_DOCS.includes(name)) continue;
    await app.setLook(theme, language);
    await until(async () => (await app.page.locator('.loading').count()) === 0);
    await app.page.screenshot({ path: join(output, `${name}.png`), animations: 'disabled' });
  }
  await app.setLook('light', 'en');
}

async function shootDialog(view: string, button: string) {
  await app.button(button).first().click();
  await shoot(view);
  await app.page.keyboard.press('Escape');
}

const choose = (name: string) => app.page.getByRole('radio', { name, exact: true }).check();
const shows = (words: string) => app.page.getByText(words).first().waitFor();

async function firstRun(device: Device, server: Sshd) {
  await shows('Welcome');
  await shoot('setup-server');
  await app.page.getByLabel('Server', { exact: true }).fill('homeserver');
  await app.button('Connect').click();
  await shows('Is this your server?');
  await shoot('setup-host-key');
  await app.button('Trust this server').click();
  await shows('Password');
  await shoot('setup-password');
  await app.button('Back').click();
  appendFileSync(join(device.userHome, '.ssh/config'), `IdentityFile ${server.identity}\n`);
  await app.button('Connect').click();
  await app.page.getByLabel('Name of this computer').fill(device.name);
  await app.page.getByLabel('Name of this computer').blur();
  await shoot('setup-review');
  await app.button('Start syncing').click();
  await shows('Up to date');
}

async function dailyUse(device: Device, other: Device) {
  for (const [who, name, size] of [
    [other, 'Projects/garden/plan.md', 2100],
    [device, 'Projects/garden/plan.md', 3400],
    [other, 'Projects/garden/plan.md', 4800],
    [other, 'Photos/2026/京都の紅葉.jpg', 900_000],
    [device, 'Documents/Budget 2027.ods', 48_000],
    [other, 'Documents/Tax return.pdf', 310_000],
  ] as const) {
    who.write(name, randomBytes(size));
    for (const each of [who, device, other]) await each.ok('sync');
  }
  await device.ok('config', 'set', 'sync.bandwidthKBps', '8000');
  writeFileSync(sandbox.path('video'), randomBytes(100_000_000));
  renameSync(sandbox.path('video'), device.path('Summer holiday.mp4'));
  await until(async () => (await device.engine.call('sync.status', {})).transfers.some(({ bytes }) => bytes > 35e6));
  await shoot('activity');
  await device.ok('config', 'set', 'sync.bandwidthKBps', '0');
  await device.ok('sync');
}

async function bookProgrammes(device: Device) {
  const titles = ['Evening News', 'Night Trains', 'うぽって!! #3', 'The Deep Sea', 'Kitchen Science', 'Night Sky'];
  const start = (Math.floor(Date.now() / HOUR) + 1) * HOUR;
  const shows = titles.map((title, index) => ({ title, start: start + index * HOUR, channel: `ch${index % 2}` }));
  writeFileSync(sandbox.path('guide.xml'), xmltv(shows, { ch0: 'Channel One', ch1: 'Channel Two' }));
  // Nothing is due while this runs, so the streams are never opened.
  writeFileSync(sandbox.path('streams.m3u'), m3u({ ch0: 'http://127.0.0.1:9/0', ch1: 'http://127.0.0.1:9/1' }));
  await device.ok('guide', 'add', sandbox.path('guide.xml'));
  await device.ok('guide', 'add', '--m3u', sandbox.path('streams.m3u'));
  for (const phrase of ['うぽって録画して', 'record deep sea', 'record night sky']) await device.ok('reserve', phrase);
}

async function shootTray(desktop: VirtualDesktop) {
  await app.closeWindow();
  await sleep(1500);
  desktop.run('xdotool', ['mousemove', '1884', '14', 'sleep', '0.3', 'click', '3', 'sleep', '1']);
  // The bare screen is black.
  const crop = ['-crop', '400x450+1520+0', '+repage', '-fill', '#c9d3de', '-draw', 'color 1,448 floodfill'];
  desktop.run('import', ['-window', 'root', sandbox.path('screen.png')]);
  desktop.run('convert', [sandbox.path('screen.png'), ...crop, '-strip', join(output, 'tray.png')]);
  desktop.run('xdotool', ['key', 'Escape']);
  await app.electron.evaluate(({ app: electron }) => electron.emit('activate'));
  await app.window();
}

async function recorderViews(device: Device) {
  await app.openTab('recorder');
  await app.page.getByLabel('What to record').fill('night');
  await shows('Night Trains');
  await shoot('recorder-matches');
  await choose('Guide');
  await shoot('recorder-guide');
  await app.page.getByText('Evening News').click();
  await shoot('recorder-programme');
  await app.page.keyboard.press('Escape');
  await device.ok('reserve', 'record every kitchen science');
  await choose('Rules');
  await shoot('recorder-rules');
}

async function harvestViews() {
  const [redis, pairs] = [await Redis.start(sandbox), numbered(20_000)];
  await redis.fill(pairs);
  const sometimes = falseNils(() => Math.random() < 0.3);
  const proxy = await FlakyProxy.start(sandbox, redis.port, sometimes);
  const job = new Job(sandbox, [...keysOf(pairs), 'missing']);
  await app.openTab('harvest');
  await app.prepareHarvest(proxy.url, job.keysFile, job.out);
  await shoot('harvest-start');
  await app.button('Start').click();
  await shows('Finished');
  await shoot('harvest-finished');
}

async function otherViews(device: Device, other: Device) {
  await device.ok('remove', device.path('Documents/Tax return.pdf'));
  await app.openTab('recorder');
  await shoot('recorder');
  await app.openTab('history');
  await shoot('history');
  await shootDialog('history-rewind', 'Rewind folder…');
  for (const name of ['Projects', 'garden', 'plan.md']) await app.button(name).click();
  await shoot('history-versions');
  if (!everything) return;
  await app.page.keyboard.press('Escape');
  await choose('Removed files');
  await shoot('history-removed');
  for (const id of await app.page.getByRole('tab').evaluateAll((tabs) => tabs.slice(3).map((tab) => tab.id.slice(4)))) {
    await app.openTab(id);
    await shoot(id);
  }
  for (const group of await app.page.getByRole('radio').all()) {
    await group.check();
    await shoot(`settings-${(await group.locator('..').innerText()).toLowerCase()}`);
  }
  await choose('Sync');
  await shootDialog('settings-doctor', 'Check…');
  await shootDialog('settings-folders', 'Choose…');
  await shootDialog('settings-ignores', 'Edit…');
  await shootDialog('settings-empty', 'Empty…');
  await recorderViews(device);
  await harvestViews();

  await device.ok('config', 'set', 'sync.deletions', 'mirror');
  await device.ok('pause');
  for (const who of [device, other]) who.write('Projects/garden/plan.md', who.name);
  await other.ok('sync');
  rmSync(device.path('Photos/2025'), { recursive: true });
  writeFileSync(Buffer.from(device.path('caf\xe9.txt'), 'latin1'), '');
  await device.ok('resume');
  await app.openTab('activity');
  await shows('Bring them back');
  await shoot('activity-attention');
}

try {
  mkdirSync(output, { recursive: true });
  const [server, desktop] = await Promise.all([
    new Sshd(sandbox).start(),
    new VirtualDesktop(sandbox).start('1920x1400'),
  ]);
  desktop.spawn(
    'trayer',
    '--edge top --align right --height 28 --padding 20 --transparent true --alpha 0 --tint 0x1b2130'.split(' '),
  );
  const [device, other] = [new Device(sandbox, 'laptop'), new Device(sandbox, 'desktop')];
  const alias = `Host homeserver\nHostName 127.0.0.1\nPort ${server.port}\n`;
  writeFileSync(join(sandbox.folder(device.name, '.ssh'), 'config'), alias);
  for (let index = 1; index <= 128; index++) other.write(`Photos/2025/IMG_${2000 + index}.jpg`, randomBytes(90_000));
  for (const name of ['Packing list.md', 'Recipes.md', 'Lease.pdf'])
    device.write(`Documents/${name}`, randomBytes(30_000));
  await other.init(server.initArgs());
  await other.ok('sync');

  app = await DesktopApp.launch(device, { desktop, args: [`--force-device-scale-factor=${SCALE}`] });
  await app.page.evaluate("syncbox.call('desktop.setPreferences', { notifications: 'none' })");
  await firstRun(device, server);
  await dailyUse(device, other);
  await bookProgrammes(device);
  await shootTray(desktop);
  await otherViews(device, other);
  console.log(`Saved in ${output}.`);
} finally {
  await sandbox.dispose();
}
