import './buttons.css';
import './one-action.ts';
import { LoaderCircle, type LucideIcon } from 'lucide-preact';
import type { ComponentChildren, JSX } from 'preact';
import { useState } from 'preact/hooks';
import { problemOf } from '../../shared/problem.ts';
import { toast } from './toast.tsx';

interface ButtonProps {
  kind?: 'primary' | 'plain' | 'quiet' | 'danger';
  icon?: LucideIcon;
  /** While a returned promise is pending the button is busy; if it rejects, the problem is shown as a toast. */
  onClick?(): unknown;
  /** Submits its form. */
  submit?: boolean;
  /** Acts on every click of a quick series, as a button that turns a page should. Others act once. */
  repeats?: boolean;
  busy?: boolean;
  disabled?: boolean;
  /** The name for screen readers and the tooltip, where the words on the button do not say enough. */
  label?: string;
  children?: ComponentChildren;
}

export function Button({ kind = 'plain', icon, onClick, submit, label, children, ...state }: ButtonProps): JSX.Element {
  const [working, setWorking] = useState(false);
  const busy = working || state.busy;
  const Icon = busy ? LoaderCircle : icon;
  // A busy button is not disabled, as it would lose the keyboard's focus.
  const click = async (event: Event): Promise<void> => {
    if (busy) return event.preventDefault();
    try {
      const result = onClick?.();
      setWorking(result instanceof Promise);
      await result;
    } catch (error) {
      toast(problemOf(error));
    }
    setWorking(false);
  };
  return (
    <button
      type={submit ? 'submit' : 'button'}
      class={`button ${kind} ${children ? '' : 'icon-only'}`}
      disabled={state.disabled}
      data-repeats={state.repeats}
      aria-busy={busy}
      aria-label={label}
      title={label}
      onClick={click}
    >
      {Icon && <Icon class={busy ? 'spin' : ''} />}
      {children}
    </button>
  );
}

export function IconButton(props: Omit<ButtonProps, 'children'> & { icon: LucideIcon; label: string }): JSX.Element {
  return <Button kind="quiet" {...props} />;
}
