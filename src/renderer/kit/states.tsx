import './states.css';
import { CircleAlert, CircleCheck, Info, LoaderCircle, type LucideIcon, TriangleAlert } from 'lucide-preact';
import type { ComponentChildren, JSX } from 'preact';
import type { Problem } from '../../shared/problem.ts';
import { Button } from './buttons.tsx';
import { useText } from './desktop.ts';
import type { Query } from './engine.ts';
import type { Tone } from './layout.tsx';

const NOTE_ICONS = { neutral: Info, accent: Info, good: CircleCheck, warning: TriangleAlert, danger: CircleAlert };

interface Message {
  title: string;
  detail?: ComponentChildren;
  /** Buttons. */
  children?: ComponentChildren;
}

export function Empty({ icon: Icon, title, detail, children }: Message & { icon: LucideIcon }): JSX.Element {
  return (
    <div class="empty">
      <span class="tile tone-neutral">
        <Icon />
      </span>
      <strong>{title}</strong>
      {detail && <p class="muted">{detail}</p>}
      {children && <div class="inline">{children}</div>}
    </div>
  );
}

export function Loading({ label }: { label?: string }): JSX.Element {
  const t = useText();
  return (
    <div class="loading inline muted" role="status">
      <LoaderCircle class="spin" />
      {label ?? t('Loading…', '読み込み中…')}
    </div>
  );
}

export function Note({ tone = 'neutral', title, detail, children }: Message & { tone?: Tone }): JSX.Element {
  const Icon = NOTE_ICONS[tone];
  return (
    <div class={`note tone-${tone}`} role={tone === 'danger' || tone === 'warning' ? 'alert' : 'status'}>
      <Icon />
      <div class="grow">
        <strong>{title}</strong>
        {detail && <div class="note-detail">{detail}</div>}
        {children && <div class="inline">{children}</div>}
      </div>
    </div>
  );
}

/** Shows nothing when there is no problem. Text in backticks is set as a command. */
export function ProblemNote({
  problem,
  children,
}: {
  problem?: Problem;
  children?: ComponentChildren;
}): JSX.Element | null {
  const t = useText();
  if (!problem) return null;
  const remedy = t(problem.remedy)
    .split(/`([^`]+)`/)
    .map((part, index) => (index % 2 ? <code>{part}</code> : part));
  return (
    <Note tone="danger" title={t(problem.title)} detail={remedy}>
      {children}
    </Note>
  );
}

/** A query's loading and error states, and then its data. */
export function Loaded<T>({ query, children }: { query: Query<T>; children(data: T): ComponentChildren }): JSX.Element {
  const t = useText();
  if (query.problem) {
    return (
      <ProblemNote problem={query.problem}>
        <Button onClick={query.reload}>{t('Try again', '再試行')}</Button>
      </ProblemNote>
    );
  }
  return query.data === undefined ? <Loading /> : <>{children(query.data)}</>;
}
