import { app, Menu } from 'electron';
import { join } from 'node:path';
import { openHome } from '../platform/home.ts';
import { startedAtLogin } from './autostart.ts';
import { HIDDEN_FLAG } from './autostart-entry.ts';
import { CLI_FLAG, runCommandLine } from './command-line.ts';
import { DesktopApp } from './desktop-app.ts';
import { registerPageScheme, servePage } from './page.ts';

if (process.argv.includes(CLI_FLAG)) process.exit(runCommandLine());

const home = openHome();
// The single-instance lock lives here too, so there is one app for each SYNCBOX_HOME.
app.setPath('userData', join(home.device, 'desktop'));

/** macOS needs a menu for its editing keys. */
function macMenu(quit: () => void): Menu {
  const quitItem = { label: 'Quit SYNCBOX', accelerator: 'Cmd+Q', click: quit };
  return Menu.buildFromTemplate([
    { label: app.name, submenu: [{ role: 'about' }, { role: 'hide' }, { role: 'close' }, quitItem] },
    { role: 'editMenu' },
    { role: 'windowMenu' },
  ]);
}

function start(): void {
  servePage();
  const desktop = new DesktopApp(home);
  if (process.platform === 'darwin') Menu.setApplicationMenu(macMenu(() => void desktop.requestQuit()));
  app.on('second-instance', (_event, args) => args.includes(HIDDEN_FLAG) || desktop.window.show());
  app.on('activate', () => desktop.window.show());
  app.on('window-all-closed', () => {});
  app.once('will-quit', (event) => {
    event.preventDefault();
    void desktop.close().finally(() => app.exit());
  });
  if (startedAtLogin()) app.dock?.hide();
  else desktop.window.show();
}

if (app.requestSingleInstanceLock()) {
  // The window is text and a few shapes: a graphics driver would cost memory and gain nothing.
  app.disableHardwareAcceleration();
  Menu.setApplicationMenu(null);
  registerPageScheme();
  void app.whenReady().then(start);
} else {
  app.exit();
}
