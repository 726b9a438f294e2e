import { existsSync, readFileSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import type { Check } from '../../shared/control/sync.ts';
import { type Problem, problemOf, ProblemError } from '../../shared/problem.ts';
import { formatBytes, type Text, text, verbatim } from '../../shared/text.ts';
import * as texts from '../../shared/texts/sync.ts';
import type { FeatureContext } from '../platform/feature.ts';
import { localRsyncVersion } from '../server/rsync.ts';
import type { Server } from '../server/server.ts';
import { tryTransfer } from '../server/trial.ts';
import { LocalRoot, readIgnoreFile } from './local/root.ts';
import { connectAsSetUp } from './setup.ts';
import { roomIn, type Space, spaceOf } from './work/room.ts';

const LOW_SPACE_BYTES = 500e6;
const WATCH_LIMIT_FILE = '/proc/sys/fs/inotify/max_user_watches';

function refuse(problem: Problem): never {
  throw new ProblemError(problem);
}

function describeRsync(version: string, side: 'local' | 'server'): Text {
  const line = version.split('\n')[0]?.replace(/\s+/g, ' ') ?? '';
  // --copy-dest with --inplace needs protocol 29.
  return Number(/protocol version (\d+)/.exec(version)?.[1] ?? 29) < 29
    ? refuse(texts.oldRsync(line, side))
    : verbatim(line);
}

function describeSpace(space: Space | undefined, side: 'local' | 'server'): Text {
  const free = space?.free ?? 0;
  return free < LOW_SPACE_BYTES || roomIn(space) <= 0
    ? refuse(texts.lowSpace(formatBytes(free), side))
    : text(`${formatBytes(free)} free`, `空き ${formatBytes(free)}`);
}

async function countFolders(folder: string): Promise<number> {
  let count = 1;
  for (const entry of await readdir(folder, { withFileTypes: true }).catch(() => [])) {
    if (entry.isDirectory()) count += await countFolders(`${folder}/${entry.name}`);
  }
  return count;
}

async function describeWatches(folder: string): Promise<Text> {
  if (!existsSync(WATCH_LIMIT_FILE)) return text('no limit on this system', 'このシステムでは上限なし');
  const [limit, needed] = [Number(readFileSync(WATCH_LIMIT_FILE, 'utf8')), await countFolders(folder)];
  // Other programs share the limit.
  if (needed > limit * 0.8) refuse(texts.cannotWatch(`${needed} folders, limit ${limit}`));
  return text(`${needed} of ${limit}`, `${needed} / ${limit}`);
}

export async function runChecks(context: FeatureContext): Promise<Check[]> {
  const { 'sync.folder': folder, 'sync.server': address } = context.settings.current;
  const checks: Check[] = [];
  const check = async (name: Text, test: () => Text | Promise<Text>): Promise<boolean> => {
    try {
      checks.push({ name, ok: true, detail: await test() });
    } catch (error) {
      const { title, remedy, commandRemedy } = problemOf(error);
      checks.push({ name, ok: false, detail: title, remedy, commandRemedy });
    }
    return checks.at(-1)?.ok === true;
  };

  await check(text('rsync here', 'rsync（この PC）'), async () => describeRsync(await localRsyncVersion(), 'local'));
  if (!(await check(text('Set-up', 'セットアップ'), () => (address ? verbatim(address) : refuse(texts.notSetUp())))))
    return checks;
  if (
    await check(text('Folder and marker here', 'フォルダーとマーカー（この PC）'), () =>
      verbatim(new LocalRoot(folder).path),
    )
  ) {
    await check(text('Ignore file', '除外ファイル'), () =>
      readIgnoreFile(folder) ? text('readable', '読み込み可能') : text('none', 'なし'),
    );
    await check(text('Free space here', '空き容量（この PC）'), () => describeSpace(spaceOf(folder), 'local'));
    await check(text('Folder watches', 'フォルダー監視数'), () => describeWatches(folder));
  }

  let connected: Server | undefined;
  await check(text('Login and server tools', 'ログインとサーバーのツール'), async () => {
    connected = await connectAsSetUp(context);
    return verbatim(`sh, rsync, stat, ${connected.facts.digester}`);
  });
  if (!connected) return checks;
  const server = connected;
  await check(text('rsync on the server', 'rsync（サーバー）'), () => describeRsync(server.facts.rsync, 'server'));
  await check(text('Folder and marker on the server', 'フォルダーとマーカー（サーバー）'), () => {
    if (!server.facts.marked) refuse(texts.serverFolderMissing(server.facts.root));
    server.checkWritable();
    return verbatim(server.facts.root);
  });
  await check(text('Free space on the server', '空き容量（サーバー）'), async () =>
    describeSpace(await server.space(), 'server'),
  );
  await check(text('Test transfer', 'テスト転送'), async () => {
    await tryTransfer(server, context.home.device);
    return text('sent and fetched again', '送信と受信に成功');
  });
  await check(text('Lock', 'ロック'), async () => {
    // A commit holds it for an instant; only one that stays is news.
    const { output } = await server.run('[ -z "$(clear_stale_lock)" ] || { sleep 2; clear_stale_lock; }');
    return output.includes('held') ? refuse(texts.lockHeld(server.facts.lock)) : text('free', '空き');
  });
  server.link.close();
  return checks;
}
