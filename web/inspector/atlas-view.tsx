import type { JSX } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import type { Atlas, AtlasFrame, Entry } from '../runtime/src/index.js';
import { variantFile } from '../runtime/src/variants.js';
import { AnimationPlayer } from './animation-player.js';
import { fetchPixels } from './api.js';
import { Facts, Select, Toggle } from './controls.js';
import { count, sides, sum } from './format.js';
import { useLoaded } from './hooks.js';
import { Picture, PictureStage, ZoomSelect } from './picture.js';
import { VariantTable } from './texture-view.js';

const traitsOf = ({ rotated, trim, border }: AtlasFrame): string =>
  [rotated && 'turned', trim && `trimmed from ${sides(trim.w, trim.h)}`, border && 'nine-slice'].filter(Boolean).join(', ');

export function AtlasView({ entry, atlas, leftOut }: { entry: Entry; atlas: Atlas; leftOut: boolean }): JSX.Element {
  const [chosenPage, setPage] = useState(0);
  const [picked, setPicked] = useState('');
  const [outlines, setOutlines] = useState(true);
  const [zoom, setZoom] = useState(0);
  const index = Math.min(chosenPage, atlas.pages.length - 1);
  const page = atlas.pages[index];
  const variant = page?.variants[0] ?? 'webp';
  // An animation may run across all the pages.
  const { value: pages = [], error, loading } = useLoaded((signal) => Promise.all(atlas.pages.map(({ variants: [first = 'webp'] }, i) =>
    (i === index || entry.animations ? fetchPixels(entry.path, variantFile(`${entry.path}~page${i}`, first), 0, signal) : undefined))), [entry.hash, index]);
  const pixels = pages[index];
  const frames = useMemo(
    () => Object.values(atlas.frames).filter((frame) => frame.page === index).sort((a, b) => a.name.localeCompare(b.name, 'en', { numeric: true })), [atlas, index]);
  if (!page) return <div class="stage short"><p class="empty">{leftOut ? 'All its sprites were left out, since none fits on a page.' : 'This atlas has no sprites yet.'}</p></div>;

  // Sprites that share their pixels count once.
  const area = sum([...new Map(frames.map(({ rect }) => [`${rect.x} ${rect.y}`, rect.w * rect.h])).values()]);
  return (
    <>
      <div class="toolbar">
        {atlas.pages.length > 1 && <Select label="Page" value={index} onChange={setPage} options={atlas.pages.map(({ w, h }, i) => [i, `${i}: ${sides(w, h)}`])} />}
        <Toggle label="Frames" on={outlines} onChange={setOutlines} />
        <output aria-label="Picked frame">{picked}</output>
        <ZoomSelect zoom={zoom} onChange={setZoom} />
      </div>
      <PictureStage width={page.w} height={page.h} texels={page.w} zoom={zoom} loading={loading} error={error}>
        {pixels && <Picture pixels={pixels} label={`Page ${index}`} />}
        <svg class={`frames ${outlines ? 'outlined' : ''}`} viewBox={`0 0 ${page.w} ${page.h}`} aria-hidden="true">
          {frames.map(({ name, rect: { x, y, w, h } }) => (
            <rect key={name} class={name === picked ? 'picked' : ''} x={x} y={atlas.texture.flipY ? page.h - y - h : y} width={w} height={h} onClick={() => setPicked(name)}>
              <title>{name}</title>
            </rect>
          ))}
        </svg>
      </PictureStage>
      <Facts items={[
        ['Page', sides(page.w, page.h)],
        ['Pages', atlas.pages.length],
        ['Frames here', count(frames.length)],
        ['Filled', `${Math.round((100 * area) / (page.w * page.h))}%`],
      ]} />
      {entry.animations && <AnimationPlayer animations={entry.animations} frames={atlas.frames} pages={pages} />}
      <VariantTable metrics={page} shown={variant} />
      <table aria-label="Frames">
        <thead><tr><th>Frame</th><th>Size</th><th>At</th><th>Pivot</th></tr></thead>
        <tbody>
          {frames.map((frame) => (
            <tr key={frame.name} aria-current={frame.name === picked}>
              <th scope="row"><button class="link" onClick={() => setPicked(frame.name)}>{frame.name}</button> <small>{traitsOf(frame)}</small></th>
              <td>{sides(frame.rect.w, frame.rect.h)}</td>
              <td>{frame.rect.x}, {frame.rect.y}</td>
              <td>{frame.pivot.x}, {frame.pivot.y}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </>
  );
}
