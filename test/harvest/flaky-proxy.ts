import { once } from 'node:events';
import { connect, createServer, type Socket } from 'node:net';
import type { Sandbox } from '../support/sandbox.ts';

/** One RESP2 value, in Latin-1: its text on the wire, and its string or items. */
export interface Frame {
  wire: string;
  text?: string;
  items?: Frame[];
}

function parse(data: string, at: number): Frame | undefined {
  const lineEnd = data.indexOf('\r\n', at);
  if (lineEnd < 0) return undefined;
  const size = Number(data.slice(at + 1, lineEnd));
  let end = lineEnd + 2;
  if (data[at] === '$' && size >= 0) {
    if (data.length < end + size + 2) return undefined;
    return { wire: data.slice(at, end + size + 2), text: data.slice(end, end + size) };
  }
  const items: Frame[] = [];
  while (data[at] === '*' && items.length < size) {
    const item = parse(data, end);
    if (!item) return undefined;
    items.push(item);
    end += item.wire.length;
  }
  return { wire: data.slice(at, end), items };
}

function onFrames(socket: Socket, listener: (frame: Frame) => void) {
  let data = '';
  socket.setEncoding('latin1').on('data', (chunk) => {
    data += chunk;
    for (let frame; (frame = parse(data, 0)); data = data.slice(frame.wire.length)) listener(frame);
  });
}

export interface Exchange {
  name: string;
  args: string[];
  reply: Frame;
  /** Counts from 1. */
  connection: number;
}

/** `drop` closes the connection, `stall` swallows this reply and all later ones, and `cut` closes after half of it. */
export type Fault = (exchange: Exchange) => 'drop' | 'stall' | 'cut' | { wire: string } | undefined | false;

/** A small seeded generator of numbers from 0 to 1. */
export function seeded(seed: number) {
  return () => (seed = (Math.imul(seed, 1_664_525) + 1_013_904_223) >>> 0) / 2 ** 32;
}

/** Answers nil for the keys that `lies` picks. Asked whether a string exists, it always denies it. */
export function falseNils(lies: (key: string, exchange: Exchange) => boolean): Fault {
  return (exchange) => {
    const { name, args, reply } = exchange;
    if (name === 'EXISTS') return { wire: ':0\r\n' };
    if (name === 'TYPE') return reply.wire === '+string\r\n' && { wire: '+none\r\n' };
    if (name !== 'MGET' || !reply.wire.startsWith('*')) return undefined;
    const items = reply.items!.map((item, index) => (lies(args[index]!, exchange) ? '$-1\r\n' : item.wire));
    return { wire: `*${items.length}\r\n${items.join('')}` };
  };
}

/** Stands between a client and a real server on loopback, and spoils replies as `fault` says. */
export class FlakyProxy {
  url = '';
  connections = 0;

  private constructor(public fault: Fault) {}

  static async start(sandbox: Sandbox, port: number, fault: Fault = () => undefined) {
    const proxy = new FlakyProxy(fault);
    const sockets = new Set<Socket>();
    const server = createServer({ noDelay: true }, (client) => {
      const upstream = connect({ port, host: '127.0.0.1', noDelay: true });
      for (const socket of [client, upstream]) sockets.add(socket.on('error', () => {}));
      proxy.relay(client, upstream);
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    sandbox.defer(() => {
      server.close();
      for (const socket of sockets) socket.destroy();
    });
    proxy.url = `redis://127.0.0.1:${(server.address() as { port: number }).port}`;
    return proxy;
  }

  private relay(client: Socket, upstream: Socket) {
    const connection = ++this.connections;
    const commands: string[][] = [];
    let answered = 0;
    let silent = false;
    client.on('close', () => upstream.destroy()).pipe(upstream.setDefaultEncoding('latin1'));
    upstream.on('close', () => client.destroy());
    onFrames(client, ({ items }) => commands.push(items!.map(({ text }) => text!)));
    onFrames(upstream, (reply) => {
      const [name, ...args] = commands[answered]!;
      delete commands[answered++];
      const fault = silent ? 'stall' : this.fault({ name: name!, args, reply, connection });
      silent = typeof fault === 'string';
      if (fault === 'drop') client.destroy();
      else if (fault === 'cut') client.end(reply.wire.slice(0, reply.wire.length / 2), 'latin1');
      else if (fault !== 'stall') {
        client.cork();
        client.write((fault || reply).wire, 'latin1');
        process.nextTick(() => client.uncork());
      }
    });
  }
}
