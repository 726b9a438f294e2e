import { Repeat, Trash2 } from 'lucide-preact';
import type { JSX } from 'preact';
import type { Rule } from '../../shared/control/recorder.ts';
import { call, Card, confirm, Empty, IconButton, List, Loaded, Row, useQuery, useText } from '../kit/index.ts';

export function Rules(): JSX.Element {
  const t = useText();
  const query = useQuery('recorder.rules', {}, ['recorder.changed']);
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
      detail={t(`${rule.upcoming} upcoming`, `予約 ${rule.upcoming} 件`)}
    >
      <IconButton
        icon={Trash2}
        label={t(`Remove ${rule.words}`, `${rule.words} を削除`)}
        onClick={() => remove(rule)}
      />
    </Row>
  );
  return (
    <Card>
      <Loaded query={query}>{(rules) => (rules.length === 0 ? none : <List>{rules.map(row)}</List>)}</Loaded>
    </Card>
  );
}
