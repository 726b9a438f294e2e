import { app, BrowserWindow, nativeTheme } from 'electron';
import { fileURLToPath } from 'node:url';
import { iconFile } from './icons.ts';
import { type SendEvent, serveWindow, type WindowServices } from './ipc.ts';
import { PAGE_URL } from './page.ts';
import type { PreferenceStore } from './preferences.ts';

/** The app's one window. It exists only while it is open, as its renderer holds about 100 MB. */
export class AppWindow {
  current?: BrowserWindow;
  send: SendEvent = () => {};

  constructor(
    private readonly services: WindowServices,
    private readonly store: PreferenceStore,
    private readonly onClosed: () => void,
  ) {}

  show(tab?: string): void {
    if (!this.current) return this.create(tab);
    if (tab) this.send('desktop.showTab', tab);
    if (this.current.isMinimized()) this.current.restore();
    this.current.show();
    this.current.focus();
  }

  private create(tab = ''): void {
    const window = new BrowserWindow({
      ...this.store.get('windowSize'),
      minWidth: 680,
      minHeight: 460,
      title: 'SYNCBOX',
      icon: iconFile('app'),
      backgroundColor: nativeTheme.shouldUseDarkColors ? '#17191d' : '#f7f8fa',
      webPreferences: {
        preload: fileURLToPath(new URL('preload.cjs', import.meta.url)),
        sandbox: true,
        contextIsolation: true,
        nodeIntegration: false,
        spellcheck: false,
      },
    });
    this.current = window;
    this.send = serveWindow(window.webContents, this.services);
    window.webContents.on('will-navigate', (event) => event.preventDefault());
    window.webContents.setWindowOpenHandler(() => ({ action: 'deny' }));
    window.webContents.on('console-message', ({ level, message }) => {
      if (level === 'error') this.services.onFailure(message);
    });
    window.webContents.on('render-process-gone', () => window.destroy());
    window.webContents.on('before-input-event', (_event, { type, control, key }) => {
      if (type === 'keyDown' && control && key === 'w' && process.platform !== 'darwin') window.close();
    });
    window.on('close', () => {
      const { width, height } = window.getNormalBounds();
      this.store.set('windowSize', { width, height });
    });
    window.on('closed', () => {
      this.current = undefined;
      this.send = () => {};
      app.dock?.hide();
      this.onClosed();
    });
    void app.dock?.show();
    // Loading fails only when the window is closed first.
    window.loadURL(`${PAGE_URL}#${tab}`).catch(() => {});
  }
}
