import type { JSX } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import type { Entry, TextureFigures, Variant, VariantFigures } from '../runtime/src/index.js';
import { isForBrowsers } from '../runtime/src/variants.js';
import { fetchPixels } from './api.js';
import { Choice, Facts, Select } from './controls.js';
import { REASONS, bytes, decibels, sides, variantName } from './format.js';
import { useLoaded } from './hooks.js';
import { Picture, PictureStage, ZoomSelect } from './picture.js';
import { CHANNELS, type Channels, psnrOf } from './pixels.js';

export function VariantTable({ metrics, shown, isScaled }: { metrics: VariantFigures; shown: Variant; isScaled?: boolean }): JSX.Element {
  return (
    <table aria-label="Variants">
      <thead><tr><th>Variant</th><th>Download</th><th>On the GPU</th><th>PSNR</th></tr></thead>
      <tbody>
        {metrics.variants.map((variant) => (
          <tr aria-current={variant === shown}>
            <th scope="row">{variantName(variant)}</th>
            <td>{bytes(metrics.variantBytes[variant] ?? 0)}</td>
            <td>{bytes(metrics.variantGpuBytes[variant] ?? 0)}</td>
            <td>{decibels(metrics.variantPsnr[variant] ?? 0, isScaled)}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

export function TextureView({ entry, metrics }: { entry: Entry; metrics: TextureFigures }): JSX.Element {
  const [chosenVariant, setVariant] = useState<Variant>();
  const [chosenMip, setMip] = useState(0);
  const [channels, setChannels] = useState<Channels>('RGBA');
  const [zoom, setZoom] = useState(0);
  const [split, setSplit] = useState(50);
  const variant = metrics.variants.find((each) => each === chosenVariant) ?? metrics.variants[0] ?? 'png';
  const levels = isForBrowsers(variant) ? 1 : metrics.mipLevels;
  const mip = Math.min(chosenMip, levels - 1);

  const { value: [source, result] = [], error, loading } = useLoaded((signal) => Promise.all([
    fetchPixels(entry.path, undefined, mip, signal),
    fetchPixels(entry.path, entry.files?.[metrics.variants.indexOf(variant)], mip, signal),
  ]), [entry.hash, variant, mip]);
  const measured = useMemo(() => source && result && psnrOf(source, result, channels), [source, result, channels]);
  const psnr = measured ?? (mip === 0 && channels === 'RGBA' ? metrics.variantPsnr[variant] : undefined);
  const isScaled = metrics.contentWidth !== metrics.srcWidth || metrics.contentHeight !== metrics.srcHeight;
  const mipSides = (level: number): string => sides(Math.max(metrics.width >> level, 1), Math.max(metrics.height >> level, 1));

  const drag = (event: JSX.TargetedPointerEvent<HTMLDivElement>): void => {
    if (event.buttons !== 1) return;
    event.currentTarget.setPointerCapture(event.pointerId);
    const { left, width } = event.currentTarget.getBoundingClientRect();
    setSplit(Math.min(Math.max((100 * (event.clientX - left)) / width, 0), 100));
  };

  return (
    <>
      <div class="toolbar">
        <Choice label="Channels" value={channels} onChange={setChannels} options={CHANNELS.map((each) => [each, each])} />
        {levels > 1 && <Select label="Mip" value={mip} onChange={setMip} options={Array.from({ length: levels }, (_, level) => [level, `${level}: ${mipSides(level)}`])} />}
        {metrics.variants.length > 1 && <Choice label="Variant" value={variant} onChange={setVariant} options={metrics.variants.map((each) => [each, variantName(each)])} />}
        <ZoomSelect zoom={zoom} onChange={setZoom} />
      </div>
      <PictureStage width={metrics.width} height={metrics.height} texels={result?.width ?? metrics.width} zoom={zoom} loading={loading} error={error}>
        {result && <Picture pixels={result} channels={channels} label="Result" />}
        {source && (
          <>
            <div style={{ clipPath: `inset(0 ${100 - split}% 0 0)` }}><Picture pixels={source} channels={channels} label="Source" /></div>
            <div class="wipe" onPointerDown={drag} onPointerMove={drag}><i style={{ left: `${split}%` }} /></div>
          </>
        )}
      </PictureStage>
      {source && (
        <label class="timeline">
          <span>Source</span>
          <input type="range" aria-label="Split between source and result" value={split} onInput={(event) => setSplit(event.currentTarget.valueAsNumber)} />
          <span>Result</span>
        </label>
      )}
      <Facts items={[
        ['Size', sides(metrics.width, metrics.height)],
        ['Source', sides(metrics.srcWidth, metrics.srcHeight)],
        ['Mips', metrics.mipLevels],
        ['Colour space', entry.texture?.colorspace === 'srgb' ? 'sRGB' : 'Linear'],
        ['PSNR here', psnr === undefined ? '–' : decibels(psnr, isScaled)],
      ]} />
      <VariantTable metrics={metrics} shown={variant} isScaled={isScaled} />
      {metrics.why && <p class="muted why">Auto picked this format. {REASONS[metrics.why]}</p>}
      {entry.layers && <p class="muted why">This is the first of its layers: {entry.layers.join(', ')}.</p>}
    </>
  );
}
