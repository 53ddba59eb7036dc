import type { JSX } from 'preact';
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Entry, ModelFigures } from '../runtime/src/index.js';
import { Choice, Facts, Icon, Select, Toggle } from './controls.js';
import { bytes, count, metres } from './format.js';
import { useLoaded, useSize } from './hooks.js';
import { type Look, ModelStage, type Reading } from './model-stage.js';

// Browsers allow few WebGL contexts, so every model shares one.
let stage: ModelStage | undefined;

function LevelTable({ metrics, shown }: { metrics: ModelFigures; shown?: number }): JSX.Element {
  return (
    <table aria-label="Levels">
      <thead><tr><th>Level</th><th>Triangles</th><th>Share</th><th>Download</th><th>From</th><th>Error</th></tr></thead>
      <tbody>
        {metrics.lodPaths.map((_, level) => (
          <tr aria-current={level === shown}>
            <th scope="row">LOD {level}</th>
            <td>{count(metrics.triCounts[level] ?? 0)}</td>
            <td title={level ? `Stopped by: ${metrics.lodStops[level]}` : undefined}>{Math.round(100 * (metrics.lodRatios[level] ?? 1))}%</td>
            <td>{bytes(metrics.lodBytes[level] ?? 0)}</td>
            <td>{metres(metrics.lodDistances[level] ?? 0)}</td>
            <td>{metres(metrics.lodErrors[level] ?? 0)}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

export function ModelView({ entry, metrics }: { entry: Entry; metrics: ModelFigures }): JSX.Element {
  const holder = useRef<HTMLDivElement>(null);
  const { width, height } = useSize(holder);
  const [look, setLook] = useState<Look>({ level: 0, wireframe: false, skeleton: metrics.triCounts[0] === 0, clip: '', playing: true });
  const [reading, setReading] = useState<Reading>();
  const [compares, setCompares] = useState(false);
  const [attempt, setAttempt] = useState(0);
  const change = (changes: Partial<Look>): void => setLook({ ...look, ...changes });

  const { error, loading } = useLoaded(async (signal) => {
    stage ??= new ModelStage();
    stage.onFrame = setReading;
    holder.current?.prepend(stage.canvas);
    stage.resize(holder.current?.clientWidth ?? 0, holder.current?.clientHeight ?? 0);
    stage.setLook(look);
    await stage.show(entry.guid, signal);
  }, [entry.guid, attempt]);
  // Once it is loaded it follows saves by itself, but a load that failed must be tried again.
  useEffect(() => void (error && setAttempt(attempt + 1)), [entry]);
  const source = useLoaded(async (signal) => compares && stage?.compare(entry.path, signal), [compares, entry.hash]);
  useLayoutEffect(() => stage?.resize(width, height), [width, height]);
  useEffect(() => stage?.setLook(look), [look]);

  const clips = entry.rig?.clips ?? [];
  return (
    <>
      <div class="toolbar">
        {metrics.lodPaths.length > 1 && (
          <Choice<Look['level']> label="Level of detail" value={look.level} onChange={(level) => change({ level })}
            options={[...metrics.lodPaths.map((_, level) => [level, `LOD ${level}`] as const), ['auto', 'Auto']]} />
        )}
        <Toggle label="Wireframe" on={look.wireframe} onChange={(wireframe) => change({ wireframe })} />
        <Toggle label="Skeleton" on={look.skeleton} disabled={!reading?.bones} onChange={(skeleton) => change({ skeleton })} />
        <Toggle label="Beside source" on={compares} onChange={setCompares} />
        <button onClick={() => stage?.resetCamera()}>Reset camera</button>
      </div>
      <div class="stage" aria-busy={loading || source.loading}>
        <div ref={holder} class="viewport" />
        {(error ?? source.error) && <p class="empty">{error ?? source.error}</p>}
        {compares && <div class="halves"><p>Source</p><p>Shipped</p></div>}
        {reading && <p class="overlay">LOD {reading.level} · {count(metrics.triCounts[reading.level] ?? 0)} triangles · {metres(reading.distance)} away</p>}
      </div>
      {clips.length > 0 && (
        <div class="timeline">
          <Select label="Clip" value={look.clip} onChange={(clip) => change({ clip })} options={[['', 'Rest pose'], ...clips.map((clip) => [clip, clip] as const)]} />
          <button class="bare" disabled={!look.clip} aria-label={look.playing ? 'Pause' : 'Play'} onClick={() => change({ playing: !look.playing })}>
            <Icon name={look.playing && look.clip ? 'pause' : 'play'} />
          </button>
          <input type="range" aria-label="Time" disabled={!look.clip} max={reading?.duration || 1} step={0.01} value={reading?.time ?? 0}
            onInput={(event) => {
              change({ playing: false });
              stage?.seek(event.currentTarget.valueAsNumber);
            }} />
          <span>{(reading?.time ?? 0).toFixed(2)} s</span>
        </div>
      )}
      <LevelTable metrics={metrics} shown={reading?.level} />
      <Facts items={[['Size', reading?.size.map(metres).join(' × ') ?? '–'], ['Bones', reading?.bones ?? '–'], ['Clips', clips.length]]} />
    </>
  );
}
