// An image as it was drawn, on which its grid, pivots and nine-slice borders are set.
import type { JSX } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import type { AtlasFrame, Entry, SpriteShape } from '../runtime/src/index.js';
import { AnimationPlayer } from './animation-player.js';
import { applySettings, fetchDrawnPixels, fetchSettings, fetchSidecar } from './api.js';
import { Choice, Facts } from './controls.js';
import { count, fileName, sides, withLabels } from './format.js';
import { useLoaded } from './hooks.js';
import { Picture, PictureStage, ZoomSelect } from './picture.js';
import { type Point, gridLines, nearestSide, shapeAt, withBorderAt, withPivotAt } from './sprite-geometry.js';
import { assets, notify, notifyOfEdit, useStore } from './store.js';

type Tool = 'Grid' | 'Pivot' | 'Borders';
type Shape = SpriteShape & { guid?: string };

interface Slicing {
  cell?: number[];
  count?: number[];
  gaps?: boolean;
  margin?: number;
  spacing?: number;
}

const HINTS = { Grid: 'Drag the far corner of the first cell.', Pivot: 'Click where a sprite turns and stands.', Borders: 'Drag from an edge of a sprite to where it starts to stretch.' };

function Marks({ shape: { rect, pivot, border }, unit }: { shape: Shape; unit: number }): JSX.Element {
  const { x, y, w, h } = rect;
  return (
    <g class="marks">
      {border && <path d={`M${x + border.l} ${y}v${h}M${x + w - border.r} ${y}v${h}M${x} ${y + border.t}h${w}M${x} ${y + h - border.b}h${w}`} />}
      <circle cx={x + pivot.x * w} cy={y + pivot.y * h} r={unit} />
    </g>
  );
}

export function SpriteView({ entry }: { entry: Entry }): JSX.Element {
  const { rows, edits } = useStore();
  const [tool, setTool] = useState<Tool>('Grid');
  const [zoom, setZoom] = useState(0);
  const [picked, setPicked] = useState('');
  const [dragged, setDragged] = useState<{ shape?: Shape; side?: ReturnType<typeof nearestSide>; cell?: number[] }>();
  const { value: pixels, error, loading } = useLoaded((signal) => fetchDrawnPixels(entry.path, signal), [entry.hash]);
  const { value: [sections, sidecar] = [] } = useLoaded((signal) => Promise.all([fetchSettings(entry.path, '', signal), fetchSidecar(entry.path, signal)]), [entry, edits]);
  const slicing: Slicing = Object.fromEntries(sections?.find(({ block }) => block === 'slice')?.fields.map(({ name, own, schema }) => [name, own ?? schema.default]) ?? []);
  const slices = useMemo(() => [...assets.entries()].flatMap(({ path, guid, sprite }) => (sprite?.texture === entry.guid && !path.endsWith('#default') ? { ...sprite, guid } : [])), [entry, rows]);
  const [width, height] = [slices[0]?.sheetW ?? pixels?.width ?? 1, slices[0]?.sheetH ?? pixels?.height ?? 1];
  const whole: Shape = { name: fileName(entry.path), rect: { x: 0, y: 0, w: width, h: height }, pivot: { x: 0.5, y: 0.5, ...sidecar?.pivot }, border: sidecar?.border && { l: 0, r: 0, t: 0, b: 0, ...sidecar.border } };
  const shapes: Shape[] = slices.length ? slices : [whole];
  const shown = dragged?.shape ?? shapes.find(({ name }) => name === picked) ?? shapes[0] ?? whole;
  const isCut = !sidecar?.sprites?.length && Boolean(slicing.cell?.length || slicing.count?.length || slicing.gaps || /\.ase(prite)?$/i.test(entry.path));
  // Another packer's file says where those lie, and ships beside the image as it is.
  const isExported = slices.length > 0 && !entry.textureCache && !entry.packedIn;

  const save = (patch: object): void => void applySettings(entry.path, patch)
    .then((outcome) => notifyOfEdit(outcome, `Applied to ${fileName(entry.path)}.`), (failure: Error) => notify(withLabels(failure.message), true))
    .finally(() => setDragged(undefined));
  const saveSlicing = (slice: Slicing): void => {
    if (sidecar?.sprites?.length && !confirm(`Replace its ${count(sidecar.sprites.length)} listed slices?`)) return setDragged(undefined);
    save({ slice, sprites: null });
  };
  const saveShape = (changed: Shape): void => save(isCut || !slices.length ? { pivot: changed.pivot, border: changed.border } : {
    spriteMode: 'multiple',
    sprites: shapes.map((each) => (each.guid === changed.guid ? changed : each)).map(({ name, guid, rect, pivot, border }) => ({ ...sidecar?.sprites?.find((old) => old.name === name), name, guid, rect, pivot, border })),
  });
  const drag = (event: JSX.TargetedPointerEvent<SVGSVGElement>): void => {
    const isStart = event.type === 'pointerdown';
    if (event.buttons !== 1 || !(isStart || dragged)) return;
    event.currentTarget.setPointerCapture(event.pointerId);
    const box = event.currentTarget.getBoundingClientRect();
    const point: Point = { x: ((event.clientX - box.left) * width) / box.width, y: ((event.clientY - box.top) * height) / box.height };
    const shape = isStart ? shapeAt(shapes, point) : dragged?.shape;
    if (shape) setPicked(shape.name);
    if (isExported) return;
    if (tool === 'Grid') return setDragged({ cell: [point.x, point.y].map((at) => Math.max(1, Math.round(at) - (slicing.margin ?? 0))) });
    const side = shape && (isStart ? nearestSide(shape, point) : dragged?.side);
    if (shape && side) setDragged({ side, shape: tool === 'Pivot' ? withPivotAt(shape, point) : withBorderAt(shape, side, point) });
  };
  const drop = (): void => (dragged?.cell ? saveSlicing({ cell: dragged.cell, count: [], gaps: false }) : dragged?.shape && saveShape(dragged.shape));

  const cell = dragged?.cell ?? slicing.cell ?? [];
  const numberField = (name: string, value: number | undefined, sliceOf: (value: number) => Slicing): JSX.Element => (
    <label class="select">
      <span>{name}</span>
      <input type="text" inputMode="numeric" size={3} value={value ?? ''} onChange={({ currentTarget }) => saveSlicing(sliceOf(Number(currentTarget.value)))} />
    </label>
  );
  const frames = Object.fromEntries(slices.map((slice): [string, AtlasFrame] => [slice.guid, { ...slice, page: 0 }]));
  return (
    <>
      <div class="toolbar">
        {!isExported && <Choice<Tool> label="Tool" value={tool} onChange={setTool} options={(['Grid', 'Pivot', 'Borders'] as const).map((each) => [each, each])} />}
        <span class="muted">{isExported ? 'Its sheet’s own file sets these slices.' : HINTS[tool]}{isCut && tool !== 'Grid' && ' All slices follow.'}</span>
        <ZoomSelect zoom={zoom} onChange={setZoom} />
      </div>
      {tool === 'Grid' && !isExported && (
        <div class="toolbar">
          {numberField('Cell width', cell[0], (value) => ({ cell: [value, cell.at(-1) ?? value], count: [] }))}
          {numberField('Cell height', cell.at(-1), (value) => ({ cell: [cell[0] ?? value, value], count: [] }))}
          {numberField('Gap', slicing.spacing, (spacing) => ({ spacing }))}
          <button onClick={() => saveSlicing({ cell: [], count: [], gaps: true })}>Find by gaps</button>
          <button disabled={!isCut} onClick={() => saveSlicing({ cell: [], count: [], gaps: false })}>Do not slice</button>
        </div>
      )}
      <PictureStage width={width} height={height} texels={pixels?.width ?? width} zoom={zoom} loading={loading} error={error}>
        {pixels && <Picture pixels={pixels} label="Sheet" />}
        <svg class="frames outlined editable" viewBox={`0 0 ${width} ${height}`} aria-hidden="true" onPointerDown={drag} onPointerMove={drag} onPointerUp={drop}>
          {dragged?.cell ? <path d={gridLines(dragged.cell, slicing, width, height)} /> : slices.map(({ name, rect: { x, y, w, h } }) => (
            <rect key={name} class={name === shown.name ? 'picked' : ''} x={x} y={y} width={w} height={h}><title>{name}</title></rect>
          ))}
          {tool !== 'Grid' && <Marks shape={shown} unit={Math.max(width, height) / (zoom ? 40 * zoom : 110)} />}
        </svg>
      </PictureStage>
      <Facts items={[
        ['Slices', count(slices.length)],
        ['Sprite', shown.name],
        ['Size', sides(shown.rect.w, shown.rect.h)],
        ['Pivot', `${shown.pivot.x}, ${shown.pivot.y}`],
        ['Borders', shown.border ? [shown.border.l, shown.border.t, shown.border.r, shown.border.b].join(', ') : 'none'],
      ]} />
      {entry.animations && <AnimationPlayer animations={entry.animations} frames={frames} pages={[pixels]} />}
    </>
  );
}
