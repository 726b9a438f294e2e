import type { ComponentChildren, JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { SetupRequest } from '../../shared/control/sync.ts';
import type { Problem } from '../../shared/problem.ts';
import { Card, confirm, Field, TextField, useText, useTilde } from '../kit/index.ts';
import type { Solution } from './draft.ts';
import { StepForm, type StepState } from './form.tsx';
import { LOGIN_STEPS } from './login-steps.ts';

interface LoginHelpProps {
  problem: Problem;
  request: SetupRequest;
  state: StepState;
  onSolve(solution: Solution): Promise<unknown>;
  back?: ComponentChildren;
  /** Other ways past the problem. */
  children?: ComponentChildren;
}

/** Asks for the one thing that would let the connection go on. */
export function LoginHelp({ problem, request, state, onSolve, back, children }: LoginHelpProps): JSX.Element {
  const t = useText();
  const tilde = useTilde();
  const [secret, setSecret] = useState('');
  const [step, details] = [LOGIN_STEPS[problem.code]!, problem.details ?? {}];
  const shown = step.shows && tilde(details[step.shows] ?? '');
  const isSure = ({ title, detail, action }: NonNullable<typeof step.warning>): Promise<boolean> =>
    confirm({ title: t(title), detail: `${t(detail)} ${shown}`, action: t(action) });
  const submit = async (): Promise<void> => {
    if (step.warning && !(await isSure(step.warning))) return;
    await onSolve(() => step.solve(details, request, secret));
    setSecret('');
  };
  return (
    <StepForm
      state={state}
      submitLabel={t(step.action)}
      dangerous={Boolean(step.warning)}
      disabled={step.asks && !secret}
      onSubmit={submit}
      back={back}
    >
      <Card padded>
        <div role={step.warning ? 'alert' : 'status'}>
          <h2 class={step.warning && 'step-warning'}>{t(step.title ?? problem.title)}</h2>
          <p class="muted">{t(step.explanation ?? problem.remedy)}</p>
        </div>
        {shown && <code class="shown-value">{shown}</code>}
        {step.asks && (
          <Field label={t(step.asks)}>
            <TextField secret value={secret} onChange={setSecret} autoFocus />
          </Field>
        )}
        {step.offersKeys && children}
      </Card>
    </StepForm>
  );
}
