import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import {
  HARVEST_DEFAULTS,
  HARVEST_LIMITS,
  type HarvestFormat,
  type HarvestRequest,
  wholeNumberIn,
} from '../../shared/harvest.ts';
import { ProblemError } from '../../shared/problem.ts';
import { badNumber } from '../../shared/texts/harvest-problems.ts';
import {
  Button,
  call,
  Dialog,
  Field,
  PathField,
  ProblemNote,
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

export function StartDialog({ initial, onClose }: { initial: Partial<HarvestRequest>; onClose(): void }): JSX.Element {
  const t = useText();
  const action = useAction();
  const [source, setSource] = useState<'keysFile' | 'match'>(initial.match ? 'match' : 'keysFile');
  const [format, setFormat] = useState<HarvestFormat>(initial.format ?? 'tsv');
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

  const number = (name: NumberName): number | undefined => {
    const value = wholeNumberIn(typed(name), NUMBERS[name]);
    if (given(name) && !value) throw new ProblemError(badNumber(typed(name), NUMBERS[name]));
    return value;
  };
  const start = async (): Promise<void> => {
    await call('harvest.start', {
      [source]: given(source),
      redis: typed('redis'),
      out: given('out')!,
      password: typed('password'),
      sentinelPassword: typed('sentinelPassword') || undefined,
      ...(usesTls && { ca: given('ca'), cert: given('cert'), key: given('key') }),
      format,
      rate: number('rate'),
      batch: number('batch'),
      timeoutSeconds: number('timeoutSeconds'),
    });
    onClose();
  };
  const submit = (event: Event): void => {
    event.preventDefault();
    if (isComplete && !action.busy) void action.run(start);
  };

  return (
    <Dialog title={t('New harvest', '新しい収集')} onClose={onClose}>
      <form class="stack" onSubmit={submit}>
        <div class="harvest-fields wide-first">
          <Field label={t('Redis address', 'Redis のアドレス')}>
            <TextField {...bind('redis')} placeholder="redis://user@host:6379/0" autoFocus />
          </Field>
          <Field label={t('Password (not saved)', 'パスワード（保存しません）')}>
            <TextField {...bind('password')} secret />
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
        <details class="harvest-more">
          <summary>{t('More options', '詳細設定')}</summary>
          <div class="stack">
            <div class="harvest-fields">
              <Field label={t('Format', '形式')}>
                <Select<HarvestFormat>
                  value={format}
                  onChange={setFormat}
                  options={[
                    { value: 'tsv', label: t('Tab-separated', 'タブ区切り') },
                    { value: 'jsonl', label: 'JSON Lines' },
                  ]}
                />
              </Field>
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
        <ProblemNote problem={action.problem} />
        <div class="inline harvest-submit">
          <Button onClick={onClose}>{t('Cancel', 'キャンセル')}</Button>
          <Button kind="primary" submit busy={action.busy} disabled={!isComplete}>
            {t('Start', '開始')}
          </Button>
        </div>
      </form>
    </Dialog>
  );
}
