import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { Preview, SetupRequest } from '../../shared/control/sync.ts';
import { freeNameLike, isNameTaken } from '../../shared/device-names.ts';
import { othersKeep } from '../../shared/texts/sync-preview.ts';
import { deviceNameTaken } from '../../shared/texts/sync.ts';
import { Button, Card, Note, SettingRow, Switch, TextField, useText } from '../kit/index.ts';
import { DeletionChoice } from './deletion-choice.tsx';
import { StepForm, type StepState } from './form.tsx';
import { PreviewCard } from './preview-card.tsx';

interface ReviewStepProps {
  request: SetupRequest;
  preview: Preview;
  state: StepState;
  firstRun: boolean;
  onBack(): void;
  onName(device: string): void;
  onDeletions(mode: Preview['deletions']): void;
  onFinish(startAtLogin: boolean): Promise<void>;
}

export function ReviewStep(props: ReviewStepProps): JSX.Element {
  const { request, preview, state, firstRun, onBack, onName, onDeletions, onFinish } = props;
  const t = useText();
  const [startAtLogin, setStartAtLogin] = useState(true);
  // A reinstalled computer finds its own name in use, and only the user can tell.
  const [claimed, setClaimed] = useState<string>();
  const name = request.device?.trim() || preview.device;
  const isTaken = name !== claimed && isNameTaken(name, preview.otherDevices);
  const free = freeNameLike(name, preview.otherDevices);
  const taken = deviceNameTaken(name, free);
  const nameWarning = isTaken && (
    <Note tone="warning" title={t(taken.title)} detail={t(taken.remedy)}>
      <Button onClick={() => onName(free)}>{t(`Call this one ${free}`, `${free} にする`)}</Button>
      <Button onClick={() => setClaimed(name)}>{t('This is that computer', '同じコンピューターです')}</Button>
    </Note>
  );
  return (
    <StepForm
      state={state}
      submitLabel={t('Start syncing', '同期を開始')}
      disabled={isTaken}
      note={nameWarning}
      onSubmit={() => onFinish(startAtLogin)}
      back={
        <Button kind="quiet" disabled={state.busy} onClick={onBack}>
          {t('Back', '戻る')}
        </Button>
      }
    >
      <PreviewCard preview={preview} />
      <h2>{t('When you delete a file here', 'ここでファイルを削除したとき')}</h2>
      <DeletionChoice value={request.deletions ?? preview.deletions} onChange={onDeletions} />
      {preview.othersKeep && <p class="muted small">{t(othersKeep)}</p>}
      <Card>
        <SettingRow label={t('Name of this computer', 'このコンピューターの名前')}>
          <TextField value={request.device ?? ''} onChange={onName} />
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
