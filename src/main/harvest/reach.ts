import { type Endpoint, nameOf } from './address.ts';
import { askOnce, Failure } from './connection.ts';
import type { Login } from './login.ts';

/** An address that leads nowhere is often silent, and should not cost a whole timeout before others are tried. */
const FIRST_TRY_MS = 2000;

/** A server, as a cluster or a Sentinel names it. */
export interface Announcement {
  /** Unique to the server. */
  id: string;
  endpoint: Endpoint;
  /** Other names that were announced with it. */
  aliases: Endpoint[];
  /** Where it may also be found, such as at the address that the user gave. */
  guesses: Endpoint[];
  /** The command by whose reply it is known: that holds its id. */
  question: string[];
  /** It is taken to be at `endpoint`, unasked. */
  isCertain?: boolean;
}

async function check(place: Endpoint, server: Announcement, login: Login): Promise<'it' | 'another' | 'unknown'> {
  try {
    return String(await askOnce(place, login, server.question)).includes(server.id) ? 'it' : 'another';
  } catch (error) {
    if (!(error instanceof Failure && error.kind === 'error-reply')) return 'unknown';
    if (error.message.includes('cluster support disabled')) return 'another';
    // A user who may not ask for the id can only take the announcement's word.
    return [server.endpoint, ...server.aliases].some((one) => nameOf(one) === nameOf(place)) ? 'it' : 'unknown';
  }
}

async function firstToAnswer(places: Endpoint[], server: Announcement, login: Login): Promise<Endpoint | undefined> {
  const race = new AbortController();
  const tries = places.map(async (place) => {
    const signal = AbortSignal.any([login.signal, race.signal]);
    if ((await check(place, server, { ...login, signal })) !== 'it') throw new Error('Not there');
    return place;
  });
  const winner = await Promise.any(tries).catch(() => undefined);
  race.abort();
  return winner;
}

/**
 * A server behind Docker, NAT or a tunnel announces an address that is good only on its own network. This finds one
 * that is good here. Another Redis may be listening at any of them, so each must show its id.
 */
export class Reach {
  private readonly found = new Map<string, Endpoint>();
  /** The announced addresses for which there was no way at the last try. */
  readonly unreachable = new Set<string>();
  private isInDoubt = false;

  constructor(private readonly login: Login) {}

  /** After a failure, the ways are tried again. */
  distrust(): void {
    this.isInDoubt = true;
  }

  /** For each server its way; its announced address if there is none, or nothing if another server answers there. */
  async waysTo(servers: Announcement[]): Promise<(Endpoint | undefined)[]> {
    const { isInDoubt } = this;
    this.isInDoubt = false;
    this.unreachable.clear();
    return Promise.all(servers.map((server) => (!isInDoubt && this.found.get(server.id)) || this.wayTo(server)));
  }

  private async wayTo(server: Announcement): Promise<Endpoint | undefined> {
    const { id, endpoint, aliases, guesses } = server;
    if (server.isCertain) return endpoint;
    const first = this.found.get(id) ?? endpoint;
    const verdict = await check(first, server, {
      ...this.login,
      timeoutMs: Math.min(FIRST_TRY_MS, this.login.timeoutMs),
    });
    const others = new Map([endpoint, ...aliases, ...guesses].map((other) => [nameOf(other), other]));
    others.delete(nameOf(first));
    const way = verdict === 'it' ? first : await firstToAnswer([...others.values()], server, this.login);
    if (way) this.found.set(id, way);
    else this.unreachable.add(nameOf(endpoint));
    return way ?? (verdict === 'another' ? undefined : first);
  }
}
