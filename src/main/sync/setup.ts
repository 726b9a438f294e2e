import { accessSync, constants, existsSync, statSync } from 'node:fs';
import { homedir, hostname } from 'node:os';
import { dirname, isAbsolute, join, resolve } from 'node:path';
import type { Preview, SetupRequest } from '../../shared/control/sync.ts';
import { messageOf, ProblemError } from '../../shared/problem.ts';
import type { Settings } from '../../shared/settings/index.ts';
import * as texts from '../../shared/texts/sync.ts';
import type { FeatureContext } from '../platform/feature.ts';
import { expandTilde, type Home, physicalPath } from '../platform/home.ts';
import { Server } from '../server/server.ts';
import type { Credentials } from '../server/ssh-link.ts';
import { LocalRoot, MARKER_TEXT, markFolder, readIgnoreFile } from './local/root.ts';
import { Scanner } from './local/scanner.ts';
import { tidyDeviceName } from './plan/conflict-names.ts';
import { IgnoreRules } from './plan/ignore-rules.ts';
import { Tree } from './plan/tree.ts';
import { ServerView } from './remote/server-view.ts';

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

function checkLocalFolder(home: Home, folder: string): void {
  if (contains(folder, physicalPath(home.root)) || contains(physicalPath(home.device), folder))
    throw new ProblemError(texts.holdsOwnState(folder, home.root));
  let existing = folder;
  while (!existsSync(existing)) existing = dirname(existing);
  try {
    if (!statSync(existing).isDirectory()) throw new Error(`${existing} is a file`);
    accessSync(existing, constants.W_OK);
  } catch (error) {
    throw new ProblemError(texts.localFolderUnusable(folder, messageOf(error)));
  }
}

/** Tests a pairing without changing either side, then hands the connected server to `work`. */
export async function withTestedServer<T>(
  home: Home,
  pairing: Pairing,
  hostKey: string | undefined,
  work: (server: Server) => Promise<T>,
): Promise<T> {
  const folder = physicalPath(pairing['sync.folder']);
  checkLocalFolder(home, folder);
  const server = await Server.connect(pairing['sync.server'], credentialsFor(home, pairing['sync.identity'], hostKey));
  try {
    const { root } = server.facts;
    if (root !== folder && server.isThisComputer && (contains(root, folder) || contains(folder, root))) {
      throw new ProblemError(texts.nestedFolders(folder, root));
    }
    server.checkWritable();
    return await work(server);
  } finally {
    server.link.close();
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

/** What a first sync would move. */
export async function preview(server: Server, folder: string, excluded: readonly string[]): Promise<Preview> {
  const result = { up: { files: 0, bytes: 0 }, down: { files: 0, bytes: 0 }, onBoth: 0 };
  const shared = { tree: new Tree(), rules: new IgnoreRules(readIgnoreFile(folder), excluded), lastDelete: 0 };
  if (existsSync(folder)) {
    const scanner = new Scanner(new LocalRoot(folder, { needsMarker: false }), shared, () => {});
    scanner.hint('', true);
    await scanner.scan();
  }
  if (server.facts.anchor === server.facts.root) await new ServerView(server, shared).listAll();
  shared.tree.root.forEach(({ local, server: remote }) => {
    const only = local ?? remote;
    if (!only || only.kind === 'folder') return;
    if (local && remote) {
      if (local.size !== remote.size || Math.abs(local.mtime - remote.mtime) >= 1000) result.onBoth++;
      return;
    }
    const amount = local ? result.up : result.down;
    amount.files++;
    amount.bytes += only.size;
  });
  return result;
}
