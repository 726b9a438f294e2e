import { execFile } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import ssh2, { type AnyAuthMethod, type ParsedKey } from 'ssh2';
import { messageOf, ProblemError } from '../../shared/problem.ts';
import { unusableKey, wrongPassphrase } from '../../shared/texts/connection.ts';
import type { SshConfig } from './ssh-config.ts';

/** Keys whose passphrase was given, for as long as this process lives. */
const unlocked = new Map<string, ParsedKey>();

export interface KeyOffer {
  methods: AnyAuthMethod[];
  /** Key files that could not be offered for want of a passphrase. */
  locked: string[];
  /** The first key that is offered from a file, as a line for authorized_keys. */
  publicKey?: string;
}

function readKey(file: string, passphrase?: string): ParsedKey | Error {
  try {
    const key = ssh2.utils.parseKey(readFileSync(file, 'utf8').trim(), passphrase);
    return key instanceof Error || key.isPrivateKey() ? key : new Error('it is a public key');
  } catch (error) {
    return new Error(messageOf(error));
  }
}

/** The keys to log in with, in order: the one chosen at set-up or else those of the ssh config, then the agent's. */
export function keysToOffer(config: SshConfig, identity?: string): KeyOffer {
  const offer: KeyOffer = { methods: [], locked: [] };
  const files = identity ? [identity] : config.identityFiles;
  for (const file of files) {
    const key = unlocked.get(file) ?? readKey(file);
    if (!(key instanceof Error)) {
      offer.methods.push({ type: 'publickey', username: config.user, key });
      offer.publicKey ??= `${key.type} ${key.getPublicSSH().toString('base64')} syncbox`;
    } else if (/passphrase/i.test(key.message)) offer.locked.push(file);
    else if (identity) throw new ProblemError(unusableKey(identity, key.message));
  }
  // With IdentitiesOnly, the agent is asked only for a named key that we cannot read ourselves.
  const needsAgent = !config.identitiesOnly || files.filter(existsSync).length > offer.methods.length;
  if (config.agent && needsAgent) offer.methods.push({ type: 'agent', username: config.user, agent: config.agent });
  return offer;
}

/** Also hands the key to the user's agent, if one runs, so that it outlasts this process. */
export async function unlockKey(file: string, passphrase: string, privateFolder: string): Promise<void> {
  const key = readKey(file, passphrase);
  if (key instanceof Error) throw new ProblemError(wrongPassphrase(file));
  unlocked.set(file, key);
  if (!process.env.SSH_AUTH_SOCK) return;
  // ssh-add takes a passphrase only from a program; this one passes on what we write to its input.
  const askpass = join(privateFolder, 'askpass');
  writeFileSync(askpass, '#!/bin/sh\nexec cat\n', { mode: 0o700 });
  const env = { ...process.env, SSH_ASKPASS: askpass, SSH_ASKPASS_REQUIRE: 'force' };
  await new Promise((resolve) => {
    execFile('ssh-add', ['--', file], { env, timeout: 10_000 }, resolve).stdin?.on('error', resolve).end(passphrase);
  });
}
