import { posix } from 'node:path';
import { ProblemError } from '../../shared/problem.ts';
import { badAddress, relativeServerFolder } from '../../shared/texts/connection.ts';
import { expandTilde } from '../platform/home.ts';

export interface SshTarget {
  host: string;
  user?: string;
  port?: number;
}

export interface Address {
  /** Absent for a folder on this computer. */
  ssh?: SshTarget;
  /** Absolute, or relative to the home folder on the server. */
  folder: string;
}

// Hosts and users reach ssh as arguments and may be put into a ProxyCommand, hence the narrow alphabets.
const USER = String.raw`(?:(?<user>[\p{L}\w][\p{L}\w.@+-]*)@)?`;
const HOST = String.raw`(?:\[(?<ipv6>[\da-f:.]+(?:%\w+)?)\]|(?<host>[\p{L}\w][\p{L}\w.+-]*))`;
const URL_FORM = new RegExp(String.raw`^ssh://${USER}${HOST}(?::(?<port>\d{1,5}))?(?<folder>/.*)?$`, 'iu');
const SCP_FORM = new RegExp(String.raw`^${USER}${HOST}(?::(?!//)(?<folder>.*))?$`, 'iu');

function tidy(folder: string): string {
  return posix.normalize(folder).replace(/(?<=.)\/$/, '');
}

export function parseAddress(typed: string): Address {
  const address = typed.trim();
  if (/^[/~]/.test(address) && expandTilde(address).startsWith('/')) return { folder: tidy(expandTilde(address)) };
  // No host has a space or a slash in its name, or starts with a dot: a folder was meant.
  if (!/[@:]|^[-~]/.test(address) && /[ /]|^\./.test(address)) throw new ProblemError(relativeServerFolder(address));
  const parts = (URL_FORM.exec(address) ?? SCP_FORM.exec(address))?.groups;
  const port = parts?.port === undefined ? undefined : Number(parts.port);
  // "host:2222" is a port far more often than it is a folder.
  if (!parts || port === 0 || (port ?? 0) > 65_535 || /^\d+(?:[:/]|$)/.test(parts.folder ?? '')) {
    throw new ProblemError(badAddress(address));
  }
  const folder = !parts.folder || parts.folder === '/' ? 'SYNCBOX' : tidy(parts.folder.replace(/^\/?~(\/+|$)/, './'));
  return { ssh: { host: parts.ipv6 ?? parts.host ?? '', user: parts.user, port }, folder };
}

/** The same server with another, absolute, folder. */
export function withFolder({ ssh }: Address, folder: string): string {
  if (!ssh) return folder;
  const login = `${ssh.user ? `${ssh.user}@` : ''}${ssh.host.includes(':') ? `[${ssh.host}]` : ssh.host}`;
  return ssh.port ? `ssh://${login}:${ssh.port}${folder}` : `${login}:${folder}`;
}
