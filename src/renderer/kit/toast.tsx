import './overlays.css';
import { X } from 'lucide-preact';
import type { JSX } from 'preact';
import type { Problem } from '../../shared/problem.ts';
import { IconButton } from './buttons.tsx';
import { useText } from './desktop.ts';
import { Note, ProblemNote } from './states.tsx';
import { Store, useStore } from './store.ts';

const SHOWN_MS = 4000;
const current = new Store<string | Problem | undefined>(undefined);
let timer: ReturnType<typeof setTimeout> | undefined;

/** Says that something worked, briefly, or shows a problem until it is dismissed. */
export function toast(message: string | Problem): void {
  clearTimeout(timer);
  current.set(message);
  if (typeof message === 'string') timer = setTimeout(() => current.set(undefined), SHOWN_MS);
}

export function Toast(): JSX.Element | null {
  const t = useText();
  const message = useStore(current);
  if (!message) return null;
  // As a popover it also lies above an open dialog.
  return (
    <div class="toast" popover="manual" ref={(element) => void element?.togglePopover(true)}>
      {typeof message === 'string' ? <Note tone="good" title={message} /> : <ProblemNote problem={message} />}
      <IconButton icon={X} label={t('Dismiss', '閉じる')} onClick={() => current.set(undefined)} />
    </div>
  );
}
