import { ProblemError } from '../../shared/problem.ts';
import { notPermitted, unknownMaster } from '../../shared/texts/harvest-problems.ts';
import { type Endpoint, nameOf, type RedisAddress } from './address.ts';
import { askOnce, Failure } from './connection.ts';
import type { Key } from './key.ts';
import type { Login } from './login.ts';
import { slotOf, SLOTS } from './slot.ts';

type SlotNode = [host: Buffer | null, port: number];
type SlotRange = [first: number, last: number, master: SlotNode, ...replicas: SlotNode[]];

/** Which server holds which key, for one round. */
export interface Layout {
  masters: Endpoint[];
  /** On a cluster, each slot's master. */
  slots?: (Endpoint | undefined)[];
}

export function masterOf(layout: Layout, key: Key): Endpoint | undefined {
  return layout.slots ? layout.slots[slotOf(key)] : layout.masters[0];
}

/** A node that does not know its own address announces none, which means "the host that you asked". */
export function announced(host: string | undefined, port: number, asked: Endpoint): Endpoint {
  return { host: host && host !== '?' ? host : 'host' in asked ? asked.host : 'localhost', port };
}

/** Finds the masters anew for every round, which is all that a failover needs. */
export class Topology {
  /** Set once a server has answered as a cluster's node; a plain server is thus sent nothing but reads. */
  isCluster = false;
  private readonly known = new Map<string, Endpoint>();
  private turn = 0;

  constructor(
    private readonly address: RedisAddress,
    readonly login: Login,
    private readonly sentinelPassword?: string,
  ) {
    for (const endpoint of address.endpoints) this.known.set(nameOf(endpoint), endpoint);
  }

  async discover(): Promise<Layout> {
    const { sentinelMaster, endpoints } = this.address;
    if (sentinelMaster) return this.firstAnswer((sentinel) => this.askSentinel(sentinel, sentinelMaster));
    if (this.isCluster) return this.firstAnswer((node) => this.askNode(node));
    return { masters: [endpoints[this.turn % endpoints.length]!] };
  }

  /** After a failure, another server is asked first: the last one may be cut off, and believe an old layout. */
  distrust(): void {
    this.turn++;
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
    const ask = (username?: string, password?: string): Promise<[Buffer, Buffer] | null> =>
      askOnce(sentinel, { ...this.login, database: 0, username, password }, [
        'SENTINEL',
        'GET-MASTER-ADDR-BY-NAME',
        name,
      ]);
    const master = await ask(undefined, this.sentinelPassword).catch((error: unknown) => {
      // Sentinels have a login of their own, but often share the master's.
      const wantsLogin = error instanceof ProblemError && error.problem.code === 'redis-login';
      if (!wantsLogin || this.sentinelPassword || !this.login.password) throw error;
      return ask(this.login.username, this.login.password);
    });
    if (!master) throw new ProblemError(unknownMaster(name));
    return { masters: [{ host: String(master[0]), port: Number(String(master[1])) }] };
  }

  private async askNode(node: Endpoint): Promise<Layout> {
    const ranges = await askOnce<SlotRange[]>(node, this.login, ['CLUSTER', 'SLOTS']).catch((error: unknown) => {
      throw error instanceof Failure && error.message.startsWith('NOPERM')
        ? new ProblemError(notPermitted(error.message))
        : error;
    });
    if (ranges.length === 0) throw new Failure('CLUSTERDOWN No slot is served', 'unavailable');
    const remember = ([host, port]: SlotNode): Endpoint => {
      const endpoint = announced(host?.toString(), port, node);
      if (!this.known.has(nameOf(endpoint))) this.known.set(nameOf(endpoint), endpoint);
      return this.known.get(nameOf(endpoint))!;
    };
    const slots = new Array<Endpoint | undefined>(SLOTS).fill(undefined);
    for (const [first, last, master, ...replicas] of ranges) {
      slots.fill(remember(master), first, last + 1);
      replicas.forEach(remember);
    }
    return { slots, masters: [...new Set(slots)].filter((master) => master !== undefined) };
  }
}
