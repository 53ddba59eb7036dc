const WHOLE = new Intl.NumberFormat('en');

export const count = (number: number): string => WHOLE.format(number);
export const plural = (number: number, noun: string): string => `${count(number)} ${noun}${number === 1 ? '' : 's'}`;
export const sides = (width: number, height: number): string => `${width} × ${height}`;
export const decibels = (psnr: number): string => (psnr >= 99 ? 'exact' : `${psnr.toFixed(1)} dB`);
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
