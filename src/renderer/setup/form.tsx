import type { ComponentChildren, JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { Action } from '../kit/engine.ts';
import { Button, ProblemNote } from '../kit/index.ts';

export type StepState = Partial<Pick<Action, 'busy' | 'problem'>>;

interface StepFormProps {
  state: StepState;
  submitLabel: string;
  dangerous?: boolean;
  disabled?: boolean;
  onSubmit(): unknown;
  /** Stays in view above the buttons, as a problem does. */
  note?: ComponentChildren;
  /** The button that leads back. */
  back?: ComponentChildren;
  children: ComponentChildren;
}

export function StepForm(props: StepFormProps): JSX.Element {
  const { state, submitLabel, dangerous, disabled, onSubmit, note, back, children } = props;
  const form = useRef<HTMLFormElement>(null);
  // The button that led here is gone, and the keyboard's focus with it.
  useLayoutEffect(
    () => void (document.activeElement === document.body && form.current!.focus({ preventScroll: true })),
    [],
  );
  const submit = (event: Event): void => {
    event.preventDefault();
    if (!state.busy) onSubmit();
  };
  return (
    <form class="stack step" ref={form} tabIndex={-1} onSubmit={submit}>
      {children}
      <div class="stack step-foot">
        {note}
        <ProblemNote problem={state.problem} />
        <div class="inline step-buttons">
          {back}
          <Button kind={dangerous ? 'danger' : 'primary'} submit busy={state.busy} disabled={disabled}>
            {submitLabel}
          </Button>
        </div>
      </div>
    </form>
  );
}
