import { HARVEST_LIMITS } from '../harvest.ts';
import type { Problem } from '../problem.ts';
import { counted, formatBytes, grouped, type Text, text } from '../text.ts';

export const failure = (code: string, title: Text, remedy: Text, commandRemedy?: Text): Problem => ({
  code,
  title,
  remedy,
  commandRemedy,
});
export const badInput = (code: string, title: Text, remedy: Text, commandRemedy?: Text): Problem => ({
  code,
  title,
  remedy,
  commandRemedy,
  badInput: true,
});

/** Never quotes the address, which may hold a password. */
export const badAddress = (): Problem =>
  badInput(
    'bad-redis-address',
    text('That is not a Redis address.', 'Redis のアドレスとして読めません。'),
    text(
      'Write redis://[user@]host[:port][/database], rediss://… for TLS, redis+sentinel://host[,host…]/master[/database] or unix:///path[?db=N].',
      'redis://[ユーザー@]ホスト[:ポート][/DB番号]、TLS なら rediss://…、redis+sentinel://ホスト[,ホスト…]/マスター名[/DB番号]、unix:///パス[?db=N] の形で指定してください。',
    ),
  );

export const certificatesWithoutTls = (): Problem =>
  badInput(
    'certificates-without-tls',
    text(
      'Certificates were given, but the address does not use TLS.',
      '証明書が指定されていますが、アドレスが TLS 用ではありません。',
    ),
    text('Begin the address with rediss://.', 'アドレスを rediss:// で始めてください。'),
  );

export const badCertificates = (cause: string): Problem =>
  badInput(
    'bad-certificates',
    text(`Cannot use the certificate files: ${cause}`, `証明書ファイルを使えません: ${cause}`),
    text(
      'Give PEM files; a client certificate needs its key.',
      'PEM 形式のファイルを指定してください。クライアント証明書には秘密鍵も必要です。',
    ),
  );

export const tlsRefused = (server: string, cause: string): Problem =>
  failure(
    'redis-tls',
    text(`No secure connection to ${server}: ${cause}`, `${server} と安全に接続できません: ${cause}`),
    text(
      'Check that this port speaks TLS. A private authority, or a client certificate and its key, must be given as files.',
      'このポートが TLS 用か確認してください。独自の認証局や、クライアント証明書とその秘密鍵は、ファイルで指定します。',
    ),
    text(
      'Check that this port speaks TLS. Give a private authority with --ca, and a client certificate with --cert and --key.',
      'このポートが TLS 用か確認してください。独自の認証局は --ca、クライアント証明書は --cert と --key で指定します。',
    ),
  );

export const loginRefused = (server: string, cause: string): Problem =>
  failure(
    'redis-login',
    text(`${server} refused the login: ${cause}`, `${server} にログインを拒否されました: ${cause}`),
    text('Check the user and the password.', 'ユーザー名とパスワードを確認してください。'),
    text(
      'Check the user and the password. The command line takes it from SYNCBOX_REDIS_PASSWORD.',
      'ユーザー名とパスワードを確認してください。コマンドラインでは SYNCBOX_REDIS_PASSWORD で渡せます。',
    ),
  );

export const notPermitted = (cause: string): Problem =>
  failure(
    'redis-permission',
    text(
      `This Redis user may not read the keys: ${cause}`,
      `この Redis ユーザーにはキーを読む権限がありません: ${cause}`,
    ),
    text(
      'Allow it the keys, +@read and +select; on a cluster also +cluster|slots and +asking.',
      '対象のキーと +@read、+select を許可してください。クラスターでは +cluster|slots と +asking も必要です。',
    ),
  );

export const badDatabase = (database: number, cause: string): Problem =>
  badInput(
    'redis-database',
    text(`Cannot use database ${database}: ${cause}`, `データベース ${database} を使えません: ${cause}`),
    text('Correct the number at the end of the address.', 'アドレス末尾の番号を修正してください。'),
  );

export const unknownMaster = (name: string): Problem =>
  badInput(
    'unknown-master',
    text(`No Sentinel knows a master named "${name}".`, `「${name}」というマスターを知る Sentinel がありません。`),
    text('`SENTINEL MASTERS` lists the names.', '`SENTINEL MASTERS` で名前を確認できます。'),
  );

export const noMget = (server: string): Problem =>
  badInput(
    'no-mget',
    text(`${server} does not know the command MGET.`, `${server} は MGET コマンドに対応していません。`),
    text(
      'If it is a Sentinel, write redis+sentinel://host:port/master.',
      'Sentinel の場合は redis+sentinel://ホスト:ポート/マスター名 と指定してください。',
    ),
  );

export const cannotList = (cause: string): Problem =>
  failure(
    'cannot-list',
    text(`Cannot list the matching keys: ${cause}`, `一致するキーを列挙できません: ${cause}`),
    text('Check the address and the server, then try again.', 'アドレスとサーバーを確認して、もう一度お試しください。'),
  );

export const noCommand = (server: string, cause: string): Problem =>
  badInput(
    'no-command',
    text(`${server} cannot read every type: ${cause}`, `${server} ではすべての型を読み取れません: ${cause}`),
    text(
      'If it is a proxy, give the address of a server behind it. If it is a Sentinel, write redis+sentinel://host:port/master.',
      'プロキシの場合は背後のサーバーのアドレスを、Sentinel の場合は redis+sentinel://ホスト:ポート/マスター名 を指定してください。',
    ),
  );

export const noScan = (server: string): Problem =>
  badInput(
    'no-scan',
    text(
      `${server} cannot list keys by pattern: it does not support SCAN, as is usual for a proxy such as twemproxy.`,
      `${server} は SCAN に対応していないため、パターンでキーを列挙できません。twemproxy などのプロキシでよくある制限です。`,
    ),
    text(
      'Give the keys in a file, or use the pattern on each server behind the proxy.',
      'キーをファイルで渡すか、プロキシの背後のサーバーごとにパターンを指定してください。',
    ),
  );

export const noDatabases = (server: string): Problem =>
  badInput(
    'redis-database',
    text(
      `${server} has no numbered databases: it does not support SELECT, as is usual for a proxy such as twemproxy.`,
      `${server} は SELECT に対応していないため、データベース番号を使えません。twemproxy などのプロキシでよくある制限です。`,
    ),
    text('Take the number off the end of the address.', 'アドレス末尾の番号を外してください。'),
  );

export const outputClosed = (): Problem =>
  failure(
    'output-closed',
    text('The program that took the values has left.', '値を受け取るプログラムが終了しました。'),
    text('Run the harvest again to get them all.', 'すべての値が必要な場合は、もう一度実行してください。'),
  );

export const outputFailed = (cause: string): Problem =>
  failure(
    'output-failed',
    text(`Cannot write to standard output: ${cause}`, `標準出力に書き込めません: ${cause}`),
    text('Check where it leads, then run the harvest again.', '出力先を確認して、もう一度実行してください。'),
  );

export const oneKeySource = (): Problem =>
  badInput(
    'one-key-source',
    text('A harvest needs one source of keys.', 'キーの指定方法を 1 つ選んでください。'),
    text(
      'Give either a file with one key per line or a pattern to match.',
      '1 行 1 キーのファイルか、パターンのどちらかを指定します。',
    ),
  );

export const unreadableKeys = (file: string, cause: string): Problem =>
  badInput(
    'unreadable-keys',
    text(`Cannot read the keys in ${file}: ${cause}`, `${file} からキーを読めません: ${cause}`),
    text('Give a text file with one key per line.', '1 行に 1 つキーを書いたテキストファイルを指定してください。'),
  );

export const keyTooLong = (): Problem =>
  badInput(
    'key-too-long',
    text(
      `A line of the key list is over ${formatBytes(HARVEST_LIMITS.keyBytes)}.`,
      `キー一覧に ${formatBytes(HARVEST_LIMITS.keyBytes)} を超える行があります。`,
    ),
    text('Give a text file with one key per line.', '1 行に 1 つキーを書いたテキストファイルを指定してください。'),
  );

export const tooManyKeys = (): Problem =>
  badInput(
    'too-many-keys',
    text(
      `There are over ${counted(HARVEST_LIMITS.keys, 'key')}.`,
      `キーが ${grouped(HARVEST_LIMITS.keys)} 件を超えています。`,
    ),
    text(
      'Split them, and give each part its own output folder.',
      '分割して、それぞれ別の出力フォルダーを指定してください。',
    ),
  );

export const badNumber = (typed: string, most: number): Problem =>
  badInput(
    'bad-number',
    text(`"${typed}" is not a number that fits here.`, `「${typed}」はここで使える数値ではありません。`),
    text(
      `Give a whole number from 1 to ${most}, or leave it empty.`,
      `1 から ${most} までの整数を入力するか、空欄にしてください。`,
    ),
  );

export const relativePath = (path: string): Problem =>
  badInput(
    'relative-path',
    text(`"${path}" is not a full path.`, `「${path}」は完全なパスではありません。`),
    text('Begin it with / or ~/.', '/ または ~/ で始まるパスを指定してください。'),
  );

export const unknownHarvest = (folder: string): Problem =>
  badInput(
    'unknown-harvest',
    text(`The list has no harvest in ${folder}.`, `${folder} の収集は一覧にありません。`),
    text('Start one with that output folder.', 'この出力フォルダーで新しく開始してください。'),
  );

export const harvestDied = (cause: string): Problem =>
  failure(
    'harvest-died',
    text(`The harvest ended unexpectedly (${cause}).`, `収集が予期せず終了しました（${cause}）。`),
    text('Resume it; it goes on from its last saved progress.', '再開すると、最後に保存した位置から続けます。'),
  );
