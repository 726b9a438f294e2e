import { type Command, Option } from 'commander';
import { resolve } from 'node:path';
import type { Control } from '../../shared/control/index.ts';
import type { SetupRequest, SyncStatus } from '../../shared/control/sync.ts';
import { type Problem, problemOf } from '../../shared/problem.ts';
import { text } from '../../shared/text.ts';
import { expandTilde } from '../platform/home.ts';
import { print, warn } from './terminal.ts';
import { withEngine } from './with-engine.ts';

const GUIDE = `
SERVER is one of:
  myserver                               an alias from ~/.ssh/config; the folder there is ~/SYNCBOX
  me@myserver:Sync/Work                  another folder, under the home folder or absolute
  ssh://me@myserver:2222/srv/SYNCBOX     with a port; this folder is always absolute
  /media/usb/SYNCBOX                     a folder on this computer

Existing files on both sides are merged; nothing is deleted. Run it again to change the set-up.`;

const DELETIONS_QUESTION = text(
  'When you delete a file here, should it also go from the server and your other computers?\n(No: they keep it. Either way it can be restored.)',
  'ここでファイルを削除したとき、サーバーや他のコンピューターからも削除しますか？\n（いいえ: 他には残ります。どちらでも復元できます）',
);

/** Asks for what would get past a problem. Nothing, if the user or the problem allows no way past. */
async function askPast(
  engine: Control,
  request: SetupRequest,
  { code, title, details = {} }: Problem,
): Promise<SetupRequest | undefined> {
  const { askSecret, canPrompt, confirm } = await import('./prompt.ts');
  if (!canPrompt || !['unknown-host-key', 'key-locked', 'login-refused', 'store-unusable'].includes(code))
    return undefined;
  warn(title);
  if (code === 'unknown-host-key') {
    return (await confirm(text("Is that your server's key?", 'このサーバーの鍵で間違いありませんか？')))
      ? { ...request, hostKey: details.fingerprint }
      : undefined;
  }
  if (code === 'store-unusable') {
    return (await confirm(text(`Use ${details.server}?`, `${details.server} を使いますか？`)))
      ? { ...request, server: details.server ?? '' }
      : undefined;
  }
  if (code === 'key-locked') {
    await engine.call('sync.unlockKey', {
      identity: details.identity ?? '',
      passphrase: await askSecret(text('Passphrase:', 'パスフレーズ:')),
    });
    return request;
  }
  const password = await askSecret(
    text('Password, used once to install a key (empty to stop):', '鍵の登録に一度だけ使うパスワード（空で中止）:'),
  );
  return password ? { ...request, ...(await engine.call('sync.installKey', { ...request, password })) } : undefined;
}

async function setUp(engine: Control, request: SetupRequest): Promise<SyncStatus> {
  try {
    return await engine.call('sync.init', request);
  } catch (error) {
    const next = await askPast(engine, request, problemOf(error));
    if (!next) throw error;
    return setUp(engine, next);
  }
}

async function init(server: string, options: Omit<SetupRequest, 'server'>): Promise<void> {
  const absolute = (path?: string): string | undefined => path && resolve(expandTilde(path));
  await withEngine(async (engine) => {
    const { canPrompt, confirm } = await import('./prompt.ts');
    const isFirstRun = !(await engine.call('settings.get', {}))['sync.server'];
    const asks = canPrompt && isFirstRun && !options.deletions;
    const deletions = asks ? ((await confirm(DELETIONS_QUESTION)) ? 'mirror' : 'keep') : options.deletions;
    const status = await setUp(engine, {
      ...options,
      server,
      deletions,
      folder: absolute(options.folder),
      identity: absolute(options.identity),
    });
    print(
      text(
        `${status.folder} is paired with ${status.server}.`,
        `${status.folder} を ${status.server} と接続しました。`,
      ),
    );
    if (status.state === 'stopped')
      print(
        text(
          '`syncbox sync` syncs once; `syncbox run` keeps syncing.',
          '`syncbox sync` で一度だけ、`syncbox run` で継続して同期します。',
        ),
      );
  });
}

export function addInitCommand(program: Command): void {
  program
    .command('init <server>')
    .description('test and save the set-up, creating what is missing')
    .option('--folder <dir>', 'the folder on this computer (default: ~/SYNCBOX)')
    .option('--device <name>', "this computer's name in conflict copies and history (default: its host name)")
    .option('--identity <file>', 'a private key (default: your ssh config and agent)')
    .option('--host-key <SHA256:…>', "accept the server's host key if it has this fingerprint")
    .addOption(
      new Option('--deletions <mode>', 'keep: a delete stays on this computer (default); mirror: it spreads').choices([
        'keep',
        'mirror',
      ]),
    )
    .addHelpText('after', GUIDE)
    .action(init);
}
