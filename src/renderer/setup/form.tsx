import type { ComponentChildren, JSX } from 'preact';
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
  const submit = (event: Event): void => {
    event.preventDefault();
    onSubmit();
  };
  return (
    <form class="stack" onSubmit={submit}>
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
