import type { ComponentChildren, JSX } from 'preact';
import { useId, useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Problem } from '../../shared/problem.ts';
import type { SettingKey, Settings } from '../../shared/settings/index.ts';
import { Button } from './buttons.tsx';
import { useText } from './desktop.ts';
import { call, on, useAction } from './engine.ts';
import { Labelled, type Options, PathField, Select, Switch, TextField, type TextFieldProps } from './fields.tsx';
import { ProblemNote } from './states.tsx';
import { Store, useStore } from './store.ts';

// No tab renders before `loadSettings` has filled it.
const settings = new Store(undefined as unknown as Settings);
on('settings', (changed) => settings.set(changed));

export async function loadSettings(): Promise<void> {
  settings.set(await call('settings.get', {}));
}

/** The engine's settings, kept current. Secrets are masked. */
export function useSettings(): Settings {
  return useStore(settings);
}

interface Caption {
  label: string;
  hint?: string;
}

/** A label and a hint, with a field or buttons at the end. It belongs in a `Section`. */
export function SettingRow(props: Caption & { problem?: Problem; children?: ComponentChildren }): JSX.Element {
  const id = useId();
  const row = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    if (props.problem) row.current!.scrollIntoView({ block: 'nearest' });
  }, [props.problem]);
  return (
    <div class="setting-row" ref={row}>
      <div>
        <label for={id}>{props.label}</label>
        {props.hint && (
          <p id={`${id}-hint`} class="row-detail">
            {props.hint}
          </p>
        )}
      </div>
      <div class="inline">
        <Labelled value={{ id, 'aria-describedby': props.hint && `${id}-hint` }}>{props.children}</Labelled>
      </div>
      <ProblemNote problem={props.problem} />
    </div>
  );
}

// Each row below is bound to one engine setting: it saves at once, and shows a refusal in place.

type Bound = Caption & { name: SettingKey };

function useSetting(key: SettingKey): { value: unknown; problem?: Problem; save(value: unknown): Promise<boolean> } {
  const { run, problem } = useAction();
  const save = (value: unknown): Promise<boolean> => run(() => call('settings.set', { key, value }));
  return { value: useSettings()[key], problem, save };
}

/** What is typed stays in the field until the engine has taken it. */
function useTypedSetting(key: SettingKey): { problem?: Problem; field: TextFieldProps } {
  const { value, problem, save } = useSetting(key);
  const [draft, setDraft] = useState<string>();
  const onCommit = async (typed: string): Promise<void> => {
    // A Japanese keyboard types full-width digits.
    if (await save(typeof value === 'number' ? typed.normalize('NFKC') : typed))
      setDraft((newest) => (newest === typed ? undefined : newest));
  };
  const saved = Array.isArray(value) ? value.join(', ') : String(value);
  return { problem, field: { value: draft ?? saved, onChange: setDraft, onCommit } };
}

export function SettingSwitch({ name, ...caption }: Bound): JSX.Element {
  const { value, problem, save } = useSetting(name);
  return (
    <SettingRow {...caption} problem={problem}>
      <Switch value={Boolean(value)} onChange={save} />
    </SettingRow>
  );
}

export function SettingSelect({ name, options, ...caption }: Bound & { options: Options<string> }): JSX.Element {
  const { value, problem, save } = useSetting(name);
  return (
    <SettingRow {...caption} problem={problem}>
      <Select value={String(value)} options={options} onChange={save} />
    </SettingRow>
  );
}

/** Text or a number; a `unit` makes the field short. */
export function SettingText(props: Bound & { unit?: string; placeholder?: string }): JSX.Element {
  const { name, unit, placeholder, ...caption } = props;
  const { problem, field } = useTypedSetting(name);
  return (
    <SettingRow {...caption} problem={problem}>
      <TextField {...field} placeholder={placeholder} />
      {unit !== undefined && <span class="unit muted">{unit}</span>}
    </SettingRow>
  );
}

/** The window knows only whether a secret is set, so the field starts empty and what is typed replaces the secret. */
export function SettingSecret({ name, ...caption }: Bound): JSX.Element {
  const t = useText();
  const { value: isSet, problem, save } = useSetting(name);
  const [draft, setDraft] = useState('');
  const onCommit = async (typed: string): Promise<void> => {
    if (typed && (await save(typed))) setDraft((newest) => (newest === typed ? '' : newest));
  };
  const placeholder = isSet ? t('Saved. Type to replace', '保存済み（入力で置き換え）') : undefined;
  return (
    <SettingRow {...caption} problem={problem}>
      <TextField value={draft} onChange={setDraft} onCommit={onCommit} placeholder={placeholder} secret />
      {Boolean(isSet) && (
        <Button label={t(`Remove ${caption.label}`, `${caption.label}を削除`)} onClick={() => save('')}>
          {t('Remove', '削除')}
        </Button>
      )}
    </SettingRow>
  );
}

export function SettingPath(props: Bound & { kind: 'file' | 'folder'; placeholder?: string }): JSX.Element {
  const { name, kind, placeholder, ...caption } = props;
  const { problem, field } = useTypedSetting(name);
  return (
    <SettingRow {...caption} problem={problem}>
      <PathField {...field} kind={kind} placeholder={placeholder} />
    </SettingRow>
  );
}
