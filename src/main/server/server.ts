import { randomUUID } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import { statSync } from 'node:fs';
import { ProblemError } from '../../shared/problem.ts';
import * as texts from '../../shared/texts/connection.ts';
import { lockHeld } from '../../shared/texts/sync.ts';
import { type Address, parseAddress, withFolder } from './address.ts';
import { type Link, localLink } from './link.ts';
import { quote } from './quote.ts';
import { localRsyncVersion, type RsyncJob, type RsyncResult, runRsync } from './rsync.ts';
import { type Reply, Shell, ShellPool } from './shell.ts';
import type { Credentials } from './ssh-link.ts';
import { parseStatRecords, type StatRecord } from './stat-records.ts';

/** `openStore` brings an older store to the last of these. */
const STORE_FORMATS = ['1', '2'];
const LOCK_IS_HELD = 3;
/** Beyond this round trip the server is not on the local network, and compression pays. */
const DISTANT_MS = 15;
/** Up to this round trip, a megabyte in flight fills a gigabit link. */
const NEAR_MS = 8;

/** What `report_facts` found. A flag is present only when it holds. */
type Facts = Record<'root' | 'store' | 'lock' | 'anchor' | 'anchorStat' | 'rsync' | 'digester', string> &
  Partial<Record<'writable' | 'storeUsable' | 'marked' | 'caseBlind' | 'format' | 'epoch', string>>;

function parseFacts({ output }: Reply): Facts {
  const words = output.toString().split('\0');
  return Object.fromEntries(words.flatMap((key, index) => (index % 2 ? [] : [[key, words[index + 1]]]))) as Facts;
}

/** From 3.2 on, rsync compresses with zstd, which is fast enough for any distant link. */
function hasFastCompression(version: string): boolean {
  return /\bzstd\b/.test(version);
}

/** An epoch without the mark that raising the store's format leaves on it. */
export function lineageOf(epoch: string | undefined): string | undefined {
  return epoch?.replace(/\.2$/, '');
}

/** A connected server and the synced folder on it. */
export class Server {
  /** Whether `openStore` has checked that the folder and the store belong together. */
  isOpen = false;
  /** The server's clock less this computer's steady one, so that setting this computer's does not move it. */
  private clockOffset = Date.now() - performance.now();
  /** The shortest so far, as any one answer may have waited for a busy engine, server or link. */
  private roundTrip = Infinity;
  private localRsync = '';
  private spareShell?: Promise<Shell>;

  private constructor(
    readonly address: Address,
    readonly link: Link,
    private readonly shells: ShellPool,
    public facts: Facts,
  ) {}

  /** Connects and looks around; changes nothing. */
  static async connect(typedAddress: string, credentials: Credentials): Promise<Server> {
    const address = parseAddress(typedAddress);
    const link = address.ssh ? await (await import('./ssh-link.ts')).connectSsh(address.ssh, credentials) : localLink();
    setMaxListeners(0, link.signal);
    try {
      const shells = new ShellPool(link, `locate ${quote(address.folder)}`);
      const [reply, localRsync] = await Promise.all([shells.run('report_facts'), localRsyncVersion()]);
      const server = new Server(address, link, shells, parseFacts(reply));
      server.localRsync = localRsync;
      if (!server.facts.anchor) throw new ProblemError(texts.folderUnwritable(address.folder, ''));
      if (!server.facts.rsync) throw new ProblemError(texts.missingOnServer('rsync'));
      if (!server.facts.digester) throw new ProblemError(texts.missingOnServer('sha256sum'));
      if (!server.anchor) throw new ProblemError(texts.missingOnServer('stat'));
      if (!STORE_FORMATS.includes(server.facts.format ?? '1')) throw new ProblemError(texts.newerStore());
      return server;
    } catch (error) {
      link.close();
      throw error;
    }
  }

  /** The folder or, while it does not exist, its nearest ancestor. */
  get anchor(): StatRecord | undefined {
    return parseStatRecords(Buffer.from(`${this.facts.anchorStat}\n`))[0];
  }

  /** Whether the server's paths are this computer's too, even if reached through ssh. */
  get isThisComputer(): boolean {
    if (!this.address.ssh) return true;
    try {
      const { ino, ctimeMs } = statSync(this.facts.anchor);
      return ino === this.anchor?.inode && Math.abs(ctimeMs - this.anchor.ctime) < 0.01;
    } catch {
      return false;
    }
  }

  checkWritable(): void {
    const { root, writable, storeUsable } = this.facts;
    if (!writable) throw new ProblemError(texts.folderUnwritable(root, ''));
    if (!storeUsable) throw new ProblemError(texts.storeUnusable(root, withFolder(this.address, `${root}/SYNCBOX`)));
  }

  /** Creates what the store lacks and, given `markerText`, the folder and its marker. */
  async openStore(markerText?: string): Promise<void> {
    const mark = markerText === undefined ? '' : `mark_folder ${quote(markerText)} && `;
    const reply = await this.run(`${mark}open_store ${randomUUID()} && ${this.shells.preamble} && report_facts`);
    if (reply.status === LOCK_IS_HELD) throw new ProblemError(lockHeld(this.facts.lock));
    if (reply.status !== 0) throw new ProblemError(texts.folderUnwritable(this.facts.root, reply.errors));
    this.facts = parseFacts(reply);
    this.isOpen = true;
    await this.readClock();
  }

  async run(script: string): Promise<Reply> {
    const asked = performance.now();
    const reply = await this.shells.run(script);
    this.roundTrip = Math.min(this.roundTrip, performance.now() - asked);
    return reply;
  }

  /** A shell of its own, for a command that keeps it. */
  openShell(): Promise<Shell> {
    return this.shells.open();
  }

  /** The server's clock. */
  now(): number {
    return performance.now() + this.clockOffset;
  }

  /** Returns by how much that changed our idea of it. */
  async readClock(): Promise<number> {
    const [asked, before] = [performance.now(), this.clockOffset];
    const { output } = await this.run('report_clock');
    const serverTime = parseFloat(output.toString()) * 1000;
    const [least, most] = [serverTime - performance.now(), serverTime - asked];
    // A slow answer says little, so the offset moves only as far as it is shown to be wrong.
    if (!Number.isNaN(serverTime)) this.clockOffset = Math.min(Math.max(before, least), most);
    return this.clockOffset - before;
  }

  async space(): Promise<{ free: number; total: number } | undefined> {
    const { output } = await this.run(`report_space ${quote(this.facts.anchor)}`);
    const found = /\s(\d+)\s+\d+\s+(\d+)\s+\d+%/.exec(output.toString());
    return found ? { total: Number(found[1]) * 1024, free: Number(found[2]) * 1024 } : undefined;
  }

  /** Starts the next rsync's shell ahead of need, which saves a login and three round trips. */
  warmUp(): void {
    this.spareShell ??= Shell.open(this.link);
    this.spareShell.catch(() => (this.spareShell = undefined));
  }

  async rsync(job: Omit<RsyncJob, 'compress'>): Promise<RsyncResult> {
    const pays = this.roundTrip > DISTANT_MS || job.throttle.isOn || Boolean(job.hasHoles);
    const compress = pays && hasFastCompression(this.localRsync) && hasFastCompression(this.facts.rsync);
    return runRsync({ ...job, compress }, () => this.shellForRsync(), this.link.signal);
  }

  private async shellForRsync(): Promise<Shell> {
    const shell = this.spareShell ?? Shell.open(this.link);
    this.spareShell = undefined;
    this.warmUp();
    if (this.roundTrip <= NEAR_MS) (await shell).channel.sendLessAhead?.();
    return shell;
  }
}
