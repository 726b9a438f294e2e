import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { StreamLabel } from '../../shared/control/recorder.ts';
import {
  Button,
  call,
  Dialog,
  List,
  Loaded,
  Row,
  SearchField,
  Section,
  showTab,
  useAction,
  useQuery,
  useText,
} from '../kit/index.ts';

const STREAMS_SHOWN = 50;

/** Chooses the stream for the channel with this id. */
export function PairDialog({ channel: id, onClose }: { channel: string; onClose(): void }): JSX.Element {
  const t = useText();
  const [words, setWords] = useState('');
  const { run, problem } = useAction();
  const channel = useQuery('recorder.channels', { words: '' }).data?.find((one) => one.id === id);
  const streams = useQuery('recorder.streams', { words, limit: STREAMS_SHOWN + 1 });
  const pair = (stream?: StreamLabel): Promise<boolean> =>
    run(() => call('recorder.pair', { channel: id, stream }).then(onClose));
  const rows = (labels: StreamLabel[]): JSX.Element => (
    <List>
      {labels.slice(0, STREAMS_SHOWN).map((stream) => (
        <Row title={stream.name} detail={stream.id !== stream.name && stream.id}>
          <Button label={t(`Use ${stream.name}`, `${stream.name} を使う`)} onClick={() => pair(stream)}>
            {t('Use', '使う')}
          </Button>
        </Row>
      ))}
    </List>
  );
  const noPlaylist = !words && streams.data?.length === 0;
  const actions = (
    <>
      {channel?.byHand && <Button onClick={() => pair()}>{t('Undo the pairing', '割り当てを解除')}</Button>}
      <Button onClick={onClose}>{t('Cancel', 'キャンセル')}</Button>
      {noPlaylist && (
        <Button kind="primary" onClick={() => (onClose(), showTab('settings/recorder'))}>
          {t('Add a playlist', 'プレイリストを追加')}
        </Button>
      )}
    </>
  );
  const name = channel?.name ?? id;
  return (
    <Dialog
      title={t(`Stream for ${name}`, `${name} のストリーム`)}
      onClose={onClose}
      problem={problem}
      actions={actions}
    >
      <SearchField label={t('Find a stream', 'ストリームを探す')} value={words} onChange={setWords} autoFocus />
      {!words && channel && channel.suggestions.length > 0 && (
        <Section title={t('Suggestions', '候補')}>{rows(channel.suggestions)}</Section>
      )}
      <Loaded query={streams}>
        {(found) => (
          <>
            {found.length > 0 && <Section title={t('Streams', 'ストリーム')}>{rows(found)}</Section>}
            {found.length === 0 && <p class="muted">{t('No streams found.', 'ストリームは見つかりませんでした。')}</p>}
            {found.length > STREAMS_SHOWN && (
              <p class="muted">
                {t('There are more. Type to find them.', 'ほかにもあります。入力して絞り込んでください。')}
              </p>
            )}
          </>
        )}
      </Loaded>
    </Dialog>
  );
}
