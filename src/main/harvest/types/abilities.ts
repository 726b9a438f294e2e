import { type Endpoint, nameOf } from '../address.ts';
import { hangsUpOn } from '../hang-up.ts';
import type { Key } from '../key.ts';
import type { Login } from '../login.ts';
import { mayExpireFields } from './field-expiry.ts';

/** What each server can do, found out when a key first needs it. A probe has a connection of its own to lose. */
export class Abilities {
  /** A proxy stood between the job and a stream. */
  missedStreams = false;
  private readonly known = new Map<string, Promise<boolean>>();

  constructor(private readonly login: Login) {}

  expiresFields(node: Endpoint, hash: Key): Promise<boolean> {
    return this.once(`fields ${nameOf(node)}`, () => mayExpireFields(node, this.login, hash));
  }

  async readsStreams(node: Endpoint, stream: Key): Promise<boolean> {
    const hangsUp = await this.once(`streams ${nameOf(node)}`, () => hangsUpOn(node, this.login, ['XLEN', stream]));
    this.missedStreams ||= hangsUp;
    return !hangsUp;
  }

  private once(question: string, probe: () => Promise<boolean>): Promise<boolean> {
    if (!this.known.has(question)) {
      const answer = probe();
      this.known.set(question, answer);
      answer.catch(() => this.known.delete(question));
    }
    return this.known.get(question)!;
  }
}
