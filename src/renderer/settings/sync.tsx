import './settings.css';
import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { serverChanged } from '../../shared/texts/desktop.ts';
import {
  Button,
  call,
  confirm,
  ProblemNote,
  Section,
  SettingRow,
  SettingText,
  showTab,
  toast,
  useAction,
  useSettings,
  useText,
  useTilde,
} from '../kit/index.ts';
import { DeletionChoice } from '../setup/deletion-choice.tsx';
import { NotSetUp } from '../setup/not-set-up.tsx';
import { DoctorDialog } from './doctor-dialog.tsx';
import { FoldersDialog } from './folders-dialog.tsx';
import { IgnoresDialog } from './ignores-dialog.tsx';
import { OnlyCopies, UnsyncedDialog } from './unsynced.tsx';

const DIALOGS = { doctor: DoctorDialog, folders: FoldersDialog, ignores: IgnoresDialog, unsynced: UnsyncedDialog };

export function SyncSettings(): JSX.Element {
  const t = useText();
  const tilde = useTilde();
  const settings = useSettings();
  const deletions = useAction();
  const [dialog, setDialog] = useState<keyof typeof DIALOGS>();
  if (!settings['sync.server']) return <NotSetUp />;

  const Open = dialog && DIALOGS[dialog];
  const leftOut = settings['sync.exclude'].join(', ');
  const change = <Button onClick={() => showTab('activity/setup')}>{t('Change…', '変更…')}</Button>;
  const emptyHistory = async (): Promise<void> => {
    const sure = await confirm({
      title: t('Empty the history?', '履歴を空にしますか？'),
      detail: t(
        'All earlier versions and removed files are deleted for good, for every computer.',
        '以前のバージョンと削除されたファイルが、すべてのコンピューターで復元できなくなります。',
      ),
      action: t('Delete for good', '完全に削除'),
    });
    if (!sure) return;
    // The answer was about the server that was shown.
    const current = await call('settings.get', {});
    if (current['sync.server'] !== settings['sync.server']) return toast(serverChanged());
    await call('sync.emptyHistory', {});
    toast(t('The history is empty', '履歴を空にしました'));
  };
  return (
    <>
      <Section title={t('Connection', '接続')}>
        <SettingRow label={t('Server', 'サーバー')} hint={tilde(settings['sync.server'])}>
          <Button onClick={() => setDialog('doctor')}>{t('Check…', '診断…')}</Button>
          {change}
        </SettingRow>
        <SettingRow label={t('Folder', 'フォルダー')} hint={tilde(settings['sync.folder'])}>
          {change}
        </SettingRow>
        <SettingText
          name="sync.bandwidthKBps"
          label={t('Speed limit', '速度制限')}
          hint={t('In each direction. 0 is no limit.', '送受信それぞれに適用します。0 は無制限です。')}
          unit="KB/s"
        />
      </Section>
      <Section title={t('What is synced', '同期する対象')}>
        <SettingRow
          label={t('Folders on this computer', 'このコンピューターに置くフォルダー')}
          hint={leftOut ? t(`All but ${leftOut}`, `${leftOut} 以外のすべて`) : t('All of them', 'すべて')}
        >
          <Button onClick={() => setDialog('folders')}>{t('Choose…', '選択…')}</Button>
        </SettingRow>
        <SettingRow
          label={t('Ignored files', '無視するファイル')}
          hint={t('Names that are never synced.', '同期しない名前を指定します。')}
        >
          <Button onClick={() => setDialog('ignores')}>{t('Edit…', '編集…')}</Button>
        </SettingRow>
        <SettingRow
          label={t('What is not synced', '同期されていないもの')}
          hint={t('Each file and folder, with the reason.', 'ファイルとフォルダーを理由とともに表示します。')}
        >
          <Button onClick={() => setDialog('unsynced')}>{t('Show…', '表示…')}</Button>
        </SettingRow>
      </Section>
      {leftOut && <OnlyCopies />}
      <section class="section">
        <div class="inline">
          <h2>{t('When you delete a file here', 'ここでファイルを削除したとき')}</h2>
        </div>
        <DeletionChoice
          value={settings['sync.deletions']}
          onChange={(value) => deletions.run(() => call('settings.set', { key: 'sync.deletions', value }))}
        />
      </section>
      <ProblemNote problem={deletions.problem} />
      <Section title={t('History', '履歴')}>
        <SettingText
          name="sync.historyDays"
          label={t('Keep earlier versions for', '以前のバージョンの保存期間')}
          hint={t('Every version for a day, then one a day.', '1 日はすべて、その後は 1 日 1 つを残します。')}
          unit={t('days', '日')}
        />
        <SettingRow
          label={t('Empty the history', '履歴を空にする')}
          hint={t('Frees space on the server.', 'サーバーの空き容量を増やします。')}
        >
          <Button kind="danger" onClick={emptyHistory}>
            {t('Empty…', '空にする…')}
          </Button>
        </SettingRow>
      </Section>
      {Open && <Open onClose={() => setDialog(undefined)} />}
    </>
  );
}
