import type { Problem } from '../problem.ts';
import { counted, text } from '../text.ts';
import { failure } from './harvest-problems.ts';

export const nothingFound = (database: number): Problem =>
  failure(
    'nothing-found',
    text('Not one key was found.', 'キーは 1 件も見つかりませんでした。'),
    text(
      `Check the server and the database number; this was database ${database}.`,
      `サーバーとデータベース番号を確認してください（今回はデータベース ${database}）。`,
    ),
  );

export const oddAbsentKeys = (count: number): Problem =>
  failure(
    'odd-absent-keys',
    text(
      `${counted(count, 'absent key has', 'absent keys have')} spaces, quotes or separators at an end, or bytes that are not UTF-8 text.`,
      `存在しないキーのうち ${count} 件は、端に空白・引用符・区切り文字があるか、UTF-8 のテキストではありません。`,
    ),
    text(
      'Each line is taken exactly as it is. If that was not meant, correct the list.',
      '各行はそのままキーとして扱われます。意図と違う場合は一覧を修正してください。',
    ),
  );

export const keysRefused = (count: number): Problem =>
  failure(
    'keys-refused',
    text(
      `This Redis user may not read ${counted(count, 'key')}.`,
      `この Redis ユーザーには ${count} 件のキーを読む権限がありません。`,
    ),
    text('Allow them in its ACL, then resume.', 'ACL で許可してから再開してください。'),
  );

export const serverTrouble = (cause: string): Problem =>
  failure(
    'server-trouble',
    text(`The last failure: ${cause}`, `最後のエラー: ${cause}`),
    text(
      'Check the address and the server, then resume. Very large values may need a longer timeout.',
      'アドレスとサーバーを確認してから再開してください。非常に大きな値には、長めのタイムアウトが必要な場合があります。',
    ),
  );

export const nilsInDoubt = (): Problem =>
  failure(
    'nils-in-doubt',
    text(
      'Some keys came back nil, but that does not yet prove them absent.',
      'nil が返ったキーがありますが、存在しないと断定するには根拠が足りません。',
    ),
    text('Resume to read them again.', '再開すると、もう一度読み取ります。'),
  );

export const keysChanged = (): Problem =>
  failure(
    'keys-changed',
    text('The key list had changed, so the job began anew.', 'キー一覧が変わっていたため、最初から読み直しました。'),
    text('The counts are those of the new list.', '件数は新しい一覧のものです。'),
  );

export const severalServers = (servers: string[]): Problem =>
  failure(
    'several-servers',
    text(
      `The values were read from more than one address: ${servers.join(', ')}`,
      `値は複数のアドレスから読み取られています: ${servers.join('、')}`,
    ),
    text(
      'If these do not hold the same data, read the job anew.',
      '同じデータを持つサーバーでない場合は、最初から読み直してください。',
    ),
    text(
      'If these do not hold the same data, read the job anew (--fresh).',
      '同じデータを持つサーバーでない場合は、最初から読み直してください（--fresh）。',
    ),
  );

export const streamsBehindProxy = (): Problem =>
  failure(
    'streams-behind-proxy',
    text(
      'Streams were left out: this address does not support their commands, as is usual for a proxy such as twemproxy.',
      'このアドレスはストリームのコマンドに対応していないため、ストリームを読み取れませんでした。twemproxy などのプロキシでよくある制限です。',
    ),
    text(
      'Read the keys left from the servers behind it.',
      '残りのキーは、プロキシの背後のサーバーから読み取ってください。',
    ),
  );

export const unreachableNodes = (nodes: string[]): Problem =>
  failure(
    'unreachable-nodes',
    text(
      `A master cannot be reached at the address that is announced for it: ${nodes.join(', ')}`,
      `通知されたアドレスではマスターに接続できません: ${nodes.join('、')}`,
    ),
    text(
      'If it is up, make it announce an address that works from here. For a cluster you may instead list an address of every master, with commas.',
      '稼働中であれば、ここから届くアドレスを通知するよう設定してください。クラスターでは、すべてのマスターのアドレスをカンマ区切りで指定することもできます。',
    ),
  );
