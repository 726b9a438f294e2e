import { existsSync, statSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { formatBytes } from '../src/shared/text.ts';
import { writeBigGuide } from '../test/recorder/support/big-guide.ts';
import { broadcast, serve, testClip } from '../test/recorder/support/broadcast.ts';
import { inSeconds, m3u, xmltv } from '../test/recorder/support/guides.ts';
import { event, mockMirakurun, service } from '../test/recorder/support/mirakurun.ts';
import { REAL_GUIDES, titleMisses } from '../test/recorder/support/title-rate.ts';
import { DesktopApp, noDesktop } from '../test/support/desktop-app.ts';
import { Device } from '../test/support/device.ts';
import { Sandbox, until } from '../test/support/sandbox.ts';

// npm run bench -- recorder [guide|start|sync|window|titles] [PROGRAMMES]

async function timed(work: () => Promise<unknown>) {
  const began = performance.now();
  await work();
  return performance.now() - began;
}

async function timeEach<T>(items: T[], work: (item: T) => Promise<unknown>) {
  const times = [];
  for (const item of items) times.push(await timed(() => work(item)));
  return times;
}

function report(what: string, times: number[]) {
  const sorted = times.toSorted((a, b) => a - b);
  const at = (share: number) => sorted[Math.floor((sorted.length - 1) * share)].toFixed(1);
  console.log(`${what}: median ${at(0.5)} ms, 95% ${at(0.95)} ms, worst ${at(1)} ms (${times.length} runs)`);
}

async function startDevice(sandbox: Sandbox, name: string) {
  const device = new Device(sandbox, name);
  await device.ok('config', 'set', 'recorder.keepAwake', 'false');
  await device.start();
  return device;
}

/** From the commonest word, which most programmes hold, to the rarest; then pairs, single characters and a miss. */
function phrasesFrom(words: string[], language: 'en' | 'ja') {
  const single = Array.from({ length: 60 }, (_, step) => words[Math.floor(words.length ** (step / 60)) - 1]);
  const pairs = single.slice(0, 20).map((word, index) => `${word} ${single[index + 7]}`);
  const subjects = [...single, ...pairs, ...single.slice(-10).map((word) => word[0]), 'zzqx'];
  return subjects.map((subject) => (language === 'ja' ? `${subject}録画して` : `record ${subject}`));
}

async function guide(sandbox: Sandbox, count: number) {
  for (const language of ['ja', 'en'] as const) {
    const device = await startDevice(sandbox, language);
    const location = sandbox.path(`${language}.xml`);
    const phrases = phrasesFrom(writeBigGuide(location, count, language), language);
    const took = await timed(() => device.ok('guide', 'add', location));
    const memory = /and ([\d.]+ \w+)\./.exec(await device.ok('log'))![1];
    const size = formatBytes(statSync(location).size);
    console.log(
      `\n${count} programmes (${language}, ${size}): guide add ${(took / 1000).toFixed(2)} s, loader's peak ${memory}`,
    );
    const { engine } = device;
    report(
      'search, best 20',
      await timeEach(phrases, (phrase) => engine.call('recorder.search', { phrase, limit: 20 })),
    );
    report('reserve', await timeEach(phrases.slice(0, 30), (phrase) => engine.call('recorder.reserve', { phrase })));
    const few = phrases.slice(30, 37);
    report('CLI guide search', await timeEach(few, (phrase) => device.ok('guide', 'search', phrase)));
    report('CLI reserve', await timeEach(few, (phrase) => device.ok('reserve', phrase)));
    await device.stop();
    report('CLI reserve, no engine', await timeEach(few, (phrase) => device.ok('reserve', phrase)));
  }
}

/** From the time that a recording is due until its request reaches the stream's server. */
async function start(sandbox: Sandbox) {
  await testClip();
  const device = await startDevice(sandbox, 'start');
  const { engine } = device;
  await engine.call('settings.set', { key: 'recorder.marginSeconds', value: 0 });
  const times = Array.from({ length: 10 }, (_, index) => inSeconds(6) + index * 3000);
  const [streamTimes, tunerTimes] = [times.slice(0, 5), times.slice(5)];
  const asked: number[] = [];
  const stream = await serve(sandbox, (_request, response) => (asked.push(Date.now()), broadcast(response)));
  const programs = tunerTimes.map((startAt, index) => event(1, index, { name: 'show', startAt, duration: 1000 }));
  const tuner = await mockMirakurun(sandbox, { services: [service(1)], programs });
  writeFileSync(
    sandbox.path('start.xml'),
    xmltv(streamTimes.map((start) => ({ title: 'show', start, stop: start + 1000 }))),
  );
  writeFileSync(sandbox.path('start.m3u'), m3u({ one: stream }));
  await engine.call('recorder.addSource', { kind: 'xmltv', location: sandbox.path('start.xml') });
  await engine.call('recorder.addSource', { kind: 'm3u', location: sandbox.path('start.m3u') });
  await engine.call('recorder.addSource', { kind: 'mirakurun', location: tuner.url });
  await engine.call('recorder.reserve', { phrase: 'record every show' });
  await until(() => tuner.streams.length === tunerTimes.length, { timeout: 60_000, every: 500 });
  console.log();
  report(
    "start: tuner server's stream requested",
    tuner.streams.map(({ at }, index) => at - tunerTimes[index]),
  );
  report(
    "start: ffmpeg's stream requested",
    asked.map((time, index) => time - streamTimes[index]),
  );
  await device.stop();
}

async function sync(sandbox: Sandbox, count: number) {
  const devices = [new Device(sandbox, 'A'), new Device(sandbox, 'B')];
  for (const device of devices) await device.init(sandbox.folder('server', 'SYNCBOX')).then(() => device.start());
  const [a, b] = devices;
  const location = sandbox.path('sync.xml');
  writeBigGuide(location, count, 'ja');
  let files = 0;
  const saveWhile = async (going: () => boolean) => {
    const times = [];
    for (; going(); await sleep(200)) {
      const name = `${files++}.txt`;
      times.push(await timed(() => (a.write(name, name), until(() => b.read(name) === name, { every: 2 }))));
    }
    return times;
  };
  await saveWhile(() => files < 2);
  console.log();
  report('a save reaches the other device, at rest', await saveWhile(() => files < 17));
  let loading = true;
  const load = a.engine.call('recorder.addSource', { kind: 'xmltv', location }).finally(() => (loading = false));
  report('the same while the guide loads', await saveWhile(() => loading));
  await load;
  for (const device of devices) await device.stop();
}

async function window(sandbox: Sandbox, count: number) {
  if (noDesktop) return;
  const device = await startDevice(sandbox, 'window');
  const words = writeBigGuide(sandbox.path('window.xml'), count, 'ja', 2);
  await device.ok('guide', 'add', sandbox.path('window.xml'));
  const { page } = await DesktopApp.launch(device, { tab: 'recorder' });
  /** Runs `action` in the page, and times it until the first frame in which `selector`'s text has changed. */
  const inPage = (action: string, selector: string) =>
    page.evaluate<number>(`new Promise((done) => {
      const $ = (query) => document.querySelector(query);
      const shown = () => $('${selector}')?.textContent;
      const [before, began] = [shown(), performance.now()];
      ${action};
      const look = () => (shown() && shown() !== before ? done(performance.now() - began) : requestAnimationFrame(look));
      requestAnimationFrame(look);
    })`);
  const [typed, booked, paged] = [[], [], []] as number[][];
  await page.getByLabel('What to record').waitFor();
  for (const word of words.slice(10, 30)) {
    const type = `$('.phrase-box input').value = '${word}録画して'; $('.phrase-box input').dispatchEvent(new Event('input'))`;
    typed.push(await inPage(type, '.section ul'));
    booked.push(await inPage(`$('.phrase-box').requestSubmit()`, '.note'));
    await sleep(50);
  }
  await page.getByRole('radio', { name: 'Guide' }).click();
  await page.locator('.guide-cell').first().waitFor();
  for (let step = 0; step < 10; step++)
    paged.push(await inPage(`$('[aria-label=Later]').click()`, '.guide-row[role=group]'));
  console.log();
  report('window: typing to matches', typed);
  report('window: Enter to answer', booked);
  report('window: next page of the grid', paged);
}

/** Real guides are not ours to ship, so this runs only where there are some. Nothing is booked. */
async function titles(sandbox: Sandbox) {
  const samples = process.env.SYNCBOX_GUIDE_SAMPLES ?? resolve(import.meta.dirname, '../../shared/guides');
  if (!existsSync(samples)) return;
  console.log();
  for (const [name, time] of Object.entries(REAL_GUIDES)) {
    const device = new Device(sandbox, name);
    await device.ok('guide', 'add', resolve(samples, 'xmltv', name));
    device.env.NODE_OPTIONS = `--import=data:text/javascript,Date.now=()=>${Date.parse(time)}`;
    await device.ok('config', 'set', 'recorder.keepAwake', 'false');
    await device.start();
    const { titles: count, once, every, variants } = await titleMisses(device.engine);
    console.log(
      `${name}: ${count} titles; "record" wrong for ${once.length}; "every" books another show for ${every.length}, ` +
        `and the same show under a longer title for ${variants.length}`,
    );
    for (const miss of [...once, ...every]) console.log(`  ${miss}`);
    await device.stop();
  }
}

export default async function bench([only, count = '200000']: string[]) {
  const parts = Object.entries({ guide, start, sync, window, titles }).filter(([name]) => !only || name === only);
  if (parts.length === 0) throw new Error('Choose from guide, start, sync, window and titles.');
  for (const [, part] of parts) {
    const sandbox = new Sandbox();
    await part(sandbox, Number(count)).finally(() => sandbox.dispose());
  }
}
