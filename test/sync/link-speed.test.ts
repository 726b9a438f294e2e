import * as fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, it, onTestFinished, vi } from 'vitest';
import { Server } from '../../src/main/server/server.ts';
import { Throttle } from '../../src/main/server/throttle.ts';
import { Sshd } from '../support/sshd.ts';
import { testSandbox } from '../support/test-sandbox.ts';
import { Proxy } from './support/proxy.ts';

const ZEROS_BYTES = 1_000_000;

async function connectThroughProxy(delayMs: number) {
  const sandbox = testSandbox();
  const sshd = await new Sshd(sandbox).start();
  const link = Object.assign(await Proxy.start(sandbox, sshd.port), { delayMs });
  vi.stubEnv('HOME', sandbox.folder('home'));
  vi.stubEnv('SSH_AUTH_SOCK', undefined);
  const server = await Server.connect(sshd.address(link.port), {
    knownHostsFile: sandbox.path('known_hosts'),
    identity: sshd.identity,
    hostKey: sshd.fingerprint,
  });
  onTestFinished(() => server.link.close());
  await server.openStore('marker');

  const readClockLate = async () => {
    const thaw = link.freeze();
    await Promise.all([server.readClock(), sleep(1500).then(thaw)]);
  };
  const compresses = async () => {
    fs.writeFileSync(sandbox.path('zeros'), Buffer.alloc(ZEROS_BYTES));
    const before = link.bytes;
    const { outcome } = await server.rsync({
      direction: 'up',
      localFolder: sandbox.path(),
      serverFolder: sandbox.path('received'),
      paths: ['zeros'],
      bases: [],
      throttle: new Throttle(() => 0),
      onBytes: () => {},
    });
    expect(outcome).toBe('whole');
    return link.bytes - before < ZEROS_BYTES / 2;
  };
  return { server, readClockLate, compresses };
}

it('a distant server is sent compressed data', async () => {
  const { compresses } = await connectThroughProxy(20);
  expect(await compresses()).toBe(true);
});

it('one late answer neither makes a near server distant nor moves its clock', async () => {
  const { server, readClockLate, compresses } = await connectThroughProxy(0);
  for (let count = 0; count < 200; count++) await server.run('true');
  await readClockLate();
  expect(Math.abs(server.now() - Date.now())).toBeLessThan(100);
  expect(await compresses()).toBe(false);
});

it("the server's time survives a change of this computer's clock", async () => {
  const { server } = await connectThroughProxy(0);
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() - 3600_000 });
  onTestFinished(() => void vi.useRealTimers());
  await server.readClock();
  expect(Math.abs(server.now() - vi.getRealSystemTime())).toBeLessThan(60_000);
});
