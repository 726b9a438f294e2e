import './layout.css';
import type { LucideIcon } from 'lucide-preact';
import type { ComponentChildren, JSX } from 'preact';
import { useId } from 'preact/hooks';

export type Tone = 'neutral' | 'accent' | 'good' | 'warning' | 'danger';

interface Titled {
  title: string;
  actions?: ComponentChildren;
  children: ComponentChildren;
}

/** A tab's frame. Its body scrolls; with `fill` it does not, and a child with the class `grow` takes the height. */
export function Page({ title, actions, fill, children }: Titled & { fill?: boolean }): JSX.Element {
  return (
    <>
      <header class="page-header">
        <h1 class="grow">{title}</h1>
        {actions}
      </header>
      <div class={`page-body ${fill ? 'fill' : ''}`}>{children}</div>
    </>
  );
}

/** A heading over a card of rows, setting rows or a list. Other content goes in a `Card`'s padding: `padded`. */
export function Section({ title, actions, padded, children }: Titled & { padded?: boolean }): JSX.Element {
  const id = useId();
  return (
    <section class="section" aria-labelledby={id}>
      <div class="inline">
        <h2 id={id} class="grow">
          {title}
        </h2>
        {actions}
      </div>
      <Card padded={padded}>{children}</Card>
    </section>
  );
}

export function Card({ padded, children }: { padded?: boolean; children: ComponentChildren }): JSX.Element {
  return <div class={`card ${padded ? 'padded stack' : ''}`}>{children}</div>;
}

export function List({ label, children }: { label?: string; children: ComponentChildren }): JSX.Element {
  return <ul aria-label={label}>{children}</ul>;
}

interface RowProps {
  icon?: LucideIcon;
  tone?: Tone;
  title: string;
  detail?: ComponentChildren;
  /** Makes the icon and the words one button. */
  onClick?(): void;
  /** Badges and buttons at the row's end. */
  children?: ComponentChildren;
}

/** One item of a `List` or a `VirtualList`. With a one-line `detail` it is 52 px high. */
export function Row({ icon: Icon, tone = 'neutral', title, detail, onClick, children }: RowProps): JSX.Element {
  const Main = onClick ? 'button' : 'div';
  return (
    <li class="row">
      <Main class="row-main" onClick={onClick}>
        {Icon && (
          <span class={`tile tone-${tone}`}>
            <Icon />
          </span>
        )}
        <span class="grow">
          <span class="row-title truncate" title={title}>
            {title}
          </span>
          {detail && <span class="row-detail">{detail}</span>}
        </span>
      </Main>
      {children}
    </li>
  );
}

export function Badge({ tone = 'neutral', children }: { tone?: Tone; children: ComponentChildren }): JSX.Element {
  return <span class={`badge tone-${tone}`}>{children}</span>;
}

export function Progress({ value, max, label }: { value: number; max: number; label: string }): JSX.Element {
  return <progress class="progress" value={value} max={max || 1} aria-label={label} />;
}
