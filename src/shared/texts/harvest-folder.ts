import type { Problem } from '../problem.ts';
import { text } from '../text.ts';
import { badInput, failure } from './harvest-problems.ts';

const ANOTHER_FOLDER = text(
  'Choose another output folder. Nothing was changed.',
  '別の出力フォルダーを指定してください。何も変更していません。',
);

const ANOTHER_OR_REPLACE = text(
  'Choose another output folder, or replace its results. Nothing was changed.',
  '別の出力フォルダーを指定するか、結果を置き換えてください。何も変更していません。',
);

const ANOTHER_OR_FRESH = text(
  'Choose another output folder, or replace its results with `--fresh`. Nothing was changed.',
  '別の出力フォルダーを指定するか、`--fresh` で結果を置き換えてください。何も変更していません。',
);

export const folderBusy = (folder: string): Problem =>
  failure(
    'harvest-running',
    text(`A harvest is already running in ${folder}.`, `${folder} ではすでに収集が実行中です。`),
    text('Let it finish, or stop it first.', '終了を待つか、先に停止してください。'),
  );

export const otherKeyList = (folder: string): Problem =>
  badInput(
    'other-key-list',
    text(`${folder} belongs to another key list.`, `${folder} は別のキー一覧の収集に使われています。`),
    ANOTHER_OR_REPLACE,
    ANOTHER_OR_FRESH,
  );

export const otherDatabase = (folder: string, database: number): Problem =>
  badInput(
    'other-database',
    text(
      `${folder} holds values from database ${database}.`,
      `${folder} にはデータベース ${database} の値が入っています。`,
    ),
    ANOTHER_OR_REPLACE,
    ANOTHER_OR_FRESH,
  );

export const otherFormat = (folder: string, format: string): Problem =>
  badInput(
    'other-format',
    text(
      `${folder} holds a harvest in the format ${format}.`,
      `${folder} には ${format} 形式の収集結果が入っています。`,
    ),
    ANOTHER_OR_REPLACE,
    ANOTHER_OR_FRESH,
  );

export const otherTypes = (folder: string, allTypes: boolean): Problem =>
  badInput(
    'other-types',
    text(
      `${folder} holds a harvest of ${allTypes ? 'all types' : 'strings only'}.`,
      `${folder} には${allTypes ? 'すべての型' : '文字列のみ'}の収集結果が入っています。`,
    ),
    ANOTHER_OR_REPLACE,
    ANOTHER_OR_FRESH,
  );

export const otherServer = (folder: string, server: string): Problem =>
  badInput(
    'other-server',
    text(
      `${folder} holds a finished harvest from another server, ${server}.`,
      `${folder} には別のサーバー（${server}）から収集した結果が入っています。`,
    ),
    ANOTHER_OR_REPLACE,
    ANOTHER_OR_FRESH,
  );

export const emptyFreshList = (folder: string): Problem =>
  badInput(
    'empty-key-list',
    text(
      `The key list is empty, so the results in ${folder} were kept.`,
      `キー一覧が空のため、${folder} の結果はそのまま残しました。`,
    ),
    text('Check the list, then try again.', '一覧を確認して、もう一度お試しください。'),
  );

export const foreignResults = (file: string): Problem =>
  badInput(
    'foreign-results',
    text(
      `${file} exists, and belongs to no harvest that can be resumed.`,
      `${file} がすでにあり、再開できる収集のものではありません。`,
    ),
    ANOTHER_FOLDER,
  );

export const damagedFolder = (file: string): Problem =>
  failure(
    'damaged-harvest',
    text(`${file} is missing or was changed.`, `${file} が見つからないか、変更されています。`),
    text(
      'Put it back, or start again in another output folder.',
      '元に戻すか、別の出力フォルダーでやり直してください。',
    ),
  );

export const diskFull = (folder: string): Problem =>
  failure(
    'disk-full',
    text(`There is no room left in ${folder}.`, `${folder} に空き容量がありません。`),
    text(
      'Free some space, then run the harvest again; it resumes.',
      '空きを作ってからもう一度実行すると、続きから再開します。',
    ),
  );

export const unusableFolder = (folder: string, cause: string): Problem =>
  failure(
    'unusable-folder',
    text(`Cannot use the output folder ${folder}: ${cause}`, `出力フォルダー ${folder} を使えません: ${cause}`),
    text('Give a folder that you may write to.', '書き込みできるフォルダーを指定してください。'),
  );
