import { ArrowDown, ArrowLeftRight, ArrowUp, Pause, Play, RefreshCw } from 'lucide-preact';
import type { JSX } from 'preact';
import type { SyncStatus, Transfer } from '../../shared/control/sync.ts';
import { problemOf } from '../../shared/problem.ts';
import { fileName } from '../../shared/sync-words.ts';
import { formatBytes } from '../../shared/text.ts';
import { Button, call, Card, formatDuration, IconButton, Progress, toast, useText, useTilde } from '../kit/index.ts';
import { lookOf, useHeadline } from '../shell/status-look.ts';

function TransferBar({ transfer }: { transfer: Transfer }): JSX.Element {
  const t = useText();
  const { direction, files, bytes, totalBytes, bytesPerSecond } = transfer;
  const [name, others] = [fileName(transfer.path), (files - 1).toLocaleString('en')];
  const what = files > 1 ? t(`${name} and ${others} more`, `${name} ほか ${others} 件`) : name;
  const figures = [`${formatBytes(bytes)} / ${formatBytes(totalBytes)}`];
  if (bytesPerSecond > 0) {
    const left = t(formatDuration((totalBytes - bytes) / bytesPerSecond));
    figures.push(`${formatBytes(bytesPerSecond)}/s`, t(`${left} left`, `残り ${left}`));
  } else if (bytes < totalBytes) figures.push(t('waiting', '待機中'));
  const label =
    direction === 'up' ? t(`Sending ${what}`, `${what} を送信中`) : t(`Receiving ${what}`, `${what} を受信中`);
  return (
    <div class="transfer">
      <div class="inline">
        {direction === 'up' ? <ArrowUp /> : <ArrowDown />}
        <span class="grow truncate">{what}</span>
        <span class="muted small numbers">{figures.join(' · ')}</span>
      </div>
      <Progress value={bytes} max={totalBytes} label={label} />
    </div>
  );
}

export function StatusCard({ status }: { status: SyncStatus }): JSX.Element {
  const t = useText();
  const tilde = useTilde();
  const { icon: Icon, tone } = lookOf(status);
  const paused = status.state === 'paused';
  const headline = t(useHeadline(status));
  // Not awaited: the button would say Resume, yet be busy until the last transfer has ended.
  const togglePause = (): void =>
    void call(paused ? 'sync.resume' : 'sync.pause', {}).catch((error: unknown) => toast(problemOf(error)));
  return (
    <Card padded>
      <div class="status inline">
        <span class={`tile tone-${tone}`}>
          <Icon />
        </span>
        <div class="grow">
          <h2 class="numbers">{headline}</h2>
          <p class="inline muted small">
            <span class="truncate" title={status.folder}>
              {tilde(status.folder)}
            </span>
            <ArrowLeftRight />
            <span class="truncate" title={status.server}>
              {tilde(status.server)}
            </span>
          </p>
        </div>
        {!paused && (
          <IconButton icon={RefreshCw} label={t('Sync now', '今すぐ同期')} onClick={() => call('sync.now', {})} />
        )}
        <Button kind={paused ? 'primary' : 'plain'} icon={paused ? Play : Pause} onClick={togglePause}>
          {paused ? t('Resume', '再開') : t('Pause', '一時停止')}
        </Button>
      </div>
      {status.transfers.map((transfer) => (
        <TransferBar transfer={transfer} />
      ))}
    </Card>
  );
}
