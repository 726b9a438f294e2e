import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import {
  HARVEST_DEFAULTS,
  HARVEST_LIMITS,
  type HarvestFormat,
  type HarvestJob,
  type HarvestRequest,
  wholeNumberIn,
} from '../../shared/harvest.ts';
import { ProblemError } from '../../shared/problem.ts';
import { text } from '../../shared/text.ts';
import { oldResultsKept } from '../../shared/texts/harvest.ts';
import { badNumber } from '../../shared/texts/harvest-problems.ts';
import {
  Button,
  call,
  Dialog,
  Field,
  PathField,
  Segmented,
  Select,
  TextField,
  useAction,
  useText,
} from '../kit/index.ts';

const NUMBERS = { rate: HARVEST_LIMITS.rate, batch: HARVEST_LIMITS.batch, timeoutSeconds: HARVEST_LIMITS.seconds };
type NumberName = keyof typeof NUMBERS;
type FieldName =
  NumberName | 'keysFile' | 'match' | 'redis' | 'out' | 'password' | 'sentinelPassword' | 'ca' | 'cert' | 'key';

/** The folder holds another job, whose results a fresh reading may replace. */
const REPLACEABLE = ['other-key-list', 'other-server', 'other-database', 'other-format', 'other-types'];

const replaceOrChoose = text(
  'Choose another output folder, or replace its results.',
  '別の出力フォルダーを指定するか、結果を置き換えてください。',
);

const changeMayReadAnew = text(
  'With other keys, database, format or types the job begins anew. Otherwise it resumes.',
  'キー、データベース、形式、型を変えると最初から読み直します。それ以外は続きから再開します。',
);

export interface Draft {
  initial: Partial<HarvestRequest>;
  /** The job that is being changed. */
  job?: HarvestJob;
}

export function StartDialog({ initial, job, onClose }: Draft & { onClose(): void }): JSX.Element {
  const t = useText();
  const action = useAction();
  const [source, setSource] = useState<'keysFile' | 'match'>(initial.match ? 'match' : 'keysFile');
  const [format, setFormat] = useState<HarvestFormat>(initial.format ?? 'tsv');
  const [allTypes, setAllTypes] = useState(initial.allTypes ?? false);
  const [edits, setEdits] = useState<Partial<Record<FieldName, string>>>({});
  const typed = (name: FieldName): string => edits[name] ?? String(initial[name] ?? '');
  const given = (name: FieldName): string | undefined => typed(name).trim() || undefined;
  const bind = (name: FieldName): { value: string; onChange(value: string): void } => ({
    value: typed(name),
    onChange: (value) => setEdits((before) => ({ ...before, [name]: value })),
  });
  const usesTls = /^\s*(redis|valkey)s/i.test(typed('redis'));
  const usesSentinel = /^[^:]*\+sentinel:/i.test(typed('redis'));
  const isComplete = given(source) && given('redis') && given('out');

  const isSameJob = job !== undefined && given('out') === job.request.out;
  const readsAgain = isSameJob && job.state === 'finished';
  const asksForPassword = given('redis') === job?.request.redis && job?.asksFor?.includes('password');

  const number = (name: NumberName): number | undefined => {
    const value = wholeNumberIn(typed(name), NUMBERS[name]);
    if (given(name) && !value) throw new ProblemError(badNumber(typed(name), NUMBERS[name]));
    return value;
  };
  const start = async (fresh: HarvestRequest['fresh']): Promise<void> => {
    await call('harvest.start', {
      [source]: given(source),
      redis: typed('redis'),
      out: given('out')!,
      password: typed('password'),
      sentinelPassword: typed('sentinelPassword') || undefined,
      ...(usesTls && { ca: given('ca'), cert: given('cert'), key: given('key') }),
      format,
      allTypes,
      fresh,
      rate: number('rate'),
      batch: number('batch'),
      timeoutSeconds: number('timeoutSeconds'),
    });
    onClose();
  };
  const submit = (fresh: HarvestRequest['fresh'] = readsAgain || (isSameJob && 'if-changed')): void => {
    if (isComplete && !action.busy) void action.run(() => start(fresh));
  };
  const mayReplace = action.problem && REPLACEABLE.includes(action.problem.code);
  const problem = mayReplace ? { ...action.problem!, remedy: replaceOrChoose } : action.problem;
  const foot = (
    <>
      {mayReplace && <Button onClick={() => submit(true)}>{t('Replace the results', '結果を置き換える')}</Button>}
      <Button onClick={onClose}>{t('Cancel', 'キャンセル')}</Button>
      <Button kind="primary" busy={action.busy} disabled={!isComplete} onClick={() => submit()}>
        {readsAgain ? t('Read again', '読み直す') : t('Start', '開始')}
      </Button>
    </>
  );

  return (
    <Dialog
      title={job ? t('Change the harvest', '収集を変更') : t('New harvest', '新しい収集')}
      problem={problem}
      actions={foot}
      onClose={onClose}
    >
      <form class="stack" onSubmit={(event) => (event.preventDefault(), submit())}>
        {isSameJob && <p class="muted small">{t(readsAgain ? oldResultsKept : changeMayReadAnew)}</p>}
        <div class="harvest-fields wide-first">
          <Field label={t('Redis address', 'Redis のアドレス')}>
            <TextField {...bind('redis')} placeholder="redis://user@host:6379/0" autoFocus />
          </Field>
          <Field label={t('Password (not saved)', 'パスワード（保存しません）')}>
            <TextField
              {...bind('password')}
              secret
              placeholder={asksForPassword ? t('Needed again', '再入力が必要です') : undefined}
            />
          </Field>
        </div>
        <Segmented<typeof source>
          label={t('Where the keys come from', 'キーの指定方法')}
          value={source}
          onChange={setSource}
          options={[
            { value: 'keysFile', label: t('From a file', 'ファイルから') },
            { value: 'match', label: t('By pattern', 'パターンで') },
          ]}
        />
        {source === 'keysFile' ? (
          <Field label={t('Key file, one key per line', 'キーのファイル（1 行に 1 つ）')}>
            <PathField kind="file" {...bind('keysFile')} />
          </Field>
        ) : (
          <Field label={t('Keys that match', '一致するキー')}>
            <TextField {...bind('match')} placeholder="user:*" />
          </Field>
        )}
        <Field label={t('Output folder', '出力フォルダー')}>
          <PathField kind="folder" {...bind('out')} />
        </Field>
        <div class="harvest-fields">
          <Field label={t('Format', '形式')}>
            <Select<HarvestFormat>
              value={format}
              onChange={setFormat}
              options={[
                { value: 'tsv', label: t('Tab-separated', 'タブ区切り') },
                { value: 'jsonl', label: 'JSON Lines' },
                { value: 'csv', label: t('CSV, for spreadsheets', 'CSV（表計算ソフト用）') },
                { value: 'resp', label: t('RESP, for another Redis', 'RESP（別の Redis 用）') },
              ]}
            />
          </Field>
          <Field label={t('Keys to read', '読み取るキー')}>
            <Select<'strings' | 'all'>
              value={allTypes || format === 'resp' ? 'all' : 'strings'}
              onChange={(types) => setAllTypes(types === 'all')}
              disabled={format === 'resp'}
              options={[
                { value: 'strings', label: t('Strings only', '文字列のみ') },
                { value: 'all', label: t('All types, with expiry', 'すべての型と有効期限') },
              ]}
            />
          </Field>
        </div>
        <details class="harvest-more" open={job?.asksFor?.includes('sentinelPassword')}>
          <summary>{t('More options', '詳細設定')}</summary>
          <div class="stack">
            <div class="harvest-fields three">
              <Field label={t('Keys per second', '毎秒のキー数')}>
                <TextField {...bind('rate')} placeholder={t('No limit', '無制限')} />
              </Field>
              <Field label={t('Keys per request', '1 リクエストのキー数')}>
                <TextField {...bind('batch')} placeholder={String(HARVEST_DEFAULTS.batch)} />
              </Field>
              <Field label={t('Timeout in seconds', 'タイムアウト（秒）')}>
                <TextField {...bind('timeoutSeconds')} placeholder={String(HARVEST_DEFAULTS.timeoutSeconds)} />
              </Field>
            </div>
            {usesSentinel && (
              <Field label={t("The Sentinels' password", 'Sentinel のパスワード')}>
                <TextField {...bind('sentinelPassword')} secret />
              </Field>
            )}
            {usesTls && (
              <>
                <Field label={t('Certificate authority', '認証局の証明書')}>
                  <PathField kind="file" {...bind('ca')} />
                </Field>
                <Field label={t('Client certificate', 'クライアント証明書')}>
                  <PathField kind="file" {...bind('cert')} />
                </Field>
                <Field label={t("The certificate's key", 'クライアント証明書の秘密鍵')}>
                  <PathField kind="file" {...bind('key')} />
                </Field>
              </>
            )}
          </div>
        </details>
        {/* Lets Enter in a field submit the form. */}
        <input type="submit" hidden />
      </form>
    </Dialog>
  );
}
