// `npm run icons` draws assets/icons from assets/icon.svg and the tray shapes below.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { _electron } from 'playwright-core';
import { Sandbox } from '../test/support/sandbox.ts';
import { VirtualDesktop } from '../test/support/virtual-desktop.ts';
import { findElectron } from './setup/find-electron.js';

const TEAL = '#17a896';
const GREY = '#8b94a3';

type Look = { box: string; hollow?: boolean; badge?: string; mark?: string };
type Picture = [file: string, svg: string, size: number];

/** Each state has a shape of its own, as macOS draws them all in one colour. */
const STATES: Record<string, Look> = {
  idle: { box: TEAL },
  syncing: { box: TEAL, badge: '#2f80ed', mark: 'M21.2 27.5v-8l-1.9 2M25.8 19.5v8l1.9-2' },
  paused: { box: GREY, badge: '#6b7484', mark: 'M21.3 20.3v6.4M25.7 20.3v6.4' },
  offline: { box: GREY, hollow: true },
  attention: { box: TEAL, badge: '#e5484d', mark: 'M23.5 19v5M23.5 27.8v.1' },
  recording: { box: TEAL, badge: '#e5484d', mark: 'M23.5 19.5a4 4 0 1 0 .01 0' },
};

function trayIcon({ box, hollow, badge, mark }: Look, template: boolean) {
  const faces = hollow
    ? '<path fill="none" stroke-width="2.4" stroke-linecap="round" d="M16 2.5 28 9v14l-12 6.5L4 23V9zM3 29 29 3"/>'
    : `<path d="M16 2 26.5 7.8 16 13.6 5.5 7.8z"/>
       <path opacity=".85" d="M3.5 11.4 14 17.2V29.5L3.5 23.7z"/>
       <path opacity=".65" d="M28.5 11.4 18 17.2V29.5l10.5-5.8z"/>`;
  const disc = (radius: number, fill?: string) => `<circle cx="23.5" cy="23.5" r="${radius}" fill="${fill}"/>`;
  const stroke = (colour: string) =>
    `<path d="${mark}" fill="none" stroke="${colour}" stroke-width="2.2" stroke-linecap="round"/>`;
  const all = '<rect width="32" height="32" fill="#fff"/>';
  const ink = template ? '#000' : box;
  const corner = template ? `<g mask="url(#mark)">${disc(8.5, '#000')}</g>` : disc(8.5, badge) + stroke('#fff');
  return `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 32 32" stroke-linejoin="round">
    <mask id="gap">${all}${badge ? disc(10.2, '#000') : ''}</mask><mask id="mark">${all}${stroke('#000')}</mask>
    <g mask="url(#gap)" fill="${ink}" stroke="${ink}" stroke-width="1.6">${faces}</g>${badge ? corner : ''}</svg>`;
}

const appIcon = readFileSync('assets/icon.svg', 'utf8');
const pictures: Picture[] = [
  ['assets/icons/app.png', appIcon, 128],
  ['assets/package/icon.png', appIcon, 1024],
  ...[32, 48, 64, 128, 256, 512].map((size): Picture => [`assets/package/linux/${size}x${size}.png`, appIcon, size]),
  ...Object.entries(STATES).flatMap(([name, state]): Picture[] => [
    [`assets/icons/${name}.png`, trayIcon(state, false), 48],
    [`assets/icons/${name}Template.png`, trayIcon(state, true), 16],
    [`assets/icons/${name}Template@2x.png`, trayIcon(state, true), 32],
  ]),
];

const sandbox = new Sandbox();
try {
  const desktop = await new VirtualDesktop(sandbox).start();
  const main = sandbox.path('main.cjs');
  writeFileSync(
    main,
    "const e = require('electron'); e.app.on('ready', () => new e.BrowserWindow().loadURL('about:blank'))",
  );
  const env = { ...desktop.env, HOME: sandbox.root };
  const electron = await _electron.launch({ executablePath: findElectron(), args: [main, '--disable-gpu'], env });
  sandbox.defer(() => electron.close());
  const page = await electron.firstWindow();
  for (const [file, svg, size] of pictures) {
    const png = await page.evaluate(
      async ({ svg, size }) => {
        const image = Object.assign(new Image(), { src: `data:image/svg+xml,${encodeURIComponent(svg)}` });
        await image.decode();
        const canvas = Object.assign(document.createElement('canvas'), { width: size, height: size });
        canvas.getContext('2d')!.drawImage(image, 0, 0, size, size);
        return canvas.toDataURL().split(',')[1];
      },
      { svg, size },
    );
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, png, 'base64');
  }
} finally {
  await sandbox.dispose();
}
