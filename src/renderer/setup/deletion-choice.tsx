import type { JSX } from 'preact';
import type { Settings } from '../../shared/settings/index.ts';
import { Choice, useText } from '../kit/index.ts';

type Mode = Settings['sync.deletions'];

export function DeletionChoice(props: { value: Mode; onChange(mode: Mode): void }): JSX.Element {
  const t = useText();
  return (
    <Choice
      {...props}
      label={t('When you delete a file here', 'ここでファイルを削除したとき')}
      options={[
        {
          value: 'mirror',
          label: t('Delete it everywhere', 'すべての場所で削除する'),
          hint: t(
            'History can bring it back. Deleting many at once asks first.',
            '履歴から復元できます。大量の削除は事前に確認します。',
          ),
        },
        {
          value: 'keep',
          label: t('Keep it everywhere else', 'ほかの場所には残す'),
          hint: t(
            'The server and your other computers keep their copies.',
            'サーバーとほかのコンピューターには残ります。',
          ),
        },
      ]}
    />
  );
}
