import { setMaxListeners } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import type { Writable } from 'node:stream';
import type { HarvestRequest, HarvestResult } from '../../shared/harvest.ts';
import { messageOf, ProblemError } from '../../shared/problem.ts';
import { diskFull, unusableFolder } from '../../shared/texts/harvest-folder.ts';
import { notPermitted, oneKeySource } from '../../shared/texts/harvest-problems.ts';
import { parseAddress, type RedisAddress } from './address.ts';
import { adviceOn } from './advice.ts';
import { finalName, KEY_FILES, ownFile } from './folder-names.ts';
import { headerOf } from './formats/index.ts';
import type { JobFolder } from './job-folder.ts';
import { keysFromFile } from './key-input.ts';
import { keysMatching } from './key-scan.ts';
import { loginFor } from './login.ts';
import { OfferedKeys } from './offered-keys.ts';
import { lockFolder, type Opened, openFolder } from './open-folder.ts';
import { Outlet } from './outlet.ts';
import { Backoff, Pace } from './pace.ts';
import { countOddAbsentKeys, firstUnresolved, isPublished, publish } from './publish.ts';
import { replaceResults } from './replace-results.ts';
import { type HarvestHooks, Rounds } from './rounds.ts';
import { Topology } from './topology.ts';

export type { HarvestHooks };

const MOST_KEYS_NAMED = 100;

class Harvest {
  private readonly address: RedisAddress;
  private readonly topology: Topology;
  private readonly pace: Pace;
  private readonly rounds: Rounds;

  constructor(
    private readonly request: HarvestRequest,
    private readonly hooks: HarvestHooks,
    private readonly outlet?: Outlet,
  ) {
    if (request.keysFile && request.match) throw new ProblemError(oneKeySource());
    // Every open connection listens.
    setMaxListeners(0, hooks.signal);
    this.address = parseAddress(request.redis);
    this.topology = new Topology(this.address, loginFor(request, this.address, hooks.signal), request.sentinelPassword);
    this.pace = new Pace(request, hooks.signal);
    this.rounds = new Rounds(request, hooks, { topology: this.topology, pace: this.pace, outlet });
  }

  async run(): Promise<HarvestResult> {
    const { request, address } = this;
    const lock = lockFolder(request);
    let opened: Opened | undefined;
    try {
      opened = await openFolder({ request, address, keys: this.keys() });
      return await (this.outlet ? this.intoOutlet(opened, this.outlet) : this.intoFolder(opened));
    } finally {
      await opened?.folder.close();
      lock.release();
    }
  }

  private async intoFolder(opened: Opened): Promise<HarvestResult> {
    const { folder, replaces } = opened;
    if (!replaces && folder.counts.unresolved === 0 && isPublished(folder))
      return this.result(opened, 'already-finished');
    const ending = await this.readAll(folder);
    this.hooks.onProgress(this.rounds.progress(folder, 'writing'));
    await publish(folder);
    const result = this.result(opened, ending, countOddAbsentKeys(folder));
    if (!replaces) return result;
    // Keys that stay forbidden would otherwise keep a job from ever being refreshed.
    if (folder.ledger.open > 0 || folder.counts.unresolved > replaces.unresolved) return { ...result, keptOld: true };
    const { out } = this.request;
    await replaceResults(out);
    return { ...result, file: join(out, finalName(folder.record.format)), leftFile: join(out, KEY_FILES.unresolved) };
  }

  private async intoOutlet(opened: Opened, outlet: Outlet): Promise<HarvestResult> {
    const { folder } = opened;
    await outlet.write(() => [headerOf(folder.record)]);
    const result = this.result(opened, await this.readAll(folder), countOddAbsentKeys(folder));
    return { ...result, file: '-', leftFile: undefined, leftKeys: firstUnresolved(folder, MOST_KEYS_NAMED) };
  }

  private keys(): OfferedKeys {
    const { request, topology, pace } = this;
    const { onListed } = this.rounds;
    const backoff = new Backoff({ patienceSeconds: request.patienceSeconds });
    return new OfferedKeys(request, {
      onListed,
      fromFile: (file) => keysFromFile(file, this.hooks.signal),
      matching: (pattern) =>
        keysMatching(pattern, ownFile(request.out, 'scan'), { topology, pace, backoff, onProgress: onListed }),
    });
  }

  private async readAll(folder: JobFolder): Promise<HarvestResult['ending']> {
    folder.recover();
    const ending = await this.rounds.run(folder);
    const { refused, counts } = folder.ledger;
    if (refused > 0 && refused === counts.total && !this.topology.abilities.missedStreams)
      throw new ProblemError(notPermitted('NOPERM'));
    return ending;
  }

  private result(opened: Opened, ending: HarvestResult['ending'], oddAbsentKeys = 0): HarvestResult {
    const { counts, leftByRound, finalFile, root } = opened.folder;
    const advice = adviceOn(opened, this.topology, { ending, oddAbsentKeys, failure: this.rounds.lastFailure });
    return { ending, counts, leftByRound, advice, file: finalFile, leftFile: join(root, KEY_FILES.unresolved) };
  }
}

async function explainingDisk(folder: string, work: () => Promise<HarvestResult>): Promise<HarvestResult> {
  try {
    return await work();
  } catch (error) {
    // Network errors never get this far, so what the system or SQLite reports is about the folder.
    const { code = '', syscall } = error as NodeJS.ErrnoException;
    if (['ENOSPC', 'EDQUOT', 'EFBIG'].includes(code)) throw new ProblemError(diskFull(folder));
    if (syscall || String(code).includes('SQLITE')) throw new ProblemError(unusableFolder(folder, messageOf(error)));
    throw error;
  }
}

/** Runs a job in this process, and keeps its thread busy. */
export function runHarvest(request: HarvestRequest, hooks: HarvestHooks): Promise<HarvestResult> {
  const out = resolve(request.out);
  return explainingDisk(out, () => new Harvest({ ...request, out }, hooks).run());
}

/** Gives the values to `stream` as they come. Only the keys and their progress touch the disk, for the while. */
export function streamHarvest(request: HarvestRequest, hooks: HarvestHooks, stream: Writable): Promise<HarvestResult> {
  return explainingDisk(tmpdir(), async () => {
    const out = mkdtempSync(join(tmpdir(), 'syncbox-harvest-'));
    try {
      return await new Harvest({ ...request, out }, hooks, new Outlet(stream)).run();
    } finally {
      rmSync(out, { recursive: true, force: true });
    }
  });
}
