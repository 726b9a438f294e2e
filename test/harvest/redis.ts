import { createClient } from '@redis/client';
import { execFileSync, type ChildProcess, spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { freePort, killGroup, type Sandbox, until } from '../support/sandbox.ts';

/** Set REDIS_SERVER to try another build, such as valkey-server. */
const SERVER = process.env.REDIS_SERVER ?? 'redis-server';

export type Pair = [key: string | Buffer, value: string | Buffer];

export function numbered(count: number, prefix = 'key'): [string, string][] {
  return Array.from({ length: count }, (_, index) => [`${prefix}:${index}`, `value ${index}`]);
}

/** A real server on loopback. */
export class Redis {
  private client!: ReturnType<typeof createClient>;
  private process!: ChildProcess;

  private constructor(
    private readonly sandbox: Sandbox,
    readonly port: number,
    private readonly lines: string[],
    private readonly args: string[],
  ) {}

  static async start(sandbox: Sandbox, lines: string[] = [], args: string[] = []) {
    const redis = new Redis(sandbox, await freePort(), lines, args);
    await redis.start();
    return redis;
  }

  get url() {
    return `redis://127.0.0.1:${this.port}`;
  }

  async start() {
    const folder = this.sandbox.folder(`redis-${this.port}`);
    const settings = [`port ${this.port}`, 'bind 127.0.0.1', `dir ${folder}`, ...this.lines];
    if (!this.args.includes('--sentinel'))
      settings.push('save ""', 'repl-diskless-sync-delay 0', 'enable-debug-command local');
    writeFileSync(join(folder, 'redis.conf'), settings.join('\n'));
    this.process = this.sandbox.spawn(SERVER, [join(folder, 'redis.conf'), ...this.args]);
    const client = await until(() =>
      createClient({ url: this.url, RESP: 2, socket: { reconnectStrategy: false } })
        .on('error', () => {})
        .connect(),
    );
    this.client = client as any;
    this.sandbox.defer(() => client.destroy());
  }

  kill() {
    return killGroup(this.process);
  }

  send(...command: (string | Buffer | number)[]): Promise<any> {
    const args = command.map((part) => (typeof part === 'number' ? String(part) : part));
    return this.client.sendCommand(args, { timeout: undefined });
  }

  async fill(pairs: Pair[]) {
    for (let at = 0; at < pairs.length; at += 10_000) await this.send('MSET', ...pairs.slice(at, at + 10_000).flat());
  }

  /** Pipes a file of commands in, as a user would, and returns redis-cli's last line. */
  load(commands: Buffer | string) {
    return execFileSync('redis-cli', ['-p', String(this.port), '--pipe'], { input: commands, encoding: 'utf8' })
      .trim()
      .split('\n')
      .at(-1);
  }

  digest() {
    return this.send('DEBUG', 'DIGEST');
  }

  /** The names of the commands run since the last call. */
  async takeCommands() {
    const names = [...(await this.send('INFO', 'commandstats')).matchAll(/^cmdstat_([^:]+)/gm)].map(
      (match) => match[1],
    );
    await this.send('CONFIG', 'RESETSTAT');
    return names.filter((name) => !name.startsWith('config')).sort();
  }

  /** Waits until `replica` has all that this master has. */
  async awaitReplica(replica: Redis) {
    const isLinked = async () => (await replica.send('INFO', 'replication')).includes('master_link_status:up');
    await until(async () => (await isLinked()) && (await replica.send('DBSIZE')) === (await this.send('DBSIZE')));
  }
}

export class Cluster {
  private constructor(
    readonly masters: Redis[],
    readonly spares: Redis[],
  ) {}

  static async start(sandbox: Sandbox, spares = 0) {
    const nodes: Redis[] = [];
    for (let index = 0; index < 3 + spares; index++) {
      const bus = await freePort();
      const node = await Redis.start(sandbox, [
        'cluster-enabled yes',
        `cluster-port ${bus}`,
        'cluster-node-timeout 1000',
      ]);
      await node.send('CLUSTER', 'SET-CONFIG-EPOCH', index + 1);
      if (index < 3) await node.send('CLUSTER', 'ADDSLOTSRANGE', index * 5462, Math.min(16_383, index * 5462 + 5461));
      for (const other of nodes) await other.send('CLUSTER', 'MEET', '127.0.0.1', node.port, bus);
      nodes.push(node);
    }
    for (const node of nodes)
      await until(async () => (await node.send('CLUSTER', 'INFO')).includes('cluster_state:ok'));
    return new Cluster(nodes.slice(0, 3), nodes.slice(3));
  }

  /** The server says where each key belongs, so that no code under test has a hand in it. */
  async fill(pairs: Pair[]) {
    for (let at = 0; at < pairs.length; at += 5000) {
      const slots = await Promise.all(pairs.slice(at, at + 5000).map(([key]) => this.slotOf(key)));
      await Promise.all(slots.map((slot, index) => this.masterOf(slot).send('SET', ...pairs[at + index]!)));
    }
  }

  slotOf(key: string | Buffer): Promise<number> {
    return this.masters[0]!.send('CLUSTER', 'KEYSLOT', key);
  }

  masterOf(slot: number) {
    return this.masters[Math.floor(slot / 5462)]!;
  }
}

const TWEMPROXY = ['nutcracker', '/usr/sbin/nutcracker'].find((name) => !spawnSync(name, ['--version']).error);
export const noTwemproxy = !TWEMPROXY;

/** A real twemproxy in front of `redis`. Returns its address. */
export async function startTwemproxy(sandbox: Sandbox, redis: Redis) {
  const [port, settings] = [await freePort(), sandbox.path('twemproxy.yml')];
  writeFileSync(
    settings,
    `pool:\n  listen: 127.0.0.1:${port}\n  redis: true\n  servers:\n   - 127.0.0.1:${redis.port}:1\n`,
  );
  sandbox.spawn(TWEMPROXY!, ['-c', settings, '-a', '127.0.0.1', '-s', String(await freePort())]);
  await until(() => spawnSync('redis-cli', ['-p', String(port), 'PING']).status === 0);
  return `redis://127.0.0.1:${port}`;
}

/** A self-signed certificate for localhost, good for both ends. */
export function makeCertificate(sandbox: Sandbox) {
  const [cert, key] = [sandbox.path('cert.pem'), sandbox.path('key.pem')];
  const request = 'req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -addext subjectAltName=DNS:localhost';
  execFileSync('openssl', [...request.split(' '), '-out', cert, '-keyout', key], { stdio: 'ignore' });
  return { cert, key };
}
