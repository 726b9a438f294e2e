import './overlays.css';
import { X } from 'lucide-preact';
import type { JSX } from 'preact';
import type { Problem } from '../../shared/problem.ts';
import { Button, IconButton } from './buttons.tsx';
import { useText } from './desktop.ts';
import { Note, ProblemNote } from './states.tsx';
import { Store, useStore } from './store.ts';

const SHOWN_MS = 4000;
const UNDO_SHOWN_MS = 15_000;
const current = new Store<{ message: string | Problem; undo?(): unknown } | undefined>(undefined);
let timer: ReturnType<typeof setTimeout> | undefined;

/** Says that something worked, briefly, or shows a problem until it is dismissed. `undo` adds an Undo button. */
export function toast(message: string | Problem, undo?: () => unknown): void {
  clearTimeout(timer);
  current.set({ message, undo });
  if (typeof message === 'string') timer = setTimeout(() => current.set(undefined), undo ? UNDO_SHOWN_MS : SHOWN_MS);
}

export function Toast(): JSX.Element | null {
  const t = useText();
  const shown = useStore(current);
  if (!shown) return null;
  const { message, undo } = shown;
  const takeBack = async (): Promise<void> => {
    await undo?.();
    if (current.value === shown) current.set(undefined);
  };
  // As a popover it also lies above an open dialog.
  return (
    <div class="toast" popover="manual" ref={(element) => void element?.togglePopover(true)}>
      {typeof message === 'string' ? (
        <Note tone="good" title={message}>
          {undo && <Button onClick={takeBack}>{t('Undo', '元に戻す')}</Button>}
        </Note>
      ) : (
        <ProblemNote problem={message} />
      )}
      <IconButton icon={X} label={t('Dismiss', '閉じる')} onClick={() => current.set(undefined)} />
    </div>
  );
}
