import type { ComponentChildren, JSX } from 'preact';
import { Button, Dialog, useAction, useText } from '../kit/index.ts';

interface SaveDialogProps {
  title: string;
  explanation: string;
  /** Absent while there is nothing to save. */
  onSave?(): Promise<unknown>;
  onClose(): void;
  children: ComponentChildren;
}

export function SaveDialog({ title, explanation, onSave, onClose, children }: SaveDialogProps): JSX.Element {
  const t = useText();
  const { run, busy, problem } = useAction();
  const actions = (
    <>
      <Button onClick={onClose}>{t('Cancel', 'キャンセル')}</Button>
      <Button kind="primary" busy={busy} disabled={!onSave} onClick={() => run(() => onSave?.().then(onClose))}>
        {t('Save', '保存')}
      </Button>
    </>
  );
  return (
    <Dialog title={title} onClose={onClose} problem={problem} actions={actions}>
      <p class="muted">{explanation}</p>
      {children}
    </Dialog>
  );
}
