import { app, clipboard, nativeTheme, powerMonitor } from 'electron';
import { homedir, hostname } from 'node:os';
import { join } from 'node:path';
import type { Handlers } from '../../shared/control/method.ts';
import type { desktopMethods, DesktopState } from '../../shared/desktop.ts';
import { problemOf } from '../../shared/problem.ts';
import { chooseLanguage, type Language } from '../../shared/text.ts';
import { problemNotice, stillRunning } from '../../shared/texts/desktop.ts';
import { LogFile } from '../engine/log-file.ts';
import { ProblemLog } from '../engine/problem-log.ts';
import type { Home } from '../platform/home.ts';
import { setStartAtLogin, startsAtLogin } from './autostart.ts';
import { installCommand } from './command-line.ts';
import { EngineLink } from './engine-link.ts';
import { EngineMirror } from './engine-mirror.ts';
import { openFolder, pick, reveal } from './file-manager.ts';
import { Notifier } from './notifier.ts';
import { openPreferences } from './preferences.ts';
import { confirmQuit, keepAwake } from './recording-guard.ts';
import { playRecording } from './recording-player.ts';
import { recordingsAtRisk } from './recording-words.ts';
import { AppTray } from './tray.ts';
import type { TrayActions, TrayView } from './tray-menu.ts';
import { AppWindow } from './window.ts';

/** Ties the engine to the tray, the notifications and the window. */
export class DesktopApp {
  readonly window: AppWindow;
  private readonly store = openPreferences();
  private readonly engine: EngineLink;
  private readonly mirror: EngineMirror;
  private readonly notifier: Notifier;
  private readonly problemLog: ProblemLog;
  private readonly tray: AppTray;
  private languageSetting = this.store.get('language');
  private quitting = false;

  constructor(private readonly home: Home) {
    nativeTheme.themeSource = this.store.get('theme');
    this.problemLog = new ProblemLog(new LogFile(home, (line) => this.window.send('log', line)));
    this.engine = new EngineLink({
      home,
      onStarted: (pid) => this.store.set('enginePid', pid),
      onState: () => this.engineChanged(),
      onCannotStart: (problem) => this.problemLog.add('engine', problem),
      onTrouble: (problem) => this.notifier.notify(problemNotice(problem)),
    });
    this.mirror = new EngineMirror(this.engine, () => this.mirrorChanged());
    const onFailure = (error: unknown): void => this.problemLog.add('engine', problemOf(error));
    this.window = new AppWindow({ engine: this.engine, handlers: this.handlers, onFailure }, this.store, () =>
      this.explainClose(),
    );
    this.notifier = new Notifier({
      circumstances: () => ({
        language: this.language,
        level: this.store.get('notifications'),
        windowInUse: Boolean(this.window.current?.isFocused()),
      }),
      follow: (target) => ('file' in target ? reveal(target.file) : this.window.show(target.tab)),
    });
    this.tray = new AppTray(() => this.trayView, this.trayActions);
    this.engine.on('notice', (notice) => this.notifier.notify(notice));
    powerMonitor.on('resume', () => void this.engine.call('engine.wake', {}).catch(() => {}));
    app.on('before-quit', () => (this.quitting = true));
    void this.engine.run();
  }

  /** Quits at the user's wish. An engine started elsewhere goes on recording, so that needs no warning. */
  async requestQuit(): Promise<void> {
    const atRisk = recordingsAtRisk(this.mirror.current.recorder, Date.now());
    const warn = atRisk.length > 0 && (await this.engine.hasPid(this.store.get('enginePid')));
    if (!warn || (await confirmQuit(atRisk, this.language))) app.quit();
  }

  async close(): Promise<void> {
    await this.engine.close(this.store.get('enginePid'));
  }

  private get language(): Language {
    return chooseLanguage(this.languageSetting, app.getPreferredSystemLanguages()[0] ?? app.getLocale());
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

  private get trayView(): TrayView {
    const muted = this.notifier.muted;
    return { ...this.mirror.current, language: this.language, phase: this.engine.state.phase, muted };
  }

  private engineChanged(): void {
    this.mirror.reset();
    this.window.send('desktop.state', this.state);
  }

  private mirrorChanged(): void {
    this.tray.update();
    const { recorder, settings } = this.mirror.current;
    keepAwake(Boolean(settings?.['recorder.keepAwake'] && recorder?.recording.length));
    const language = settings?.language;
    if (!language || language === this.languageSetting) return;
    this.languageSetting = language;
    this.window.send('desktop.state', this.state);
    this.store.set('language', language);
  }

  /** Some desktops have no tray, and there the app would seem to be gone. */
  private explainClose(): void {
    if (this.quitting || this.store.get('closeExplained')) return;
    this.store.set('closeExplained', true);
    this.notifier.notify(stillRunning());
  }

  /** A menu has nowhere to show a failure but a notification. */
  private report(work: Promise<unknown>): void {
    work.catch((error: unknown) => this.notifier.notify(problemNotice(problemOf(error))));
  }

  private readonly trayActions: TrayActions = {
    showWindow: (tab) => this.window.show(tab),
    reveal: (path) => reveal(join(this.mirror.current.sync?.folder ?? homedir(), path)),
    openFolder: () => openFolder(this.mirror.current.sync?.folder ?? homedir()),
    syncNow: () => this.report(this.engine.call('sync.now', {})),
    setPaused: (paused) => this.report(this.engine.call(paused ? 'sync.pause' : 'sync.resume', {})),
    answerDeletions: (answer, upTo) => this.report(this.engine.call('sync.deletions', { answer, upTo })),
    setMuted: (muted) => {
      this.notifier.muted = muted;
      this.tray.update();
    },
    startEngine: () => this.engine.startNow(),
    quit: () => void this.requestQuit(),
  };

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
    'desktop.playRecording': ({ id }) => playRecording(this.engine, id),
    'desktop.copy': ({ text }) => clipboard.writeText(text),
    'desktop.startEngine': () => this.engine.startNow(),
    'desktop.installCommand': () => ({ path: installCommand() }),
    'desktop.quit': () => this.requestQuit(),
  };
}
