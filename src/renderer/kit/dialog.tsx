import './overlays.css';
import { X } from 'lucide-preact';
import type { ComponentChildren, JSX } from 'preact';
import { useId, useLayoutEffect, useRef } from 'preact/hooks';
import type { Problem } from '../../shared/problem.ts';
import { Button, IconButton } from './buttons.tsx';
import { useText } from './desktop.ts';
import { ProblemNote } from './states.tsx';
import { Store, useStore } from './store.ts';

interface DialogProps {
  title: string;
  onClose(): void;
  /** Shown above the buttons, where it stays in view however far the body is scrolled. */
  problem?: Problem;
  /** Buttons at the foot. */
  actions?: ComponentChildren;
  children: ComponentChildren;
}

/** A modal dialog, open for as long as it is rendered. */
export function Dialog({ title, onClose, problem, actions, children }: DialogProps): JSX.Element {
  const t = useText();
  const id = useId();
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const element = dialog.current!;
    element.showModal();
    // Closing gives the focus back to where it was.
    return () => element.close();
  }, []);
  return (
    <dialog class="dialog" ref={dialog} aria-labelledby={id} onCancel={onClose}>
      <h2 id={id}>{title}</h2>
      <div class="dialog-body stack">{children}</div>
      <ProblemNote problem={problem} />
      {actions && <div class="dialog-actions inline">{actions}</div>}
      <IconButton icon={X} label={t('Close', '閉じる')} onClick={onClose} />
    </dialog>
  );
}

interface Question {
  title: string;
  detail: string;
  /** The words on the button that goes ahead. */
  action: string;
}

const asked = new Store<(Question & { answer(yes: boolean): void }) | undefined>(undefined);

/** Asks before something that cannot be undone. */
export function confirm(question: Question): Promise<boolean> {
  return new Promise<boolean>((answer) => asked.set({ ...question, answer })).finally(() => asked.set(undefined));
}

export function Confirmation(): JSX.Element | null {
  const t = useText();
  const question = useStore(asked);
  if (!question) return null;
  const actions = (
    <>
      <Button onClick={() => question.answer(false)}>{t('Cancel', 'キャンセル')}</Button>
      <Button kind="danger" onClick={() => question.answer(true)}>
        {question.action}
      </Button>
    </>
  );
  return (
    <Dialog title={question.title} onClose={() => question.answer(false)} actions={actions}>
      <p>{question.detail}</p>
    </Dialog>
  );
}
