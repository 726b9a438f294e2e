import { Pencil, Plus, Repeat, Trash2 } from 'lucide-preact';
import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { Rule } from '../../shared/control/recorder.ts';
import { ruleCounts, ruleSummary } from '../../shared/texts/recorder-rules.ts';
import {
  Button,
  call,
  confirm,
  Dialog,
  Empty,
  IconButton,
  List,
  Loaded,
  Row,
  Section,
  useQuery,
  useText,
} from '../kit/index.ts';
import { RuleDialog, SlotList } from './rule-dialog.tsx';

export function Rules(): JSX.Element {
  const t = useText();
  const query = useQuery('recorder.rules', {}, ['recorder.changed']);
  const [editing, setEditing] = useState<{ rule?: Rule }>();
  const [skipsOf, setSkipsOf] = useState<number>();
  const skipping = query.data?.find(({ id }) => id === skipsOf);
  const remove = async ({ id, words }: Rule): Promise<unknown> =>
    (await confirm({
      title: t(`Remove the rule for ${words}?`, `「${words}」のルールを削除しますか？`),
      detail: t(
        'Its upcoming bookings go too. Recordings stay.',
        '今後の予約も削除されます。録画済みのものは残ります。',
      ),
      action: t('Remove', '削除'),
    })) && call('recorder.removeRule', { id });
  const none = (
    <Empty
      icon={Repeat}
      title={t('No rules', 'ルールはありません')}
      detail={t(
        'Ask to "record every …", and each new episode is booked.',
        '「毎週〜録画して」と頼むと、新しい回を自動で予約します。',
      )}
    />
  );
  const row = (rule: Rule): JSX.Element => (
    <Row
      key={rule.id}
      icon={Repeat}
      tone="accent"
      title={rule.words}
      detail={
        <>
          {t(ruleSummary(rule))}
          <span class="row-detail">{t(ruleCounts(rule.upcoming, rule.skipped.length))}</span>
        </>
      }
    >
      {rule.skipped.length > 0 && (
        <Button label={t(`Skipped by ${rule.words}`, `${rule.words} の見送り`)} onClick={() => setSkipsOf(rule.id)}>
          {t('Skipped…', '見送り…')}
        </Button>
      )}
      <IconButton
        icon={Pencil}
        label={t(`Edit ${rule.words}`, `${rule.words} を編集`)}
        onClick={() => setEditing({ rule })}
      />
      <IconButton
        icon={Trash2}
        label={t(`Remove ${rule.words}`, `${rule.words} を削除`)}
        onClick={() => remove(rule)}
      />
    </Row>
  );
  const add = (
    <Button icon={Plus} onClick={() => setEditing({})}>
      {t('New rule…', '新しいルール…')}
    </Button>
  );
  return (
    <Section title={t('Standing rules', '自動予約のルール')} actions={add}>
      <Loaded query={query}>{(rules) => (rules.length === 0 ? none : <List>{rules.map(row)}</List>)}</Loaded>
      {editing && <RuleDialog rule={editing.rule} onClose={() => setEditing(undefined)} />}
      {skipping && (
        <Dialog title={skipping.words} onClose={() => setSkipsOf(undefined)}>
          <SlotList title={t('Skipped', '見送った番組')} slots={skipping.skipped} />
        </Dialog>
      )}
    </Section>
  );
}
