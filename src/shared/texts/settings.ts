import type { z } from 'zod';
import type { Problem } from '../problem.ts';
import { expectedBy } from '../settings/expected.ts';
import { type SettingKey, settingsSchema } from '../settings/index.ts';
import { type Text, text } from '../text.ts';

type Issue = z.core.$ZodIssue;

const WEB_ADDRESS = text('an address such as https://mastodon.example', 'https://mastodon.example のようなアドレス');
const TOKEN = text('a token without spaces', '空白を含まないトークン');
const COMMAND = text('a command whose quotes are closed, or a JSON array', '引用符が閉じているコマンドか JSON の配列');

/** What the settings that hold text take. Numbers, switches and choices are described from their schemas. */
const EXPECTED_TEXT: Partial<Record<SettingKey, Text>> = {
  'sync.exclude': text(
    'a list of folders inside the synced folder, such as Photos/2020',
    '同期フォルダー内のフォルダー（例: Photos/2020）の一覧',
  ),
  'recorder.folder': text('a full path that starts with / or ~/', '/ か ~/ で始まるパス'),
  'recorder.command': COMMAND,
  'recorder.afterCommand': COMMAND,
  'recorder.mastodonUrl': WEB_ADDRESS,
  'recorder.xUrl': text('an address such as https://api.x.com', 'https://api.x.com のようなアドレス'),
  'recorder.mastodonToken': TOKEN,
  'recorder.xToken': TOKEN,
  'recorder.xUser': text('a user name such as @name, or a numeric id', '@name のようなユーザー名か数字の ID'),
};

function expectedOf(key: SettingKey, issue: Issue | undefined): Text {
  // A command's schema lists the values that it knows, such as {title}, when it meets another.
  const values = issue?.message.match(/\{\w+\}/g)?.join(' ');
  if (values) return text(`a command that uses only these values: ${values}`, `${values} 以外の値を使わないコマンド`);
  return expectedBy(settingsSchema.shape[key]) ?? EXPECTED_TEXT[key] ?? text('text', '文字列');
}

const refusal = (key: SettingKey, title: Text, expected: Text): Problem => ({
  code: 'bad-setting',
  badInput: true,
  details: { setting: key },
  title,
  remedy: text(
    `Give ${expected.en}. Nothing was changed.`,
    `${expected.ja}を指定してください。設定は変更されていません。`,
  ),
  commandRemedy: text(
    `${key} takes ${expected.en}. Nothing was changed.`,
    `${key} には ${expected.ja}を指定してください。設定は変更されていません。`,
  ),
});

export function badSetting(key: SettingKey, typed: unknown, issue: Issue | undefined): Problem {
  // Text is never quoted: a command or an address may hold a password, and problems are logged.
  const quoted = expectedBy(settingsSchema.shape[key]) && String(typed).trim().slice(0, 40);
  const title = quoted
    ? text(`"${quoted}" does not fit this setting.`, `「${quoted}」はこの設定には使えません。`)
    : text('That value does not fit this setting.', 'その値はこの設定には使えません。');
  return refusal(key, title, expectedOf(key, issue));
}

export const maskedSecret = (key: SettingKey): Problem =>
  refusal(
    key,
    text('Those asterisks only hide the saved secret.', 'そのアスタリスクは、保存済みの値を隠しているだけです。'),
    text('the secret itself', '値そのもの'),
  );

export const patternAsFolder = (pattern: string): Problem => ({
  code: 'pattern-as-folder',
  badInput: true,
  title: text(
    `"${pattern}" leaves nothing out: it is a pattern, and sync.exclude takes the names of folders.`,
    `「${pattern}」では何も除外されません。sync.exclude に指定できるのは、パターンではなくフォルダー名です。`,
  ),
  remedy: text(
    'Under Settings → Sync, move it from the left-out folders to Ignored files.',
    '「設定」→「同期」で、除外するフォルダーから外して「無視するファイル」に指定してください。',
  ),
  commandRemedy: text(
    'Put it in the file .syncboxignore instead, at the top of the synced folder.',
    'パターンは、同期フォルダー直下の .syncboxignore に書いてください。',
  ),
});

export const straySetting = (file: string, key: string, meant: string | undefined): Problem => ({
  code: 'stray-setting',
  title: text(
    `"${key}" in ${file} is not a setting, so it has no effect.`,
    `${file} の「${key}」は設定の名前ではないため、効果がありません。`,
  ),
  remedy: meant
    ? text(
        `Did you mean "${meant}"? Correct the file, then restart SYNCBOX.`,
        `「${meant}」の誤りではありませんか？ファイルを修正して、SYNCBOX を再起動してください。`,
      )
    : text('Correct or remove it, then restart SYNCBOX.', '修正または削除して、SYNCBOX を再起動してください。'),
});

export const pairingSetting = (key: string): Problem => ({
  code: 'pairing-setting',
  badInput: true,
  title: text(
    `${key} is part of the set-up, which is tested first.`,
    `${key} は接続テストを伴うセットアップの一部です。`,
  ),
  remedy: text('Change it under Settings → Sync.', '「設定」→「同期」で変更してください。'),
  commandRemedy: text('Change it with `syncbox init`.', '`syncbox init` で変更してください。'),
});

export const damagedSettings = (file: string, cause: Text): Problem => ({
  code: 'damaged-settings',
  badInput: true,
  title: text(`Cannot read the settings in ${file}: ${cause.en}`, `設定ファイル ${file} を読めません: ${cause.ja}`),
  remedy: text(
    'Correct the file (JSON in UTF-8), or move it away and set up again.',
    'ファイル（UTF-8 の JSON）を修正するか、別の場所へ移してから設定し直してください。',
  ),
});

export function badStoredValue(issue: Issue): Text {
  const key = issue.path[0] as SettingKey;
  const expected = expectedOf(key, issue);
  return text(`${key} must be ${expected.en}.`, `${key} には ${expected.ja}が必要です。`);
}

/** The parser's message may quote the file, secrets included, so only its position is passed on. */
export function notJson(parserMessage: string): Text {
  const at = /position (\d+)/.exec(parserMessage)?.[1];
  return at
    ? text(`it stops being JSON at character ${at}.`, `${at} 文字目から JSON として読めません。`)
    : text('it is not valid JSON.', 'JSON として読めません。');
}
