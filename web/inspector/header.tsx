import type { JSX, RefObject } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { reimport } from './api.js';
import { Icon } from './controls.js';
import { count, fileName, plural } from './format.js';
import { type State, notify } from './store.js';

const THEME_KEY = 'smelt-theme';
const DARK = matchMedia('(prefers-color-scheme: dark)');

function ThemeButton(): JSX.Element {
  const [chosen, setChosen] = useState(localStorage.getItem(THEME_KEY));
  useEffect(() => {
    if (!chosen) return;
    document.documentElement.dataset.theme = chosen;
    localStorage.setItem(THEME_KEY, chosen);
  }, [chosen]);
  // Chromium sends no event for a change that a render has already read from `matches`, so only the first render reads it.
  const [systemIsDark, setSystemIsDark] = useState(() => DARK.matches);
  useEffect(() => DARK.addEventListener('change', ({ matches }) => setSystemIsDark(matches)), []);
  const isDark = chosen ? chosen === 'dark' : systemIsDark;
  const name = isDark ? 'Light theme' : 'Dark theme';
  return <button class="bare" aria-label={name} title={name} onClick={() => setChosen(isDark ? 'light' : 'dark')}><Icon name="theme" /></button>;
}

function ReimportAll(): JSX.Element {
  const dialog = useRef<HTMLDialogElement>(null);
  const [busy, setBusy] = useState(false);
  const run = (): void => {
    dialog.current?.close();
    setBusy(true);
    reimport('/', true)
      .then(({ converted, errors }) => notify(`Re-imported ${plural(converted, 'asset')}${errors.length ? `; ${count(errors.length)} failed` : ''}.`, errors.length > 0))
      .catch((error: Error) => notify(error.message, true))
      .finally(() => setBusy(false));
  };
  return (
    <>
      <button aria-label="Re-import all" aria-busy={busy} onClick={() => busy || dialog.current?.showModal()}>
        <Icon name="reimport" /><span class="wide">Re-import all</span>
      </button>
      <dialog ref={dialog} aria-labelledby="reimport-title">
        <h2 id="reimport-title">Re-import every asset?</h2>
        <p>This writes each model’s materials, meshes and textures beside it, as files that you can edit, and records metrics in the sidecars. Your edits to those files stay.</p>
        <p class="muted">You do not need it to see a change: saving a file is enough.</p>
        <div class="actions">
          <button onClick={() => dialog.current?.close()}>Cancel</button>
          <button class="primary" onClick={run}>Re-import everything</button>
        </div>
      </dialog>
    </>
  );
}

function statusOf({ connected, ready, progress, rows, messages }: State): [string, string] {
  const failed = rows.filter((row) => row.failed).length + messages.filter(({ severity }) => severity === 'error').length;
  if (!connected) return ['error', 'Offline'];
  if (progress || !ready) return ['busy', progress ? `Baking ${fileName(progress.path)}` : 'Baking'];
  return failed ? ['error', `${count(failed)} failed`] : ['live', 'Up to date'];
}

interface Props {
  state: State;
  searchBox: RefObject<HTMLInputElement>;
  query: string;
  onQuery: (query: string) => void;
  onLeave: () => void;
}

export function Header({ state, searchBox, query, onQuery, onLeave }: Props): JSX.Element {
  const [tone, status] = statusOf(state);
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.key !== 'ArrowDown' && event.key !== 'Enter') return;
    event.preventDefault();
    onLeave();
  };
  return (
    <header class="top">
      <h1><img src=".smelt/icon.svg" alt="" /><b class="wide">smelt</b><span class="wide">{state.name}</span></h1>
      <label class="search">
        <Icon name="search" />
        <input ref={searchBox} type="search" aria-label="Search assets" placeholder="Search assets" value={query}
          onInput={(event) => onQuery(event.currentTarget.value)} onKeyDown={onKeyDown} />
        <kbd class="wide">/</kbd>
      </label>
      <p class={`status ${tone}`} title={status}><span>{status}</span></p>
      <a class="button" href="#overview" aria-label="Overview"><Icon name="overview" /><span class="wide">Overview</span></a>
      <ReimportAll />
      <ThemeButton />
      {state.progress && <progress aria-label="Baking" value={state.progress.done} max={state.progress.total} />}
    </header>
  );
}
