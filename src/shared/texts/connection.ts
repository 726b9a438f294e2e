import type { Problem } from '../problem.ts';
import { type Text, text, verbatim } from '../text.ts';

/** Problems that pass by themselves; the state is then "offline", not "attention". */
export const OFFLINE_CODES = ['host-not-found', 'host-unreachable', 'connection-lost'];

const because = (cause: string): string => (cause ? ` (${cause})` : '');
const CHECK_KEY = 'ssh-keygen -lf /etc/ssh/ssh_host_ed25519_key.pub';

/** Why a connection failed. */
export const CAUSES = {
  noAnswer: text('no answer within 5 s', '5 秒以内に応答がありません'),
  closed: text('the connection was closed', '接続が閉じられました'),
  slowLogin: text('the login took too long', 'ログインに時間がかかりすぎました'),
  silent: text('the server went silent', 'サーバーが応答しなくなりました'),
};

const SOCKET_FAILURES: Record<string, Text> = {
  ECONNREFUSED: text('the connection was refused', '接続を拒否されました'),
  ECONNRESET: text('the other end broke off', '相手が接続を切りました'),
  EHOSTUNREACH: text('no route leads there', 'そこへの経路がありません'),
  ENETUNREACH: text('the network is down', 'ネットワークに接続していません'),
};

export const socketFailure = ({ code = '', message }: { code?: string; message: string }): Text =>
  SOCKET_FAILURES[code] ?? verbatim(message || code);

export const relativeServerFolder = (typed: string): Problem => {
  const example = `~/${typed.replace(/^(\.{0,2}\/)+/, '')}`;
  return {
    code: 'relative-server-folder',
    badInput: true,
    title: text(`"${typed}" is not the full path of a folder.`, `「${typed}」はフォルダーの完全なパスではありません。`),
    remedy: text(
      `A folder that stands in for a server starts with / or ~/, as in ${example}. A real server is written user@host.`,
      `サーバーの代わりにするフォルダーは、${example} のように / か ~/ で始めてください。実際のサーバーは user@host と書きます。`,
    ),
  };
};

export const ownServer = (folder: string): Problem => ({
  code: 'own-server',
  badInput: true,
  details: { folder },
  title: text(
    `${folder} would be its own server, so nothing would be copied anywhere.`,
    `${folder} 自身がサーバーになるため、どこにもコピーされません。`,
  ),
  remedy: text(
    'To try SYNCBOX, choose two different folders. Use one only if your other computers connect to this one.',
    'SYNCBOX を試すには、別々のフォルダーを選んでください。同じフォルダーを使うのは、ほかのコンピューターがこのコンピューターに接続する場合だけです。',
  ),
});

export const badAddress = (address: string): Problem => ({
  code: 'bad-address',
  badInput: true,
  title: text(`"${address}" is not a server address.`, `「${address}」はサーバーのアドレスとして使えません。`),
  remedy: text(
    'Write user@host, user@host:folder, an ssh alias or an absolute local folder. With a port: ssh://user@host:2222/absolute/folder.',
    'user@host、user@host:フォルダー、ssh のエイリアス、またはローカルの絶対パスを指定してください。ポート付きは ssh://user@host:2222/絶対パス です。',
  ),
});

export const badSshConfig = (cause: string): Problem => ({
  code: 'bad-ssh-config',
  title: text(`ssh cannot read its settings: ${cause}`, `ssh の設定を読めません: ${cause}`),
  remedy: text('Correct ~/.ssh/config.', '~/.ssh/config を修正してください。'),
});

export const missingProgram = (program: string): Problem => ({
  code: 'missing-program',
  title: text(`${program} is not installed on this computer.`, `このコンピューターに ${program} がありません。`),
  remedy: text('Install it with your package manager.', 'パッケージマネージャーでインストールしてください。'),
});

export const missingOnServer = (program: string): Problem => ({
  code: 'missing-on-server',
  title: text(`${program} is not installed on the server.`, `サーバーに ${program} がありません。`),
  remedy: text(
    `Install it there, for example with \`sudo apt install ${program === 'rsync' ? program : 'coreutils'}\`.`,
    `サーバーにインストールしてください（例: \`sudo apt install ${program === 'rsync' ? program : 'coreutils'}\`）。`,
  ),
});

export const hostNotFound = (host: string): Problem => ({
  code: 'host-not-found',
  title: text(`Cannot find a host named ${host}.`, `ホスト ${host} が見つかりません。`),
  remedy: text(
    'Check the spelling, and that this computer is online.',
    '名前のつづりとネットワーク接続を確認してください。',
  ),
});

export const hostUnreachable = (host: string, port: number, cause: Text): Problem => ({
  code: 'host-unreachable',
  title: text(
    `Cannot reach ${host} on port ${port}${because(cause.en)}.`,
    `${host} のポート ${port} に接続できません${because(cause.ja)}。`,
  ),
  remedy: text(
    'Check the address and port, that the server is on, and that sshd runs there.',
    'アドレスとポート、サーバーの電源、sshd が動作していることを確認してください。',
  ),
});

export const connectionLost = (cause: Text | string): Problem => ({
  code: 'connection-lost',
  title: text(
    `The connection to the server was lost${because(typeof cause === 'string' ? cause : cause.en)}.`,
    `サーバーとの接続が切れました${because(typeof cause === 'string' ? cause : cause.ja)}。`,
  ),
  remedy: text(
    'Check the network. Syncing goes on where it stopped.',
    'ネットワークを確認してください。同期は続きから再開されます。',
  ),
});

export const unknownHostKey = (host: string, fingerprint: string): Problem => ({
  code: 'unknown-host-key',
  details: { host, fingerprint },
  title: text(
    `${host} is new to this computer. Its host key is ${fingerprint}`,
    `${host} には初めて接続します。ホスト鍵: ${fingerprint}`,
  ),
  remedy: text(
    `Trust it if \`${CHECK_KEY}\` on the server shows the same.`,
    `サーバー上の \`${CHECK_KEY}\` の結果と一致すれば、信頼してください。`,
  ),
  commandRemedy: text(
    `If \`${CHECK_KEY}\` on the server shows the same, accept it: run \`syncbox init\` with --host-key ${fingerprint}`,
    `サーバー上の \`${CHECK_KEY}\` と一致すれば、\`syncbox init\` に --host-key ${fingerprint} を付けて承認してください。`,
  ),
});

export const changedHostKey = (host: string, fingerprint: string): Problem => ({
  code: 'changed-host-key',
  details: { host, fingerprint },
  title: text(
    `The host key of ${host} has changed, so nothing is synced.`,
    `${host} のホスト鍵が変わったため、同期を止めています。`,
  ),
  remedy: text(
    `Someone may be posing as your server. Accept the new key, ${fingerprint}, only if you know why it changed.`,
    `なりすましの可能性があります。新しい鍵 ${fingerprint} は、変わった理由が分かる場合にだけ承認してください。`,
  ),
  commandRemedy: text(
    `Someone may be posing as your server. If you reinstalled it, run \`${CHECK_KEY}\` there and give the result to \`syncbox init\` as --host-key.`,
    `なりすましの可能性があります。サーバーを再インストールした場合は、サーバー上で \`${CHECK_KEY}\` を実行し、結果を \`syncbox init\` の --host-key に指定してください。`,
  ),
});

export const otherHostKey = (host: string, shown: string, accepted: string): Problem => ({
  code: 'other-host-key',
  title: text(
    `The host key of ${host} is ${shown}, not ${accepted}.`,
    `${host} のホスト鍵は ${shown} で、${accepted} と一致しません。`,
  ),
  remedy: text(
    `Check the address, and compare with \`${CHECK_KEY}\` on the server.`,
    `アドレスを確認し、サーバー上の \`${CHECK_KEY}\` と比べてください。`,
  ),
});

export const revokedHostKey = (host: string, fingerprint: string): Problem => ({
  code: 'revoked-host-key',
  title: text(
    `The host key of ${host} (${fingerprint}) is revoked in known_hosts.`,
    `${host} のホスト鍵（${fingerprint}）は known_hosts で失効しています。`,
  ),
  remedy: text('Give the server a new host key.', 'サーバーのホスト鍵を作り直してください。'),
});

export const badFingerprint = (typed: string): Problem => ({
  code: 'bad-fingerprint',
  badInput: true,
  title: text(
    `"${typed}" is not a host key fingerprint.`,
    `「${typed}」はホスト鍵のフィンガープリントではありません。`,
  ),
  remedy: text(
    `It starts with SHA256:, as \`${CHECK_KEY}\` prints it.`,
    `\`${CHECK_KEY}\` が表示する、SHA256: で始まる値を指定してください。`,
  ),
});

export const loginRefused = (user: string, host: string, publicKey?: string): Problem => ({
  code: 'login-refused',
  details: publicKey ? { publicKey } : {},
  title: text(`${host} refused the key for user ${user}.`, `${host} がユーザー ${user} の鍵を拒否しました。`),
  remedy: text(
    'Check the user name. Then log in once with a password, choose another key, or add your public key on the server.',
    'ユーザー名を確認してください。そのうえで、パスワードで一度ログインするか、別の鍵を選ぶか、公開鍵をサーバーに追加してください。',
  ),
  commandRemedy: text(
    'Check the user name. Add your public key to ~/.ssh/authorized_keys there (ssh-copy-id does that), or name another with --identity.',
    'ユーザー名を確認してください。公開鍵をサーバーの ~/.ssh/authorized_keys に追加する（ssh-copy-id）か、--identity で別の鍵を指定してください。',
  ),
});

export const passwordRefused = (user: string, host: string): Problem => ({
  code: 'password-refused',
  title: text(
    `${host} refused the password for user ${user}.`,
    `${host} がユーザー ${user} のパスワードを拒否しました。`,
  ),
  remedy: text(
    'Check both, and that the server allows password login.',
    'ユーザー名とパスワード、サーバーがパスワード認証を許可しているかを確認してください。',
  ),
});

export const keyLocked = (identity: string): Problem => ({
  code: 'key-locked',
  details: { identity },
  title: text(`The key ${identity} needs its passphrase.`, `鍵 ${identity} にはパスフレーズが必要です。`),
  remedy: text(
    'Enter it in the SYNCBOX window, or add the key to your agent with ssh-add.',
    'SYNCBOX のウィンドウで入力するか、ssh-add でエージェントに追加してください。',
  ),
});

export const wrongPassphrase = (identity: string): Problem => ({
  code: 'wrong-passphrase',
  badInput: true,
  title: text(`That passphrase does not open ${identity}.`, `そのパスフレーズでは ${identity} を開けません。`),
  remedy: text('Try again.', 'もう一度入力してください。'),
});

export const unusableKey = (identity: string, cause: string): Problem => ({
  code: 'unusable-key',
  badInput: true,
  title: text(
    `Cannot use ${identity} as a key${because(cause)}.`,
    `${identity} は鍵として使えません${because(cause)}。`,
  ),
  remedy: text(
    'Name a private key file, such as ~/.ssh/id_ed25519.',
    '~/.ssh/id_ed25519 などの秘密鍵ファイルを指定してください。',
  ),
});

export const keyNotInstalled = (cause: string): Problem => ({
  code: 'key-not-installed',
  title: text(`Cannot add the key on the server${because(cause)}.`, `サーバーに鍵を追加できません${because(cause)}。`),
  remedy: text(
    'Check that ~/.ssh/authorized_keys is writable there.',
    'サーバーの ~/.ssh/authorized_keys に書き込めるか確認してください。',
  ),
});

export const noShell = (cause: string): Problem => ({
  code: 'no-shell',
  title: text(
    `The server let us in but does not run sh${because(cause)}.`,
    `ログインできましたが、サーバーで sh を実行できません${because(cause)}。`,
  ),
  remedy: text(
    'Use an account with an ordinary shell, not one limited to SFTP or to one command.',
    'SFTP 専用やコマンド制限付きではない、通常のシェルを使えるアカウントを指定してください。',
  ),
});

export const channelRefused = (host: string, cause: string): Problem => ({
  code: 'channel-refused',
  title: text(
    `${host} would not start another session${because(cause)}.`,
    `${host} で新しいセッションを開始できません${because(cause)}。`,
  ),
  remedy: text(
    'In its sshd_config, MaxSessions must be at least 10, the default.',
    'サーバーの sshd_config で MaxSessions を既定の 10 以上にしてください。',
  ),
});

export const folderUnwritable = (folder: string, cause: string): Problem => ({
  code: 'folder-unwritable',
  title: text(
    `Cannot write to ${folder} on the server${because(cause)}.`,
    `サーバーの ${folder} に書き込めません${because(cause)}。`,
  ),
  remedy: text(
    'Give your account write permission and free space there, or choose another folder.',
    '書き込み権限と空き容量を確認するか、別のフォルダーを指定してください。',
  ),
});

export const storeUnusable = (folder: string, server: string): Problem => ({
  code: 'store-unusable',
  details: { server },
  title: text(
    `History is kept beside ${folder || '/'}, but that place is not writable or is on another disk.`,
    `履歴は ${folder || '/'} の隣に保存しますが、その場所は書き込めないか、別のディスクにあります。`,
  ),
  remedy: text(`Use a subfolder: ${server}`, `サブフォルダーを使ってください: ${server}`),
});

export const newerStore = (): Problem => ({
  code: 'newer-format',
  title: text(
    'A newer SYNCBOX has set up this server.',
    'このサーバーは新しいバージョンの SYNCBOX で設定されています。',
  ),
  remedy: text('Update SYNCBOX on this computer.', 'このコンピューターの SYNCBOX を更新してください。'),
});
