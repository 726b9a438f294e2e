import { ProblemError } from '../../shared/problem.ts';
import { noDatabases, notPermitted, unknownMaster } from '../../shared/texts/harvest-problems.ts';
import { type Endpoint, nameOf, type RedisAddress } from './address.ts';
import { asFailure, askOnce, Failure } from './connection.ts';
import { hangsUpOn } from './hang-up.ts';
import type { Key } from './key.ts';
import type { Login } from './login.ts';
import { type Announcement, Reach } from './reach.ts';
import { slotOf, SLOTS } from './slot.ts';
import { Abilities } from './types/abilities.ts';

/** From Redis 7, `names` has the node's other names: `ip` or `hostname`, then the value, by turns. */
type SlotNode = [host: Buffer | null, port: number, id?: Buffer, names?: Buffer[]];
type SlotRange = [first: number, last: number, master: SlotNode, ...replicas: SlotNode[]];

/** Which server holds which key, for one round. */
export interface Layout {
  masters: Endpoint[];
  /** On a cluster, each slot's master. */
  slots?: (Endpoint | undefined)[];
  /** On a cluster, the way to each master by the name that it announces. */
  ways?: Map<string, Endpoint | undefined>;
}

export function masterOf(layout: Layout, key: Key): Endpoint | undefined {
  return layout.slots ? layout.slots[slotOf(key)] : layout.masters[0];
}

/** A node that does not know its own address announces none, which means "the host that you asked". */
function announced(host: string | undefined, port: number, asked: Endpoint): Endpoint {
  return { host: host && host !== '?' ? host : 'host' in asked ? asked.host : 'localhost', port };
}

/** Where a node sends the asker for a key whose slot is on the move, if that is what `failure` says. */
export function askedElsewhere(failure: Failure, asked: Endpoint, layout: Layout): Endpoint | undefined {
  const [, host, port] = /^ASK \d+ (.*):(\d+)$/.exec(failure.message) ?? [];
  if (!port) return undefined;
  const target = announced(host, Number(port), asked);
  return layout.ways?.has(nameOf(target)) ? layout.ways.get(nameOf(target)) : target;
}

/** Finds the masters anew for every round, which is all that a failover needs. */
export class Topology {
  /** Set once a server has answered as a cluster's node; a plain server is thus sent nothing but reads. */
  isCluster = false;
  private readonly known = new Map<string, Endpoint>();
  private turn = 0;
  private isDatabaseChecked = false;
  readonly reach: Reach;
  readonly abilities: Abilities;

  constructor(
    private readonly address: RedisAddress,
    readonly login: Login,
    private readonly sentinelPassword?: string,
  ) {
    this.reach = new Reach(login);
    this.abilities = new Abilities(login);
    for (const endpoint of address.endpoints) this.known.set(nameOf(endpoint), endpoint);
  }

  async discover(): Promise<Layout> {
    const { sentinelMaster, endpoints } = this.address;
    if (sentinelMaster) return this.firstAnswer((sentinel) => this.askSentinel(sentinel, sentinelMaster));
    if (this.isCluster) return this.firstAnswer((node) => this.askNode(node));
    const master = endpoints[this.turn % endpoints.length]!;
    if (this.turn > 0) await this.checkDatabase(master);
    return { masters: [master] };
  }

  /** After a failure, another server is asked first: the last one may be cut off, and believe an old layout. */
  distrust(): void {
    this.turn++;
    this.reach.distrust();
  }

  /** Once, after the first failure: it may have been a proxy's way of saying that it has only database 0. */
  private async checkDatabase(server: Endpoint): Promise<void> {
    const { database } = this.login;
    if (database === 0 || this.isDatabaseChecked) return;
    this.isDatabaseChecked = true;
    if (await hangsUpOn(server, { ...this.login, database: 0 }, ['SELECT', String(database)]))
      throw new ProblemError(noDatabases(nameOf(server)));
  }

  private async firstAnswer(ask: (endpoint: Endpoint) => Promise<Layout>): Promise<Layout> {
    const candidates = [...this.known.values()];
    const errors: unknown[] = [];
    while (errors.length < candidates.length) {
      try {
        return await ask(candidates[this.turn % candidates.length]!);
      } catch (error) {
        errors.push(error);
        this.turn++;
      }
    }
    // A refusal counts only if no server that could know better was out of reach.
    const refusal = errors.find((error) => error instanceof ProblemError && error.problem.code !== 'unknown-master');
    throw refusal ?? errors.find((error) => error instanceof Failure) ?? errors[0];
  }

  private async askSentinel(sentinel: Endpoint, name: string): Promise<Layout> {
    const loginOf = (username?: string, password?: string): Login => ({
      ...this.login,
      database: 0,
      username,
      password,
    });
    let login = loginOf(undefined, this.sentinelPassword);
    const ask = (): Promise<[Buffer, Buffer] | null> =>
      askOnce(sentinel, login, ['SENTINEL', 'GET-MASTER-ADDR-BY-NAME', name]);
    const master = await ask().catch((error: unknown) => {
      // Sentinels have a login of their own, but often share the master's.
      const wantsLogin = error instanceof ProblemError && error.problem.code === 'redis-login';
      if (!wantsLogin || this.sentinelPassword || !this.login.password) throw error;
      login = loginOf(this.login.username, this.login.password);
      return ask();
    });
    if (!master) throw new ProblemError(unknownMaster(name));
    const endpoint = { host: String(master[0]), port: Number(String(master[1])) };
    const details = await askOnce<Buffer[]>(sentinel, login, ['SENTINEL', 'MASTER', name]).catch(asFailure);
    const words = details instanceof Failure ? [] : details.map(String);
    const detail = (field: string): string | undefined =>
      words.find((_, at) => at % 2 === 1 && words[at - 1] === field);
    const id = detail('runid');
    // In a failover the details are still those of the old master.
    if (!id || `${detail('ip')}:${detail('port')}` !== nameOf(endpoint)) return { masters: [endpoint] };
    const guesses = this.guessesAt(endpoint.port);
    const [way] = await this.reach.waysTo([{ id, endpoint, aliases: [], guesses, question: ['INFO', 'server'] }]);
    if (!way) throw new Failure(`Another server answers at ${nameOf(endpoint)}`, 'unavailable');
    return { masters: [way] };
  }

  /** A port that is announced is often published on the host that the user named. */
  private guessesAt(port: number): Endpoint[] {
    return this.address.endpoints.map((endpoint) => announced(undefined, port, endpoint));
  }

  private announcementOf([host, port, id, names = []]: SlotNode, asked: Endpoint): Announcement {
    const endpoint = announced(host?.toString(), port, asked);
    return {
      id: String(id ?? nameOf(endpoint)),
      // Before Redis 4 no id is announced, and so none can be checked.
      isCertain: !id,
      endpoint,
      aliases: names
        .filter((name, at) => at % 2 === 1 && name.length > 0)
        .map((name) => ({ host: String(name), port })),
      guesses: [...this.address.endpoints, ...this.guessesAt(port)],
      question: ['CLUSTER', 'MYID'],
    };
  }

  private async askNode(node: Endpoint): Promise<Layout> {
    const ranges = await askOnce<SlotRange[]>(node, this.login, ['CLUSTER', 'SLOTS']).catch((error: unknown) => {
      throw error instanceof Failure && error.message.startsWith('NOPERM')
        ? new ProblemError(notPermitted(error.message))
        : error;
    });
    if (ranges.length === 0) throw new Failure('CLUSTERDOWN No slot is served', 'unavailable');
    const remember = (endpoint: Endpoint): Endpoint => {
      if (!this.known.has(nameOf(endpoint))) this.known.set(nameOf(endpoint), endpoint);
      return this.known.get(nameOf(endpoint))!;
    };
    const owners = ranges.map(([, , master]) => this.announcementOf(master, node));
    const masters = [...new Map(owners.map((owner) => [owner.id, owner])).values()];
    // A service that only acts as a cluster may show no such id, and names just the address that was asked.
    if (masters.length === 1 && nameOf(masters[0]!.endpoint) === nameOf(node)) masters[0]!.isCertain = true;
    const found = (await this.reach.waysTo(masters)).map((way) => way && remember(way));
    const wayOf = new Map(masters.map(({ id }, at) => [id, found[at]]));
    const slots = new Array<Endpoint | undefined>(SLOTS).fill(undefined);
    for (const [at, [first, last, , ...replicas]] of ranges.entries()) {
      slots.fill(wayOf.get(owners[at]!.id), first, last + 1);
      for (const replica of replicas) remember(this.announcementOf(replica, node).endpoint);
    }
    return {
      slots,
      masters: [...new Set(slots)].filter((master) => master !== undefined),
      ways: new Map(masters.map(({ endpoint }, at) => [nameOf(endpoint), found[at]])),
    };
  }
}
