import type { JSX } from 'preact';
import type { Preferences } from '../../shared/desktop.ts';
import {
  Button,
  call,
  ProblemNote,
  Section,
  Select,
  SettingRow,
  SettingSelect,
  Switch,
  toast,
  useAction,
  useDesktop,
  useText,
} from '../kit/index.ts';

export function GeneralSettings(): JSX.Element {
  const t = useText();
  const { preferences, version } = useDesktop();
  const { run, problem } = useAction();
  const save = (changes: Partial<Preferences>): unknown => run(() => call('desktop.setPreferences', changes));
  const installCommand = async (): Promise<void> => {
    const { path } = await call('desktop.installCommand', {});
    toast(t(`Installed as ${path}`, `${path} にインストールしました`));
  };
  const system = { value: 'system', label: t('As the system', 'システムに合わせる') } as const;
  const notificationHints = {
    all: t(
      'Also each time sending or receiving starts, ends or is interrupted.',
      '送受信の開始・完了・中断も毎回通知します。',
    ),
    normal: t(
      'What arrived, long transfers, recordings and problems.',
      '届いたファイル、長い転送、録画、問題を通知します。',
    ),
    problems: t('Only what needs you.', '対応が必要なときだけ通知します。'),
    none: t('Problems still show in the tray and in this window.', '問題はトレイとこのウィンドウに表示されます。'),
  };
  return (
    <>
      <ProblemNote problem={problem} />
      <Section title={t('Behaviour', '動作')}>
        <SettingRow
          label={t('Start at login', 'ログイン時に起動')}
          hint={t('In the tray, without opening this window.', 'ウィンドウを開かず、トレイで起動します。')}
        >
          <Switch value={preferences.startAtLogin} onChange={(startAtLogin) => save({ startAtLogin })} />
        </SettingRow>
        <SettingRow label={t('Notifications', '通知')} hint={notificationHints[preferences.notifications]}>
          <Select
            value={preferences.notifications}
            onChange={(notifications) => save({ notifications })}
            options={[
              { value: 'all', label: t('Everything', 'すべて') },
              { value: 'normal', label: t('Normal', '標準') },
              { value: 'problems', label: t('Problems only', '問題のみ') },
              { value: 'none', label: t('None', 'なし') },
            ]}
          />
        </SettingRow>
      </Section>
      <Section title={t('Appearance', '表示')}>
        <SettingSelect
          name="language"
          label={t('Language', '言語')}
          options={[system, { value: 'en', label: 'English' }, { value: 'ja', label: '日本語' }]}
        />
        <SettingRow label={t('Theme', 'テーマ')}>
          <Select
            value={preferences.theme}
            onChange={(theme) => save({ theme })}
            options={[
              system,
              { value: 'light', label: t('Light', 'ライト') },
              { value: 'dark', label: t('Dark', 'ダーク') },
            ]}
          />
        </SettingRow>
      </Section>
      <Section title={`SYNCBOX ${version}`}>
        <SettingRow
          label={t('Command line', 'コマンドライン')}
          hint={t('Puts the syncbox command in ~/.local/bin.', 'syncbox コマンドを ~/.local/bin に置きます。')}
        >
          <Button onClick={installCommand}>{t('Install', 'インストール')}</Button>
        </SettingRow>
        <SettingRow
          label={t('Quit SYNCBOX', 'SYNCBOX を終了')}
          hint={t('Closing the window leaves it running.', 'ウィンドウを閉じても動作は続きます。')}
        >
          <Button onClick={() => call('desktop.quit', {})}>{t('Quit', '終了')}</Button>
        </SettingRow>
      </Section>
    </>
  );
}
