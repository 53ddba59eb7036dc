import type { Assets } from './assets.js';
import { AssetError } from './error.js';
import type { AtlasFrame, Entry, Rect, SpriteShape, TextureSettings } from './manifest.js';
import { selectVariant, variantFile } from './variants.js';

/** Where a sprite's pixels are, and how large it is drawn. */
export interface Placement extends Pick<SpriteShape, 'pivot' | 'border'> {
  label: string;
  /** Names the image, whatever its version. */
  image: string;
  url: string;
  settings?: TextureSettings;
  /** Unknown for an image that was only copied. */
  hasAlpha?: boolean;
  /** As shares of the image's sides, so that `maxSize` changes no sprite's size. */
  region: Rect;
  rotated?: boolean;
  /** The whole sprite, in source pixels. Unknown for an image that was only copied. */
  size?: { w: number; h: number };
  /** The part of that which trimming left. */
  kept?: Rect;
}

function regionOf({ x, y, w, h }: Rect, width: number, height: number, settings?: TextureSettings, rows = height): Rect {
  return { x: x / width, y: (settings?.flipY ? rows - y - h : y) / height, w: w / width, h: h / height };
}

function shapeOf({ rect, pivot, border, rotated, trim }: Omit<AtlasFrame, 'page'>): Pick<Placement, 'size' | 'kept' | 'pivot' | 'border' | 'rotated'> {
  const [w, h] = rotated ? [rect.h, rect.w] : [rect.w, rect.h];
  return { size: trim ? { w: trim.w, h: trim.h } : { w, h }, kept: trim && { x: trim.x, y: trim.y, w, h }, pivot, border, rotated };
}

/** An atlas knows an unsliced image by this, even a 3d one, whose sprite the manifest does not list. */
export function implicitSpriteGuid(image: string): string {
  const fnv1a = (text: string): number => [...text].reduce((hash, letter) => Math.imul(hash ^ letter.charCodeAt(0), 16777619), 2166136261) >>> 0;
  const digits = [0, 1, 2, 3].map((part) => fnv1a(`${part}:sprite:${image}`).toString(16).padStart(8, '0')).join('');
  return digits.replace(/(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
}

export function placeFrame(assets: Assets, { guid, path, atlas }: Entry, frame: AtlasFrame): Placement {
  const page = atlas?.pages[frame.page];
  if (!atlas || !page) throw new AssetError('asset.missing', path, `has no page ${frame.page}`);
  return {
    label: frame.name,
    image: `${guid} ${frame.page}`,
    url: assets.fileUrl(variantFile(`${path}~page${frame.page}`, selectVariant(atlas.texture, '2d'))),
    settings: atlas.texture,
    hasAlpha: page.hasAlpha,
    region: regionOf(frame.rect, page.w, page.h, atlas.texture),
    ...shapeOf(frame),
  };
}

/** Finds sprites in the manifest as it is now. Make a new one when that changes. */
export class SpriteIndex {
  readonly #assets: Assets;
  readonly #frames = new Map<string, [Entry, AtlasFrame]>();
  readonly #byName = new Map<string, Entry>();

  constructor(assets: Assets) {
    this.#assets = assets;
    const atlases = [...assets.entries()].filter(({ atlas }) => atlas).sort((a, b) => (a.path < b.path ? 1 : -1));
    for (const entry of atlases) {
      for (const [guid, frame] of Object.entries(entry.atlas?.frames ?? {})) this.#frames.set(guid.toLowerCase(), [entry, frame]);
    }
    for (const entry of assets.entries()) {
      if (entry.sprite) this.#byName.set(`${entry.sprite.texture}#${entry.sprite.name}`, entry);
    }
  }

  /** The GUID of a sprite or an image, for any reference that `loadSprite` takes. */
  guidOf(reference: string): string {
    if (this.#frames.has(reference.toLowerCase())) return reference;
    const entry = this.#assets.find(reference);
    if (entry) return this.#assets.resolve(entry.guid, entry.sprite ? 'sprite' : 'texture').guid;
    const cut = reference.lastIndexOf('#');
    const slice = cut > 0 && this.#byName.get(`${this.#assets.find(reference.slice(0, cut))?.guid}${reference.slice(cut)}`);
    return (slice || this.#assets.resolve(reference)).guid;
  }

  /** A sprite that an atlas holds comes from there; of several, from the first by path. */
  place(guid: string): Placement | undefined {
    const named = this.#assets.find(guid);
    const packed = this.#frames.get(named?.type === 'texture' ? implicitSpriteGuid(named.guid) : guid.toLowerCase());
    if (packed) return placeFrame(this.#assets, ...packed);
    const entry = (named && this.#assets.find(`${named.path}#default`)) ?? named;
    const image = entry?.sprite ? this.#assets.find(entry.sprite.texture) : entry;
    if (!entry || image?.type !== 'texture' || image.packedIn) return undefined;

    const { texture, textureCache: figures } = image;
    // An image without a type repeats, as on a model. On a sprite, that would draw each edge along the opposite one.
    const settings: TextureSettings | undefined = texture && image.textureType === '3d' ? { ...texture, wrapS: 'clamp', wrapT: 'clamp' } : texture;
    const common = { label: entry.name, image: image.guid, url: this.#assets.textureUrl(image.guid, '2d'), settings, hasAlpha: figures?.hasAlpha };
    if (entry.sprite) {
      const { rect, sheetW, sheetH } = entry.sprite;
      const rows = figures ? (sheetH * figures.contentHeight) / figures.height : sheetH;
      return { ...common, region: regionOf(rect, sheetW, sheetH, settings, rows), ...shapeOf(entry.sprite) };
    }
    return {
      ...common,
      region: { x: 0, y: 0, w: figures ? figures.contentWidth / figures.width : 1, h: figures ? figures.contentHeight / figures.height : 1 },
      size: figures && { w: figures.srcWidth, h: figures.srcHeight },
      pivot: { x: 0.5, y: 0.5 },
    };
  }
}
