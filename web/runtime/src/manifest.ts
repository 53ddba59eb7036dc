// The parts of assets.manifest.json that a game reads.

export type Variant = 'uastc' | 'etc1s' | 'astc' | 'bc' | 'dds' | 'webp' | 'png' | 'copy';
export type Wrap = 'repeat' | 'clamp' | 'mirror';

export interface TextureSettings {
  /** What ships: never `auto`. */
  format: 'ktx2-uastc' | 'ktx2-etc1s' | 'ktx2-astc' | 'ktx2-bc' | 'dds' | 'webp' | 'png' | 'copy';
  mipmaps: boolean;
  wrapS: Wrap;
  wrapT: Wrap;
  colorspace: 'srgb' | 'linear';
  filter: 'lanczos' | 'nearest';
  flipY: boolean;
  premultiplyAlpha?: boolean;
  /** Only red is sampled, as of a lone occlusion map. */
  redOnly?: boolean;
  bc?: 'auto' | '1' | '4' | '5' | '7';
  astcBlock?: `${number}x${number}`;
}

export interface VariantFigures {
  hasAlpha?: boolean;
  variants: Variant[];
  variantBytes: Partial<Record<Variant, number>>;
  variantGpuBytes: Partial<Record<Variant, number>>;
  variantPsnr: Partial<Record<Variant, number>>;
}

export interface TextureFigures extends VariantFigures {
  width: number;
  height: number;
  srcWidth: number;
  srcHeight: number;
  /** The size without padding. */
  contentWidth: number;
  contentHeight: number;
  mipLevels: number;
  /** What made `auto` pick the format. */
  why?: 'art' | 'small' | 'data' | 'size' | 'smaller' | 'loss' | 'source' | 'gpu' | 'browser' | 'alpha' | 'picture';
}

/** Each list has an item for each level. */
export interface ModelFigures {
  /** The model itself, and then each simpler level that is worth a download. A small model has only the first. */
  lodPaths: string[];
  /** From the model's origin, in metres, as `THREE.LOD` measures. */
  lodDistances: number[];
  lodBytes: number[];
  lodRatios: number[];
  /** In metres. */
  lodErrors: number[];
  lodStops: string[];
  triCounts: number[];
}

/** In pixels from the top left. */
export interface Rect {
  x: number;
  y: number;
  w: number;
  h: number;
}

export interface SpriteShape {
  name: string;
  rect: Rect;
  /** From 0 to 1 within the sprite. */
  pivot: { x: number; y: number };
  /** Nine-slice insets. */
  border?: { l: number; r: number; t: number; b: number; scale?: number };
}

export interface Slice extends SpriteShape {
  /** The image's GUID. */
  texture: string;
  /** The size that `rect` is measured on. */
  sheetW: number;
  sheetH: number;
  /** As in an atlas, on a sheet that another packer has made. */
  rotated?: boolean;
  trim?: Rect;
}

export interface AtlasFrame extends SpriteShape {
  page: number;
  /** It lies a quarter turn clockwise. */
  rotated?: boolean;
  /** Where the part that was kept starts, and the size of the whole sprite. */
  trim?: Rect;
}

export interface Atlas {
  pages: (VariantFigures & { w: number; h: number })[];
  texture: TextureSettings;
  /** By the sprite's GUID. */
  frames: Record<string, AtlasFrame>;
}

export interface SpriteAnimation {
  /** The sprites' GUIDs. */
  frames: string[];
  /** In milliseconds. */
  durations: number[];
  /** Without it, it loops. */
  repeats?: number;
}

/** A sound that ships as it is has only what its headers tell. */
export interface SoundFigures {
  format: 'opus' | 'vorbis' | 'mp3' | 'copy';
  bytes: number;
  sampleRate?: number;
  channels?: number;
  samples?: number;
  /** In seconds. */
  duration?: number;
  /** In dBFS. */
  peak?: number;
  /** In LUFS. */
  loudness?: number;
  /** In seconds, and in samples at `sampleRate`. */
  loop?: { start: number; end: number; startSample: number; endSample: number };
}

export interface FontFigures {
  format: 'woff2' | 'copy';
  bytes: number;
  family?: string;
  style?: string;
  glyphs?: number;
  characters?: number;
  atlas?: { kind: 'bitmap' | 'sdf'; file: string; pages: string[]; size: number; width: number; height: number; characters: number; kernings: number };
}

type Triple = [number, number, number];

export interface SkyFigures {
  size: number;
  iblSize: number;
  /** Of each mip of the lighting. */
  roughness: number[];
  /** `sky` is the lighting's file too if its first mip is as large. */
  variants: Partial<Record<'uastc' | 'bc6h', { sky: string; ibl: string; bytes: number; gpuBytes: number }>>;
  sun: { direction: Triple; irradiance: Triple; share: number };
  harmonics: Triple[];
}

export interface Entry {
  guid: string;
  path: string;
  name: string;
  type: string;
  files?: string[];
  hash?: string;
  uses?: string[];
  /** Of a model: from each copy of an image that its levels point at, to the file in `uses` that it stands for. */
  copies?: Record<string, string>;
  generated?: Partial<Record<'meshes' | 'materials' | 'textures', string[]>>;
  textureType?: '3d' | '2d' | 'ui';
  texture?: TextureSettings;
  textureCache?: TextureFigures;
  modelCache?: ModelFigures;
  /** Of a model that is a level of a game. Its `detailPaths` hold the simpler versions of its meshes. */
  level?: { drawCalls: number; colliders: number; detailPaths: string[] };
  /** `clips` are those in the model's own file, and `clipFiles` hold those that ship apart. */
  rig?: { clips?: string[]; clipFiles?: { path: string; clips: string[] }[] };
  /** Of a model XML: for each of its levels, the GUIDs of the base and of its submodels. */
  assembly?: { levels: { minSize: number; models: string[] }[]; behaviours: string };
  atlas?: Atlas;
  sprite?: Slice;
  /** Of an atlas or a sliced image, by name. */
  animations?: Record<string, SpriteAnimation>;
  /** Of an image that is sliced by its settings: the file for PixiJS's and Phaser's own loaders. */
  spritesheet?: string;
  /** Of an image that ships only inside these. */
  packedIn?: string[];
  /** Of a texture array: the names of its images. */
  layers?: string[];
  audio?: SoundFigures;
  font?: FontFigures;
  environment?: SkyFigures;
  /** What a project's own importer has returned. */
  data?: unknown;
}

export interface Manifest {
  version: number;
  assets: Entry[];
  folders: string[];
}
