// After an action, another row's button or a dialog's may lie under the pointer. So the rest of a double click, and a
// held Enter key, do nothing, except on a control that is meant to be pressed again and again, and was pressed first.

const REPEATING = '[data-repeats], [role=switch]';

/** Where the current series of clicks began. */
let firstClicked: Element | null = null;

function drop(event: Event): void {
  event.preventDefault();
  event.stopPropagation();
}

// `detail` counts the clicks at one place by the system's own double-click time, whichever element they land on.
function onClick(event: MouseEvent): void {
  const target = event.target as Element;
  // A click on a label is passed on to its input, and is the same click.
  const control =
    target.closest('button') ?? target.closest('label') ?? target.closest('[type=radio], [type=checkbox]');
  if (event.detail <= 1) firstClicked = control;
  else if (control && (control !== firstClicked || control.matches(`button:not(${REPEATING})`))) drop(event);
}

function onKeyDown(event: KeyboardEvent): void {
  const control = (event.target as Element).closest('button, input');
  if (event.repeat && event.key === 'Enter' && control && !control.matches(REPEATING)) drop(event);
}

addEventListener('click', onClick, true);
addEventListener('keydown', onKeyDown, true);
