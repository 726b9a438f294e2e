import { execFileSync } from 'node:child_process';
import { appendFileSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { findElectron } from '../scripts/setup/find-electron.js';
import { DesktopApp, noDesktop, PROJECT } from '../test/support/desktop-app.ts';
import { Device } from '../test/support/device.ts';
import { Sandbox, until } from '../test/support/sandbox.ts';
import { Sshd } from '../test/support/sshd.ts';
import { VirtualDesktop } from '../test/support/virtual-desktop.ts';

const FILES = 10_000;
const LOG_LINES = 100_000;
const OPENINGS = 7;
/** After a first sync, polls of the server still see every file as new, and V8 compacts its heaps. */
const SETTLE_SECONDS = 150;
const IDLE_SECONDS = 120;
const TICKS_PER_SECOND = 100;

const at = (values: number[], share: number) =>
  values.toSorted((a, b) => a - b)[Math.floor((values.length - 1) * share)]!;
const ms = (value: number) => `${Math.round(value)} ms`;
const report = (what: string, figure: string) => console.log(`${what.padEnd(52)} ${figure}`);

/** The gaps between the page's frames while `work` runs. At 60 frames a second they are 17 ms. */
async function frameGaps(app: DesktopApp, work: () => Promise<unknown>, eachFrame = '') {
  await app.page.evaluate(`{
    const gaps = (window.gaps = []);
    let last = performance.now();
    requestAnimationFrame(function frame() {
      gaps.push(-last + (last = performance.now()));
      ${eachFrame};
      if (window.gaps === gaps) requestAnimationFrame(frame);
    });
  }`);
  await work();
  const gaps = await app.page.evaluate<number[]>('[gaps, (window.gaps = undefined)][0]');
  return `median ${ms(at(gaps, 0.5))}, p99 ${ms(at(gaps, 0.99))}, worst ${ms(at(gaps, 1))}`;
}

async function firstSync(app: DesktopApp, device: Device) {
  await app.page.getByText('Paused').first().waitFor();
  const began = performance.now();
  const gaps = await frameGaps(app, async () => {
    await device.engine.call('sync.resume', {});
    await device.engine.call('sync.now', {});
  });
  report(`Frames during a first sync of ${FILES} files`, `${gaps} (${ms(performance.now() - began)} in all)`);
}

/** From the request to the first frame that shows the engine's status. */
async function openWindow(app: DesktopApp) {
  const times: number[] = [];
  for (let round = 0; round < OPENINGS; round++) {
    await app.closeWindow();
    await sleep(500);
    times.push(
      await app.electron.evaluate(async ({ app: electron, BrowserWindow }) => {
        const began = performance.now();
        electron.emit('activate');
        await BrowserWindow.getAllWindows()[0]!.webContents.executeJavaScript(`new Promise(function look(done) {
          requestAnimationFrame(() => (document.querySelector('.row') ? setTimeout(done) : look(done)));
        })`);
        return performance.now() - began;
      }),
    );
    await app.window();
  }
  report('Window opens, with status and recent files', `median ${ms(at(times, 0.5))}, worst ${ms(at(times, 1))}`);
}

async function longLog(app: DesktopApp, device: Device) {
  const line = (index: number) => ({
    time: new Date().toISOString(),
    level: 'info',
    feature: 'sync',
    message: `Sent photos/${index}.jpg`,
  });
  const lines = Array.from({ length: LOG_LINES }, (_, index) => `${JSON.stringify(line(index))}\n`);
  appendFileSync(join(device.home, 'device', 'log.jsonl'), lines.join(''));
  const shows = (words: string) => until(async () => (await app.text()).includes(words), { every: 10, what: words });
  let began = performance.now();
  await app.openTab('logs');
  await shows(`photos/${LOG_LINES - 1}.jpg`);
  const newest = performance.now() - began;
  await shows('100,000 lines');
  report(`Log of ${LOG_LINES} lines opens`, `newest ${ms(newest)}, all ${ms(performance.now() - began)}`);
  const scroll = "document.querySelector('.virtual-list').scrollTop -= 300";
  report('Frames while scrolling it', await frameGaps(app, () => sleep(3000), scroll));
  began = performance.now();
  await app.page.getByLabel('Search the log').fill('photos/4242.');
  await shows('1 line');
  report('Searching it', ms(performance.now() - began));
}

function processTree(root: number): number[] {
  const rows = execFileSync('ps', ['-e', '-o', 'pid=,ppid='], { encoding: 'utf8' }).trim().split('\n');
  const pairs = rows.map((row) => row.trim().split(/\s+/).map(Number));
  const below = (pid: number): number[] => [
    pid,
    ...pairs.flatMap(([child, parent]) => (parent === pid ? below(child!) : [])),
  ];
  return below(root);
}

/** Without Playwright, whose debugger would be counted. The window is opened and closed first, as it is in real use. */
async function idle(device: Device, desktop: VirtualDesktop) {
  const env = { ...device.env, ...desktop.env, TMPDIR: device.sandbox.root };
  const child = device.sandbox.spawn(findElectron()!, [PROJECT, '--no-sandbox'], { env });
  const window = await until(() => desktop.run('xdotool', ['search', '--onlyvisible', '--name', '^SYNCBOX$']).trim());
  await until(async () => (await device.json('status')).state === 'idle');
  desktop.run('xdotool', ['windowfocus', '--sync', window, 'key', 'ctrl+w']);
  const isRenderer = (pid: number) => readFileSync(`/proc/${pid}/cmdline`, 'utf8').includes('--type=renderer');
  await until(() => !processTree(child.pid!).some(isRenderer), { what: 'the window to close' });
  await sleep(SETTLE_SECONDS * 1000);

  const pids = processTree(child.pid!);
  const sum = (file: string, read: (content: string) => number) =>
    pids.reduce((total, pid) => total + read(readFileSync(`/proc/${pid}/${file}`, 'utf8')), 0);
  const ticks = () =>
    sum('stat', (stat) =>
      stat
        .split(') ')[1]!
        .split(' ')
        .slice(11, 15)
        .reduce((a, b) => a + Number(b), 0),
    );
  const before = ticks();
  await sleep(IDLE_SECONDS * 1000);
  const cpu = ((ticks() - before) / TICKS_PER_SECOND / IDLE_SECONDS) * 100;
  const megabytes = sum('smaps_rollup', (rollup) => Number(/^Pss:\s+(\d+)/m.exec(rollup)?.[1] ?? 0)) / 1024;
  report(
    `Idle with the window closed, ${pids.length} processes`,
    `${Math.round(megabytes)} MB (PSS), ${cpu.toFixed(2)}% of a core`,
  );
}

/** `npm run bench -- desktop [window|idle]` */
export default async function benchDesktop([part]: string[]) {
  if (noDesktop) return;
  const sandbox = new Sandbox();
  try {
    const [server, desktop] = await Promise.all([new Sshd(sandbox).start(), new VirtualDesktop(sandbox).start()]);
    const device = new Device(sandbox);
    for (let index = 0; index < FILES; index++) {
      mkdirSync(device.path(`folder ${index % 100}`), { recursive: true });
      writeFileSync(device.path(`folder ${index % 100}/file ${index}.txt`), String(index).repeat(1000));
    }
    await device.init(server.initArgs());
    if (part !== 'idle') {
      await device.ok('pause');
      const app = await DesktopApp.launch(device, { desktop });
      await firstSync(app, device);
      await openWindow(app);
      await longLog(app, device);
      await app.electron.close();
    }
    if (part === 'idle') await device.ok('sync');
    if (part !== 'window') await idle(device, desktop);
  } finally {
    await sandbox.dispose();
  }
}
