import type { JSX } from 'preact';
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import type { AtlasFrame, SpriteAnimation } from '../runtime/src/index.js';
import type { Pixels } from './api.js';
import { Icon, Select } from './controls.js';
import { toImageData } from './pixels.js';

const SIDE = 160;

interface Props {
  animations: Record<string, SpriteAnimation>;
  /** By GUID. */
  frames: Record<string, AtlasFrame>;
  pages: (Pixels | undefined)[];
}

const sizeOf = ({ rect, trim, rotated }: AtlasFrame): [number, number] => (trim ? [trim.w, trim.h] : rotated ? [rect.h, rect.w] : [rect.w, rect.h]);

/** Plays a sheet's animations, with each frame's pivot on one spot. */
export function AnimationPlayer({ animations, frames, pages }: Props): JSX.Element {
  const canvas = useRef<HTMLCanvasElement>(null);
  const names = Object.keys(animations);
  const [chosen, setChosen] = useState('');
  const [playing, setPlaying] = useState(true);
  const [step, setStep] = useState(0);
  const name = names.includes(chosen) ? chosen : names[0] ?? '';
  const { frames: guids = [], durations = [] } = animations[name] ?? {};
  const index = step % Math.max(guids.length, 1);
  useEffect(() => {
    const timer = playing ? setTimeout(() => setStep(index + 1 === step ? step + guids.length : index + 1), durations[index]) : undefined;
    return () => clearTimeout(timer);
  }, [playing, step, name]);

  const sheets = useMemo(() => pages.map((pixels) => {
    const sheet = Object.assign(document.createElement('canvas'), { width: pixels?.width ?? 1, height: pixels?.height ?? 1 });
    if (pixels) sheet.getContext('2d')?.putImageData(toImageData(pixels, 'RGBA'), 0, 0);
    return sheet;
  }), [pages.length, ...pages]);
  useLayoutEffect(() => {
    const context = canvas.current?.getContext('2d');
    const frame = frames[guids[index] ?? ''];
    const sheet = frame && sheets[frame.page];
    context?.reset();
    if (!context || !frame || !sheet) return;
    const all = guids.flatMap((guid) => frames[guid] ?? []);
    const fit = SIDE / Math.max(...all.flatMap(sizeOf));
    const [{ rect, trim, rotated, pivot }, [width, height]] = [frame, sizeOf(frame)];
    const [scale, anchor] = [fit > 1 ? Math.floor(fit) : fit, all[0]?.pivot ?? pivot];
    context.imageSmoothingEnabled = fit < 1;
    context.setTransform(scale, 0, 0, scale, SIDE * anchor.x, SIDE * anchor.y);
    context.translate((trim?.x ?? 0) - pivot.x * width, (trim?.y ?? 0) - pivot.y * height);
    if (rotated) context.transform(0, -1, 1, 0, 0, rect.w);
    context.drawImage(sheet, rect.x, rect.y, rect.w, rect.h, 0, 0, rect.w, rect.h);
  });

  return (
    <div class="player">
      <canvas ref={canvas} class="checker" width={SIDE} height={SIDE} role="img" aria-label="Animation" />
      <div class="timeline">
        <Select label="Plays" value={name} onChange={setChosen} options={names.map((each) => [each, each])} />
        <button class="bare" aria-label={playing ? 'Pause' : 'Play'} onClick={() => setPlaying(!playing)}><Icon name={playing ? 'pause' : 'play'} /></button>
        <span>{index + 1} of {guids.length} · {Math.round(durations[index] ?? 0)} ms</span>
      </div>
    </div>
  );
}
