// After an action, another row's button or a dialog's may lie under the pointer. So the rest of a double click, and a
// held Enter key, do nothing, except on the controls that are meant to be pressed again and again.

const REPEATING = '[data-repeats], [role=switch]';

function dropRepeat(event: Event, controls: string): void {
  const control = (event.target as Element).closest(controls);
  if (!control || control.matches(REPEATING)) return;
  event.preventDefault();
  event.stopPropagation();
}

// `detail` counts the clicks at one place by the system's own double-click time, whichever element they land on.
addEventListener('click', (event) => event.detail > 1 && dropRepeat(event, 'button'), true);
addEventListener(
  'keydown',
  (event) => event.repeat && event.key === 'Enter' && dropRepeat(event, 'button, input'),
  true,
);
