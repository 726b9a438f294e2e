import { unescape } from 'node:querystring';
import { ProblemError } from '../../shared/problem.ts';
import { badAddress } from '../../shared/texts/harvest-problems.ts';

export type Endpoint = { host: string; port: number } | { path: string };

export interface RedisAddress {
  /** The server, some nodes of a cluster, or the Sentinels. */
  endpoints: Endpoint[];
  tls: boolean;
  database: number;
  sentinelMaster?: string;
  username?: string;
  password?: string;
  /** The address without its password: safe to show and to save. */
  shown: string;
}

// `URL` cannot parse a list of hosts, nor a password pasted with its `/`, `#` or `@` unescaped.
const ADDRESS = /^(?:(?<scheme>[a-z+]+):\/\/)?(?:(?<user>[^:/]*)(?::(?<password>.*))?@)?(?<place>[^@]+)$/is;
const SCHEME = /^(?:redis|valkey)(?<tls>s)?(?<sentinel>\+sentinel)?$/;
const HOST = /^(?:\[(?<v6>[\da-f:.]+)\]|(?<name>[\p{L}\d_.-]+))(?::(?<port>\d{1,5}))?$/iu;

function refuse(): never {
  throw new ProblemError(badAddress());
}

/** Leaves a `%` that begins no escape as it is. */
function decoded(part: string | undefined): string | undefined {
  return part ? unescape(part) : undefined;
}

function endpointOf(written: string, defaultPort: number): Endpoint {
  const { v6, name, port = defaultPort } = HOST.exec(written)?.groups ?? refuse();
  if (Number(port) < 1 || Number(port) > 65_535) refuse();
  return { host: (v6 ?? name)!, port: Number(port) };
}

export function nameOf(endpoint: Endpoint): string {
  return 'path' in endpoint ? endpoint.path : `${endpoint.host}:${endpoint.port}`;
}

const LOOPBACK = /^(localhost|127\.0\.0\.1|::1)(?=:\d+$)/;

/** Whether two addresses name one server, whatever their spelling, user or database. */
export function isSameServer(one: RedisAddress, other: RedisAddress): boolean {
  const spelled = (endpoint: Endpoint): string =>
    'path' in endpoint ? endpoint.path : nameOf(endpoint).toLowerCase().replace(LOOPBACK, 'localhost');
  const names = new Set(one.endpoints.map(spelled));
  return one.sentinelMaster === other.sentinelMaster && other.endpoints.some((node) => names.has(spelled(node)));
}

export function parseAddress(written: string): RedisAddress {
  const {
    scheme: typedScheme = 'redis',
    user,
    password,
    place = '',
  } = ADDRESS.exec(written.trim())?.groups ?? refuse();
  const scheme = typedScheme.toLowerCase();
  const common = {
    username: decoded(user),
    password: decoded(password),
    shown: `${scheme}://${user ? `${user}@` : ''}${place}`,
  };
  const { path = '', db } = /^(?<path>[^?]+)(?:\?db=(?<db>\d+))?$/.exec(place)?.groups ?? refuse();
  if (scheme === 'unix') {
    if (!path.startsWith('/')) refuse();
    return { ...common, endpoints: [{ path: unescape(path) }], tls: false, database: Number(db ?? 0) };
  }
  const { tls, sentinel } = SCHEME.exec(scheme)?.groups ?? refuse();
  const [hosts = '', ...rest] = path.replace(/\/$/, '').split('/');
  const sentinelMaster = sentinel ? (decoded(rest.shift()) ?? refuse()) : undefined;
  const database = rest.join('/') || db || '0';
  if (!/^\d{1,9}$/.test(database) || (rest.length > 0 && db)) refuse();
  const endpoints = hosts.split(',').map((host) => endpointOf(host, sentinel ? 26_379 : 6379));
  return { ...common, endpoints, tls: Boolean(tls), database: Number(database), sentinelMaster };
}
