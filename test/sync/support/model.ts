import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { Device } from '../../support/device.ts';
import { type Sandbox, until } from '../../support/sandbox.ts';
import { Sshd } from '../../support/sshd.ts';
import { Proxy } from './proxy.ts';
import { seeded } from './seeded.ts';
import { shims } from './shims.ts';
import { contents, filesIn, walk } from './trees.ts';
import { AS_USER, Backup, canMount, Clock, Disk, type Part } from './world.ts';

const DIE_AT = new URL('die-at.js', import.meta.url).href;
const NAMES = ['a', 'b', 'c d', 'é'];
const SIZES = [0, 0, 0, 0, 0, 2000, 2000, 100_000, 100_000, 4_300_000];
const DAY = 24 * 3600;
/** The devices' deletion modes, by seed. */
const MODES = [
  ['mirror', 'mirror', 'mirror'],
  ['keep', 'keep', 'keep'],
  ['mirror', 'keep', 'mirror'],
];

/**
 * Three devices and a real sshd under random edits and faults. Every content is unique, so the model needs no idea
 * of what sync should do: it only knows which contents must exist somewhere, and that nothing else may.
 */
export class Model {
  readonly faults = {
    'device killed': 0,
    'server script killed': 0,
    'connection cut': 0,
    'put back': 0,
    cloned: 0,
    'disk full': 0,
    'clock wrong': 0,
  };
  readonly modes: string[];
  readonly story: string[] = [];
  private readonly random;
  private readonly devices: Device[];
  private readonly sshd: Sshd;
  private readonly disks: Disk[];
  private readonly clocks: Clock[];
  private readonly backups = new Map<Device, Backup>();
  private readonly links: Proxy[] = [];
  private readonly fuse: string;
  /** Content by its label. */
  private readonly written = new Map<string, string>();
  /** Labels that a user has overwritten or deleted. */
  private readonly discarded = new Set<string>();
  /** Labels that were in a folder at a sync that finished. */
  private readonly scanned = new Set<string>();

  constructor(
    private readonly sandbox: Sandbox,
    seed: number,
  ) {
    this.random = seeded(seed);
    this.modes = MODES[Math.floor(seed / 2) % MODES.length];
    const computers = ['A', 'B', 'C', 'server'];
    // Such disks never use an inode twice, so some seeds go without them.
    this.disks = canMount && seed % 4 < 2 ? computers.map((name) => new Disk(sandbox, sandbox.path(name))) : [];
    this.clocks = computers.map((name) => new Clock(sandbox, name));
    this.devices = ['A', 'B', 'C'].map((name) => new Device(sandbox, name));
    this.sshd = new Sshd(sandbox);
    this.fuse = sandbox.path('fuse');
  }

  get faultCount() {
    return Object.values(this.faults).reduce((sum, count) => sum + count);
  }

  async setUp() {
    // While the fuse file exists, each of these programs counts it down, and at zero kills the shell that called it.
    const burn = `if { read -r left <'${this.fuse}'; } 2>/dev/null; then
      if [ "$left" -le 0 ]; then /bin/rm -f '${this.fuse}'; kill -9 $PPID; exit 1; fi
      echo $((left - 1)) 1<>'${this.fuse}'
    fi`;
    const programs = shims(this.sandbox, ['mv', 'ln', 'mkdir', 'rm', 'rmdir', 'sync', 'touch'], burn);
    this.clocks[3].driveServer();
    await this.sshd.start(`ForceCommand PATH=${programs}:/usr/bin:/bin exec ${AS_USER.join(' ')} sh`);
    for (const [index, device] of this.devices.entries()) {
      this.links.push(await Proxy.start(this.sandbox, this.sshd.port));
      device.runner = [...AS_USER, ...device.runner];
      this.clocks[index].driveDevice(device);
      await this.init(index);
    }
  }

  /** Some edits on one device, then a sync that is usually cut short. */
  async step() {
    const index = this.random(3);
    const [device, link] = [this.devices[index], this.links[index]];
    await this.liveThroughMishap(index);
    for (let edits = 1 + this.random(4); edits > 0; edits--) this.edit(device);
    this.maybeFillDisk(index);
    const present = this.labelsIn(device.folder);
    const fault = this.random(7);
    const env = fault < 3 ? { NODE_OPTIONS: `--import ${DIE_AT}`, DIE_AT: String(12 + this.random(45)) } : {};
    if (fault === 3 || fault === 4) this.lightFuse();
    if (fault === 5) link.after(25_000 + this.random(40_000) * (1 + this.random(3)), () => this.cut(link));
    const { code, stderr } = await device.cli(['sync'], { env });
    link.after(0);
    for (const disk of this.disks) disk.empty();
    if (code === null) this.faults['device killed']++;
    if (fault === 3 || fault === 4) this.putOutFuse();
    this.story.push(`${device.name}: sync, fault ${fault}, exit ${code} ${stderr.split('\n')[0]}`);
    if (code === 0) for (const label of present) this.scanned.add(label);
    this.checkWhole();
  }

  /** The same with running engines, which see the edits as they happen and race each other. */
  async liveStep() {
    const index = this.random(3);
    const device = this.devices[index];
    await this.liveThroughMishap(index);
    for (const each of this.devices) if (each.process?.exitCode !== null || each.process.signalCode) await each.start();
    if (this.random(4) === 0) this.lightFuse();
    const isLit = fs.existsSync(this.fuse);
    for (let edits = 1 + this.random(5); edits > 0; edits--) {
      try {
        this.edit(this.devices[this.random(3)]);
      } catch (error) {
        this.story.push(`the engine got there first: ${error}`);
      }
      await new Promise((resolve) => setTimeout(resolve, this.random(4) * this.random(120)));
    }
    if (isLit) this.putOutFuse();
    if (this.maybeFillDisk(index)) await new Promise((resolve) => setTimeout(resolve, 1200));
    for (const disk of this.disks) disk.empty();
    const fault = this.random(5);
    if (fault === 0) this.cut(this.links[index]);
    if (fault === 1) {
      await device.stop('SIGKILL');
      this.faults['device killed']++;
    }
    this.story.push(`${device.name}: fault ${fault}`);
  }

  /** Lets running engines converge by themselves, with no full comparison to help them. */
  async settleLive() {
    for (const clock of this.clocks) clock.shift(0);
    for (const each of this.devices) if (each.process?.exitCode !== null || each.process.signalCode) await each.start();
    await until(
      async () => {
        this.ageLock();
        for (const { engine } of this.devices) {
          const { heldDeletions } = await engine.call('sync.status', {});
          if (heldDeletions) await engine.call('sync.deletions', { answer: 'confirm', upTo: heldDeletions.upTo });
        }
        return this.isConverged();
      },
      { timeout: 100_000, every: 300, what: 'the running devices to converge' },
    ).catch(async (error) => {
      for (const { name, engine } of this.devices)
        this.story.push(`${name} says ${JSON.stringify(await engine.call('sync.status', {}))}`);
      throw new Error(this.differences().join('\n'), { cause: error });
    });
    for (const device of this.devices) await device.stop();
  }

  /** Syncs without faults, and throws unless all converge with nothing lost. */
  async verify() {
    for (let round = 0, isQuiet = false; !isQuiet; round++) {
      if (round === 6) throw new Error('The devices do not come to rest.');
      isQuiet = true;
      for (const device of this.devices) {
        this.ageLock(0);
        const { code, stdout, stderr } = await device.cli(['sync']);
        if (stderr.includes('on hold')) await device.cli(['deletions', 'confirm']);
        else if (code !== 0) throw new Error(`${device.name} cannot sync: ${stderr}`);
        isQuiet &&= code === 0 && !stdout.startsWith('Sent');
      }
    }
    if (!this.isConverged()) throw new Error(this.differences().join('\n'));
    this.checkWhole();
    const inFolder = this.labelsIn(this.sshd.folder);
    const histories = [
      join(this.sshd.home, '.syncbox/store/SYNCBOX/history'),
      ...this.devices.map(({ home }) => join(home, 'device/history')),
    ];
    const inHistory = histories.flatMap((folder) => this.labelsIn(folder));
    // For room, history may give up what users had overwritten, but must say so.
    let givenUp = this.devices
      .flatMap(({ home }) => [
        ...fs
          .readFileSync(join(home, 'device/log.jsonl'), 'utf8')
          .matchAll(/Dropped (\d+) versions? from the history to make room/g),
      ])
      .reduce((sum, [, count]) => sum + Number(count), 0);
    for (const { name, home } of this.devices) {
      const stall = /^.*could not go ahead.*$/m.exec(fs.readFileSync(join(home, 'device/log.jsonl'), 'utf8'));
      if (stall) throw new Error(`${name} stalled: ${stall[0]}`);
    }
    for (const label of this.written.keys()) {
      if (!this.discarded.has(label) && !inFolder.includes(label))
        throw new Error(`Nobody deleted ${label}, yet it is not in the folder.`);
      if (this.scanned.has(label) && !inFolder.includes(label) && !inHistory.includes(label) && givenUp-- <= 0)
        throw new Error(`${label} is lost.`);
    }
    return { contents: this.written.size };
  }

  private isConverged() {
    return this.differences().length === 0;
  }

  /** A device that keeps deletes to itself may lack what a user discarded, and folders. */
  private differences() {
    const onServer = contents(this.sshd.folder);
    const labelOf = (content?: string) => content?.split('\n', 1)[0];
    return this.devices.flatMap(({ name, folder }, index) => {
      const here = contents(folder);
      const mayLack = (path: string) =>
        this.modes[index] === 'keep' &&
        !here[path] &&
        (onServer[path] === '/' || this.discarded.has(labelOf(onServer[path])!));
      return Object.keys({ ...here, ...onServer })
        .filter((path) => here[path] !== onServer[path] && !mayLack(path))
        .map((path) => `${path} is ${labelOf(here[path])} on ${name}, and ${labelOf(onServer[path])} on the server.`);
    });
  }

  private init(index: number) {
    return this.devices[index].init(this.sshd.initArgs(this.links[index].port), '--deletions', this.modes[index]);
  }

  /** Now and then a device is backed up, put back or made a copy of another, or a clock goes wrong. */
  private async liveThroughMishap(index: number) {
    const [device, mishap] = [this.devices[index], this.random(14)];
    const twin = this.devices[(index + 1) % 3];
    const backup = this.backups.get(device);
    if (mishap < 2 || (mishap < 4 && !backup)) {
      await device.stop();
      this.backups.set(device, new Backup(device));
      this.story.push(`${device.name}: backed up`);
    } else if (mishap < 4 && backup) {
      const parts = ([['folder', 'state'], ['folder'], ['state']] as Part[][])[this.random(3)];
      await this.overwrite(device, backup, parts);
      this.story.push(`${device.name}: ${parts.join(' and ')} put back`);
      this.faults['put back']++;
    } else if (mishap === 4 && this.random(2) === 0) {
      await twin.stop();
      await this.overwrite(device, new Backup(twin), ['folder', 'state']);
      this.backups.delete(device);
      this.ageLock();
      await this.init(index);
      this.story.push(`${device.name}: made a copy of ${twin.name}`);
      this.faults.cloned++;
    } else if (mishap === 5) {
      const [wrong, seconds] = [this.random(4), [60 * DAY, -60 * DAY, 3600, -3600][this.random(4)]];
      this.clocks.forEach((clock, each) => clock.shift(each === wrong ? seconds : 0));
      this.story.push(`clock ${wrong} is off by ${seconds} s`);
      this.faults['clock wrong']++;
    }
  }

  private async overwrite(device: Device, backup: Backup, parts: Part[]) {
    await device.stop();
    // The user thereby discards what had not been sent, and nothing else.
    const sent = parts.includes('folder') ? await until(() => this.labelsIn(this.sshd.folder)) : undefined;
    for (const label of this.labelsIn(device.folder)) {
      if (!sent || sent.includes(label)) continue;
      this.discarded.add(label);
      this.scanned.delete(label);
    }
    backup.putBack(device, parts);
  }

  private maybeFillDisk(index: number) {
    const [which, leaving, isDue] = [
      this.random(2) ? index : 3,
      this.random(3) * this.random(300_000),
      this.random(8) === 0,
    ];
    if (!isDue || !this.disks[which]?.fill(leaving)) return false;
    this.story.push(`disk ${which} has ${leaving} bytes left`);
    return ++this.faults['disk full'];
  }

  private cut(link: Proxy) {
    link.cut();
    this.faults['connection cut']++;
  }

  private lightFuse() {
    fs.writeFileSync(this.fuse, `${this.random(10)}\n`);
  }

  private putOutFuse() {
    if (fs.existsSync(this.fuse)) fs.rmSync(this.fuse, { force: true });
    else this.faults['server script killed']++;
    this.ageLock();
  }

  /** Stands in for the two minutes after which a lock that names no owner is stale. One that was just made may be in use. */
  private ageLock(leastAgeMs = 100) {
    const lock = join(this.sshd.home, '.syncbox/LOCK');
    try {
      if (fs.readdirSync(lock).length === 0 && Date.now() - fs.statSync(lock).mtimeMs >= leastAgeMs)
        fs.utimesSync(lock, 1, 1);
    } catch {
      // No lock.
    }
  }

  private labelsIn(path: string) {
    if (!fs.existsSync(path)) return [];
    const texts = fs.statSync(path).isDirectory() ? Object.values(filesIn(path)) : [fs.readFileSync(path, 'latin1')];
    return texts.map((content) => {
      const label = content.slice(0, content.indexOf('\n'));
      if (this.written.get(label) !== content)
        throw new Error(`${path} shows a content that nobody wrote: ${content.slice(0, 30)} (${content.length} bytes)`);
      return label;
    });
  }

  private checkWhole() {
    for (const { folder } of this.devices) this.labelsIn(folder);
  }

  private edit(device: Device) {
    const pick = <T>(values: T[]) => values[this.random(values.length)];
    const existing = walk(device.folder);
    const fresh = Array.from({ length: 1 + this.random(3) }, () => pick(NAMES)).join('/');
    const action = existing.length === 0 ? 0 : this.random(10);
    const name = action < 3 ? fresh : pick(existing);
    // Moved out first, so that the model knows exactly what the user discarded, whatever the engine does meanwhile.
    const discard = (path: string) => {
      if (!fs.existsSync(path)) return;
      const bin = join(device.userHome, 'bin');
      fs.renameSync(path, bin);
      for (const label of this.labelsIn(bin)) this.discarded.add(label);
      fs.rmSync(bin, { recursive: true });
    };
    const clearWayTo = (path: string) => {
      for (let above = dirname(path); above !== '.'; above = dirname(above)) {
        if (fs.existsSync(device.path(above)) && !fs.statSync(device.path(above)).isDirectory())
          discard(device.path(above));
      }
      fs.mkdirSync(dirname(device.path(path)), { recursive: true });
    };
    if (action < 6) {
      const label = `${device.name}${this.story.length}`;
      const content = `${label}\n${label.repeat(pick(SIZES) / label.length)}`;
      this.story.push(`${device.name}: write ${label} (${content.length} bytes) to ${name}`);
      clearWayTo(name);
      const draft = join(device.userHome, `draft-${label}`);
      fs.writeFileSync(draft, content);
      discard(device.path(name));
      // A link, unlike a rename, never replaces what the engine has just put there.
      fs.linkSync(draft, device.path(name));
      fs.unlinkSync(draft);
      this.written.set(label, content);
    } else if (action < 8) {
      this.story.push(`${device.name}: delete ${name}`);
      discard(device.path(name));
    } else {
      const target = `${dirname(fresh)}/m${this.story.length}`.replace('./', '');
      if (`${target}/`.startsWith(`${name}/`)) return;
      this.story.push(`${device.name}: move ${name} to ${target}`);
      clearWayTo(target);
      if (fs.existsSync(device.path(name))) fs.renameSync(device.path(name), device.path(target));
    }
  }
}
