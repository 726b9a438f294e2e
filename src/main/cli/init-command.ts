import { type Command, Option } from 'commander';
import { resolve } from 'node:path';
import type { Control } from '../../shared/control/index.ts';
import type { Preview, SetupRequest } from '../../shared/control/sync.ts';
import { type Problem, problemOf } from '../../shared/problem.ts';
import { text } from '../../shared/text.ts';
import { expandTilde } from '../platform/home.ts';
import { agreesTo, chooseDeletions, chooseName, printPreview, warnOfOwnServer } from './init-review.ts';
import { EXIT, print, printProblem, warn } from './terminal.ts';
import { withEngine } from './with-engine.ts';

const GUIDE = `
SERVER is one of:
  myserver                               an alias from ~/.ssh/config; the folder there is ~/SYNCBOX
  me@myserver:Sync/Work                  another folder, under the home folder or absolute
  ssh://me@myserver:2222/srv/SYNCBOX     with a port; this folder is always absolute
  /media/usb/SYNCBOX                     a folder on this computer

It prints what syncing will do. Folders that meet for the first time are merged, and nothing is deleted.
Run it again to change the set-up.`;

/** These halt syncing, which says so. They spoil the preview, but are no reason not to save the set-up. */
const PREVIEW_ONLY = ['bad-ignore-file', 'listing-failed', 'folder-put-back', 'server-folder-missing'];

const MODES = {
  mirror: text(
    'Deletions: mirror. A file that you delete goes from all computers, into history.',
    '削除の扱い: mirror。削除したファイルはすべてのコンピューターから消え、履歴に残ります。',
  ),
  keep: text(
    'Deletions: keep. A file that you delete stays on the server and your other computers.',
    '削除の扱い: keep。削除したファイルはサーバーとほかのコンピューターに残ります。',
  ),
};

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

/** Tests a request. Returns it with whatever it took to get through. */
async function probe(engine: Control, request: SetupRequest): Promise<[SetupRequest, Preview | undefined]> {
  try {
    const preview = await engine.call('sync.probe', request);
    // An engine of version 0.1.0 may still be running, and answers with less.
    return [request, preview.otherDevices && preview];
  } catch (error) {
    const problem = problemOf(error);
    if (PREVIEW_ONLY.includes(problem.code)) {
      printProblem(problem);
      return [request, undefined];
    }
    const next = await askPast(engine, request, problem);
    if (!next) throw error;
    return probe(engine, next);
  }
}

/** Shows what will happen and asks what is open. Nothing, if the user declines. */
async function review(engine: Control, tested: SetupRequest, first: Preview): Promise<SetupRequest | undefined> {
  const settings = await engine.call('settings.get', {});
  await warnOfOwnServer(engine, first);
  const device = await chooseName(first, Boolean(tested.device || settings['sync.device']));
  const deletions = tested.deletions ?? (await chooseDeletions(first, !settings['sync.server']));
  const request = { ...tested, device, deletions };
  const isOutdated = first.isKnownPair && deletions !== (tested.deletions ?? first.deletions);
  const preview = isOutdated ? await engine.call('sync.probe', request) : first;
  printPreview(preview);
  return (await agreesTo(preview)) ? request : undefined;
}

async function init(server: string, options: Omit<SetupRequest, 'server'>): Promise<void> {
  const absolute = (path?: string): string | undefined => path && resolve(expandTilde(path));
  await withEngine(async (engine) => {
    const typed = { ...options, server, folder: absolute(options.folder), identity: absolute(options.identity) };
    const [tested, preview] = await probe(engine, typed);
    const request = preview ? await review(engine, tested, preview) : tested;
    if (!request) {
      process.exitCode = EXIT.failed;
      return warn(text('Nothing was changed.', '何も変更していません。'));
    }
    const status = await engine.call('sync.init', request);
    const settings = await engine.call('settings.get', {});
    print(
      text(
        `${status.folder} is paired with ${status.server}.`,
        `${status.folder} を ${status.server} と接続しました。`,
      ),
    );
    print(MODES[settings['sync.deletions']]);
    if (settings['sync.paused'])
      print(text('Syncing is paused until `syncbox resume`.', '`syncbox resume` まで同期は一時停止しています。'));
    else if (status.state === 'stopped')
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
      new Option(
        '--deletions <mode>',
        "mirror: a delete spreads; keep: it stays on this computer (default: mirror, or keep if the folder's other computers do)",
      ).choices(['mirror', 'keep']),
    )
    .addHelpText('after', GUIDE)
    .action(init);
}
