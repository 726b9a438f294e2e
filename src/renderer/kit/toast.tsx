import './overlays.css';
import { X } from 'lucide-preact';
import type { JSX } from 'preact';
import type { Problem } from '../../shared/problem.ts';
import { Button, IconButton } from './buttons.tsx';
import { useText } from './desktop.ts';
import { Note, ProblemNote } from './states.tsx';
import { Store, useStore } from './store.ts';

const PROBLEMS_LISTED = 3;
const SHOWN_MS = 4000;
const UNDO_SHOWN_MS = 15_000;
const current = new Store<{ message: string | Problem; left?: Problem[]; undo?(): unknown } | undefined>(undefined);
let timer: ReturnType<typeof setTimeout> | undefined;

/** Says that something worked, briefly, or shows a problem until it is dismissed. `undo` adds an Undo button. */
export function toast(message: string | Problem, undo?: () => unknown): void {
  clearTimeout(timer);
  current.set({ message, undo });
  if (typeof message === 'string') timer = setTimeout(() => current.set(undefined), undo ? UNDO_SHOWN_MS : SHOWN_MS);
}

/** Says what was done. If some of it could not be, that is listed, and stays until it is dismissed. */
export function toastOutcome(message: string, left: Problem[], undo?: () => unknown): void {
  if (left.length === 0) return toast(message, undo);
  clearTimeout(timer);
  current.set({ message, left, undo });
}

function LeftUndone({ left }: { left: Problem[] }): JSX.Element {
  const t = useText();
  const more = left.length - PROBLEMS_LISTED;
  return (
    <ul>
      {left.slice(0, PROBLEMS_LISTED).map(({ title, remedy }) => (
        <li>{`${t(title)} ${t(remedy)}`}</li>
      ))}
      {more > 0 && <li>{t(`Logs lists ${more} more.`, `ほか ${more} 件は「ログ」にあります。`)}</li>}
    </ul>
  );
}

export function Toast(): JSX.Element | null {
  const t = useText();
  const shown = useStore(current);
  if (!shown) return null;
  const { message, left, undo } = shown;
  const takeBack = async (): Promise<void> => {
    await undo?.();
    if (current.value === shown) current.set(undefined);
  };
  // As a popover it also lies above an open dialog.
  return (
    <div class="toast" popover="manual" ref={(element) => void element?.togglePopover(true)}>
      {typeof message === 'string' ? (
        <Note tone={left ? 'warning' : 'good'} title={message} detail={left && <LeftUndone left={left} />}>
          {undo && <Button onClick={takeBack}>{t('Undo', '元に戻す')}</Button>}
        </Note>
      ) : (
        <ProblemNote problem={message} />
      )}
      <IconButton icon={X} label={t('Dismiss', '閉じる')} onClick={() => current.set(undefined)} />
    </div>
  );
}
