import { FileX, FolderOpen, Play, Repeat, Trash2, TriangleAlert, X } from 'lucide-preact';
import type { JSX } from 'preact';
import type { Reservation } from '../../shared/control/recorder.ts';
import { formatBytes } from '../../shared/text.ts';
import { goneNote } from '../../shared/texts/recorder-files.ts';
import { stateNames, whenOf } from '../../shared/texts/recorder.ts';
import {
  Badge,
  Button,
  call,
  confirm,
  IconButton,
  Progress,
  reveal,
  Row,
  useNow,
  useText,
  useTilde,
} from '../kit/index.ts';
import { useCancel } from './cancel.ts';
import { LOOKS } from './looks.ts';

export const isUpcoming = ({ state }: Reservation): boolean => state === 'waiting' || state === 'conflict';
export const isOnAir = ({ state }: Reservation): boolean => state === 'recording';

function Elapsed({ start, stop, title }: Reservation): JSX.Element {
  const [from, now] = [Date.parse(start), useNow(2000)];
  return (
    <span class="recording-progress">
      <Progress value={Math.max(0, now - from)} max={Date.parse(stop) - from} label={title} />
    </span>
  );
}

function FileButtons({ id, title, file }: Reservation & { file: string }): JSX.Element {
  const t = useText();
  const path = useTilde()(file);
  const remove = async (): Promise<unknown> =>
    (await confirm({
      title: t(`Delete the recording of ${title}?`, `「${title}」の録画を削除しますか？`),
      detail: t(`${path} is deleted. This cannot be undone.`, `${path} を削除します。元には戻せません。`),
      action: t('Delete', '削除'),
    })) && call('recorder.deleteRecording', { id });
  return (
    <>
      <IconButton
        icon={Play}
        label={t(`Play ${title}`, `${title} を再生`)}
        onClick={() => call('desktop.playRecording', { id })}
      />
      <IconButton
        icon={FolderOpen}
        label={t(`Show ${title} in its folder`, `${title} をフォルダーで表示`)}
        onClick={() => reveal(file)}
      />
      <IconButton icon={Trash2} label={t(`Delete ${title}`, `${title} を削除`)} onClick={remove} />
    </>
  );
}

export function ReservationRow({
  reservation,
  onPair,
}: {
  reservation: Reservation;
  onPair(channel: string): void;
}): JSX.Element {
  const t = useText();
  const cancel = useCancel();
  const { title, channel, state, reason, warning, file, size, gone, deleted, rule, piece, unpairedChannel } =
    reservation;
  const plain = { ...LOOKS[state], ...(state === 'waiting' && rule && { icon: Repeat }) };
  const { icon, tone } =
    gone || deleted
      ? { icon: FileX, tone: 'neutral' as const }
      : warning
        ? { icon: TriangleAlert, tone: 'warning' as const }
        : plain;
  const badge = gone ? t('Gone', 'ファイルなし') : deleted ? t('Deleted', '削除済み') : t(stateNames[state]);
  const facts = [
    t(whenOf(reservation)),
    channel,
    piece && t(`part ${piece.number} of ${piece.of}`, `${piece.of} 部中の第 ${piece.number} 部`),
    size && formatBytes(size),
  ];
  const detail = (
    <>
      {facts.filter(Boolean).join(' · ')}
      {[reason, warning, gone && goneNote].map(
        (remark) => remark && <span class="row-detail">{t(remark).replaceAll('`', '')}</span>,
      )}
    </>
  );
  return (
    <Row icon={icon} tone={tone} title={title} detail={detail}>
      {isOnAir(reservation) && <Elapsed {...reservation} />}
      {!['waiting', 'recording'].includes(state) && <Badge tone={tone}>{badge}</Badge>}
      {unpairedChannel !== undefined && (
        <Button
          label={t(`Pair ${channel} with a stream`, `${channel} にストリームを割り当てる`)}
          onClick={() => onPair(unpairedChannel)}
        >
          {t('Pair…', '割り当て…')}
        </Button>
      )}
      {file && !gone && <FileButtons {...reservation} file={file} />}
      {(isUpcoming(reservation) || isOnAir(reservation)) && (
        <IconButton icon={X} label={t(`Cancel ${title}`, `${title} を取り消す`)} onClick={() => cancel(reservation)} />
      )}
    </Row>
  );
}
