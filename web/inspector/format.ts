import type { TextureFigures, Variant } from '../runtime/src/index.js';

const WHOLE = new Intl.NumberFormat('en');

export const count = (number: number): string => WHOLE.format(number);
export const plural = (number: number, noun: string): string => `${count(number)} ${noun}${number === 1 ? '' : 's'}`;
export const sides = (width: number, height: number): string => `${width} × ${height}`;
/** Of the encoder alone, which an image that was scaled has not come through whole. */
export const decibels = (psnr: number, isScaled = false): string => (psnr < 99 ? `${psnr.toFixed(1)} dB` : isScaled ? 'scaled, then lossless' : 'exact');
export const variantName = (variant: Variant): string => (variant === 'webp' ? 'WebP' : variant.toUpperCase());
export const sum = (numbers: number[]): number => numbers.reduce((total, each) => total + each, 0);
export const fileName = (path: string): string => path.slice(path.lastIndexOf('/') + 1);
export const sentence = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

export function bytes(size: number): string {
  if (size < 1000) return `${size} B`;
  const [unit, scale] = size < 999_500 ? ['kB', 1e3] : size < 999_500_000 ? ['MB', 1e6] : ['GB', 1e9];
  return `${(size / scale).toFixed(size / scale < 99.95 ? 1 : 0)} ${unit}`;
}

export function metres(length: number): string {
  const [unit, scale] = length > 0 && length < 0.01 ? ['mm', 1e3] : length > 0 && length < 1 ? ['cm', 100] : ['m', 1];
  return `${count(Number((length * scale).toPrecision(3)))} ${unit}`;
}

/** "uastcRdoLambda" becomes "UASTC RDO lambda". */
export function label(key: string): string {
  const words = key.replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`).replace('webp', 'WebP').replace('colorspace', 'colour space');
  return sentence(words.replace(/\b(uastc|astc|bc|gpu|etc1s|rdo|icc|psnr|lod|msft|uv|[sty])\b/g, (word) => word.toUpperCase()));
}

/** The server names a setting by its key, and the form by its label. */
export const withLabels = (refusal: string): string => refusal.replace(/^\S+\.json: /, '').replace(/^"(?:\w+\.)?([a-z]\w*)"/, (_, key: string) => `“${label(key)}”`);

/** Why `auto` picked a format. */
export const REASONS: Record<NonNullable<TextureFigures['why']>, string> = {
  art: 'It is pixel art or a palette, on which any loss would show.',
  small: 'It is so small that compression would save nothing.',
  data: 'It holds data, whose channels lossy WebP would mix.',
  size: 'Its size suits no lossy format.',
  smaller: 'Lossless is also the smaller download.',
  loss: 'Compression would have shown, and lossless costs little.',
  source: 'Its own file is smaller than a new encoding.',
  gpu: 'It stays compressed on the GPU, with no loss that shows.',
  browser: 'A page or a spritesheet loader shows it.',
  alpha: 'It may be a sprite, and 2D renderers cannot blend compressed blocks.',
  picture: 'Its sides are no powers of two, so it counts as a picture.',
};
