import { writeFileSync } from 'node:fs';
import { test as base } from 'vitest';
import { Engine } from '../../../src/main/engine/engine.ts';
import { openHome } from '../../../src/main/platform/home.ts';
import type { Notice } from '../../../src/shared/notice.ts';
import { Sandbox, until } from '../../support/sandbox.ts';
import { m3u, type Show, xmltv } from './guides.ts';

/** An engine in the test's own process. It runs nothing in the background until `start`. */
export class Rig {
  readonly home;
  readonly videos: string;
  readonly notices: Notice[] = [];
  engine: Engine;

  constructor(
    readonly sandbox: Sandbox,
    name = 'home',
  ) {
    this.home = openHome(sandbox.path(name));
    this.videos = sandbox.path(name, 'videos');
    const settings = { 'recorder.folder': this.videos, 'recorder.keepAwake': false, 'recorder.minFreeMB': 1 };
    writeFileSync(`${this.home.device}/settings.json`, JSON.stringify(settings));
    this.engine = new Engine(this.home);
    sandbox.defer(() => this.engine.close());
  }

  call: Engine['call'] = (name, params) => this.engine.call(name, params);

  /** Starts, or restarts, as a resident engine. */
  async start() {
    await this.engine.close();
    this.engine = new Engine(this.home, () => {});
    this.engine.on('notice', (notice) => this.notices.push(notice));
    await this.engine.start();
  }

  async set(settings: Record<string, unknown>) {
    for (const [key, value] of Object.entries(settings))
      await this.call('settings.set', { key: `recorder.${key}`, value });
  }

  add(content: string | Buffer, kind: 'xmltv' | 'm3u' = 'xmltv', zone?: string) {
    const location = `${this.home.root}/source.${kind}`;
    writeFileSync(location, content);
    return this.call('recorder.addSource', { kind, location, zone });
  }

  guide = (shows: Show[], names?: Record<string, string>) => this.add(xmltv(shows, names));
  streams = (streams: Record<string, string>) => this.add(m3u(streams), 'm3u');
  reserve = (phrase: string) => this.call('recorder.reserve', { phrase });
  reservations = () => this.call('recorder.reservations', {});
  states = async () => (await this.reservations()).map(({ state }) => state);
  titles = async (phrase: string) => (await this.call('recorder.search', { phrase })).map(({ title }) => title);
  log = async () => (await this.call('log.tail', { limit: 1000 })).map(({ message }) => message).join('\n');

  /** Waits until no reservation is open, and returns them all. */
  async finished() {
    const over = async () =>
      (await this.states()).every((state) => !['waiting', 'conflict', 'recording'].includes(state));
    await until(over, { every: 100, timeout: 45_000 });
    return this.reservations();
  }
}

/** Unlike `testSandbox`, these fixtures also serve concurrent tests. */
export const test = base.extend<{ sandbox: Sandbox; rig: Rig }>({
  // eslint-disable-next-line no-empty-pattern -- Vitest reads the pattern.
  sandbox: async ({}, use) => {
    const sandbox = new Sandbox();
    await use(sandbox);
    await sandbox.dispose();
  },
  rig: ({ sandbox }, use) => use(new Rig(sandbox)),
});
