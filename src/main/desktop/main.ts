import { app, Menu } from 'electron';
import { join } from 'node:path';
import { openHome } from '../platform/home.ts';
import { startedAtLogin } from './autostart.ts';
import { DesktopApp } from './desktop-app.ts';
import { registerPageScheme, servePage } from './page.ts';

const home = openHome();
// The single-instance lock lives here too, so there is one app for each SYNCBOX_HOME.
app.setPath('userData', join(home.device, 'desktop'));

function start(): void {
  servePage();
  const desktop = new DesktopApp(home);
  app.on('second-instance', () => desktop.window.show());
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
  // macOS needs the menu for its editing keys.
  const menu = [{ role: 'appMenu' }, { role: 'editMenu' }, { role: 'windowMenu' }] as const;
  Menu.setApplicationMenu(process.platform === 'darwin' ? Menu.buildFromTemplate([...menu]) : null);
  registerPageScheme();
  void app.whenReady().then(start);
} else {
  app.exit();
}
