import { Sshd } from '../../support/sshd.ts';
import { testSandbox } from '../../support/test-sandbox.ts';
import { Peer, ServerFolder, sync } from './peer.ts';
import { Proxy } from './proxy.ts';

/** Two devices and a real sshd, each over a link of its own that the test controls. */
export async function linkedPair(files: Record<string, string | Buffer> = {}, ...sshdSettings: string[]) {
  const sandbox = testSandbox();
  const sshd = await new Sshd(sandbox).start(...sshdSettings);
  const [linkA, linkB] = [await Proxy.start(sandbox, sshd.port), await Proxy.start(sandbox, sshd.port)];
  const a = await new Peer(sandbox, 'A').init(sshd, { port: linkA.port });
  const b = await new Peer(sandbox, 'B').init(sshd, { port: linkB.port });
  for (const [name, content] of Object.entries(files)) a.write(name, content, 7200);
  if (Object.keys(files).length > 0) await sync(a, b);
  return { sandbox, sshd, server: new ServerFolder(sshd.folder), a, b, linkA, linkB };
}
