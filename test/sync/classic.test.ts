import { execFile } from 'node:child_process';
import * as fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { describe, expect, it } from 'vitest';
import { linkedPair } from './support/linked-pair.ts';
import { Folder, numbered, sync } from './support/peer.ts';

/** Two devices, and a third PC that runs the classic script against the same server. */
async function withClassic(files: Record<string, string>) {
  const world = await linkedPair(files);
  const { sandbox, sshd } = world;
  const pc = new Folder(sandbox.folder('classic'));
  const ssh = `ssh -F none -p ${sshd.port} -i ${sshd.identity} -o StrictHostKeyChecking=no -o UserKnownHostsFile=/dev/null -o LogLevel=ERROR`;
  const [host, here, there] = ['127.0.0.1', `${pc.folder}/`, `127.0.0.1:${sshd.folder}/`];
  const script = `${ssh} ${host} 'mkdir ~/.syncbox/LOCK' && rsync -auz -e '${ssh}' ${there} ${here} && rsync -auz -e '${ssh}' ${here} ${there} && ${ssh} ${host} 'rmdir ~/.syncbox/LOCK'`;
  const runClassic = () => promisify(execFile)('sh', ['-c', script]);
  await runClassic();
  return { ...world, pc, runClassic };
}

describe('beside the classic script', () => {
  it('files go both ways, and what it overwrites can be restored', async () => {
    const { a, pc, runClassic } = await withClassic({ f: 'base' });
    expect(pc.files).toEqual({ f: 'base' });
    a.write('f', "A's version", 60);
    await sync(a);
    pc.write('f', 'a later copy');
    pc.write('new', 'from the old PC');
    await runClassic();
    await sync(a);
    expect(a.files).toEqual({ f: 'a later copy', new: 'from the old PC' });
    const [newest] = await a.call('sync.history', { path: 'f' });
    await a.call('sync.restore', { path: 'f', version: newest.version });
    expect(a.read('f')).toBe("A's version");
  });

  it('we wait for its lock', async () => {
    const { a, server } = await withClassic({ f: 'base' });
    fs.mkdirSync(server.lock);
    a.write('f', 'new');
    const syncing = sync(a);
    await sleep(1500);
    expect(server.read('f')).toBe('base');
    fs.rmdirSync(server.lock);
    await syncing;
    expect(server.read('f')).toBe('new');
  });

  it('the lock and the temporary file of a failed run are dealt with unaided', async () => {
    const { a, server, runClassic } = await withClassic({ f: 'base' });
    fs.mkdirSync(server.lock);
    fs.utimesSync(server.lock, 1, 1);
    server.write('.f.Qx81Lp', 'half');
    await expect(runClassic()).rejects.toThrow(/File exists/);
    await expect.poll(() => a.sync().then(() => fs.existsSync(server.lock))).toBe(false);
    expect(a.files).toEqual({ f: 'base' });
    await runClassic();
  });

  it('a removed file that it pushes back causes no loop', async () => {
    const { a, b, server, runClassic } = await withClassic({ f: 'x' });
    await a.call('sync.remove', { paths: ['f'] });
    await runClassic();
    await sync(a, b);
    const commits = server.commits;
    await runClassic();
    await sync(a, b);
    expect([a.files, b.files, server.commits]).toEqual([{ f: 'x' }, { f: 'x' }, commits]);
  });

  it('its old tree in an empty mount point deletes nothing', async () => {
    const { a, server, runClassic } = await withClassic(numbered(20));
    a.write('newer', 'x');
    await sync(a);
    fs.renameSync(server.folder, `${server.folder}.unmounted`);
    fs.mkdirSync(server.folder);
    await runClassic();
    await sync(a);
    expect(Object.keys(a.files)).toHaveLength(21);
    expect(server.files).toEqual(a.files);
  });
});
