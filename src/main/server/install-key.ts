import { execFile } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { ProblemError } from '../../shared/problem.ts';
import { keyNotInstalled } from '../../shared/texts/connection.ts';
import type { SshTarget } from './address.ts';
import { quote } from './quote.ts';
import { Shell } from './shell.ts';
import { connectSsh, type Credentials } from './ssh-link.ts';

/** Makes a key with no passphrase, unless the file is there already. */
export async function ensureKey(keyFile: string): Promise<void> {
  if (existsSync(keyFile)) return;
  await promisify(execFile)('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-C', 'syncbox', '-f', keyFile]);
}

/** Logs in once with the password, and authorises the key in `keyFile`, making it if need be. */
export async function installKey(target: SshTarget, credentials: Credentials, keyFile: string): Promise<void> {
  const link = await connectSsh(target, credentials);
  try {
    await ensureKey(keyFile);
    const key = quote(readFileSync(`${keyFile}.pub`, 'utf8').trim());
    const shell = await Shell.open(link);
    // The leading newline protects a last line that lacks its own.
    const { status, errors } = await shell.run(`umask 077 && cd && mkdir -p .ssh && {
      grep -qxF ${key} .ssh/authorized_keys 2>/dev/null || printf '\\n%s\\n' ${key} >>.ssh/authorized_keys; }`);
    if (status !== 0) throw new ProblemError(keyNotInstalled(errors));
  } finally {
    link.close();
  }
}
