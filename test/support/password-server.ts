import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import ssh2 from 'ssh2';
import type { Sandbox } from './sandbox.ts';

/**
 * An SSH server that takes a password, and any key in its authorized_keys. OpenSSH would check the password of a
 * real account, which only root can make: see `startPamSshd`.
 */
export async function startPasswordServer(sandbox: Sandbox, password: string) {
  const home = sandbox.folder('password-server');
  const keys = join(home, '.ssh', 'authorized_keys');
  const server = new ssh2.Server(
    { hostKeys: [ssh2.utils.generateKeyPairSync('ecdsa', { bits: 256 }).private] },
    (client) => {
      sandbox.defer(() => client.end());
      client.on('error', () => {});
      client.on('authentication', (attempt) => {
        const known =
          attempt.method === 'publickey' &&
          existsSync(keys) &&
          readFileSync(keys, 'utf8').includes(attempt.key.data.toString('base64'));
        if (known || (attempt.method === 'password' && attempt.password === password)) attempt.accept();
        else attempt.reject(['publickey', 'password']);
      });
      client.on('session', (acceptSession) =>
        acceptSession().on('exec', (accept, _reject, { command }) => {
          const channel = accept();
          const env = { PATH: process.env.PATH, HOME: home };
          const child = sandbox.spawn('sh', ['-c', command], { cwd: home, env, stdio: 'pipe' });
          channel.pipe(child.stdin!.on('error', () => {}));
          child.stdout!.pipe(channel, { end: false });
          child.stderr!.pipe(channel.stderr, { end: false });
          child.on('close', (status) => (channel.exit(status ?? 1), channel.end()));
        }),
      );
    },
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  sandbox.defer(() => server.close());
  const folder = join(home, 'SYNCBOX');
  return { folder, address: `ssh://me@127.0.0.1:${(server.address() as { port: number }).port}${folder}` };
}
