import { ArrowDown, ArrowUp, Files, type LucideIcon } from 'lucide-preact';
import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { Preview, SetupRequest } from '../../shared/control/sync.ts';
import { fileCount } from '../../shared/sync-words.ts';
import { formatBytes } from '../../shared/text.ts';
import { Button, Card, SettingRow, Switch, TextField, useText } from '../kit/index.ts';
import { DeletionChoice } from './deletion-choice.tsx';
import { StepForm, type StepState } from './form.tsx';

interface ReviewStepProps {
  request: SetupRequest;
  preview: Preview;
  state: StepState;
  firstRun: boolean;
  onBack(): void;
  onChange(changes: Partial<SetupRequest>): void;
  onFinish(startAtLogin: boolean): Promise<void>;
}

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

export function ReviewStep(props: ReviewStepProps): JSX.Element {
  const { request, preview, state, firstRun, onBack, onChange, onFinish } = props;
  const t = useText();
  const [startAtLogin, setStartAtLogin] = useState(true);
  const [up, down] = [formatBytes(preview.up.bytes), formatBytes(preview.down.bytes)];
  return (
    <StepForm
      state={state}
      submitLabel={t('Start syncing', '同期を開始')}
      onSubmit={() => onFinish(startAtLogin)}
      back={
        <Button kind="quiet" disabled={state.busy} onClick={onBack}>
          {t('Back', '戻る')}
        </Button>
      }
    >
      <Card>
        <ul class="preview" aria-label={t('What will move', '転送される内容')}>
          <Figure icon={ArrowUp} files={preview.up.files} words={t(`to send, ${up}`, `送信 ${up}`)} />
          <Figure icon={ArrowDown} files={preview.down.files} words={t(`to receive, ${down}`, `受信 ${down}`)} />
          {preview.onBoth > 0 && (
            <Figure icon={Files} files={preview.onBoth} words={t('both kept if unlike', '違えば両方を保持')} />
          )}
        </ul>
      </Card>
      <h2>{t('When you delete a file here', 'ここでファイルを削除したとき')}</h2>
      <DeletionChoice
        value={request.deletions ?? preview.deletions}
        onChange={(deletions) => onChange({ deletions })}
      />
      <Card>
        <SettingRow label={t('Name of this computer', 'このコンピューターの名前')}>
          <TextField value={request.device ?? ''} onChange={(device) => onChange({ device })} />
        </SettingRow>
        {firstRun && (
          <SettingRow label={t('Start at login', 'ログイン時に起動')}>
            <Switch value={startAtLogin} onChange={setStartAtLogin} />
          </SettingRow>
        )}
      </Card>
    </StepForm>
  );
}
