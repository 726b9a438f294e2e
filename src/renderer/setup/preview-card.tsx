import { ArrowDown, ArrowLeftRight, ArrowUp, Info, type LucideIcon, TriangleAlert } from 'lucide-preact';
import type { JSX } from 'preact';
import type { Preview } from '../../shared/control/sync.ts';
import { fileCount } from '../../shared/sync-words.ts';
import { formatBytes } from '../../shared/text.ts';
import { previewRemarks, stayingBehind } from '../../shared/texts/sync-preview.ts';
import { Card, Note, useText, useTilde } from '../kit/index.ts';

function Figure({ icon: Icon, files, words }: { icon: LucideIcon; files: number; words: string }): JSX.Element {
  const t = useText();
  return (
    <li class="inline">
      <span class={`tile tone-${files > 0 ? 'accent' : 'neutral'}`}>
        <Icon />
      </span>
      <span>
        <strong class="numbers">{t(fileCount(files))}</strong>
        <span class="row-detail">{words}</span>
      </span>
    </li>
  );
}

export function PreviewCard({ preview }: { preview: Preview }): JSX.Element {
  const t = useText();
  const tilde = useTilde();
  const [up, down] = [formatBytes(preview.up.bytes), formatBytes(preview.down.bytes)];
  const remarks = previewRemarks(preview);
  const staying = preview.staysBehind && stayingBehind(preview.staysBehind, tilde(preview.staysBehind.server));
  return (
    <>
      <Card>
        <p class="inline preview-pair">
          <span>{tilde(preview.folder)}</span>
          <ArrowLeftRight />
          <span>{tilde(preview.server)}</span>
        </p>
        <ul class="preview" aria-label={t('What will move', '転送される内容')}>
          <Figure icon={ArrowUp} files={preview.up.files} words={t(`to send, ${up}`, `送信 ${up}`)} />
          <Figure icon={ArrowDown} files={preview.down.files} words={t(`to receive, ${down}`, `受信 ${down}`)} />
        </ul>
        {remarks.length > 0 && (
          <ul class="preview-remarks small">
            {remarks.map(({ words, isWarning }) => (
              <li class={`inline ${isWarning ? 'tone-warning' : 'muted tone-neutral'}`}>
                {isWarning ? <TriangleAlert /> : <Info />}
                {t(words)}
              </li>
            ))}
          </ul>
        )}
      </Card>
      {staying && (
        <Note
          tone="warning"
          title={t(staying.title)}
          detail={
            <ul class="staying">
              {staying.items.map((item) => (
                <li>{t(item)}</li>
              ))}
            </ul>
          }
        />
      )}
    </>
  );
}
