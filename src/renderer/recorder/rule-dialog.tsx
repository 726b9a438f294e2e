import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { Booking, Rule, Slot } from '../../shared/control/recorder.ts';
import { type Problem, problemOf } from '../../shared/problem.ts';
import type { Text } from '../../shared/text.ts';
import { ruleCounts } from '../../shared/texts/recorder-rules.ts';
import { whenOf } from '../../shared/texts/recorder.ts';
import { Button, call, Dialog, List, Row, Section, toast, useAction, useText } from '../kit/index.ts';
import { RuleFields } from './rule-fields.tsx';
import { draftOf, formOf, type RuleForm } from './rule-form.ts';

const TYPING_PAUSE = 250;

export function SlotList({ title, slots }: { title: string; slots: (Slot & { reason?: Text })[] }): JSX.Element | null {
  const t = useText();
  if (slots.length === 0) return null;
  const detail = ({ channel, reason, ...times }: (typeof slots)[number]): JSX.Element => (
    <>
      {t(whenOf(times))} · {channel}
      {reason && <span class="row-detail">{t(reason)}</span>}
    </>
  );
  return (
    <Section title={title}>
      <List>
        {slots.map((slot) => (
          <Row title={slot.title} detail={detail(slot)} />
        ))}
      </List>
    </Section>
  );
}

/** What saving the form would do, once typing pauses. */
function usePreview(id: number | undefined, form: RuleForm): { preview?: Booking; problem?: Problem } {
  const [answer, setAnswer] = useState<ReturnType<typeof usePreview>>({});
  useEffect(() => {
    if (!form.words.trim()) return setAnswer({});
    let wanted = true;
    const ask = async (): Promise<void> => {
      try {
        const preview = await call('recorder.saveRule', { id, rule: draftOf(form), dryRun: true });
        if (wanted) setAnswer({ preview });
      } catch (error) {
        if (wanted) setAnswer({ problem: problemOf(error) });
      }
    };
    const timer = setTimeout(ask, TYPING_PAUSE);
    return () => {
      wanted = false;
      clearTimeout(timer);
    };
  }, [form]);
  return answer;
}

/** Edits a rule or, without one, makes one. */
export function RuleDialog({ rule, onClose }: { rule?: Rule; onClose(): void }): JSX.Element {
  const t = useText();
  const [form, setForm] = useState(() => formOf(rule));
  const action = useAction();
  const { preview, problem } = usePreview(rule?.id, form);
  const skipped = preview?.rule?.skipped.filter(({ stop }) => Date.parse(stop) > Date.now()) ?? [];
  const save = async (): Promise<void> => {
    const { answer, undo } = await call('recorder.saveRule', { id: rule?.id, rule: draftOf(form) });
    const takeBack = rule
      ? () => call('recorder.saveRule', { id: rule.id, rule })
      : undo && (() => call('recorder.undo', undo));
    onClose();
    toast(t(answer), takeBack);
  };
  const change = (changes: Partial<RuleForm>): void => {
    action.clear();
    setForm({ ...form, ...changes });
  };
  const actions = (
    <>
      <span class="grow muted" role="status">
        {preview && t(ruleCounts(preview.reservations.length, skipped.length))}
      </span>
      <Button onClick={onClose}>{t('Cancel', 'キャンセル')}</Button>
      <Button kind="primary" busy={action.busy} disabled={!form.words.trim()} onClick={() => action.run(save)}>
        {t('Save', '保存')}
      </Button>
    </>
  );
  return (
    <Dialog
      title={rule ? t('Edit the rule', 'ルールを編集') : t('New rule', '新しいルール')}
      onClose={onClose}
      problem={action.problem ?? problem}
      actions={actions}
    >
      <RuleFields form={form} isNew={!rule} onChange={change} />
      <SlotList title={t('Would be recorded', '録画される番組')} slots={preview?.reservations ?? []} />
      <SlotList title={t('Would be skipped', '見送られる番組')} slots={skipped} />
    </Dialog>
  );
}
