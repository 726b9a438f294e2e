import type { JSX } from 'preact';
import { matchNames, WEEK } from '../../shared/texts/recorder-rules.ts';
import { WEEKDAYS } from '../../shared/texts/recorder.ts';
import { Field, Select, TextField, useLanguage, useQuery, useText } from '../kit/index.ts';
import type { RuleForm } from './rule-form.ts';

const HALF_HOURS = Array.from(
  { length: 48 },
  (_, half) => `${String(half >> 1).padStart(2, '0')}:${half % 2 ? '30' : '00'}`,
);

interface FieldsProps {
  form: RuleForm;
  onChange(changes: Partial<RuleForm>): void;
}

function Days({ form: { days }, onChange }: FieldsProps): JSX.Element {
  const t = useText();
  const names = WEEKDAYS[useLanguage()];
  const toggle = (day: number): void =>
    onChange({ days: days.includes(day) ? days.filter((one) => one !== day) : [...days, day] });
  return (
    <div class="inline rule-days" role="group" aria-label={t('Days', '曜日')}>
      {WEEK.map((day) => (
        <label class="inline">
          <input type="checkbox" checked={days.includes(day)} onChange={() => toggle(day)} />
          {names[day]}
        </label>
      ))}
    </div>
  );
}

export function RuleFields({ form, isNew, onChange }: FieldsProps & { isNew: boolean }): JSX.Element {
  const t = useText();
  const { data: genres = [] } = useQuery('recorder.genres', {});
  const bind = <Key extends Exclude<keyof RuleForm, 'days'>>(
    key: Key,
  ): { value: RuleForm[Key]; onChange(value: RuleForm[Key]): void } => ({
    value: form[key],
    onChange: (value) => onChange({ [key]: value }),
  });
  const anyOr = (values: string[]): { value: string; label: string }[] =>
    [...new Set(['', ...values])].map((value) => ({ value, label: value || t('Any', '指定なし') }));
  const matches = [
    ...(isNew ? [{ value: '' as const, label: t('exact, if the guide has it', '番組表にあればこの題名だけ') }] : []),
    ...(['exact', 'words', 'anywhere'] as const).map((value) => ({ value, label: t(matchNames[value]) })),
  ];
  return (
    <>
      <div class="recorder-columns">
        <Field label={t('Title or words', '題名または語')}>
          <TextField {...bind('words')} autoFocus />
        </Field>
        <Field label={t('Record', '録画する番組')}>
          <Select {...bind('match')} options={matches} />
        </Field>
        <Field label={t('Except', '除く語')}>
          <TextField {...bind('except')} placeholder={t('Shopping, repeats', '特番、再放送')} />
        </Field>
        <Field label={t('Channel', 'チャンネル')}>
          <TextField {...bind('channel')} placeholder={t('Any', '指定なし')} />
        </Field>
        <Field label={t('Genre', 'ジャンル')}>
          <Select {...bind('genre')} options={anyOr([...genres, form.genre])} />
        </Field>
        <Field label={t('Keep only the last', '保存する件数')}>
          <TextField {...bind('keep')} placeholder={t('All; older ones are deleted', 'すべて（超えた分は削除）')} />
        </Field>
        <Field label={t('Starts at or after', '開始時刻（から）')}>
          <Select {...bind('from')} options={anyOr([...HALF_HOURS, form.from])} />
        </Field>
        <Field label={t('Starts before', '開始時刻（より前）')}>
          <Select {...bind('to')} options={anyOr([...HALF_HOURS, form.to])} />
        </Field>
      </div>
      <Days form={form} onChange={onChange} />
    </>
  );
}
