import { createHash } from 'node:crypto';
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { Device } from '../../support/device.ts';
import { type Sandbox, until } from '../../support/sandbox.ts';
import { Sshd } from '../../support/sshd.ts';
import { Proxy } from './proxy.ts';
import { before, shims } from './shims.ts';
import { contents, filesIn, walk } from './trees.ts';

const DIE_AT = new URL('die-at.js', import.meta.url).href;
const NAMES = ['a', 'b', 'c d', 'é'];
const SIZES = [0, 0, 0, 0, 0, 2000, 2000, 100_000, 100_000, 4_300_000];

/** Numbers that depend on the seed alone. */
function seeded(seed: number) {
  let calls = 0;
  return (below: number) => createHash('sha1').update(`${seed} ${calls++}`).digest().readUInt32BE() % below;
}

/**
 * Three devices and a real sshd under random edits and faults. Every content is unique, so the model needs no idea
 * of what sync should do: it only knows which contents must exist somewhere, and that nothing else may.
 */
export class Model {
  readonly faults = { 'device killed': 0, 'server script killed': 0, 'connection cut': 0 };
  readonly story: string[] = [];
  private readonly random;
  private readonly devices: Device[];
  private readonly sshd: Sshd;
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
    await this.sshd.start(before(shims(this.sandbox, ['mv', 'ln', 'mkdir', 'rm', 'rmdir', 'sync', 'touch'], burn)));
    for (const device of this.devices) {
      this.links.push(await Proxy.start(this.sandbox, this.sshd.port));
      await device.init(this.sshd.initArgs(this.links.at(-1)!.port), '--deletions', 'mirror');
    }
  }

  /** Some edits on one device, then a sync that is usually cut short. */
  async step() {
    const index = this.random(3);
    const [device, link] = [this.devices[index], this.links[index]];
    for (let edits = 1 + this.random(4); edits > 0; edits--) this.edit(device);
    const present = this.labelsIn(device.folder);
    const fault = this.random(7);
    const env = fault < 3 ? { NODE_OPTIONS: `--import ${DIE_AT}`, DIE_AT: String(12 + this.random(45)) } : {};
    if (fault === 3 || fault === 4) this.lightFuse();
    if (fault === 5) link.after(25_000 + this.random(40_000) * (1 + this.random(3)), () => this.cut(link));
    const { code, stderr } = await device.cli(['sync'], { env });
    link.after(0);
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
    for (const each of this.devices) if (each.process?.exitCode !== null || each.process.signalCode) await each.start();
    await until(
      async () => {
        this.ageLock();
        for (const { engine } of this.devices)
          if ((await engine.call('sync.status', {})).heldDeletions)
            await engine.call('sync.deletions', { answer: 'confirm' });
        return this.isConverged();
      },
      { timeout: 100_000, every: 300, what: 'the running devices to converge' },
    );
    for (const device of this.devices) await device.stop();
  }

  /** Syncs without faults, and throws unless all converge with nothing lost. */
  async verify() {
    for (let round = 0, isQuiet = false; !isQuiet; round++) {
      if (round === 6) throw new Error('The devices do not come to rest.');
      isQuiet = true;
      for (const device of this.devices) {
        this.ageLock();
        const { code, stdout, stderr } = await device.cli(['sync']);
        if (stderr.includes('on hold')) await device.ok('deletions', 'confirm');
        else if (code !== 0) throw new Error(`${device.name} cannot sync: ${stderr}`);
        isQuiet &&= stdout.startsWith('Up to date');
      }
    }
    if (!this.isConverged()) throw new Error('The devices differ from the server.');
    this.checkWhole();
    const inFolder = this.labelsIn(this.sshd.folder);
    const histories = [
      join(this.sshd.home, '.syncbox/store/SYNCBOX/history'),
      ...this.devices.map(({ home }) => join(home, 'device/history')),
    ];
    const inHistory = histories.flatMap((folder) => this.labelsIn(folder));
    for (const label of this.written.keys()) {
      if (!this.discarded.has(label) && !inFolder.includes(label))
        throw new Error(`Nobody deleted ${label}, yet it is not in the folder.`);
      if (this.scanned.has(label) && !inFolder.includes(label) && !inHistory.includes(label))
        throw new Error(`${label} is lost.`);
    }
    return { contents: this.written.size };
  }

  private isConverged() {
    const onServer = contents(this.sshd.folder);
    return this.devices.every(({ folder }) => isDeepStrictEqual(contents(folder), onServer));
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

  /** Stands in for the two minutes after which a lock that names no owner is stale. */
  private ageLock() {
    const lock = join(this.sshd.home, '.syncbox/LOCK');
    try {
      if (fs.readdirSync(lock).length === 0 && Date.now() - fs.statSync(lock).mtimeMs > 100) fs.utimesSync(lock, 1, 1);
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
      const bin = this.sandbox.path('bin');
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
      fs.writeFileSync(this.sandbox.path('draft'), content);
      discard(device.path(name));
      // A link, unlike a rename, never replaces what the engine has just put there.
      fs.linkSync(this.sandbox.path('draft'), device.path(name));
      fs.unlinkSync(this.sandbox.path('draft'));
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
