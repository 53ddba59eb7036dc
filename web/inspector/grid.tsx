import type { JSX, RefObject } from 'preact';
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { thumbnailUrl } from './api.js';
import { Icon } from './controls.js';
import { bytes, fileName, plural } from './format.js';
import { linkTo, useSize } from './hooks.js';
import { type Row, headline, problemsOf } from './rows.js';

const LETTERS = new Intl.Segmenter();
const GAP = 12;
const NARROWEST_CARD = 148;
const CAPTION = 50;
const KEPT_LETTERS = 8;
const PICTURED = ['model', 'texture', 'atlas', 'environment'];
// A card that only flies past should not cost the server a picture.
const THUMBNAIL_DELAY_MS = 60;

export function Thumbnail({ row: { path, kind, entry, version } }: { row: Row }): JSX.Element {
  const url = entry && PICTURED.includes(kind) && !/\.(svg|avif|basis)$/i.test(path) ? thumbnailUrl(path, version) : undefined;
  const [shown, setShown] = useState<string>();
  useEffect(() => {
    if (!url) return setShown(undefined);
    const image = new Image();
    image.fetchPriority = 'low';
    image.onload = () => setShown(url);
    const timer = setTimeout(() => (image.src = url), THUMBNAIL_DELAY_MS);
    return () => {
      clearTimeout(timer);
      image.onload = null;
      image.removeAttribute('src');
    };
  }, [url]);
  const tiny = (entry?.textureCache?.width ?? (entry?.packedIn ? 0 : Infinity)) <= 64;
  return (
    <div class={`thumbnail ${shown ? kind : ''} ${tiny ? 'pixelated' : ''}`}>
      {shown ? <img src={shown} alt="" /> : <Icon name={kind} />}
    </div>
  );
}

function Badge({ row }: { row: Row }): JSX.Element | null {
  const problems = problemsOf(row);
  const shown = problems.length ? problems : row.messages;
  if (!shown.length) return null;
  const severity = row.failed ? 'error' : problems.length ? 'warning' : 'note';
  return (
    <span class={`badge ${severity}`} role="img" aria-label={plural(shown.length, severity)} title={shown.map(({ text }) => text).join('\n')}>
      <Icon name={severity} />{shown.length}
    </span>
  );
}

// Names of one set differ at their ends, so a long one loses its middle.
function Name({ text }: { text: string }): JSX.Element {
  const letters = Array.from(LETTERS.segment(text), ({ segment }) => segment);
  return <p class="name"><span>{letters.slice(0, -KEPT_LETTERS).join('')}</span>{letters.slice(-KEPT_LETTERS).join('')}</p>;
}

interface Props {
  rows: Row[];
  ready: boolean;
  opened: string;
  /** The grid goes back to its top when this changes. */
  listing: string;
  scroller: RefObject<HTMLDivElement>;
  selected: Set<string>;
  onSelect: (paths: Set<string>) => void;
}

/** Only the cards in view exist, so ten thousand cost no more than fifty. */
export function Grid({ rows, ready, opened, listing, scroller, selected, onSelect }: Props): JSX.Element {
  const { width, height } = useSize(scroller);
  const [top, setTop] = useState(0);
  const [cursor, setCursor] = useState(opened);
  const columns = Math.max(1, Math.floor((width - GAP) / (NARROWEST_CARD + GAP)));
  const cardWidth = (width - GAP) / columns - GAP;
  const pitch = Math.round(cardWidth * 0.8) + CAPTION + GAP;
  const active = Math.max(0, rows.findIndex(({ path }) => path === cursor));

  const reveal = (index: number): void => {
    const element = scroller.current;
    const y = Math.floor(index / columns) * pitch;
    if (element && height) element.scrollTop = Math.max(Math.min(element.scrollTop, y), y + pitch + GAP - height);
  };
  useLayoutEffect(() => scroller.current?.scrollTo(0, 0), [listing]);
  useLayoutEffect(() => void (opened && setCursor(opened)), [opened]);
  const last = useRef('');
  useLayoutEffect(() => {
    const key = `${cursor} ${columns} ${height > 0}`;
    if (key !== last.current && rows[active]?.path === cursor) reveal(active);
    last.current = key;
  });

  // As in a file manager: Ctrl or Command takes one more, and Shift all up to it.
  const pick = (index: number, { shiftKey, ctrlKey, metaKey }: MouseEvent | KeyboardEvent, isMark = false): void => {
    const { path = '' } = rows[index] ?? {};
    setCursor(path);
    if (!shiftKey && !ctrlKey && !metaKey && !isMark) {
      onSelect(new Set());
      location.hash = linkTo(path);
      return;
    }
    const paths = new Set(selected.size || isMark || !rows.some((row) => row.path === opened) ? selected : [opened]);
    if (shiftKey) for (const row of rows.slice(Math.min(active, index), Math.max(active, index) + 1)) paths.add(row.path);
    else if (!paths.delete(path)) paths.add(path);
    onSelect(paths);
  };

  const onKeyDown = (event: KeyboardEvent): void => {
    const page = columns * Math.max(1, Math.floor(height / pitch));
    const steps: Record<string, number> = {
      ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns, PageUp: -page, PageDown: page, Home: -Infinity, End: Infinity, Enter: 0, ' ': 0,
    };
    const step = steps[event.key];
    const row = step === undefined || event.altKey ? undefined : rows[Math.min(Math.max(active + step, 0), rows.length - 1)];
    if (!row) return;
    event.preventDefault();
    setCursor(row.path);
    if (step === 0) pick(active, event);
  };

  const first = Math.max(0, Math.floor(top / pitch) - 1) * columns;
  const visible = width ? rows.slice(first, (Math.ceil((top + height) / pitch) + 1) * columns) : [];
  return (
    <div ref={scroller} class="grid" role="listbox" aria-label="Assets" aria-multiselectable tabIndex={0} aria-activedescendant={rows.length ? `card-${active}` : undefined}
      onScroll={(event) => setTop(event.currentTarget.scrollTop)} onKeyDown={onKeyDown}>
      <div style={{ height: Math.ceil(rows.length / columns) * pitch + GAP }}>
        {visible.map((row, offset) => {
          const index = first + offset;
          const place = { left: GAP + (index % columns) * (cardWidth + GAP), top: GAP + Math.floor(index / columns) * pitch, width: cardWidth, height: pitch - GAP };
          return (
            <div key={row.path} id={`card-${index}`} class={`card ${index === active ? 'active' : ''}`} style={place} title={row.path.slice(1)} aria-label={row.path.slice(1)} role="option"
              aria-selected={selected.size ? selected.has(row.path) : row.path === opened} aria-posinset={index + 1} aria-setsize={rows.length} onClick={(event) => pick(index, event, (event.target as Element).matches('.mark'))}>
              <Thumbnail row={row} />
              <Name text={fileName(row.path)} />
              <p class="metrics"><span>{headline(row, ready)}</span><span>{row.bytes ? bytes(row.bytes) : ''}</span></p>
              <Badge row={row} />
              <i class={`mark ${selected.has(row.path) ? 'on' : ''}`} title="Select" />
            </div>
          );
        })}
      </div>
    </div>
  );
}
