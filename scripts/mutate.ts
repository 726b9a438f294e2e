import { execFileSync, spawnSync } from 'node:child_process';
import { readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { Sandbox } from '../test/support/sandbox.ts';

// Breaks each safety rule of docs/safety.md on purpose, in a copy of the project, and expects a test to fail.

type Breakage = [rule: number, what: string, file: string, sound: string, broken: string, test: string, name: string];

// prettier-ignore
const BREAKAGES: Breakage[] = [
  [1, 'the server keeps no old version', 'server/scripts/commit.sh', 'hard_link "$@" "$kept/" && ', '', 'history', 'lists versions newest first'],
  [1, 'the device keeps no old version', 'sync/work/install.ts', "base?.archived ? 'spare' : kind", "'spare'", 'classic', 'what it overwrites can be restored'],
  [1, 'a late write is thrown away', 'sync/local/spares.ts', 'else if (stats) this.bringBack(file, spare.path);', '', 'late-writes', 'lands between'],
  [1, "thinning drops a day's last content", 'sync/history/thinning.ts', 'isDayEnd ? days : 1', '1', 'keeping', 'end of a day'],
  [2, 'a copy counts although its original changed', 'sync/work/download.ts', '.filter(({ item, entry }) => item.server === entry)', '.map((each) => ((each.item.server = each.entry), each))', 'faults', 'rewritten on the server'],
  [2, 'a new folder brings whatever is in it', 'sync/local/editor.ts', '|| !(copies.has(child) || wanted.has(child))) return false;', '|| !(copies.has(child) || wanted.has(child))) continue;', 'new-folders', 'nobody planned'],
  [2, 'an emptied file is sent at once', 'sync/plan/patience.ts', 'if (!churn || !entry', 'if (churn || !entry', 'live', 'an emptied file is not sent'],
  [3, 'the newer edit simply wins', 'sync/plan/planner.ts', 'conflict: true', 'conflict: false', 'basics', 'keep both everywhere'],
  [3, 'a delete beats an edit', 'sync/plan/planner.ts', 'if (!unchanged || !item.base) {', 'if (!item.base) {', 'planner', 'drops no content'],
  [3, 'the commit does not check what it replaces', 'server/scripts/commit.sh', ' && plan_still_holds;', ';', 'faults', 'by hand on the server during an upload'],
  [3, 'a download does not check what it replaces', 'sync/local/editor.ts', 'throw new Outdated();\n  }\n\n  /** Enters', 'return;\n  }\n\n  /** Enters', 'servers', 'swapped for a link'],
  [4, 'an unreadable folder counts as empty', 'server/scripts/look.sh', 'printf "//!%s\\n" "$folder"', 'true', 'disks', 'on the server, d with mode 0 '],
  [4, 'a missing marker does not halt sync', 'sync/local/root.ts', 'this.options.needsMarker ?', 'false ?', 'faults', 'emptied with its marker'],
  [5, 'a replaced server is trusted', 'sync/session.ts', "merge('replaced')", 'void 0', 'faults', 'replaced by an older copy'],
  [5, 'a rollback goes unnoticed', 'sync/remote/gap.ts', 'first.id !== after.id', 'false', 'restores', 'journal has moved on'],
  [5, 'any record with our id is taken for ours', 'sync/remote/apply-record.ts', 'this.replica.root.seal?.hasMade(id) ?? false', 'id !== "" && arguments[0].deviceId === this.replica.state.notes.deviceId', 'restores', 'undoes no later work'],
  [5, 'a folder that was put back passes for edits', 'sync/recovery.ts', '!isCopy && ours === its', '!isCopy', 'restores', 'undoes no later work'],
  [5, "the server's seal is not checked", 'server/scripts/store.sh', '[ "$sealed_number" -ge "$number" ]', 'true', 'restores', 'without its store'],
  [6, 'a live lock is broken', 'server/scripts/lock.sh', '! identify_process "${process%.*}" ||', 'true ||', 'lock', 'never broken'],
  [6, 'a dead owner keeps the lock', 'server/scripts/lock.sh', '! identify_process "${process%.*}" ||', 'false &&', 'lock', 'process number'],
  [6, 'an upload is forgotten after a kill', 'sync/local/seal.ts', 'commits: [], ...this.found, home }', '...this.found, commits: [], home }', 'faults', 'before the state is saved'],
  [7, "the journal's paths are trusted", 'sync/remote/journal.ts', 'return !/', 'return true || /', 'servers', 'cannot write outside'],
  [7, 'a download follows a link', 'sync/local/root.ts', "return stats.isDirectory();", 'return true;', 'servers', 'swapped for a link'],
  [7, 'names reach the shell as code', 'server/quote.ts', 'return `\'${word.replaceAll("\'", `\'\\\\\'\'`)}\'`;', 'return `"${word}"`;', 'basics', 'odd names arrive exactly in a batch'],
  [8, 'an unknown or changed host key is accepted', 'server/host-keys.ts', 'if (known.trusted.some(', 'if (true || known.trusted.some(', 'connection', 'an unknown one is shown'],
  [9, 'a journal travels like any file', 'sync/plan/databases.ts', 'if (name === undefined ||', 'if (true ||', 'databases', 'never with the log'],
  [9, 'a commit is left out of reach', 'sync/git/conflicts.ts', 'editor.write(copy, `${id}\\n`);', '', 'git', 'when neither has'],
  [10, 'no reserve is kept', 'sync/work/room.ts', 'share: 0.05', 'share: 0', 'keeping', 'keeps its reserve'],
  [11, 'an answer covers later deletions too', 'sync/removal.ts', '<= upTo', '<= Infinity', 'choices', 'only to what was shown'],
];

const sandbox = new Sandbox();

function runTests(file: string, name: string) {
  const args = ['vitest', 'run', `test/sync/${file}.test.ts`, '-t', name, '--bail=1', '--reporter=json'];
  const { stdout } = spawnSync('npx', args, { cwd: sandbox.root, encoding: 'utf8', maxBuffer: 1e9 });
  const count = (outcome: string) => Number(new RegExp(`"num${outcome}Tests":(\\d+)`).exec(stdout)?.[1] ?? 0);
  return { passed: count('Passed'), failed: count('Failed') };
}

try {
  execFileSync('rsync', [
    '-a',
    ...['.git', '.cache', 'node_modules', 'release'].map((name) => `--exclude=/${name}`),
    './',
    sandbox.root,
  ]);
  symlinkSync(resolve('node_modules'), sandbox.path('node_modules'));
  for (const [rule, what, file, sound, broken, test, name] of BREAKAGES) {
    if (process.argv[2] && !what.includes(process.argv[2])) continue;
    const path = sandbox.path('src/main', file);
    const source = readFileSync(path, 'utf8');
    if (!source.includes(sound)) throw new Error(`${file} no longer holds: ${sound}`);
    const control = runTests(test, name);
    if (control.failed > 0 || control.passed === 0) throw new Error(`"${name}" does not pass with nothing broken.`);
    writeFileSync(
      path,
      source.replace(sound, () => broken),
    );
    // A build that breaks runs no test, and so does not count.
    const isCaught = runTests(test, name).failed > 0;
    console.log(`Rule ${rule}: ${what}: ${isCaught ? 'caught' : 'NOT CAUGHT'}`);
    if (!isCaught) process.exitCode = 1;
    writeFileSync(path, source);
  }
} finally {
  await sandbox.dispose();
}
