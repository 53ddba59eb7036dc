import type { TextureSettings, Variant } from './manifest.js';

/** Who draws a texture: a 3D renderer, or a 2D one such as PixiJS. */
export type Usage = '3d' | '2d';

export interface GpuSupport {
  astc?: boolean;
  /** BC1, BC4, BC5 and BC7. */
  bc?: boolean;
  /** The renderer works out the blue of a normal map that has only red and green, as BC5 does. */
  twoChannelNormals?: boolean;
}

/** The variant to load. Every format has one for either usage, on any GPU. */
export function selectVariant(settings: Pick<TextureSettings, 'format' | 'bc' | 'redOnly' | 'astcBlock'>, usage: Usage, gpu: GpuSupport = {}): Variant {
  const { format, bc, redOnly, astcBlock = '4x4' } = settings;
  if (format === 'webp' || format === 'png' || format === 'copy') return format;
  if (format === 'ktx2-etc1s') return 'etc1s';
  // PixiJS only transcodes, and has no use for a GPU's own blocks.
  if (usage !== '3d') return 'uastc';
  // three.js loads no other size of block.
  if (format === 'ktx2-astc' && gpu.astc && ['4x4', '6x6'].includes(astcBlock)) return 'astc';
  // BC4 has no green, from which a material reads roughness and opacity.
  const hasChannels = bc === '4' ? redOnly : bc !== '5' || gpu.twoChannelNormals;
  return format === 'ktx2-bc' && gpu.bc && hasChannels ? 'bc' : 'uastc';
}

export const isForBrowsers = (variant: Variant): boolean => variant === 'webp' || variant === 'png';

/** `path` is that of an atlas with `~page0` after it. A texture's entry lists its files in the order of its variants. */
export const variantFile = (path: string, variant: Variant): string => `${path}~${variant}.${isForBrowsers(variant) || variant === 'dds' ? variant : 'ktx2'}`;
