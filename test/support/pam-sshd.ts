import { execFileSync, spawnSync } from 'node:child_process';
import { chmodSync, chownSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { freePort, type Sandbox } from './sandbox.ts';
import { findProgram, listening, makeKey } from './sshd.ts';

export const noPamSshd =
  process.platform !== 'linux' || process.getuid!() !== 0 || spawnSync('unshare', ['-m', 'true']).status !== 0;

const USER = 'syncbox-guest';
const ID = 61_234;
/** The account, and all that sshd writes, exist only in its own mount namespace. */
const MOUNTS = `for name in passwd shadow group pam.d; do mount --bind "$0/$name" "/etc/$name" || exit; done
  mount -t tmpfs none /run && mount -t tmpfs none /var/log && mkdir -m 755 /run/sshd && exec "$@"`;

/** A real OpenSSH on loopback, which has PAM check the password of an ordinary account. It needs root. */
export async function startPamSshd(sandbox: Sandbox, password: string, method: 'Password' | 'KbdInteractive') {
  const [etc, home] = [sandbox.folder('pam-etc'), sandbox.folder('pam-home')];
  chmodSync(sandbox.root, 0o711);
  chownSync(home, ID, ID);
  const hash = execFileSync('openssl', ['passwd', '-6', '-stdin'], { input: password, encoding: 'utf8' }).trim();
  const withLine = (name: string, line: string) => `${readFileSync(join('/etc', name), 'utf8').trim()}\n${line}\n`;
  writeFileSync(join(etc, 'passwd'), withLine('passwd', `${USER}:x:${ID}:${ID}::${home}:/bin/sh`));
  writeFileSync(join(etc, 'group'), withLine('group', `${USER}:x:${ID}:`));
  writeFileSync(join(etc, 'shadow'), `${USER}:${hash}:20000::::::\n`, { mode: 0o600 });
  const stack = ['auth required pam_unix.so nodelay', 'account required pam_unix.so', 'session required pam_unix.so'];
  writeFileSync(join(sandbox.folder('pam-etc', 'pam.d'), 'sshd'), `${stack.join('\n')}\n`);

  const port = await freePort();
  const settings = [
    `ListenAddress 127.0.0.1:${port}`,
    `HostKey ${makeKey(join(etc, 'host'))}`,
    'UsePAM yes',
    // The first value wins.
    `${method}Authentication yes`,
    'PasswordAuthentication no',
    'KbdInteractiveAuthentication no',
    `AllowUsers ${USER}`,
    'PidFile none',
  ];
  writeFileSync(join(etc, 'sshd_config'), `${settings.join('\n')}\n`);
  sandbox.spawn('unshare', ['-m', 'sh', '-c', MOUNTS, etc, findProgram('sshd'), '-De', '-f', join(etc, 'sshd_config')]);
  await listening(port);
  const folder = join(home, 'SYNCBOX');
  return { folder, address: `ssh://${USER}@127.0.0.1:${port}${folder}` };
}
