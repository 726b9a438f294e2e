import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { Button } from './buttons.tsx';
import { useText } from './desktop.ts';
import { List } from './layout.tsx';

const FIRST_SHOWN = 5;
const MORE_SHOWN = 100;

/** Thousands of files can fail at once, and should not bury the page. */
export function ShortList<T>({ items, children }: { items: T[]; children(item: T): JSX.Element }): JSX.Element {
  const t = useText();
  const [shown, setShown] = useState(FIRST_SHOWN);
  const hidden = (items.length - shown).toLocaleString('en');
  return (
    <>
      <List>{items.slice(0, shown).map(children)}</List>
      {items.length > shown && (
        <div class="more">
          <Button kind="quiet" onClick={() => setShown(shown + MORE_SHOWN)}>
            {t(`${hidden} more…`, `ほか ${hidden} 件…`)}
          </Button>
        </div>
      )}
    </>
  );
}
