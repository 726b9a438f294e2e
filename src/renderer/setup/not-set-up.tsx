import { Server } from 'lucide-preact';
import type { JSX } from 'preact';
import { Button, Empty, showTab, useText } from '../kit/index.ts';

export function NotSetUp(): JSX.Element {
  const t = useText();
  return (
    <Empty
      icon={Server}
      title={t('No server yet', 'サーバーが未設定です')}
      detail={t(
        'Connect one to sync your files and keep their earlier versions.',
        '接続すると、ファイルを同期し、以前のバージョンを保存できます。',
      )}
    >
      <Button kind="primary" onClick={() => showTab('activity')}>
        {t('Set up', 'セットアップ')}
      </Button>
    </Empty>
  );
}
