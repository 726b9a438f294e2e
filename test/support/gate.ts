import { once } from 'node:events';
import { connect, createServer, type Socket } from 'node:net';
import type { Sandbox } from './sandbox.ts';

/** Stands before a loopback port. While it is shut, new connections wait, so a test can act while Connect spins. */
export class Gate {
  port = 0;
  isShut = false;
  /** The connections that wait, and have not hung up. */
  readonly waiting = new Map<Socket, () => void>();

  static async start(sandbox: Sandbox, target: number) {
    const gate = new Gate();
    const server = createServer((near) => {
      sandbox.defer(() => near.destroy());
      const said: Buffer[] = [];
      const keep = (chunk: Buffer) => said.push(chunk);
      const letThrough = () => {
        const far = connect(target, '127.0.0.1').on('error', () => near.destroy());
        far.write(Buffer.concat(said));
        near
          .off('data', keep)
          .on('close', () => far.destroy())
          .pipe(far)
          .pipe(near);
      };
      near
        .on('data', keep)
        .on('error', () => {})
        .on('close', () => gate.waiting.delete(near));
      if (gate.isShut) gate.waiting.set(near, letThrough);
      else letThrough();
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    sandbox.defer(() => server.close());
    gate.port = (server.address() as { port: number }).port;
    return gate;
  }

  open() {
    this.isShut = false;
    for (const letThrough of this.waiting.values()) letThrough();
    this.waiting.clear();
  }
}
