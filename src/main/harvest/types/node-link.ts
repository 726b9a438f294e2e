import { type Endpoint } from '../address.ts';
import { asFailure, type Connection, type Connections, Failure } from '../connection.ts';
import type { Key } from '../key.ts';
import { askedElsewhere, type Layout } from '../topology.ts';

/** Sends commands on single keys to one node, and follows the keys whose slot is on the move. */
export class NodeLink {
  /** Set once a reply had the wrong shape. Those around it are then in doubt too. */
  isOutOfStep = false;
  private connection?: Connection;

  constructor(
    readonly node: Endpoint,
    private readonly layout: Layout,
    private readonly connections: Connections,
  ) {}

  /** For each command, its reply or its `Failure`. */
  async sendAll(commands: Key[][]): Promise<unknown[]> {
    const replies = await this.sendTo(this.node, commands);
    if (!this.layout.slots) return replies;
    const followed: Promise<unknown>[] = [];
    for (const [place, reply] of replies.entries()) {
      const target = reply instanceof Failure && askedElsewhere(reply, this.node, this.layout);
      if (!target) continue;
      followed.push(this.sendTo(target, [['ASKING'], commands[place]!]).then(([, again]) => (replies[place] = again)));
    }
    await Promise.all(followed);
    return replies;
  }

  misfit(): Failure {
    this.isOutOfStep = true;
    return this.connection!.closeAsOutOfStep();
  }

  private async sendTo(node: Endpoint, commands: Key[][]): Promise<unknown[]> {
    if (commands.length === 0) return [];
    const connection = await this.connections.to(node).catch(asFailure);
    if (connection instanceof Failure) return commands.map(() => connection);
    this.connection = connection;
    return connection.sendAll(commands);
  }
}

export const isItems = (reply: unknown): reply is Buffer[] =>
  Array.isArray(reply) && reply.every((item) => item instanceof Buffer);

export const isScanPage = (reply: unknown): reply is [cursor: Buffer, items: Buffer[]] =>
  Array.isArray(reply) && reply[0] instanceof Buffer && isItems(reply[1]);

export const isLastCursor = (cursor: Buffer): boolean => cursor.length === 1 && cursor[0] === 0x30;

export const isNumber = (reply: unknown): reply is number => typeof reply === 'number';
