// Textures and sources of PixiJS that outlast the images which they show.
import {
  NineSliceSprite, Rectangle, Sprite, Texture, TextureSource, type TextureSourceOptions, getSupportedTextureFormats, groupD8, loadKTX2onWorker,
} from 'pixi.js';
import { checkedFetch } from './error.js';
import type { Ktx2Decoder } from './pixi-ktx2.js';
import type { Placement } from './sprites.js';

const ADDRESS_MODES = { repeat: 'repeat', clamp: 'clamp-to-edge', mirror: 'mirror-repeat' } as const;

export type ImageRequest = Pick<Placement, 'url' | 'settings' | 'hasAlpha'>;

/** One version of an image, ready to upload. */
export interface Picture extends Pick<ImageRequest, 'settings'> {
  width: number;
  height: number;
  upload: Pick<TextureSourceOptions, 'resource' | 'format' | 'alphaMode' | 'mipLevelCount' | 'autoGenerateMipmaps'> & { uploadMethodId: string };
}

export async function loadPicture({ url, settings, hasAlpha }: ImageRequest, decoder: Ktx2Decoder): Promise<Picture> {
  const isKtx2 = /\.ktx2$/i.test(new URL(url).pathname);
  const isPremultiplied = hasAlpha === false || settings?.premultiplyAlpha;
  const bitmap = !isKtx2 ? await createImageBitmap(await (await checkedFetch(url)).blob()) : isPremultiplied ? undefined : await decoder.decode(url);
  if (bitmap) {
    const upload = { resource: bitmap, format: 'bgra8unorm', alphaMode: 'premultiply-alpha-on-upload', mipLevelCount: 1, autoGenerateMipmaps: settings?.mipmaps ?? false } as const;
    return { width: bitmap.width, height: bitmap.height, settings, upload: { ...upload, uploadMethodId: 'image' } };
  }
  const { width = 1, height = 1, format, resource } = await loadKTX2onWorker(url, await getSupportedTextureFormats());
  // PixiJS takes all KTX2 for straight alpha, and would then apply a sprite's own alpha twice.
  const alphaMode = isPremultiplied ? 'premultiplied-alpha' : 'no-premultiply-alpha';
  return { width, height, settings, upload: { resource, format, alphaMode, mipLevelCount: (resource as unknown[]).length, autoGenerateMipmaps: false, uploadMethodId: 'compressed' } };
}

/** A Graphics keeps the source that it was first drawn with, so a new version must come into that very source. */
export class LiveSource extends TextureSource {
  #picture?: Picture;

  adopt(picture: Picture): this {
    if (picture === this.#picture) return this;
    const { width, height, settings, upload } = (this.#picture = picture);
    this.unload();
    Object.assign(this, upload).resize(width, height, 1);
    if (!settings) return this;
    this.style.addressModeU = ADDRESS_MODES[settings.wrapS];
    this.style.addressModeV = ADDRESS_MODES[settings.wrapT];
    this.style.scaleMode = settings.filter === 'nearest' ? 'nearest' : 'linear';
    this.style.update();
    return this;
  }
}

const BORDERS = { left: 'leftWidth', top: 'topHeight', right: 'rightWidth', bottom: 'bottomHeight' } as const;

/** A sprite copies its anchor and borders from its texture once. It also listens to it, which is how this finds it again. */
export class LiveTexture extends Texture {
  readonly #listeners = new Set<unknown>();

  constructor() {
    super({ source: Texture.EMPTY.source, frame: new Rectangle(0, 0, 1, 1), dynamic: true });
  }

  override on<Name extends 'update' | 'destroy'>(...[name, listener, context]: Parameters<typeof Texture.prototype.on<Name>>): this {
    this.#listeners.add(context);
    return super.on(name, listener, context);
  }

  override off<Name extends 'update' | 'destroy'>(...[name, listener, context, once]: Parameters<typeof Texture.prototype.off<Name>>): this {
    this.#listeners.delete(context);
    return super.off(name, listener, context, once);
  }

  /** An anchor or a border that the game has set itself stays. */
  adopt(placement: Placement, source: TextureSource): void {
    const { label, region, size = { w: source.width, h: source.height }, kept, rotated, pivot, border } = placement;
    const borders = border && { left: border.l, top: border.t, right: border.r, bottom: border.b };
    for (const sprite of this.#listeners) {
      if (!(sprite instanceof Sprite || sprite instanceof NineSliceSprite) || sprite.destroyed) continue;
      if (this.defaultAnchor && sprite.anchor.equals(this.defaultAnchor)) sprite.anchor.copyFrom(pivot);
      for (const [side, key] of Object.entries(BORDERS) as [keyof typeof BORDERS, (typeof BORDERS)[keyof typeof BORDERS]][]) {
        if (borders && sprite instanceof NineSliceSprite && sprite[key] === this.defaultBorders?.[side]) sprite[key] = borders[side];
      }
    }
    this.frame.set(region.x * source.width, region.y * source.height, region.w * source.width, region.h * source.height);
    Object.assign(this, {
      label,
      orig: new Rectangle(0, 0, size.w, size.h),
      trim: kept && new Rectangle(kept.x, kept.y, kept.w, kept.h),
      rotate: rotated ? groupD8.S : groupD8.E,
      defaultAnchor: pivot,
      defaultBorders: borders,
      source,
    });
    this.update();
  }
}
