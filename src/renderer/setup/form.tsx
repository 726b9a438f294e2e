import type { ComponentChildren, JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { Action } from '../kit/engine.ts';
import { Button, ProblemNote } from '../kit/index.ts';

interface StepFormProps {
  action: Action;
  submitLabel: string;
  disabled?: boolean;
  onSubmit(): unknown;
  /** The button that leads back. */
  back?: ComponentChildren;
  children: ComponentChildren;
}

export function StepForm({ action, submitLabel, disabled, onSubmit, back, children }: StepFormProps): JSX.Element {
  const form = useRef<HTMLFormElement>(null);
  // The button that led here is gone, and the keyboard's focus with it.
  useLayoutEffect(
    () => void (document.activeElement === document.body && form.current!.focus({ preventScroll: true })),
    [],
  );
  const submit = (event: Event): void => {
    event.preventDefault();
    onSubmit();
  };
  return (
    <form class="stack step" ref={form} tabIndex={-1} onSubmit={submit}>
      {children}
      <ProblemNote problem={action.problem} />
      <div class="inline step-buttons">
        {back}
        <Button kind="primary" submit busy={action.busy} disabled={disabled}>
          {submitLabel}
        </Button>
      </div>
    </form>
  );
}
