import { app } from 'electron';
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import type { Home } from '../platform/home.ts';
import { autostartEntry, autostartFile, HIDDEN_FLAG } from './autostart-entry.ts';

const onMac = process.platform === 'darwin';

export function startedAtLogin(): boolean {
  return process.argv.includes(HIDDEN_FLAG) || (onMac && app.getLoginItemSettings().wasOpenedAtLogin);
}

/** Read from the system each time, as the desktop's own settings can switch it too. */
export function startsAtLogin(): boolean {
  if (onMac) return app.getLoginItemSettings().openAtLogin;
  const file = autostartFile();
  return existsSync(file) && !/^(Hidden=true|X-GNOME-Autostart-enabled=false)/m.test(readFileSync(file, 'utf8'));
}

export function setStartAtLogin(on: boolean, home: Home): void {
  if (onMac) return app.setLoginItemSettings({ openAtLogin: on });
  const file = autostartFile();
  if (!on) return rmSync(file, { force: true });
  // An AppImage is mounted somewhere else at each start.
  const program = app.isPackaged ? [process.env.APPIMAGE ?? process.execPath] : [process.execPath, app.getAppPath()];
  const flags = app.commandLine.hasSwitch('no-sandbox') ? ['--no-sandbox'] : [];
  const environment = process.env.SYNCBOX_HOME ? ['env', `SYNCBOX_HOME=${home.root}`] : [];
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, autostartEntry([...environment, ...program, ...flags]));
}
