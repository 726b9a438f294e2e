import { accessSync, constants, existsSync, readFileSync, statSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { homedir, hostname } from 'node:os';
import { basename, dirname, isAbsolute, join, resolve } from 'node:path';
import type { Preview, SetupRequest } from '../../shared/control/sync.ts';
import { messageOf, ProblemError } from '../../shared/problem.ts';
import type { Settings } from '../../shared/settings/index.ts';
import { overlapping } from '../../shared/texts/sync-safety.ts';
import * as texts from '../../shared/texts/sync.ts';
import { cancelSignal } from '../platform/cancellable.ts';
import type { FeatureContext } from '../platform/feature.ts';
import { expandTilde, type Home, physicalPath } from '../platform/home.ts';
import { Server } from '../server/server.ts';
import type { Credentials } from '../server/ssh-link.ts';
import { tryTransfer } from '../server/trial.ts';
import { MARKER, MARKER_TEXT, markFolder } from './local/root.ts';
import { homesSealedIn } from './local/seal.ts';
import { tidyDeviceName } from './plan/conflict-names.ts';
import { readDeviceNotes } from './remote/store-notes.ts';

const TRANSFER_TRUSTED_MS = 5 * 60_000;

export type Pairing = Pick<
  Settings,
  'sync.server' | 'sync.folder' | 'sync.identity' | 'sync.device' | 'sync.deletions'
>;

export function credentialsFor(home: Home, identity: string | undefined, hostKey?: string): Credentials {
  return {
    knownHostsFile: join(home.device, 'known_hosts'),
    identity: identity ? resolve(expandTilde(identity)) : undefined,
    hostKey,
  };
}

export function connectAsSetUp({ home, settings: { current } }: FeatureContext): Promise<Server> {
  if (!current['sync.server']) throw new ProblemError(texts.notSetUp());
  return Server.connect(current['sync.server'], credentialsFor(home, current['sync.identity']));
}

function contains(outer: string, inner: string): boolean {
  return `${inner}/`.startsWith(outer.replace(/\/?$/, '/'));
}

export function isSameFolder(server: Server, folder: string): boolean {
  return server.facts.root === physicalPath(folder) && server.isThisComputer;
}

/** What a request leaves out stays as it is, or takes its default. */
export function pairingFor(request: SetupRequest, current: Settings): Pairing {
  const folder = expandTilde(request.folder?.trim() || current['sync.folder'] || join(homedir(), 'SYNCBOX'));
  if (!isAbsolute(folder)) throw new ProblemError(texts.relativeFolder(folder));
  const identity = request.identity ?? current['sync.identity'];
  return {
    'sync.server': request.server.trim(),
    'sync.folder': resolve(folder),
    'sync.identity': identity && resolve(expandTilde(identity)),
    'sync.device':
      tidyDeviceName(request.device || current['sync.device'] || hostname().replace(/\..*/, '')) || 'device',
    'sync.deletions': request.deletions ?? current['sync.deletions'],
  };
}

export function nearestExisting(folder: string): string {
  return existsSync(folder) ? folder : nearestExisting(dirname(folder));
}

function checkLocalFolder(home: Home, folder: string): void {
  if (contains(folder, physicalPath(home.root)) || contains(physicalPath(home.device), folder))
    throw new ProblemError(texts.holdsOwnState(folder, home.root));
  const existing = nearestExisting(folder);
  try {
    if (!statSync(existing).isDirectory()) throw new Error(`${existing} is a file`);
    accessSync(existing, constants.W_OK);
  } catch (error) {
    throw new ProblemError(texts.localFolderUnusable(folder, messageOf(error)));
  }
}

/** Whether another `SYNCBOX_HOME` on this computer syncs this very folder, other than with `exceptServer`. */
function isSyncedByAnother(home: Home, folder: string, exceptServer?: string): boolean {
  return homesSealedIn(folder).some((other) => {
    try {
      const settings = JSON.parse(readFileSync(join(other, 'device', 'settings.json'), 'utf8')) as Settings;
      if (settings['sync.server'] === exceptServer) return false;
      return physicalPath(other) !== physicalPath(home.root) && physicalPath(settings['sync.folder']) === folder;
    } catch {
      return false;
    }
  });
}

async function markedFoldersIn(folder: string): Promise<string[]> {
  cancelSignal()?.throwIfAborted();
  const entries = await readdir(folder, { withFileTypes: true }).catch(() => []);
  const marked = entries.some(({ name }) => name === MARKER) ? [folder] : [];
  for (const entry of entries)
    if (entry.isDirectory()) marked.push(...(await markedFoldersIn(join(folder, entry.name))));
  return marked;
}

/** Two pairings that overlap would copy each other's folders into themselves without end. */
async function checkNoOverlap(home: Home, folder: string, server: Server, address: string): Promise<void> {
  const above = folder
    .split('/')
    .map((_, index, names) => names.slice(0, index).join('/'))
    .filter(Boolean);
  const isServerFolder = (other: string): boolean =>
    existsSync(join(dirname(other), '.syncbox/store', basename(other), 'head'));
  const here = [...above.filter((other) => existsSync(join(other, MARKER))), ...(await markedFoldersIn(folder))].find(
    // The very same pairing may be set up in a new home, which nests nothing.
    (other) =>
      other === folder
        ? isSyncedByAnother(home, other, address)
        : isSyncedByAnother(home, other) || isServerFolder(other),
  );
  if (here) throw new ProblemError(overlapping(folder, here));
  const there = (await server.run('report_overlap')).output.toString();
  if (there) throw new ProblemError(overlapping(server.facts.root, there));
}

/** A first set-up follows the folder's other devices in keeping deletes. Those of store format 1 do not say. */
export async function proposeDeletions(
  server: Server,
  current: Settings,
): Promise<Pick<Preview, 'deletions' | 'othersKeep'>> {
  const othersKeep =
    !current['sync.server'] &&
    (server.facts.format === '1' || (await readDeviceNotes(server)).some(({ deletions }) => deletions === 'keep'));
  return { deletions: othersKeep ? 'keep' : current['sync.deletions'], othersKeep };
}

/** Tests pairings without changing either side. */
export class PairingTester {
  /** A preview and the set-up that follows it share one test transfer. */
  private lastTransfer = { login: '', at: -Infinity };

  constructor(private readonly home: Home) {}

  /** Hands the connected server to `work`, once the pairing has passed. */
  async withServer<T>(pairing: Pairing, hostKey: string | undefined, work: (server: Server) => Promise<T>): Promise<T> {
    const { home } = this;
    const folder = physicalPath(pairing['sync.folder']);
    checkLocalFolder(home, folder);
    const server = await Server.connect(
      pairing['sync.server'],
      credentialsFor(home, pairing['sync.identity'], hostKey),
    );
    cancelSignal()?.addEventListener('abort', () => server.link.close());
    try {
      cancelSignal()?.throwIfAborted();
      const { root } = server.facts;
      if (root !== folder && server.isThisComputer && (contains(root, folder) || contains(folder, root))) {
        throw new ProblemError(texts.nestedFolders(folder, root));
      }
      server.checkWritable();
      await checkNoOverlap(home, folder, server, pairing['sync.server']);
      await this.testTransfer(server, pairing);
      return await work(server);
    } finally {
      server.link.close();
    }
  }

  private async testTransfer(server: Server, pairing: Pairing): Promise<void> {
    const login = JSON.stringify([pairing['sync.server'], pairing['sync.identity']]);
    if (login === this.lastTransfer.login && performance.now() - this.lastTransfer.at < TRANSFER_TRUSTED_MS) return;
    await tryTransfer(server, this.home.device);
    this.lastTransfer = { login, at: performance.now() };
  }
}

/** Creates what is missing on both sides. */
export async function createFolders(server: Server, folder: string): Promise<void> {
  await server.openStore(MARKER_TEXT);
  try {
    markFolder(folder);
  } catch (error) {
    throw new ProblemError(texts.localFolderUnusable(folder, messageOf(error)));
  }
}
