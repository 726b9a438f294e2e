import { once } from 'node:events';
import { connect, createServer, type Socket } from 'node:net';
import type { Sandbox } from '../../support/sandbox.ts';

/** A loopback link to a loopback port, which can be slow, go silent or be cut. */
export class Proxy {
  port = 0;
  bytes = 0;
  /** One way. */
  delayMs = 0;
  private trigger?: { at: number; act: () => void };
  private readonly sockets = new Set<Socket>();

  static async start(sandbox: Sandbox, target: number) {
    const proxy = new Proxy();
    const server = createServer({ noDelay: true }, (near) => {
      const far = connect({ port: target, host: '127.0.0.1', noDelay: true });
      proxy.forward(near, far);
      proxy.forward(far, near);
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    proxy.port = (server.address() as { port: number }).port;
    sandbox.defer(() => {
      server.close();
      proxy.cut();
    });
    return proxy;
  }

  /** Calls `act` once, when this many more bytes have passed. */
  after(bytes: number, act?: () => void) {
    this.trigger = act && { at: this.bytes + bytes, act };
  }

  /** Stalls the open connections until the returned function is called. New ones work. */
  freeze() {
    const frozen = [...this.sockets];
    for (const socket of frozen) this.frozen.add(socket.pause());
    return () => frozen.forEach((socket) => this.frozen.delete(socket.resume()));
  }

  cut() {
    for (const socket of this.sockets) socket.destroy();
  }

  private readonly frozen = new Set<Socket>();

  private forward(from: Socket, to: Socket) {
    this.sockets.add(from);
    const later = (act: () => void) => (this.delayMs > 0 ? setTimeout(act, this.delayMs) : act());
    from.on('data', (chunk) => {
      this.bytes += chunk.length;
      const { trigger } = this;
      if (trigger && this.bytes >= trigger.at) {
        this.trigger = undefined;
        trigger.act();
      }
      later(() => to.write(chunk));
    });
    from.on('error', () => {});
    from.on('close', () => {
      this.sockets.delete(from);
      if (!this.frozen.has(from)) later(() => to.end());
    });
  }
}
