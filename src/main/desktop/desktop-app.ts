import { app, clipboard, nativeTheme } from 'electron';
import { homedir, hostname } from 'node:os';
import type { Handlers } from '../../shared/control/method.ts';
import type { desktopMethods, DesktopState } from '../../shared/desktop.ts';
import type { Settings } from '../../shared/settings/index.ts';
import { chooseLanguage, type Language } from '../../shared/text.ts';
import { bundledFile } from '../platform/bundled.ts';
import type { Home } from '../platform/home.ts';
import { setStartAtLogin, startsAtLogin } from './autostart.ts';
import { installCommand } from './command-link.ts';
import { EngineLink } from './engine-link.ts';
import { openFolder, pick, reveal } from './file-manager.ts';
import { openPreferences } from './preferences.ts';
import { AppWindow } from './window.ts';

/** The engine reads users' .asar files as files, so its own code lies outside the app's archive. */
const CLI = bundledFile('cli').replace('/app.asar/', '/app.asar.unpacked/');

/** Ties the engine to the tray, the notifications and the window. */
export class DesktopApp {
  readonly window: AppWindow;
  private readonly store = openPreferences();
  private readonly engine: EngineLink;

  constructor(private readonly home: Home) {
    nativeTheme.themeSource = this.store.get('theme');
    this.engine = new EngineLink({
      home,
      cli: CLI,
      onStarted: (pid) => this.store.set('enginePid', pid),
      onState: () => this.engineChanged(),
    });
    this.window = new AppWindow({ engine: this.engine, handlers: this.handlers }, this.store, () => {});
    this.engine.on('settings', (settings) => this.adopt(settings));
    void this.engine.run();
  }

  async close(): Promise<void> {
    await this.engine.close(this.store.get('enginePid'));
  }

  private get language(): Language {
    return chooseLanguage(this.store.get('language'), app.getPreferredSystemLanguages()[0] ?? app.getLocale());
  }

  private get state(): DesktopState {
    const { notifications, theme } = this.store.store;
    return {
      language: this.language,
      engine: this.engine.state,
      preferences: { notifications, theme, startAtLogin: startsAtLogin() },
      version: app.getVersion(),
      userHome: homedir(),
      computerName: hostname().split('.')[0]!,
    };
  }

  private engineChanged(): void {
    this.window.send('desktop.state', this.state);
    this.engine.call('settings.get', {}).then(
      (settings) => this.adopt(settings),
      () => {},
    );
  }

  private adopt({ language }: Settings): void {
    if (language === this.store.get('language')) return;
    this.store.set('language', language);
    this.window.send('desktop.state', this.state);
  }

  private readonly handlers: Handlers<typeof desktopMethods> = {
    'desktop.state': () => this.state,
    'desktop.setPreferences': ({ startAtLogin, ...stored }) => {
      if (startAtLogin !== undefined) setStartAtLogin(startAtLogin, this.home);
      this.store.set({ ...this.store.store, ...stored });
      nativeTheme.themeSource = this.store.get('theme');
      this.window.send('desktop.state', this.state);
    },
    'desktop.pick': ({ kind, near }) => pick(this.window.current!, kind, near),
    'desktop.reveal': ({ path }) => reveal(path),
    'desktop.openFolder': ({ path }) => openFolder(path),
    'desktop.copy': ({ text }) => clipboard.writeText(text),
    'desktop.startEngine': () => this.engine.startNow(),
    'desktop.installCommand': () => ({ path: installCommand(CLI) }),
    'desktop.quit': () => app.quit(),
  };
}
