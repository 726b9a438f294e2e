import type { JSX } from 'preact';
import { Section, SettingPath, SettingSecret, SettingSwitch, SettingText, useText } from '../kit/index.ts';
import { ListenerProblems } from './listener-problems.tsx';
import { Sources } from './sources.tsx';

function Recording(): JSX.Element {
  const t = useText();
  return (
    <Section title={t('Recording', '録画')}>
      <SettingPath
        name="recorder.folder"
        kind="folder"
        label={t('Folder', '保存先')}
        placeholder={t('Your videos folder', 'ビデオフォルダー')}
      />
      <SettingSwitch
        name="recorder.saveToSyncedFolder"
        label={t('Save to the synced folder', '同期フォルダーに保存')}
        hint={t(
          'Each recording, often gigabytes, then goes to every device.',
          '数 GB になる録画が、すべてのデバイスに届きます。',
        )}
      />
      <SettingText
        name="recorder.marginSeconds"
        label={t('Margin before and after', '前後の余白')}
        unit={t('s', '秒')}
      />
      <SettingText
        name="recorder.tuners"
        label={t('Recordings at once', '同時録画数')}
        hint={t(
          "0 goes by the tuner server's count, and sets no limit on streams.",
          '0 ならチューナーサーバーの台数に従い、ストリームは無制限です。',
        )}
        unit=""
      />
      <SettingText name="recorder.minFreeMB" label={t('Leave free on the disk', 'ディスクに残す空き')} unit="MB" />
      <SettingSwitch name="recorder.keepAwake" label={t('Keep the computer awake', 'スリープを防ぐ')} />
      <SettingText
        name="recorder.command"
        label={t('Your own recording command', '独自の録画コマンド')}
        placeholder="recpt1 --b25 {channel} {seconds} {output}"
      />
      <SettingText
        name="recorder.afterCommand"
        label={t('Command after each recording', '録画後のコマンド')}
        placeholder="~/bin/encode {file}"
      />
    </Section>
  );
}

export function RecorderSettings(): JSX.Element {
  const t = useText();
  return (
    <>
      <Sources />
      <Recording />
      <Section title={t('Asking from other devices', 'ほかのデバイスから頼む')}>
        <SettingSwitch
          name="recorder.takeRequests"
          label={t('This device answers record.txt', 'このデバイスが record.txt に応答する')}
          hint={t(
            'Write a line in that file in the synced folder, on any device.',
            'どのデバイスからでも、同期フォルダーのこのファイルに 1 行書くだけです。',
          )}
        />
        <SettingText
          name="recorder.mastodonUrl"
          label={t('Mastodon server', 'Mastodon のサーバー')}
          placeholder="https://mastodon.example"
        />
        <SettingSecret
          name="recorder.mastodonToken"
          label={t('Mastodon access token', 'Mastodon のアクセストークン')}
        />
        <SettingSwitch
          name="recorder.mastodonReply"
          label={t('Answer by direct message', 'ダイレクトメッセージで応答する')}
        />
        <SettingText name="recorder.xUser" label={t('X user name', 'X のユーザー名')} placeholder="@name" />
        <SettingSecret
          name="recorder.xToken"
          label={t('X bearer token', 'X の Bearer トークン')}
          hint={t('X bills for use of its API.', 'X の API は従量課金です。')}
        />
        <ListenerProblems />
      </Section>
    </>
  );
}
