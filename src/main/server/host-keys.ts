import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { promisify } from 'node:util';
import type { ServerHostKeyAlgorithm } from 'ssh2';
import { type Problem, ProblemError } from '../../shared/problem.ts';
import * as texts from '../../shared/texts/connection.ts';
import type { SshConfig } from './ssh-config.ts';

export interface KnownKeys {
  trusted: Buffer[];
  revoked: Buffer[];
}

const ALGORITHMS: ServerHostKeyAlgorithm[] = [
  'ssh-ed25519',
  'ecdsa-sha2-nistp256',
  'ecdsa-sha2-nistp384',
  'ecdsa-sha2-nistp521',
  'rsa-sha2-512',
  'rsa-sha2-256',
];

export function fingerprintOf(key: Buffer): string {
  return `SHA256:${createHash('sha256').update(key).digest('base64').replace(/=+$/, '')}`;
}

/** Takes a fingerprint as people paste it: alone, or in a whole line of `ssh-keygen -l`. */
export function parseFingerprint(typed: string): string {
  const digest = /(?:^|\s|SHA256:)([A-Za-z0-9+/]{43})=?(?:[\s.]|$)/i.exec(typed)?.[1];
  if (!digest) throw new ProblemError(texts.badFingerprint(typed));
  return `SHA256:${digest}`;
}

function typeOf(key: Buffer): string {
  return key.toString('latin1', 4, 4 + key.readUInt32BE(0));
}

export function isOfType(algorithm: string, key: Buffer): boolean {
  return key.length > 4 && algorithm.replace(/^rsa-.*/, 'ssh-rsa') === typeOf(key);
}

/** Types that we know a key for come first; otherwise a server with several keys would look changed. */
export function preferredAlgorithms({ trusted }: KnownKeys): ServerHostKeyAlgorithm[] {
  const known = ALGORITHMS.filter((algorithm) => trusted.some((key) => isOfType(algorithm, key)));
  return [...new Set([...known, ...ALGORITHMS])];
}

async function entriesIn(file: string, host: string): Promise<string[][]> {
  if (!existsSync(file)) return [];
  // ssh-keygen reads hashed names and patterns too. It exits with 1 when it finds nothing.
  const { stdout } = await promisify(execFile)('ssh-keygen', ['-F', host, '-f', file]).catch(() => ({ stdout: '' }));
  return stdout.split('\n').flatMap((line) => (/^[^#]/.test(line) ? [line.trim().split(/\s+/)] : []));
}

/** A key accepted in SYNCBOX, and so kept in `ownFile`, overrides the user's known_hosts unless revoked there. */
export async function findKnownKeys(config: SshConfig, ownFile: string): Promise<KnownKeys> {
  const files = [ownFile, ...config.knownHostsFiles];
  const [own = [], ...others] = await Promise.all(files.map((file) => entriesIn(file, config.knownAs)));
  const plain = (own.length > 0 ? own : others.flat()).filter(([first]) => !first?.startsWith('@'));
  const revoked = others.flat().filter(([first]) => first === '@revoked');
  return {
    trusted: plain.map((fields) => Buffer.from(fields[2] ?? '', 'base64')),
    revoked: revoked.map((fields) => Buffer.from(fields[3] ?? '', 'base64')),
  };
}

/** Why a server's key must be refused, if it must. */
export function objectionTo(key: Buffer, host: string, known: KnownKeys, accepted?: string): Problem | undefined {
  const fingerprint = fingerprintOf(key);
  if (known.revoked.some((other) => other.equals(key))) return texts.revokedHostKey(host, fingerprint);
  if (accepted) return accepted === fingerprint ? undefined : texts.otherHostKey(host, fingerprint, accepted);
  if (known.trusted.some((other) => other.equals(key))) return undefined;
  return known.trusted.length > 0 ? texts.changedHostKey(host, fingerprint) : texts.unknownHostKey(host, fingerprint);
}

export function rememberHostKey(ownFile: string, host: string, key: Buffer): void {
  const lines = existsSync(ownFile) ? readFileSync(ownFile, 'utf8').split('\n') : [];
  const others = lines.filter((line) => line !== '' && !line.startsWith(`${host} `));
  const entry = `${host} ${typeOf(key)} ${key.toString('base64')}`;
  writeFileSync(`${ownFile}.new`, [...others, entry, ''].join('\n'), { mode: 0o600, flush: true });
  renameSync(`${ownFile}.new`, ownFile);
}
