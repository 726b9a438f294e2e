import './fields.css';
import { Search } from 'lucide-preact';
import { type ComponentChildren, createContext, type JSX } from 'preact';
import { useContext, useId, useLayoutEffect, useRef } from 'preact/hooks';
import { Button } from './buttons.tsx';
import { pickPath, useText } from './desktop.ts';

/** Ties a control to the label and hint of the `Field` or `SettingRow` around it. */
export const Labelled = createContext<{ id?: string; 'aria-describedby'?: string }>({});

interface Control<T> {
  value: T;
  onChange(value: T): void;
  /** The name for screen readers; needed only outside a `Field` or `SettingRow`. */
  label?: string;
  disabled?: boolean;
}

export type Options<T> = { value: T; label: string }[];

export function Field({
  label,
  hint,
  children,
}: {
  label: string;
  hint?: string;
  children: ComponentChildren;
}): JSX.Element {
  const id = useId();
  return (
    <div class="field">
      <label for={id}>{label}</label>
      <Labelled value={{ id, 'aria-describedby': hint && `${id}-hint` }}>{children}</Labelled>
      {hint && (
        <p id={`${id}-hint`} class="muted small">
          {hint}
        </p>
      )}
    </div>
  );
}

export interface TextFieldProps extends Control<string> {
  /** Enter was pressed, or the field was left, after a change. */
  onCommit?(value: string): void;
  placeholder?: string;
  secret?: boolean;
  autoFocus?: boolean;
}

export function TextField({
  value,
  onChange,
  onCommit,
  label,
  secret,
  autoFocus,
  ...rest
}: TextFieldProps): JSX.Element {
  const input = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => {
    // Someone who arrows through the side bar must not be caught by a field on the way.
    if (autoFocus && !document.querySelector('[role=tab]:focus-visible')) input.current!.focus();
  }, []);
  return (
    <input
      {...useContext(Labelled)}
      {...rest}
      ref={input}
      class="input"
      type={(secret ? 'password' : 'text') as 'text'}
      value={value}
      aria-label={label}
      onInput={(event) => onChange(event.currentTarget.value)}
      onChange={(event) => onCommit?.(event.currentTarget.value)}
    />
  );
}

export function SearchField(props: TextFieldProps & { label: string }): JSX.Element {
  return (
    <div class="search-field">
      <Search />
      <TextField placeholder={props.label} {...props} />
    </div>
  );
}

/** A path to type, or to choose in the system's dialog. */
export function PathField({ kind, ...field }: TextFieldProps & { kind: 'file' | 'folder' }): JSX.Element {
  const t = useText();
  const choose = async (): Promise<void> => {
    const path = await pickPath(kind, field.value || field.placeholder);
    if (!path) return;
    field.onChange(path);
    field.onCommit?.(path);
  };
  return (
    <div class="inline path-field">
      <TextField {...field} />
      <Button onClick={choose} disabled={field.disabled}>
        {t('Choose…', '選択…')}
      </Button>
    </div>
  );
}

export function TextArea({
  onChange,
  label,
  ...rest
}: Control<string> & { rows?: number; placeholder?: string }): JSX.Element {
  const onInput = (event: { currentTarget: HTMLTextAreaElement }): void => onChange(event.currentTarget.value);
  return <textarea {...useContext(Labelled)} {...rest} class="input" aria-label={label} onInput={onInput} />;
}

export function Select<T extends string>({
  options,
  onChange,
  label,
  ...rest
}: Control<T> & { options: Options<T> }): JSX.Element {
  const choose = (event: { currentTarget: HTMLSelectElement }): void => onChange(event.currentTarget.value as T);
  return (
    <select {...useContext(Labelled)} {...rest} class="input" aria-label={label} onChange={choose}>
      {options.map((option) => (
        <option value={option.value}>{option.label}</option>
      ))}
    </select>
  );
}

export function Switch({ value, onChange, label, disabled }: Control<boolean>): JSX.Element {
  return (
    <button
      {...useContext(Labelled)}
      type="button"
      role="switch"
      class="switch"
      aria-checked={value}
      aria-label={label}
      disabled={disabled}
      onClick={() => onChange(!value)}
    />
  );
}

type RadioProps<T, More = unknown> = Control<T> & { label: string; options: (Options<T>[number] & More)[] };

function Radios<T extends string>(props: RadioProps<T, { hint?: string }> & { look: string }): JSX.Element {
  const name = useId();
  return (
    <div class={props.look} role="radiogroup" aria-label={props.label}>
      {props.options.map(({ value, label, hint }) => (
        <label>
          <input
            type="radio"
            name={name}
            checked={value === props.value}
            disabled={props.disabled}
            onChange={() => props.onChange(value)}
          />
          <span>
            {label}
            {hint && <span class="row-detail">{hint}</span>}
          </span>
        </label>
      ))}
    </div>
  );
}

/** A few short choices side by side, such as the views of a tab. */
export function Segmented<T extends string>(props: RadioProps<T>): JSX.Element {
  return <Radios look="segmented" {...props} />;
}

/** Choices that each need a sentence. */
export function Choice<T extends string>(props: RadioProps<T, { hint: string }>): JSX.Element {
  return <Radios look="choice" {...props} />;
}
