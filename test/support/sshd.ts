import { type ChildProcess, execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { freePort, killGroup, type Sandbox, until } from './sandbox.ts';

/** Finds a program, also in the sbin folders that an ordinary user's PATH lacks. */
export function findProgram(name: string) {
  const env = { PATH: `${process.env.PATH}:/usr/sbin:/usr/local/sbin` };
  return execFileSync('/bin/sh', ['-c', 'command -v "$0"', name], { env, encoding: 'utf8' }).trim();
}

export function makeKey(file: string, passphrase = '') {
  execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', passphrase, '-C', '', '-f', file]);
  return file;
}

export function listening(port: number) {
  return until(async () => {
    const socket = connect(port, '127.0.0.1');
    await once(socket, 'connect');
    return socket.destroy();
  });
}

/** A private OpenSSH server on loopback, with throwaway keys and a home folder in the sandbox. */
export class Sshd {
  readonly user = userInfo().username;
  readonly home: string;
  /** The server's side of the synced folder. */
  readonly folder: string;
  readonly identity: string;
  readonly hostKeyFile: string;
  readonly authorizedKeys: string;
  port = 0;
  process?: ChildProcess;

  constructor(
    private readonly sandbox: Sandbox,
    name = 'server',
  ) {
    this.home = sandbox.folder(name);
    this.folder = join(this.home, 'SYNCBOX');
    const keys = sandbox.folder(name, '.ssh');
    this.identity = makeKey(join(keys, 'client'));
    this.hostKeyFile = makeKey(join(keys, 'host'));
    this.authorizedKeys = join(keys, 'authorized_keys');
    writeFileSync(this.authorizedKeys, readFileSync(`${this.identity}.pub`));
  }

  get fingerprint() {
    return execFileSync('ssh-keygen', ['-lf', `${this.hostKeyFile}.pub`], { encoding: 'utf8' }).split(' ')[1];
  }

  address(port = this.port, folder = this.folder) {
    return `ssh://${this.user}@127.0.0.1:${port}${folder}`;
  }

  initArgs(port = this.port, folder = this.folder) {
    return [this.address(port, folder), '--identity', this.identity, '--host-key', this.fingerprint];
  }

  /** `settings` are sshd_config lines; they come first, so they win. */
  async start(...settings: string[]) {
    this.port ||= await freePort();
    // As root, sshd insists on its privilege separation folder.
    if (process.getuid?.() === 0) mkdirSync('/run/sshd', { recursive: true });
    const config = join(this.home, '.ssh', 'sshd_config');
    const usual = [
      `ListenAddress 127.0.0.1:${this.port}`,
      `HostKey ${this.hostKeyFile}`,
      `AuthorizedKeysFile ${this.authorizedKeys}`,
      `SetEnv HOME=${this.home}`,
      'PasswordAuthentication no',
      'KbdInteractiveAuthentication no',
      'PidFile none',
      'UsePAM no',
      'StrictModes no',
      'PermitUserRC no',
      'MaxStartups 100',
    ];
    writeFileSync(config, [...settings, ...usual, ''].join('\n'));
    this.process = this.sandbox.spawn(findProgram('sshd'), ['-De', '-f', config]);
    await listening(this.port);
    return this;
  }

  /** Stops listening; open connections live on. */
  async stop() {
    if (this.process) await killGroup(this.process);
  }
}
