import { CalendarDays } from 'lucide-preact';
import type { JSX } from 'preact';
import { Button, Empty, showTab, useText } from '../kit/index.ts';

export function NoGuide(): JSX.Element {
  const t = useText();
  return (
    <Empty
      icon={CalendarDays}
      title={t('There is no programme guide yet', '番組表がまだありません')}
      detail={t(
        'Add an XMLTV guide and a playlist, or a Mirakurun server.',
        'XMLTV の番組表とプレイリスト、または Mirakurun サーバーを追加してください。',
      )}
    >
      <Button kind="primary" onClick={() => showTab('settings/recorder')}>
        {t('Add a guide', '番組表を追加')}
      </Button>
    </Empty>
  );
}
