import { type ChildProcess, execFile, execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { Device } from '../../test/support/device.ts';
import { freePort, killGroup, type Sandbox, until } from '../../test/support/sandbox.ts';
import { Sshd } from '../../test/support/sshd.ts';
import { Proxy } from '../../test/sync/support/proxy.ts';
import { untilQuiet } from './measure.ts';

/** A sync tool that joins the folders A and B through a server, all on loopback. */
export abstract class Tool {
  readonly sshd: Sshd;
  readonly a: string;
  readonly b: string;
  /** Device A's process comes first. */
  protected processes: ChildProcess[] = [];

  constructor(readonly sandbox: Sandbox) {
    this.sshd = new Sshd(sandbox);
    [this.a, this.b] = ['A', 'B'].map((name) => sandbox.folder(name, 'SYNCBOX'));
    sandbox.folder('server', 'SYNCBOX');
  }

  get pids() {
    return this.processes.map(({ pid }) => pid!);
  }

  /** (Re)starts the tool with this round trip on each hop, and proves that it syncs. */
  async start(roundTripMs = 0) {
    if (!this.sshd.process) await this.sshd.start('Subsystem sftp internal-sftp');
    for (const child of this.processes.splice(0)) await killGroup(child, 'SIGTERM');
    await this.launch(async (port) =>
      roundTripMs === 0
        ? port
        : Object.assign(await Proxy.start(this.sandbox, port), { delayMs: roundTripMs / 2 }).port,
    );
    const stamp = String(Math.random());
    fs.writeFileSync(join(this.a, 'probe'), stamp);
    await this.push();
    await until(() => fs.readFileSync(join(this.b, 'probe'), 'utf8') === stamp, { timeout: 120_000 });
    await this.settle();
  }

  /** For a tool that does not watch: one pass on A, then one on B. */
  async push() {}

  async settle() {
    await untilQuiet(this.pids);
  }

  protected abstract launch(through: (port: number) => Promise<number>): Promise<void>;

  protected sshOptions(port: number) {
    return `-F none -p ${port} -i ${this.sshd.identity} -o UserKnownHostsFile=${this.knownHosts(port)}`;
  }

  protected knownHosts(port: number) {
    const file = this.sandbox.path('known_hosts');
    fs.writeFileSync(file, `[127.0.0.1]:${port} ${fs.readFileSync(`${this.sshd.hostKeyFile}.pub`)}`);
    return file;
  }
}

/** Default settings, except that deletions are mirrored as the peers' are. */
export class Syncbox extends Tool {
  readonly devices = ['A', 'B'].map((name) => new Device(this.sandbox, name));

  protected async launch(through: (port: number) => Promise<number>) {
    const port = await through(this.sshd.port);
    for (const device of this.devices) {
      await device.init(this.sshd.initArgs(port), '--deletions', 'mirror');
      await device.start();
      this.processes.push(device.process!);
    }
  }

  override async settle() {
    for (const { engine } of this.devices)
      await until(async () => (await engine.call('sync.status', {})).state === 'idle', {
        timeout: 900_000,
        every: 100,
      });
    await super.settle();
  }
}

/** Tuned for speed, with all that would look beyond loopback switched off. */
class Syncthing extends Tool {
  protected async launch(through: (port: number) => Promise<number>) {
    const nodes = [];
    for (const name of ['A', 'B', 'server']) {
      const home = this.sandbox.path(name, 'syncthing');
      if (!fs.existsSync(home))
        execFileSync('syncthing', ['generate', '--home', home, '--no-port-probing'], { stdio: 'ignore' });
      const [id, port] = [
        execFileSync('syncthing', ['device-id', '--home', home], { encoding: 'utf8' }).trim(),
        await freePort(),
      ];
      nodes.push({ name, home, id, port, reachedAt: await through(port) });
    }
    for (const node of nodes) {
      const known = nodes.filter((other) => other === node || [node, other].includes(nodes[2]));
      const tags = (values: object) =>
        Object.entries(values)
          .map(([name, value]) => `<${name}>${value}</${name}>`)
          .join('');
      const file = join(node.home, 'config.xml');
      const offline = {
        globalAnnounceEnabled: false,
        localAnnounceEnabled: false,
        relaysEnabled: false,
        natEnabled: false,
        stunKeepaliveStartS: 0,
        urAccepted: -1,
        crashReportingEnabled: false,
        autoUpgradeIntervalH: 0,
      };
      const fast = { setLowPriority: false, progressUpdateIntervalS: -1, maxConcurrentIncomingRequestKiB: 2 ** 20 };
      const fastFolder = {
        pullerDelayS: 0,
        scanProgressIntervalS: -1,
        copiers: 8,
        hashers: 2,
        pullerMaxPendingKiB: 2 ** 17,
        caseSensitiveFS: true,
      };
      fs.writeFileSync(
        file,
        `${/<configuration version="\d+">/.exec(fs.readFileSync(file, 'utf8'))}
        <folder id="box" path="${this.sandbox.path(node.name, 'SYNCBOX')}" type="sendreceive" fsWatcherEnabled="true" fsWatcherDelayS="0.01">
          ${tags(fastFolder)}${known.map(({ id }) => `<device id="${id}"/>`).join('')}
        </folder>
        ${known.map(({ id, reachedAt }) => `<device id="${id}"><address>tcp://127.0.0.1:${reachedAt}</address></device>`).join('')}
        <gui enabled="false"/>
        <options>${tags({ listenAddress: `tcp://127.0.0.1:${node.port}`, reconnectionIntervalS: 5, ...offline, ...fast })}</options>
        </configuration>`,
      );
      const env = { PATH: process.env.PATH, HOME: node.home };
      this.processes.push(
        this.sandbox.spawn(
          'syncthing',
          ['serve', '--home', node.home, '--no-browser', '--no-restart', '--no-upgrade'],
          { env },
        ),
      );
    }
  }
}

class Unison extends Tool {
  protected async launch(through: (port: number) => Promise<number>) {
    const ssh = this.sshOptions(await through(this.sshd.port));
    // Without its watcher program, Unison polls once a second.
    const repeat = isInstalled('unison-fsmonitor') ? 'watch' : '1';
    for (const folder of [this.a, this.b]) {
      const args = [
        folder,
        `ssh://127.0.0.1/${this.sshd.folder}`,
        '-batch',
        '-ignorelocks',
        '-times',
        '-repeat',
        repeat,
        '-sshargs',
        ssh,
      ];
      const [home, log] = [join(folder, '..'), join(folder, '../unison.log')];
      const output = fs.openSync(log, 'w');
      const env = { PATH: process.env.PATH, HOME: home };
      this.processes.push(this.sandbox.spawn('unison', args, { env, stdio: ['ignore', output, output] }));
      // Two first passes at once can end one of them.
      await until(() => fs.readFileSync(log, 'utf8').includes('Nothing to do'), { timeout: 120_000, every: 100 });
    }
  }

  /** A polling tool is never quiet. */
  override settle() {
    return new Promise<void>((resolve) => setTimeout(resolve, 2000));
  }
}

class Rclone extends Tool {
  private remote = '';

  protected async launch(through: (port: number) => Promise<number>) {
    const [port, isFirst] = [await through(this.sshd.port), this.remote === ''];
    const config = `[server]\ntype=sftp\nhost=127.0.0.1\nport=${port}\nkey_file=${this.sshd.identity}\nknown_hosts_file=${this.knownHosts(port)}\n`;
    fs.writeFileSync(this.sandbox.path('rclone.conf'), config);
    this.remote = `server:${this.sshd.folder}`;
    // It refuses a pass in which every file has changed.
    fs.writeFileSync(join(this.a, 'anchor'), '', { flag: 'a' });
    if (isFirst) await this.push('--resync');
  }

  override async push(...more: string[]) {
    for (const folder of [this.a, this.b]) {
      const options = ['--config', this.sandbox.path('rclone.conf'), '--workdir', join(folder, '../bisync'), '-q'];
      await promisify(execFile)('rclone', ['bisync', folder, this.remote, ...options, ...more]);
    }
  }
}

/** No peer, but a floor: one way only, over a connection that is already open, with no staging, flush or history. */
class BareRsync extends Tool {
  private socket = '';

  protected async launch(through: (port: number) => Promise<number>) {
    const port = await through(this.sshd.port);
    this.socket = this.sandbox.path(`ssh-${Date.now()}`);
    this.sandbox.spawn('ssh', [...this.sshOptions(port).split(' '), '-MNS', this.socket, '127.0.0.1']);
    await until(() => fs.existsSync(this.socket));
  }

  override async push() {
    const server = `127.0.0.1:${this.sshd.folder}/`;
    const options = ['-a', '--delete', '--modify-window=-1', '-e', `ssh -F none -S ${this.socket}`];
    await promisify(execFile)('rsync', [...options, `${this.a}/`, server]);
    await promisify(execFile)('rsync', [...options, server, `${this.b}/`]);
  }
}

export function isInstalled(program: string) {
  return (process.env.PATH ?? '').split(':').some((folder) => fs.existsSync(join(folder, program)));
}

export const TOOLS = { syncbox: Syncbox, syncthing: Syncthing, unison: Unison, rclone: Rclone, rsync: BareRsync };
