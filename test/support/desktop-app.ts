import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';
import { _electron, type ElectronApplication, type Locator, type Page } from 'playwright-core';
import { findElectron } from '../../scripts/setup/find-electron.js';
import { connectToEngine } from '../../src/main/engine/control-client.ts';
import { openHome } from '../../src/main/platform/home.ts';
import type { Device } from './device.ts';
import { killGroup, until } from './sandbox.ts';
import { VirtualDesktop } from './virtual-desktop.ts';

export { noDesktop } from './virtual-desktop.ts';

export const PROJECT = fileURLToPath(new URL('../..', import.meta.url));

interface LaunchOptions {
  /** Opened once the window is up, by its id. */
  tab?: string;
  args?: string[];
  env?: Record<string, string>;
  desktop?: VirtualDesktop;
}

/** The real app, running as a device on a virtual desktop until the device's sandbox ends. */
export class DesktopApp {
  page!: Page;
  /** What the page threw or logged as an error. */
  readonly errors: string[] = [];

  private constructor(
    readonly electron: ElectronApplication,
    readonly desktop: VirtualDesktop,
  ) {}

  /** The app attaches to the device's engine or starts one; either way `device.engine` is then connected. */
  static async launch(device: Device, { tab, args = [], env, desktop }: LaunchOptions = {}) {
    desktop ??= await new VirtualDesktop(device.sandbox).start();
    const electron = await _electron.launch({
      executablePath: findElectron(),
      args: [PROJECT, ...args],
      env: { ...device.env, ...desktop.env, TMPDIR: device.sandbox.root, ...env } as Record<string, string>,
      // Chromium's own sandbox needs privileges that containers lack.
      chromiumSandbox: false,
      colorScheme: null,
    });
    const child = electron.process();
    device.sandbox.defer(() => killGroup(child));
    const app = new DesktopApp(electron, desktop);
    device.engine = (await until(() => connectToEngine(openHome(device.home)), { what: "the app's engine" }))!;
    if (!args.includes('--hidden')) await app.window();
    if (tab) await app.openTab(tab);
    return app;
  }

  /** Opens the form for a new harvest and fills it in, without starting. */
  async prepareHarvest(redis: string, keysFile: string, out: string) {
    await this.button('New harvest').click();
    await this.page.getByLabel('Redis address').fill(redis);
    await this.page.getByLabel('Key file').fill(keysFile);
    await this.page.getByLabel('Output folder').fill(out);
  }

  /** Waits for the window, and makes it `page`. */
  async window() {
    this.page = this.electron.windows()[0] ?? (await this.electron.waitForEvent('window'));
    this.page.on('pageerror', (error) => this.errors.push(error.message));
    this.page.on('console', (message) => message.type() === 'error' && this.errors.push(message.text()));
    return this.page;
  }

  async openTab(id: string) {
    await this.page.locator(`#tab-${id}`).click();
  }

  /** All the text in the window, for `expect.poll(() => app.text())`. */
  text() {
    return this.page.locator('body').innerText();
  }

  /** Makes the next file dialog answer with this path. */
  async willPick(path: string) {
    await this.electron.evaluate(({ dialog }, chosen) => {
      dialog.showOpenDialog = async () => ({ canceled: false, filePaths: [chosen] });
    }, path);
  }

  /** Stands in for the file manager. Returns a function that lists the paths revealed or opened since. */
  async watchFileManager() {
    await this.electron.evaluate(({ shell }) => {
      const shown: string[] = ((globalThis as any).shown = []);
      shell.showItemInFolder = (path) => void shown.push(path);
      shell.openPath = async (path) => (shown.push(path), '');
    });
    return () => this.electron.evaluate(() => (globalThis as any).shown as string[]);
  }

  /** From now on, keeps what the app gives to its tray icon. Each redraw is then seen by `tray()`. */
  async watchTray() {
    await this.electron.evaluate(({ Tray }) => {
      const seen: any = ((globalThis as any).tray = {});
      for (const method of ['setImage', 'setContextMenu'] as const) {
        const original: any = Tray.prototype[method];
        Tray.prototype[method] = function (value: unknown) {
          original.call(this, (seen[method] = value));
        };
      }
    });
  }

  tray(): Promise<{ icon?: string; labels: string[] }> {
    return this.electron.evaluate(() => {
      const { setImage, setContextMenu } = (globalThis as any).tray;
      const labels = setContextMenu?.items.map((item: any) => item.label).filter(Boolean) ?? [];
      return { icon: /(\w+)\.png$/.exec(setImage)?.[1], labels };
    });
  }

  /** Waits for a menu item whose label holds these words, and clicks it. */
  async clickTray(words: string) {
    await until(async () => (await this.tray()).labels.some((label) => label.includes(words)), { what: words });
    await this.electron.evaluate((_electron, wanted) => {
      const { items } = (globalThis as any).tray.setContextMenu;
      setImmediate(() => items.find((item: any) => item.label.includes(wanted)).click());
    }, words);
  }

  /** From now on, keeps the newest notification for `clickNotification`. They still reach the desktop. */
  async watchNotifications() {
    await this.electron.evaluate(({ Notification }) => {
      const { show } = Notification.prototype;
      Notification.prototype.show = function () {
        show.call(((globalThis as any).notification = this));
      };
    });
  }

  async clickNotification() {
    await this.electron.evaluate(() => (globalThis as any).notification.emit('click'));
  }

  async closeWindow() {
    const closed = this.page.waitForEvent('close');
    await this.electron.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows()[0]!.close());
    await closed;
  }

  async resizeToSmallest() {
    await this.electron.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows()[0]!.setContentSize(680, 460));
    await until(async () => (await this.page.evaluate('[innerWidth, innerHeight].join()')) === '680,460');
  }

  /** Whether each of these shows from top to bottom, with no scrolling and nothing over it. */
  async isInView(...locators: Locator[]) {
    const isWhole = (element: Element) => {
      const { top, bottom, left, width } = element.getBoundingClientRect();
      return [top + 2, bottom - 2].every((y) => element.contains(document.elementFromPoint(left + width / 2, y)));
    };
    return (await Promise.all(locators.map((locator) => locator.evaluate(isWhole)))).every(Boolean);
  }

  button(name: string) {
    return this.page.getByRole('button', { name, exact: true });
  }

  async setLook(theme: 'light' | 'dark', language: 'en' | 'ja') {
    await this.page.evaluate(
      async ([theme, value]) => {
        await (window as any).syncbox.call('desktop.setPreferences', { theme });
        await (window as any).syncbox.call('settings.set', { key: 'language', value });
      },
      [theme, language],
    );
    const shown = `[document.documentElement.lang, matchMedia('(prefers-color-scheme: ${theme})').matches].join()`;
    await until(async () => (await this.page.evaluate(shown)) === `${language},true`);
  }

  /** What axe-core finds wrong with the current view; empty when it passes. */
  async accessibilityProblems(): Promise<string[]> {
    if (!(await this.page.evaluate('"axe" in window'))) {
      await this.page.evaluate(readFileSync(createRequire(import.meta.url).resolve('axe-core/axe.min.js'), 'utf8'));
    }
    // A colour that is still changing has no contrast to judge.
    await this.page.evaluate('document.getAnimations().forEach((one) => one instanceof CSSTransition && one.finish())');
    const { violations } = await this.page.evaluate<any>('axe.run({ preload: false, resultTypes: ["violations"] })');
    return violations.flatMap(({ id, nodes }: any) => nodes.map((node: any) => `${id}: ${node.html}`));
  }
}
