import './kit/theme.css';
import { render } from 'preact';
import { loadDesktopState } from './kit/desktop.ts';
import { App } from './shell/app.tsx';

void loadDesktopState().then(() => render(<App />, document.body));
