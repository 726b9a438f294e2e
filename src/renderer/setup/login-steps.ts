import type { SetupRequest } from '../../shared/control/sync.ts';
import type { Problem } from '../../shared/problem.ts';
import { type Text, text } from '../../shared/text.ts';
import { call } from '../kit/index.ts';

export interface LoginStep {
  /** Without these, the problem's own title and remedy are shown. */
  title?: Text;
  explanation?: Text;
  /** The entry of the problem's details to show. */
  shows?: string;
  /** The label of the secret to ask for. */
  asks?: Text;
  /** Asked before the step is taken. */
  warning?: { title: Text; detail: Text; action: Text };
  /** Whether another key would do as well. */
  offersKeys?: boolean;
  action: Text;
  /** Returns what to change in the request before trying again. */
  solve(details: Record<string, string>, request: SetupRequest, secret: string): Promise<Partial<SetupRequest>>;
}

/** By the code of the problem that each deals with. */
export const LOGIN_STEPS: Record<string, LoginStep> = {
  'unknown-host-key': {
    title: text('Is this your server?', 'このサーバーで間違いありませんか？'),
    explanation: text(
      'This computer has not met it before. To be sure, compare this fingerprint with what ssh-keygen -lf prints for the host key on the server.',
      'このコンピューターから初めて接続します。このフィンガープリントが、サーバーのホスト鍵に ssh-keygen -lf を実行した結果と同じか確認してください。',
    ),
    shows: 'fingerprint',
    action: text('Trust this server', 'このサーバーを信頼する'),
    solve: async ({ fingerprint }) => ({ hostKey: fingerprint }),
  },
  'changed-host-key': {
    explanation: text(
      'Someone may be posing as your server. If you reinstalled it, compare this new fingerprint with what ssh-keygen -lf prints for the host key there.',
      'なりすましの可能性があります。サーバーを再インストールした場合は、この新しいフィンガープリントが、サーバーのホスト鍵に ssh-keygen -lf を実行した結果と同じか確認してください。',
    ),
    shows: 'fingerprint',
    warning: {
      title: text('Accept the new host key?', '新しいホスト鍵を承認しますか？'),
      detail: text(
        'If it is not your server’s, whoever holds it can read and change all your synced files. Accept it only if the server itself shows this fingerprint:',
        'これがあなたのサーバーの鍵でなければ、鍵の持ち主が同期中のすべてのファイルを読んだり書き換えたりできます。サーバー自身が次のフィンガープリントを示す場合にだけ承認してください:',
      ),
      action: text('It is my server', '自分のサーバーです'),
    },
    action: text('Accept the new key…', '新しい鍵を承認…'),
    solve: async ({ fingerprint }) => ({ hostKey: fingerprint }),
  },
  'key-locked': {
    title: text('Your key has a passphrase', '鍵にパスフレーズがあります'),
    explanation: text(
      'It unlocks the key for this session, and is not saved.',
      'このセッションの間だけ鍵のロックを解除します。パスフレーズは保存されません。',
    ),
    shows: 'identity',
    asks: text('Passphrase', 'パスフレーズ'),
    offersKeys: true,
    action: text('Unlock', 'ロックを解除'),
    solve: ({ identity }, _request, passphrase) =>
      call('sync.unlockKey', { identity: identity!, passphrase }).then(() => ({})),
  },
  'login-refused': {
    explanation: text(
      'If you have a password there, give it once. SYNCBOX makes a key, installs it on the server, and forgets the password.',
      'パスワードがあれば、一度だけ入力してください。鍵を作成してサーバーに登録します。パスワードは保存されません。',
    ),
    asks: text('Password on the server', 'サーバーのパスワード'),
    offersKeys: true,
    action: text('Install a key', '鍵を登録'),
    solve: (_details, { server, hostKey }, password) => call('sync.installKey', { server, hostKey, password }),
  },
  'store-unusable': {
    title: text('There is no room for history beside that folder', 'そのフォルダーの隣には履歴を保存できません'),
    explanation: text(
      'SYNCBOX keeps earlier versions next to the folder, on the same disk. This subfolder would do:',
      '以前のバージョンは、同じディスク上のフォルダーの隣に保存します。次のサブフォルダーなら使えます。',
    ),
    shows: 'server',
    action: text('Use the subfolder', 'サブフォルダーを使う'),
    solve: async ({ server }) => ({ server }),
  },
  'own-server': {
    action: text('This computer is the server', 'このコンピューターがサーバーです'),
    solve: async () => ({}),
  },
};

export function needsHelp(problem: Problem): boolean {
  const step = LOGIN_STEPS[problem.code];
  return Boolean(step && (!step.shows || problem.details?.[step.shows]));
}
