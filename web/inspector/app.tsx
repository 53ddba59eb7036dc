import type { JSX } from 'preact';
import { useEffect, useMemo, useRef, useState } from 'preact/hooks';
import { Choice, Select } from './controls.js';
import { Detail } from './detail.js';
import { useDropping } from './dropping.js';
import { bytes, count, fileName, plural, sum } from './format.js';
import { Grid } from './grid.js';
import { Header } from './header.js';
import { useOpenedPath } from './hooks.js';
import { Messages } from './messages.js';
import { Overview } from './overview.js';
import { KINDS, KIND_NAMES, ORDERS, type Row, makeRow, problemsOf, search } from './rows.js';
import { assets, prefer, useStore } from './store.js';
import { Together } from './together.js';

// A model's editable parts are many, and are found through the model.
const FILTERS: Record<string, (row: Row) => boolean> = {
  All: (row) => !row.partOf || row.failed,
  ...Object.fromEntries(KINDS.map((each) => [KIND_NAMES[each], ({ kind, partOf }: Row) => kind === each && !partOf])),
  Parts: ({ partOf }) => partOf !== undefined,
  Problems: (row) => problemsOf(row).length > 0,
};

function foldersOf(rows: Row[]): string[] {
  const folders = new Set(['']);
  for (const { path, partOf } of rows) for (let at = 0; !partOf && (at = path.indexOf('/', at + 1)) > 0;) folders.add(path.slice(0, at));
  return [...folders].sort();
}

const keysOf = <Table extends object>(table: Table): (keyof Table & string)[] => Object.keys(table) as (keyof Table & string)[];

export function App(): JSX.Element {
  const state = useStore();
  const opened = useOpenedPath();
  const [query, setQuery] = useState('');
  const [filter, setFilter] = useState('All');
  const [folder, setFolder] = useState('');
  const [selected, setSelected] = useState(new Set<string>());
  const isDropping = useDropping(folder);
  const [order, setOrder] = useState<keyof typeof ORDERS>('Path');
  const searchBox = useRef<HTMLInputElement>(null);
  const grid = useRef<HTMLDivElement>(null);

  const folders = useMemo(() => foldersOf(state.rows), [state.rows]);
  const inFolder = useMemo(() => state.rows.filter(({ path }) => path.startsWith(`${folder}/`)), [state.rows, folder]);
  const found = useMemo(() => search(inFolder, query), [inFolder, query]);
  const rows = useMemo(() => found.filter((row) => FILTERS[filter]?.(row)).sort(ORDERS[order]), [found, filter, order]);
  const filters = useMemo(() => Object.entries(FILTERS).map(([name, passes]) => [name, found.filter(passes).length] as const), [found]);
  // A texture inside a model has an entry, and no source of its own.
  const row = state.rows.find(({ path }) => path === opened) ?? (state.listed && assets.find(opened) ? makeRow(assets, { path: opened, type: '' }) : undefined);
  const unselect = (): void => setSelected(new Set());
  const panel = opened === 'together' && selected.size ? <Together rows={state.rows.filter(({ path }) => selected.has(path))} onClose={unselect} />
    : opened === 'folder' ? <Together key={folder} rows={inFolder.filter(({ partOf }) => !partOf)} folder={folder} onClose={unselect} />
    : opened === 'overview' ? <Overview state={state} />
    : row && <Detail key={row.path} row={row} rows={state.rows} ready={state.ready} />;

  // A narrow window has room for the grid or for an asset, not both.
  const gridIsHidden = (): boolean => grid.current?.offsetParent === null;
  const wasOpen = useRef(false);
  useEffect(() => {
    prefer(opened);
    document.title = [fileName(opened), state.name, 'smelt'].filter(Boolean).join(' · ');
    if (gridIsHidden()) document.getElementById('detail-title')?.focus();
    if (wasOpen.current && !panel && document.activeElement !== searchBox.current) grid.current?.focus();
    wasOpen.current = panel !== undefined;
  }, [opened, panel === undefined, state.name]);
  useEffect(() => {
    const onKeyDown = (event: KeyboardEvent): void => {
      const typing = (event.target as Element).matches('input:not([type=radio], [type=checkbox], [type=range]), textarea, select');
      if (typing || document.querySelector('dialog[open]')) return;
      if (event.key === 'Escape') unselect();
      if (event.key === 'Escape' && location.hash) location.hash = '';
      if (event.key !== '/') return;
      event.preventDefault();
      searchBox.current?.select();
    };
    addEventListener('keydown', onKeyDown);
    return () => removeEventListener('keydown', onKeyDown);
  }, []);
  const onQuery = (text: string): void => {
    setQuery(text);
    if (gridIsHidden()) location.hash = '';
  };

  return (
    <>
      <Header state={state} searchBox={searchBox} query={query} onQuery={onQuery} onLeave={() => grid.current?.focus()} />
      {state.messages.length > 0 && <div class="banner" role="alert"><Messages messages={state.messages} /></div>}
      <main class={panel ? 'with-detail' : ''}>
        <section class="browser" aria-label="Browse">
          <div class="filters">
            <Choice label="Show" value={filter} onChange={setFilter}
              options={filters.filter(([name, total]) => total || name === filter || name === 'All').map(([name, total]) => [name, <>{name} <small>{count(total)}</small></>])} />
            <div class="scope">
              {folders.length > 1 && <Select label="Folder" value={folder} onChange={setFolder} options={folders.map((each) => [each, each.slice(1) || 'All folders'])} />}
              {selected.size > 0 ? <a class="button" href="#together">Set {count(selected.size)} together</a> : <a class="button" href="#folder">{folder ? 'Set folder' : 'Set all'}</a>}
            </div>
          </div>
          <Grid rows={rows} ready={state.ready} opened={opened} listing={`${filter} ${order} ${query} ${folder}`} scroller={grid} selected={selected} onSelect={setSelected} />
          {state.listed && !rows.length && (
            <p class="empty">{state.rows.length ? 'No asset matches.' : 'No art yet. Drop files here, or save them into the project.'}</p>
          )}
          <footer>
            <span>{plural(rows.length, 'asset')} · {bytes(sum(rows.map((each) => each.bytes ?? 0)))} shipped</span>
            <Select label="Sort by" value={order} onChange={setOrder} options={keysOf(ORDERS).map((name) => [name, name])} />
          </footer>
        </section>
        {panel}
      </main>
      {isDropping && <p class="dropping">Drop to add to {folder.slice(1) || state.name}</p>}
      <div class="notices" role="status">{state.notice && <p class={state.notice.bad ? 'bad' : ''}>{state.notice.text}</p>}</div>
    </>
  );
}
