import { Menu, Tray } from 'electron';
import { iconFile } from './icons.ts';
import { type TrayActions, type TrayIcon, trayIcon, trayMenu, trayStatus, type TrayView } from './tray-menu.ts';

/** The tray is redrawn at most this often, so a sync that is over at once never makes it flicker. */
const REDRAW_MS = 400;
/** Replacing the menu closes it under the user's pointer, so a running count or countdown does so only this often. */
const COUNTING_MS = 8000;
/** Ages change by themselves. */
const AGEING_MS = 60_000;

const picture = (icon: TrayIcon): string => iconFile(process.platform === 'darwin' ? `${icon}Template` : icon);

/** Only draws; tray-menu.ts decides what. */
export class AppTray {
  private readonly tray = new Tray(picture('offline'));
  private icon: TrayIcon = 'offline';
  private menu = { content: '', state: '', time: 0 };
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
    const icon = trayIcon(view);
    if (icon !== this.icon) this.tray.setImage(picture(icon));
    this.icon = icon;
    this.tray.setToolTip(`SYNCBOX: ${trayStatus(view, now)[view.language]}`);

    const template = trayMenu(view, this.actions, now);
    // Two files of one name differ only in where a click leads.
    const menu = {
      content: JSON.stringify([template, view.recent]),
      state: `${view.sync?.state} ${view.muted}`,
      time: now,
    };
    const counting = view.sync?.state === 'syncing' || view.sync?.state === 'offline';
    const canWait = counting && menu.state === this.menu.state && Math.abs(now - this.menu.time) < COUNTING_MS;
    if (menu.content !== this.menu.content && !canWait) {
      this.tray.setContextMenu(Menu.buildFromTemplate(template));
      this.menu = menu;
    }
    clearTimeout(this.tick);
    this.tick = setTimeout(() => this.update(), counting ? COUNTING_MS : AGEING_MS);
  }
}
