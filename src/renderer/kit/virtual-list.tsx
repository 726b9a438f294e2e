import type { JSX } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';

const SPARE_ROWS = 10;

interface VirtualListProps<T> {
  label: string;
  items: readonly T[];
  rowHeight: number;
  /** Starts at the end, and stays there as items are added until the user scrolls away. */
  follow?: boolean;
  /** Returns an `li` of exactly `rowHeight`, such as a `Row`. */
  children(item: T, index: number): JSX.Element;
}

/** Draws only the rows in view. It fills its parent, which must have a height. */
export function VirtualList<T>({ label, items, rowHeight, follow, children }: VirtualListProps<T>): JSX.Element {
  const frame = useRef<HTMLDivElement>(null);
  const atEnd = useRef(true);
  const [view, setView] = useState({ top: 0, height: innerHeight });
  const measure = ({ scrollTop, clientHeight }: HTMLElement): void => setView({ top: scrollTop, height: clientHeight });
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([entry]) => measure(entry!.target as HTMLElement));
    observer.observe(frame.current!);
    return () => observer.disconnect();
  }, []);
  useLayoutEffect(() => {
    if (follow && atEnd.current) frame.current!.scrollTop = frame.current!.scrollHeight;
    measure(frame.current!);
  }, [items, items.length, view.height]);
  // A last scroll event can come after the list is gone, and its ref with it.
  const onScroll = ({ currentTarget }: { currentTarget: HTMLElement }): void => {
    const { scrollTop, clientHeight, scrollHeight } = currentTarget;
    atEnd.current = scrollHeight - scrollTop - clientHeight < rowHeight;
    measure(currentTarget);
  };
  const first = Math.max(0, Math.min(Math.floor(view.top / rowHeight), items.length) - SPARE_ROWS);
  const shown = items.slice(first, first + Math.ceil(view.height / rowHeight) + 2 * SPARE_ROWS);
  return (
    <div class="virtual-list" ref={frame} role="group" aria-label={label} tabIndex={0} onScroll={onScroll}>
      <ul style={{ height: `${items.length * rowHeight}px`, paddingTop: `${first * rowHeight}px` }}>
        {shown.map((item, offset) => children(item, first + offset))}
      </ul>
    </div>
  );
}
