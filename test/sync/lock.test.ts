import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { localLink } from '../../src/main/server/link.ts';
import { LIBRARY, Shell } from '../../src/main/server/shell.ts';
import { killGroup } from '../support/sandbox.ts';
import { testSandbox } from '../support/test-sandbox.ts';

/** Shells that share one lock. They see no rsync unless a test says so, as other tests run theirs meanwhile. */
async function contenders(count: number, preamble = 'list_commands() { :; }') {
  const sandbox = testSandbox();
  const link = localLink();
  sandbox.defer(() => link.close());
  const lock = sandbox.path('LOCK');
  const shells = await Promise.all(
    Array.from({ length: count }, () => Shell.open(link, `${LIBRARY}\nlock='${lock}'\n${preamble}`)),
  );
  return { sandbox, lock, shells };
}

const tryOnce = async (shell: Shell) => (await shell.run('take_free_lock || take_stale_lock')).status === 0;

/** Leaves the lock as a holder does that is killed while holding it. */
function dieHolding(lock: string) {
  expect(() => execFileSync('sh', [], { input: `${LIBRARY}\nlock='${lock}'; take_lock && kill -9 $$` })).toThrow();
}

function leaveOwnerless(lock: string, ageSeconds: number) {
  fs.mkdirSync(lock);
  fs.utimesSync(lock, new Date(), new Date(Date.now() - ageSeconds * 1000));
}

describe('the lock', () => {
  it('1,000 racing attempts, on free, orphaned and ownerless locks, leave exactly one holder each time', async () => {
    const { lock, shells } = await contenders(20);
    for (let race = 0; race < 50; race++) {
      if (race % 3 === 1) dieHolding(lock);
      if (race % 3 === 2) leaveOwnerless(lock, 180);
      let holders: Shell[] = [];
      // Rivals that see each other both withdraw, and try again.
      for (let tries = 0; holders.length === 0 && tries < 20; tries++) {
        const won = await Promise.all(shells.map(tryOnce));
        holders = shells.filter((_, index) => won[index]);
      }
      expect(holders).toHaveLength(1);
      await holders[0].run('release_lock');
      await holders[0].run('clear_stale_lock');
      expect(fs.existsSync(lock)).toBe(false);
    }
  }, 120_000);

  it('a live lock is never broken, however old', async () => {
    const { lock, shells } = await contenders(2);
    expect(await tryOnce(shells[0])).toBe(true);
    for (const path of [lock, join(lock, fs.readdirSync(lock)[0])]) fs.utimesSync(path, 1, 1);
    expect((await shells[1].run('take_lock')).status).toBe(1);
    expect(() => fs.mkdirSync(lock)).toThrow(/EEXIST/);
  });

  it('an owner whose process number has gone to another is dead', async () => {
    const { lock, shells } = await contenders(1);
    await shells[0].run(`mkdir "$lock" && true >"$lock/owner.$machine.${process.pid}.1"`);
    await shells[0].run('clear_stale_lock');
    expect(fs.existsSync(lock)).toBe(false);
  });

  it("the classic script's lock is honoured for two minutes", async () => {
    const { lock, shells } = await contenders(1);
    leaveOwnerless(lock, 100);
    expect(await tryOnce(shells[0])).toBe(false);
    expect(fs.readdirSync(lock)).toEqual([]);
  });

  it('and for as long as its rsync runs, while ours does not count', async () => {
    // The real list of processes, narrowed to this test's own.
    const narrowed = LIBRARY.slice(LIBRARY.indexOf('list_commands()'), LIBRARY.indexOf('foreign_rsync_runs()')).replace(
      'list_commands',
      'all_commands',
    );
    const { sandbox, lock, shells } = await contenders(
      1,
      `${narrowed}\nlist_commands() { all_commands | grep -F "\${lock%/*}"; }`,
    );
    leaveOwnerless(lock, 3600);
    const startRsync = async (...more: string[]) => {
      const rsync = spawn('rsync', ['--server', '--sender', ...more, '.', sandbox.root], { detached: true });
      sandbox.defer(() => killGroup(rsync));
      await once(rsync.stdout, 'data');
      return rsync;
    };
    await startRsync('--suffix=.syncbox');
    const classic = await startRsync();
    expect(await tryOnce(shells[0])).toBe(false);
    await killGroup(classic);
    expect(await tryOnce(shells[0])).toBe(true);
  });
});
