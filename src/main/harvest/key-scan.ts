import { appendFileSync, mkdirSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { crc32 } from 'node:zlib';
import { HARVEST_LIMITS } from '../../shared/harvest.ts';
import { ProblemError } from '../../shared/problem.ts';
import { unreachableNodes } from '../../shared/texts/harvest-advice.ts';
import { cannotList, noScan, notPermitted, tooManyKeys } from '../../shared/texts/harvest-problems.ts';
import { type Endpoint, nameOf } from './address.ts';
import { asFailure, askOnce, Connection, Failure } from './connection.ts';
import { PRIVATE_FOLDER } from './files.ts';
import { hangsUpOn } from './hang-up.ts';
import { lineOf } from './key.ts';
import type { Backoff, Pace } from './pace.ts';
import type { Layout, Topology } from './topology.ts';

const PILES = 128;
const PILE_BUFFER_BYTES = 32_768;
const KEYS_PER_BLOCK = 4096;
const NO_SUCH_COMMAND = /unknown command|unsupported|not (supported|allowed)/i;

/** SCAN may name a key twice. Equal keys land on the same pile, and one pile at a time fits in memory. */
class Piles {
  private readonly unwritten = new Array<string>(PILES).fill('');

  constructor(private readonly folder: string) {
    this.remove();
    mkdirSync(folder, { mode: PRIVATE_FOLDER });
  }

  add(key: Buffer): void {
    const pile = crc32(key) % PILES;
    if ((this.unwritten[pile] += `${lineOf(key.toString('latin1'))}\n`).length > PILE_BUFFER_BYTES) this.write(pile);
  }

  *distinct(): Generator<string> {
    for (const [pile, lines] of this.unwritten.entries()) if (lines) this.write(pile);
    for (const name of readdirSync(this.folder)) {
      const lines = [...new Set(readFileSync(join(this.folder, name), 'latin1').slice(0, -1).split('\n'))];
      for (let at = 0; at < lines.length; at += KEYS_PER_BLOCK)
        yield `${lines.slice(at, at + KEYS_PER_BLOCK).join('\n')}\n`;
    }
  }

  remove(): void {
    rmSync(this.folder, { recursive: true, force: true });
  }

  private write(pile: number): void {
    appendFileSync(join(this.folder, String(pile)), this.unwritten[pile]!, 'latin1');
    this.unwritten[pile] = '';
  }
}

interface Position {
  cursor: string;
  pages: number;
  keys: number;
  runId?: string;
  done?: boolean;
}

export interface ScanTools {
  topology: Topology;
  pace: Pace;
  backoff: Backoff;
  onProgress(listed: number): void;
}

/** A node of a cluster answers SCAN with its own keys alone, and no hint that there are more. */
async function isClusterNode(node: Endpoint, { login }: Topology): Promise<boolean> {
  const slots = await askOnce(node, login, ['CLUSTER', 'SLOTS']).catch(asFailure);
  if (!(slots instanceof Failure)) return true;
  if (slots.kind !== 'error-reply') throw slots;
  if (!slots.message.startsWith('NOPERM')) return false;
  return (await askOnce<unknown[]>(node, login, ['HELLO', '2'])).map(String).includes('cluster');
}

const signatureOf = ({ slots, masters }: Layout): string =>
  (slots ?? masters).map((node) => node && nameOf(node)).join();

class Scan {
  private readonly positions = new Map<string, Position>();
  private signature?: string;
  private furthest = 0;

  constructor(
    private readonly pattern: string,
    private readonly piles: Piles,
    private readonly tools: ScanTools,
  ) {}

  async run(): Promise<void> {
    const { topology, backoff } = this.tools;
    for (;;) {
      const before = this.furthest;
      const failure = await this.attempt().catch(asFailure);
      topology.login.signal.throwIfAborted();
      if (!failure) return;
      if (failure.message.startsWith('NOPERM')) throw new ProblemError(notPermitted(failure.message));
      if (this.furthest === 0) await this.refuseWithoutScan(failure);
      topology.distrust();
      const pause = backoff.next({
        advanced: this.furthest > before,
        answered: this.furthest > before || failure.isReply,
      });
      if (pause === undefined) {
        const unreachable = [...topology.reach.unreachable];
        const remedy = unreachable.length > 0 && { remedy: unreachableNodes(unreachable).remedy };
        throw new ProblemError({ ...cannotList(failure.message), ...remedy });
      }
      await sleep(pause, undefined, { signal: topology.login.signal });
    }
  }

  /** Proxies spread keys over several servers, and most cannot list them. */
  private async refuseWithoutScan({ kind, message }: Failure): Promise<void> {
    const { topology } = this.tools;
    if (topology.isCluster || (kind !== 'broken' && kind !== 'error-reply')) return;
    const layout = await topology.discover().catch(asFailure);
    if (layout instanceof Failure) return;
    const server = layout.masters[0]!;
    if (NO_SUCH_COMMAND.test(message) || (await hangsUpOn(server, topology.login, ['SCAN', '0', 'COUNT', '1'])))
      throw new ProblemError(noScan(nameOf(server)));
  }

  private async attempt(): Promise<void> {
    const { topology } = this.tools;
    if (!this.signature) topology.isCluster ||= await isClusterNode((await topology.discover()).masters[0]!, topology);
    for (;;) {
      const layout = await topology.discover();
      if (layout.slots?.includes(undefined)) throw new Failure('CLUSTERDOWN Not every slot is served', 'unavailable');
      // Keys may have moved to a node that was already listed.
      if (signatureOf(layout) !== this.signature) this.positions.clear();
      this.signature = signatureOf(layout);
      const unlisted = layout.masters.filter((master) => !this.positions.get(nameOf(master))?.done);
      if (unlisted.length === 0) return;
      for (const master of unlisted) await this.list(master);
    }
  }

  private async list(master: Endpoint): Promise<void> {
    const { topology, pace } = this.tools;
    const connection = await Connection.open(master, topology.login);
    try {
      const position = await this.positionOn(master, connection);
      while (!position.done) {
        await pace.wait(pace.most);
        const question = ['SCAN', position.cursor, 'MATCH', this.pattern, 'COUNT', String(pace.most)];
        const [cursor, keys] = await connection.send<[Buffer, Buffer[]]>(question);
        for (const key of keys) this.piles.add(key);
        position.cursor = String(cursor);
        position.done = position.cursor === '0';
        position.pages++;
        position.keys += keys.length;
        this.report();
      }
    } finally {
      connection.close();
    }
  }

  /** A cursor means nothing to another process, such as a restarted server: going on with it would skip keys. */
  private async positionOn(master: Endpoint, connection: Connection): Promise<Position> {
    const info = await connection.send<Buffer>(['INFO', 'server']).catch(asFailure);
    if (info instanceof Failure && info.kind !== 'error-reply') throw info;
    const runId = /^run_id:(\w+)/m.exec(String(info))?.[1];
    const known = this.positions.get(nameOf(master));
    const position = known && runId && known.runId === runId ? known : { cursor: '0', pages: 0, keys: 0, runId };
    this.positions.set(nameOf(master), position);
    return position;
  }

  private report(): void {
    const sum = (field: 'pages' | 'keys'): number =>
      [...this.positions.values()].reduce((total, position) => total + position[field], 0);
    if (sum('keys') > HARVEST_LIMITS.keys) throw new ProblemError(tooManyKeys());
    this.furthest = Math.max(this.furthest, sum('pages'));
    this.tools.onProgress(sum('keys'));
  }
}

/** Every key that matches, once, as blocks of lines in the form of `lineOf`. */
export async function* keysMatching(pattern: string, scratchFolder: string, tools: ScanTools): AsyncGenerator<string> {
  const piles = new Piles(scratchFolder);
  try {
    await new Scan(pattern, piles, tools).run();
    yield* piles.distinct();
  } finally {
    piles.remove();
  }
}
