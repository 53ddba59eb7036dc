import {
  ClampToEdgeWrapping, type DataTexture, LinearFilter, LinearMipmapLinearFilter, MirroredRepeatWrapping, NearestFilter,
  NearestMipmapLinearFilter, NoColorSpace, RepeatWrapping, SRGBColorSpace, Texture,
} from 'three';
import type { TextureSettings } from './manifest.js';

const WRAPS = { repeat: RepeatWrapping, clamp: ClampToEdgeWrapping, mirror: MirroredRepeatWrapping } as const;

/** Makes a texture, fresh from a loader, sample as its settings say. */
export function applySettings(texture: Texture, settings: TextureSettings): void {
  const compressed = texture.mipmaps.length > 0;
  const nearest = settings.filter === 'nearest';
  const mipFilter = nearest ? NearestMipmapLinearFilter : LinearMipmapLinearFilter;
  texture.wrapS = WRAPS[settings.wrapS];
  texture.wrapT = WRAPS[settings.wrapT];
  texture.colorSpace = settings.colorspace === 'srgb' ? SRGBColorSpace : NoColorSpace;
  texture.generateMipmaps = settings.mipmaps && !compressed;
  texture.magFilter = nearest ? NearestFilter : LinearFilter;
  texture.minFilter = texture.generateMipmaps || texture.mipmaps.length > 1 ? mipFilter : texture.magFilter;
}

/** EXRLoader puts the bottom row first, and every other texture has the top one there. */
export function turnOver({ image: { data, height } }: DataTexture): void {
  const stride = (data?.length ?? 0) / height;
  data?.reverse();
  for (let y = 0; y < height; y++) data?.subarray(y * stride, (y + 1) * stride).reverse();
}

/**
 * A view of a shared image, which survives the image being replaced, even by one of another format. Its clones follow
 * too. three.js keeps one copy on the GPU for all views that sample alike.
 */
export class LiveTexture extends Texture {
  isCompressedTexture = false;
  isDataTexture = false;
  isCompressedArrayTexture = false;
  readonly layerUpdates = new Set<number>();
  #family = new Set<LiveTexture>([this]);
  #sampling?: Partial<Texture>;

  override copy(source: Texture): this {
    super.copy(source);
    if (!(source instanceof LiveTexture)) return this;
    this.isCompressedTexture = source.isCompressedTexture;
    this.isDataTexture = source.isDataTexture;
    this.isCompressedArrayTexture = source.isCompressedArrayTexture;
    this.#sampling = source.#sampling;
    this.#family.delete(this);
    this.#family = source.#family.add(this);
    return this;
  }

  /** Shows `image` in this texture and its clones. Sampling that the game or a glTF file has changed stays. */
  adopt(image: Texture): void {
    const { wrapS, wrapT, minFilter, magFilter, colorSpace, source, mipmaps, format, type, premultiplyAlpha } = image;
    const sampling = { wrapS, wrapT, minFilter, magFilter, colorSpace };
    const { isCompressedTexture = false, isDataTexture = false, isCompressedArrayTexture = false } = image as Partial<LiveTexture>;
    for (const view of this.#family) {
      view.dispose();
      for (const key of Object.keys(sampling) as (keyof typeof sampling)[]) {
        if (!view.#sampling || view[key] === view.#sampling[key]) Object.assign(view, { [key]: sampling[key] });
      }
      view.#sampling = sampling;
      Object.assign(view, { source, mipmaps, format, type, premultiplyAlpha, isCompressedTexture, isDataTexture, isCompressedArrayTexture });
      view.generateMipmaps = !mipmaps.length && view.minFilter !== LinearFilter && view.minFilter !== NearestFilter;
      // Compressed blocks cannot be flipped, so no format is.
      view.flipY = false;
      view.needsUpdate = true;
    }
  }

  /** three.js asks this of an array once it has uploaded it. */
  clearLayerUpdates(): void {
    this.layerUpdates.clear();
  }

  disposeWithClones(): void {
    for (const view of this.#family) view.dispose();
  }
}
