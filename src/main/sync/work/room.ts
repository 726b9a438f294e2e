import { statfsSync } from 'node:fs';
import { noRoom } from '../../../shared/texts/sync-safety.ts';
import { here } from '../../server/quote.ts';
import type { Server } from '../../server/server.ts';
import { statOf } from '../local/disk.ts';
import type { LocalRoot } from '../local/root.ts';
import { opposite, type Side } from '../plan/tree.ts';
import type { Task } from './context.ts';
import { isLarge } from './identify.ts';

const RESERVE = { share: 0.05, bytes: 5e9 };
const BLOCK_BYTES = 4096;
/** With this much to spare, the last measure of the server's disk will do, and a small save waits for no new one. */
const AMPLE_BYTES = 1e9;
const SMALL_BYTES = 1e6;
const MEASURE_LIFE_MS = { small: 120_000, large: 2000 };
const REFUSAL_LIFE_MS = 30_000;

export interface Space {
  free: number;
  total: number;
}

/** What may still be written to a disk. Some network disks report no size, and so set no limit. */
export function roomIn(space: Space | undefined): number {
  return space?.total ? space.free - Math.min(space.total * RESERVE.share, RESERVE.bytes) : Infinity;
}

export function spaceOf(folder: string): Space {
  const { bavail, blocks, bsize } = statfsSync(folder);
  return { free: bavail * bsize, total: blocks * bsize };
}

/** Frees what `choose` asks for, given how much could be freed. */
export type MakeRoom = (side: Side, choose: (availableBytes: number) => number) => Promise<void>;

/** Keeps a reserve free on both disks: a transfer starts only if it fits beside those under way. */
export class Room {
  private readonly claimed = { local: 0, server: 0 };
  private onServer = { bytes: 0, at: -Infinity };
  /** How much history had to give, the last time that was not enough. Listing it for each retry would be slow. */
  private readonly available = { local: { bytes: 0, at: -Infinity }, server: { bytes: 0, at: -Infinity } };

  constructor(
    private readonly root: LocalRoot,
    private readonly server: Server,
    private readonly makeRoom: MakeRoom,
  ) {}

  async measure(side: Side): Promise<number> {
    if (side === 'local') return roomIn(spaceOf(this.root.path));
    this.onServer = { bytes: roomIn(await this.server.space()), at: performance.now() };
    return this.onServer.bytes;
  }

  async fits(side: Side, bytes: number): Promise<boolean> {
    return (await this.roomFor(side, [bytes])) >= bytes;
  }

  /** Runs `work` on the copies that fit on `side`. The others get a problem. */
  async admit<T extends Task>(side: Side, tasks: T[], work: (fitting: T[]) => Promise<void>): Promise<void> {
    await this.weighLarge(opposite(side), tasks);
    const source = opposite(side);
    const needs = tasks.map((task) => ({ task, bytes: (task.bytesOnDisk ?? task[source]?.size ?? 0) + BLOCK_BYTES }));
    const room = await this.roomFor(
      side,
      needs.map(({ bytes }) => bytes),
    );
    let claim = 0;
    // Where not all fit, the small ones go.
    if (needs.reduce((sum, { bytes }) => sum + bytes, 0) > room) needs.sort((a, b) => a.bytes - b.bytes);
    for (const { task, bytes } of needs) {
      if (claim + bytes <= room) claim += bytes;
      else task.problem = noRoom(task.item.path, side, task[source]?.size ?? 0);
    }
    const fitting = tasks.filter(({ problem }) => !problem);
    this.claimed[side] += claim;
    try {
      if (fitting.length > 0) await work(fitting);
    } finally {
      this.claimed[side] -= claim;
      if (side === 'server') this.onServer.bytes -= claim;
    }
  }

  /** Makes room for as many of `needs` as can be, and returns the room that there is then. */
  private async roomFor(side: Side, needs: number[]): Promise<number> {
    const total = needs.reduce((sum, need) => sum + need, 0);
    const { bytes, at } = this.onServer;
    const isFresh = performance.now() - at < MEASURE_LIFE_MS[total < SMALL_BYTES ? 'small' : 'large'];
    const roomNow = async (): Promise<number> => (await this.measure(side)) - this.claimed[side];
    if (side === 'server' && isFresh && bytes - this.claimed.server - total > AMPLE_BYTES) return total;
    const room = await roomNow();
    if (room >= total) return room;
    const sorted = needs.toSorted((a, b) => a - b);
    /** History is given up only for files that will then fit. */
    const worthFreeing = (available: number, now = room): number => {
      const fitting = sorted.reduce((sum, need) => (sum + need <= now + available ? sum + need : sum), 0);
      return fitting > 0 ? fitting - now : 0;
    };
    const last = this.available[side];
    if (performance.now() - last.at < REFUSAL_LIFE_MS && worthFreeing(last.bytes) <= 0) return room;
    await this.makeRoom(side, (available) => {
      const wanted = worthFreeing(
        available,
        side === 'local' ? roomIn(spaceOf(this.root.path)) - this.claimed.local : room,
      );
      this.available[side] = { bytes: available, at: wanted > 0 ? -Infinity : performance.now() };
      return wanted;
    });
    return roomNow();
  }

  private async weighLarge(source: Side, tasks: Task[]): Promise<void> {
    const large = tasks.filter((task) => isLarge(task[source]) && !task[source]?.journal);
    if (large.length === 0) return;
    const onServer = async (): Promise<number[]> => {
      const paths = large.map(({ item }) => here(item.pathOn('server')));
      const { output } = await this.server.run(`cd "$root" && report_usage ${paths.join(' ')}`);
      return output
        .toString()
        .split('\n')
        .map((kilobytes) => parseInt(kilobytes) * 1024);
    };
    const usage =
      source === 'server'
        ? await onServer()
        : large.map(({ item }) => (statOf(this.root.fileOf(item))?.blocks ?? NaN) * 512);
    large.forEach((task, index) => {
      if (usage[index] !== undefined && usage[index] < (task[source]?.size ?? 0)) task.bytesOnDisk = usage[index];
    });
  }
}
