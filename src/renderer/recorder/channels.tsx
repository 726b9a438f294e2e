import { Link2, Unlink } from 'lucide-preact';
import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { ChannelPairing } from '../../shared/control/recorder.ts';
import { pairingSummary } from '../../shared/texts/recorder-channels.ts';
import { Button, Card, Dialog, List, Row, SearchField, useQuery, useText } from '../kit/index.ts';
import { PairDialog } from './pair-dialog.tsx';

const PAGE = 200;

function ChannelsDialog({ onClose }: { onClose(): void }): JSX.Element {
  const t = useText();
  const [words, setWords] = useState('');
  const [shown, setShown] = useState(PAGE);
  const [pairing, setPairing] = useState<string>();
  const { data: channels = [], problem } = useQuery('recorder.channels', { words }, ['recorder.changed']);
  const row = ({ id, name, stream, byHand, suggestions: [likeliest] }: ChannelPairing): JSX.Element => {
    const none = likeliest
      ? t(`No stream. Perhaps ${likeliest.name}`, `ストリームなし。候補: ${likeliest.name}`)
      : t('No stream', 'ストリームなし');
    const detail = stream ? `${stream.name}${byHand ? t(' · paired by hand', ' · 手動') : ''}` : none;
    return (
      <Row key={id} icon={stream ? Link2 : Unlink} tone={stream ? 'good' : 'warning'} title={name} detail={detail}>
        <Button
          label={t(`Pair ${name} with a stream`, `${name} にストリームを割り当てる`)}
          onClick={() => setPairing(id)}
        >
          {stream ? t('Change…', '変更…') : t('Pair…', '割り当て…')}
        </Button>
      </Row>
    );
  };
  return (
    <>
      <Dialog title={t('Channels and their streams', 'チャンネルとストリーム')} onClose={onClose} problem={problem}>
        <SearchField label={t('Filter channels', 'チャンネルを絞り込む')} value={words} onChange={setWords} autoFocus />
        {channels.length > 0 && (
          <Card>
            <List>{channels.slice(0, shown).map(row)}</List>
          </Card>
        )}
        {channels.length > shown && (
          <Button onClick={() => setShown(shown + PAGE)}>{t('Show more', 'さらに表示')}</Button>
        )}
      </Dialog>
      {pairing !== undefined && <PairDialog channel={pairing} onClose={() => setPairing(undefined)} />}
    </>
  );
}

/** A row for the list of sources: how many channels have a stream. */
export function ChannelsRow(): JSX.Element | null {
  const t = useText();
  const [open, setOpen] = useState(false);
  const { data: channels = [] } = useQuery('recorder.channels', { words: '' }, ['recorder.changed']);
  if (channels.length === 0) return null;
  const complete = channels.every(({ stream }) => stream);
  return (
    <Row
      icon={complete ? Link2 : Unlink}
      tone={complete ? 'good' : 'warning'}
      title={t('Channels', 'チャンネル')}
      detail={t(pairingSummary(channels))}
    >
      <Button onClick={() => setOpen(true)}>{t('Pair channels…', '割り当て…')}</Button>
      {open && <ChannelsDialog onClose={() => setOpen(false)} />}
    </Row>
  );
}
