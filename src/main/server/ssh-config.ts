import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { homedir, userInfo } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { ProblemError } from '../../shared/problem.ts';
import { badSshConfig, missingProgram } from '../../shared/texts/connection.ts';
import { expandTilde } from '../platform/home.ts';
import type { SshTarget } from './address.ts';

export interface SshConfig {
  host: string;
  port: number;
  user: string;
  identityFiles: string[];
  identitiesOnly: boolean;
  agent?: string;
  knownHostsFiles: string[];
  /** The host's name in known_hosts. */
  knownAs: string;
  /** A command whose input and output lead to the host. */
  proxy?: string[];
}

/** OpenSSH ignores $HOME. We follow it, as other programs do, so a changed home never reaches into the real one. */
function configArguments(): string[] {
  if (homedir() === userInfo().homedir) return [];
  const file = join(homedir(), '.ssh', 'config');
  return ['-F', existsSync(file) ? file : 'none'];
}

function inOurHome(path: string): string {
  const usual = join(userInfo().homedir, '.ssh/');
  return expandTilde(path.startsWith(usual) ? `~/.ssh/${path.slice(usual.length)}` : path);
}

async function askOpenSsh({ host, user, port }: SshTarget): Promise<string> {
  const options = [...configArguments(), ...(user ? ['-l', user] : []), ...(port ? ['-p', String(port)] : [])];
  try {
    return (await promisify(execFile)('ssh', ['-G', ...options, '--', host])).stdout;
  } catch (error) {
    const { code, stderr } = error as { code: unknown; stderr?: string };
    throw new ProblemError(code === 'ENOENT' ? missingProgram('ssh') : badSshConfig(stderr?.trim() ?? ''));
  }
}

function jumpCommand(jumps: string, host: string, port: number): string[] {
  const hops = jumps.split(',');
  const last = hops.pop()?.replace(/^(ssh:\/\/)?/, 'ssh://') ?? '';
  const earlier = hops.length > 0 ? ['-J', hops.join(',')] : [];
  return ['ssh', ...configArguments(), '-o', 'BatchMode=yes', ...earlier, '-W', `[${host}]:${port}`, '--', last];
}

/** What the user's own ssh config says about a host. */
export async function resolveSshConfig(target: SshTarget): Promise<SshConfig> {
  const lines = (await askOpenSsh(target)).split('\n');
  const all = (key: string): string[] =>
    lines.filter((line) => line.startsWith(`${key} `)).map((line) => line.slice(key.length + 1));
  const one = (key: string): string | undefined => all(key).find((value) => value !== 'none');
  const [host, port, user] = [one('hostname') ?? target.host, Number(one('port')), one('user') ?? ''];
  const tokens: Record<string, string> = {
    h: host,
    p: String(port),
    r: user,
    n: target.host,
    d: homedir(),
    u: userInfo().username,
    '%': '%',
  };
  const expand = (value: string): string => value.replace(/%(.)/g, (whole, token: string) => tokens[token] ?? whole);
  const [command, jumps] = [one('proxycommand'), one('proxyjump')];
  const agent = all('identityagent')[0] ?? 'SSH_AUTH_SOCK';
  return {
    host,
    port,
    user,
    identityFiles: all('identityfile').map((file) => inOurHome(expand(file))),
    identitiesOnly: one('identitiesonly') === 'yes',
    agent:
      agent === 'none' ? undefined : /^\$?\w+$/.test(agent) ? process.env[agent.replace('$', '')] : inOurHome(agent),
    knownHostsFiles: [...all('userknownhostsfile'), ...all('globalknownhostsfile')]
      .flatMap((files) => files.split(/ (?=[/~])/))
      .map(inOurHome),
    knownAs: one('hostkeyalias') ?? (port === 22 ? host : `[${host}]:${port}`),
    proxy: command ? ['/bin/sh', '-c', `exec ${expand(command)}`] : jumps ? jumpCommand(jumps, host, port) : undefined,
  };
}
