import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { Engine } from '../../../src/main/engine/engine.ts';
import { openHome } from '../../../src/main/platform/home.ts';
import type { Notice } from '../../../src/shared/notice.ts';
import { type Sandbox, until } from '../../support/sandbox.ts';
import type { Sshd } from '../../support/sshd.ts';
import { testSandbox } from '../../support/test-sandbox.ts';
import { contents, filesIn } from './trees.ts';

/** A folder that a test edits as a user would. */
export class Folder {
  constructor(readonly folder: string) {}

  path(name: string) {
    return join(this.folder, name);
  }

  /** `age` is in seconds. */
  write(name: string, content: string | Buffer, age?: number) {
    fs.mkdirSync(dirname(this.path(name)), { recursive: true });
    fs.writeFileSync(this.path(name), content);
    if (age !== undefined) fs.utimesSync(this.path(name), new Date(), new Date(Date.now() - age * 1000));
  }

  read(name: string) {
    return fs.readFileSync(this.path(name), 'utf8');
  }

  has(name: string) {
    return fs.existsSync(this.path(name));
  }

  rm(name: string) {
    fs.rmSync(this.path(name), { recursive: true });
  }

  mv(from: string, to: string) {
    fs.mkdirSync(dirname(this.path(to)), { recursive: true });
    fs.renameSync(this.path(from), this.path(to));
  }

  inode(name: string) {
    return fs.lstatSync(this.path(name)).ino;
  }

  get contents() {
    return contents(this.folder);
  }

  get files() {
    return filesIn(this.folder);
  }
}

/** A device whose engine runs inside the test. It is the real engine, without the cost of a process. */
export class Peer extends Folder {
  readonly home;
  readonly notices: Notice[] = [];
  private engine: Engine;

  constructor(
    sandbox: Sandbox,
    readonly name: string,
    folder = sandbox.path(name, 'SYNCBOX'),
  ) {
    super(folder);
    this.home = openHome(sandbox.path(name, '.syncbox'));
    this.engine = new Engine(this.home);
    sandbox.defer(() => this.engine.close());
  }

  call: Engine['call'] = (name, params) => this.engine.call(name, params);

  async init(server: string | Sshd, { port = 0, deletions = 'mirror' as 'keep' | 'mirror' } = {}) {
    const login =
      typeof server === 'string'
        ? { server }
        : { server: server.address(port || server.port), identity: server.identity, hostKey: server.fingerprint };
    await this.call('sync.init', { ...login, folder: this.folder, device: this.name, deletions });
    return this;
  }

  sync() {
    return this.call('sync.now', {});
  }

  status() {
    return this.call('sync.status', {});
  }

  set(key: string, value: unknown) {
    return this.call('settings.set', { key, value });
  }

  /** Switches to a resident engine, which watches. */
  async run() {
    await this.engine.close();
    this.engine = new Engine(this.home, () => {});
    this.engine.on('notice', (notice) => this.notices.push(notice));
    await this.engine.start();
    await this.until('idle');
  }

  until(state: string) {
    return until(async () => (await this.status()).state === state, {
      what: `${this.name} to be ${state}`,
      timeout: 45_000,
    });
  }
}

export class ServerFolder extends Folder {
  readonly store = join(dirname(this.folder), '.syncbox', 'store', this.folder.split('/').at(-1)!);
  readonly lock = join(dirname(this.folder), '.syncbox', 'LOCK');

  /** The contents of all kept versions. */
  get history() {
    return Object.values(filesIn(join(this.store, 'history')));
  }

  get commits() {
    return Number(fs.readFileSync(join(this.store, 'head'), 'utf8').split(' ')[2]);
  }
}

/** Syncs each in turn; nothing may be left over. */
export async function sync(...peers: Peer[]) {
  for (const peer of peers) {
    const { left } = await peer.sync();
    if (left.length > 0) throw new Error(`${peer.name} could not sync: ${left.map(({ title }) => title.en).join(' ')}`);
  }
}

/** Two devices and a local server, all holding `files`. */
export async function pair(files: Record<string, string | Buffer> = {}, deletions: 'keep' | 'mirror' = 'mirror') {
  const sandbox = testSandbox();
  const server = new ServerFolder(sandbox.path('server', 'SYNCBOX'));
  const a = await new Peer(sandbox, 'A').init(server.folder, { deletions });
  const b = await new Peer(sandbox, 'B').init(server.folder, { deletions });
  for (const [name, content] of Object.entries(files)) a.write(name, content, 7200);
  await sync(a, b);
  return { sandbox, server, a, b };
}

export function numbered(count: number, folder = 'many') {
  return Object.fromEntries(Array.from({ length: count }, (_, index) => [`${folder}/f${index}`, `content ${index}`]));
}

export const today = () => new Date().toLocaleDateString('sv');
