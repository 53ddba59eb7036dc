import type { JSX } from 'preact';
import { useRef, useState } from 'preact/hooks';
import type { Entry, VariantFigures } from '../runtime/src/index.js';
import { type HeldBack, fetchHeldBack, fetchWeights, include } from './api.js';
import { Choice } from './controls.js';
import { Panel } from './detail.js';
import { REASONS, bytes, count, fileName, plural, sum, variantName } from './format.js';
import { linkTo, useLoaded, useSize } from './hooks.js';
import { KINDS, KIND_NAMES, type Kind } from './rows.js';
import { type State, assets, notify, notifyOfEdit } from './store.js';
import { squarify } from './treemap.js';

interface Tile {
  path: string;
  kind: Kind;
  size: number;
}

const MOST_TILES = 300;
const MOST_LISTED = 200;
const HELD_BACK = { 'no asset': 'Not known as an asset', ignored: 'Data that a .gitignore names', credential: 'Seems to hold a key, a token or a password' };

// A game loads one variant of each image.
const onGpu = (figures?: VariantFigures): number => (figures?.variants[0] && figures.variantGpuBytes[figures.variants[0]]) ?? 0;

function imageBytesOnGpu({ textureCache, atlas, generated, environment, font }: Entry): number {
  const embedded = generated?.textures?.map((path) => assets.find(path)?.textureCache) ?? [];
  const glyphs = font?.atlas ? 4 * font.atlas.width * font.atlas.height * font.atlas.pages.length : 0;
  return sum([textureCache, ...atlas?.pages ?? [], ...embedded].map(onGpu)) + (Object.values(environment?.variants ?? {})[0]?.gpuBytes ?? 0) + glyphs;
}

function Treemap({ tiles }: { tiles: Tile[] }): JSX.Element {
  const holder = useRef<HTMLDivElement>(null);
  const { width, height } = useSize(holder);
  const sorted = tiles.filter(({ size }) => size > 0).sort((a, b) => b.size - a.size);
  const rest = sorted.splice(MOST_TILES);
  const shown = [...sorted, ...rest.length ? [{ path: '', kind: 'other', size: sum(rest.map(({ size }) => size)) }] : []].sort((a, b) => b.size - a.size);
  const boxes = width ? squarify(shown.map(({ size }) => size), { x: 0, y: 0, w: width, h: height }) : [];
  return (
    <div ref={holder} class="treemap" role="group" aria-label="Treemap">
      {shown.map(({ path, kind, size }, i) => {
        const { x = 0, y = 0, w = 0, h = 0 } = boxes[i] ?? {};
        const name = path.slice(1) || plural(rest.length, 'smaller asset');
        return (
          <a key={path} class={`tile ${kind}`} href={path ? linkTo(path) : undefined} title={`${name} · ${bytes(size)}`} aria-label={`${name}, ${bytes(size)}`} style={{ left: x, top: y, width: w, height: h }}>
            {w > 56 && h > 40 && <><b>{fileName(name)}</b><small>{bytes(size)}</small></>}
          </a>
        );
      })}
    </div>
  );
}

function Weights({ state: { rows } }: { state: State }): JSX.Element {
  const [measure, setMeasure] = useState<'Download' | 'On the GPU'>('Download');
  const { value: weights = [], error } = useLoaded(fetchWeights, [rows.map(({ version }) => version).join()]);
  const kinds = new Map(rows.map(({ path, kind }) => [path, kind]));
  const tiles = weights.map(({ path, bytes: download, geometryBytes }): Tile => {
    const entry = assets.find(path);
    return { path, kind: kinds.get(path) ?? 'other', size: measure === 'Download' ? download : geometryBytes + (entry ? imageBytesOnGpu(entry) : 0) };
  });
  const totalOf = (kind?: Kind): number => sum(tiles.filter((tile) => !kind || tile.kind === kind).map(({ size }) => size));
  return (
    <>
      <div class="toolbar">
        <Choice label="Measure" value={measure} onChange={setMeasure} options={[['Download', 'Download'], ['On the GPU', 'On the GPU']]} />
        <output aria-label="Total"><b>{error ?? bytes(totalOf())}</b></output>
      </div>
      <Treemap tiles={tiles} />
      <ul class="legend">{KINDS.filter(totalOf).map((kind) => <li><i class={`tile ${kind}`} />{KIND_NAMES[kind]} <small>{bytes(totalOf(kind))}</small></li>)}</ul>
    </>
  );
}

function Picks(): JSX.Element | null {
  const groups = new Map<string, Entry[]>();
  for (const entry of assets.entries()) {
    const { why, variants: [variant] = [] } = entry.textureCache ?? {};
    const key = why && variant && `${variant === 'copy' ? 'As it is' : variantName(variant)}\n${REASONS[why]}`;
    if (key) groups.set(key, [...groups.get(key) ?? [], entry]);
  }
  if (!groups.size) return null;
  return (
    <section aria-label="What auto picked">
      <h3>What auto picked</h3>
      {[...groups].sort(([, a], [, b]) => b.length - a.length).map(([key, entries]) => (
        <details key={key} class="group">
          <summary><b>{key.split('\n')[0]}</b><span>{key.split('\n')[1]}</span><small>{plural(entries.length, 'image')}</small></summary>
          <ul>{entries.slice(0, MOST_LISTED).map(({ path }) => <li key={path}><a href={linkTo(path)}>{path.slice(1)}</a></li>)}</ul>
          {entries.length > MOST_LISTED && <p class="muted">and {count(entries.length - MOST_LISTED)} more</p>}
        </details>
      ))}
    </section>
  );
}

function HeldBackFiles({ state: { rows, edits, messages } }: { state: State }): JSX.Element | null {
  const { value: { total, files } = { total: 0, files: [] } } = useLoaded(fetchHeldBack, [rows.length, edits, messages]);
  const groups = new Map<string, HeldBack['files']>();
  for (const file of files) {
    const key = `${/\.[^./]+$/.exec(file.path)?.[0].toLowerCase() ?? 'No extension'}\n${HELD_BACK[file.reason]}`;
    groups.set(key, [...groups.get(key) ?? [], file]);
  }
  const ship = ({ path, reason }: HeldBack['files'][number]): void => {
    if (reason === 'credential' && !confirm(`${fileName(path)} seems to hold a secret. Every player could read it. Ship it anyway?`)) return;
    include(path).then((outcome) => notifyOfEdit(outcome, `${fileName(path)} now ships.`), (error: Error) => notify(error.message, true));
  };
  if (!total) return null;
  return (
    <section aria-label="Held back">
      <h3>Held back: {plural(total, 'file')}</h3>
      {[...groups].sort(([, a], [, b]) => b.length - a.length).map(([key, list]) => (
        <details key={key} class="group">
          <summary><b>{key.split('\n')[0]}</b><span>{key.split('\n')[1]}</span><small>{plural(list.length, 'file')}</small></summary>
          <ul>{list.map((file) => <li key={file.path}><span>{file.path.slice(1)}</span><button aria-label={`Include ${file.path.slice(1)}`} onClick={() => ship(file)}>Include</button></li>)}</ul>
        </details>
      ))}
      {total > files.length && <p class="muted">These are the first {count(files.length)}.</p>}
    </section>
  );
}

export function Overview({ state }: { state: State }): JSX.Element {
  return (
    <Panel title="The whole build" subtitle={plural(state.rows.filter(({ entry }) => entry).length, 'asset')}>
      <div class="showing">
        <Weights state={state} />
        <Picks />
        <HeldBackFiles state={state} />
      </div>
    </Panel>
  );
}
