import { render } from 'preact';
import { App } from './app.js';
// esbuild gathers these into inspector.css.
import './theme.css';
import './layout.css';
import './views.css';
import './form.css';

// The server has turned the token into a cookie, and it should not linger in the address bar.
if (location.search) history.replaceState(null, '', location.pathname + location.hash);
render(<App />, document.body);
