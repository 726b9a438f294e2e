import { Menu, Tray } from 'electron';
import { iconFile } from './icons.ts';
import { type TrayActions, type TrayIcon, trayIcon, trayMenu, trayStatus, type TrayView } from './tray-menu.ts';

/** The tray is redrawn at most this often, so a sync that is over at once never makes it flicker. */
const REDRAW_MS = 400;
/** Ages and countdowns change by themselves. */
const TICK_MS = { offline: 5000, otherwise: 60_000 };

const picture = (icon: TrayIcon): string => iconFile(process.platform === 'darwin' ? `${icon}Template` : icon);

/** Only draws; tray-menu.ts decides what. */
export class AppTray {
  private readonly tray = new Tray(picture('offline'));
  private shown = { icon: 'offline', menu: '' };
  private redraw?: NodeJS.Timeout;
  private tick?: NodeJS.Timeout;

  constructor(
    private readonly view: () => TrayView,
    private readonly actions: TrayActions,
  ) {
    // On macOS a click opens the menu.
    if (process.platform !== 'darwin') this.tray.on('click', () => actions.showWindow());
    this.draw();
  }

  update(): void {
    this.redraw ??= setTimeout(() => this.draw(), REDRAW_MS);
  }

  private draw(): void {
    this.redraw = undefined;
    const [view, now] = [this.view(), Date.now()];
    const template = trayMenu(view, this.actions, now);
    const icon = trayIcon(view);
    // Two files of one name differ only in where a click leads.
    const menu = JSON.stringify([template, view.recent]);
    if (icon !== this.shown.icon) this.tray.setImage(picture(icon));
    if (menu !== this.shown.menu) {
      this.tray.setContextMenu(Menu.buildFromTemplate(template));
      this.tray.setToolTip(`SYNCBOX: ${trayStatus(view, now)[view.language]}`);
    }
    this.shown = { icon, menu };
    clearTimeout(this.tick);
    this.tick = setTimeout(() => this.update(), view.sync?.state === 'offline' ? TICK_MS.offline : TICK_MS.otherwise);
  }
}
