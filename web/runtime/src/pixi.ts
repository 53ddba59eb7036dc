import { type BitmapFont, type FrameObject, TextStyle, type Texture, extensions, loadKTX2, setKTXTranscoderPath } from 'pixi.js';
import type { Assets } from './assets.js';
import { AssetError } from './error.js';
import { Holdings, LiveCache } from './live-cache.js';
import type { Reference } from './references.js';
import { installBitmapFont, uninstallBitmapFont } from './pixi-font.js';
import { Ktx2Decoder } from './pixi-ktx2.js';
import { type ImageRequest, LiveSource, LiveTexture, type Picture, loadPicture } from './pixi-texture.js';
import { type Placement, SpriteIndex, placeFrame } from './sprites.js';

/** An atlas's textures, by the names of its frames. */
export type AtlasTextures = Record<string, Texture>;

type Held = Texture | AtlasTextures | FrameObject[] | TextStyle;
type Release = () => void;

interface Cut {
  placement: Placement;
  picture: Picture;
  release: Release;
}

/** Loads sprites for PixiJS. Each load is a hold on a shared image, until it is released. */
export class PixiAssets {
  readonly #assets: Assets;
  readonly #images: LiveCache<Picture>;
  readonly #decoder: Ktx2Decoder;
  readonly #cuts: LiveCache<Cut>;
  readonly #holdings = new Holdings<Held>();
  readonly #stop: () => void;
  readonly #fonts: LiveCache<BitmapFont>;
  /** By a placement's `image`. */
  readonly #sources = new Map<string, { source: LiveSource; textures: Set<Texture> }>();
  #index?: SpriteIndex;

  constructor(assets: Assets) {
    this.#assets = assets;
    // PixiJS neither registers this parser by itself, nor looks for the transcoder anywhere but on a CDN.
    extensions.add(loadKTX2);
    const [jsUrl, wasmUrl] = [assets.fileUrl('/pixi-ktx/libktx.js'), assets.fileUrl('/pixi-ktx/libktx.wasm')];
    setKTXTranscoderPath({ jsUrl, wasmUrl });
    this.#decoder = new Ktx2Decoder(jsUrl, wasmUrl);
    this.#stop = assets.onChange(() => (this.#index = undefined));
    // An image's key holds its version, so it never changes: a sprite moves to another.
    this.#images = new LiveCache(assets, {
      versionOf: () => '',
      load: (key) => loadPicture(JSON.parse(key) as ImageRequest, this.#decoder),
      free: () => {},
    });
    this.#cuts = new LiveCache(assets, {
      versionOf: (key) => JSON.stringify(this.#place(key)),
      load: (key) => this.#cut(key),
      free: ({ release }) => release(),
    });
    this.#fonts = new LiveCache(assets, {
      versionOf: (guid) => assets.find(guid)?.hash,
      load: (guid) => installBitmapFont(assets, guid, this.#decoder),
      free: uninstallBitmapFont,
    });
  }

  /**
   * `reference` names an image, a sprite, or a slice as in `/ui/icons.png#coin`. The texture has the sprite's pivot and
   * borders, and its size in source pixels.
   */
  async loadSprite<Path extends string>(reference: Reference<Path>): Promise<Texture> {
    return this.#holdings.add(...(await this.#textureOf(this.#sprites().guidOf(reference))));
  }

  /** The frames that the atlas has now. */
  async loadAtlas<Path extends string>(reference: Reference<Path, 'atlas'>): Promise<AtlasTextures> {
    const { guid, atlas } = this.#assets.resolve(reference, 'atlas');
    const frames = Object.entries(atlas?.frames ?? {});
    const [textures, release] = await this.#texturesOf(frames.map(([sprite]) => `${sprite} ${guid}`));
    return this.#holdings.add(Object.assign(Object.create(null) as AtlasTextures, Object.fromEntries(frames.map(([, { name }], i) => [name, textures[i]]))), release);
  }

  /** The frames for an AnimatedSprite, from an atlas or a sliced image. Without a name it must have just one animation. */
  async loadAnimation<Path extends string>(reference: Reference<Path>, name?: string): Promise<FrameObject[]> {
    const { guid, path, atlas, animations = {} } = this.#assets.resolve(reference);
    const names = Object.keys(animations);
    const wanted = name ?? (names.length === 1 ? names[0] : undefined);
    const animation = wanted !== undefined && names.includes(wanted) ? animations[wanted] : undefined;
    if (!animation) throw new AssetError('sprite.no-animation', path, `has no animation "${name ?? ''}". It has: ${names.join(', ') || 'none'}`);
    const [textures, release] = await this.#texturesOf(animation.frames.map((sprite) => (atlas ? `${sprite} ${guid}` : sprite)));
    return this.#holdings.add(textures.map((texture, i) => ({ texture, time: animation.durations[i] ?? 0 })), release);
  }

  /** A style for BitmapText, in a font that has an atlas. The texts that share it follow the font's saves. */
  async loadBitmapFont<Path extends string>(reference: Reference<Path, 'font'>): Promise<TextStyle> {
    const { guid, font } = this.#assets.resolve(reference, 'font');
    const style = new TextStyle({ fontSize: font?.atlas?.size, fill: 'white' });
    return this.#holdings.add(style, await this.#fonts.acquire(guid, ({ fontFamily }) => (style.fontFamily = fontFamily)));
  }

  /** Gives back what a load returned, once no sprite shows it. An image is freed with its last holder. */
  release(held: Held): void {
    this.#holdings.release(held);
  }

  /** Releases everything. */
  dispose(): void {
    this.#holdings.close();
    this.#cuts.close();
    this.#images.close();
    this.#fonts.close();
    this.#decoder.close();
    this.#stop();
  }

  #sprites(): SpriteIndex {
    return (this.#index ??= new SpriteIndex(this.#assets));
  }

  /** `key` is a sprite's GUID, and after a space that of the one atlas to take it from. */
  #place(key: string): Placement | undefined {
    const [sprite = '', atlas] = key.split(' ');
    if (!atlas) return this.#sprites().place(sprite);
    const entry = this.#assets.find(atlas);
    const frame = entry?.atlas?.frames[sprite];
    return entry && frame ? placeFrame(this.#assets, entry, frame) : this.#sprites().place(sprite);
  }

  async #cut(key: string): Promise<Cut> {
    const placement = this.#place(key);
    const { path = key, packedIn } = this.#assets.find(key) ?? {};
    if (!placement) throw new AssetError('asset.missing', path, packedIn ? `ships only as its slices, in ${packedIn.join(' and ')}` : 'is not in the manifest');
    let picture!: Picture;
    const { url, settings, hasAlpha } = placement;
    const release = await this.#images.acquire(JSON.stringify({ url, settings, hasAlpha }), (loaded) => (picture = loaded));
    return { placement, picture, release };
  }

  /** Returns the image's source if no texture is left on it. */
  #leave(image: string, texture: Texture): LiveSource | undefined {
    const shared = this.#sources.get(image);
    shared?.textures.delete(texture);
    return !shared?.textures.size && this.#sources.delete(image) ? shared?.source : undefined;
  }

  async #textureOf(key: string): Promise<[Texture, Release]> {
    const texture = new LiveTexture();
    let image = '';
    const release = await this.#cuts.acquire(key, ({ placement, picture }) => {
      // A Graphics may go on drawing with the source that its sprite has moved from, which must therefore stay usable.
      if (image !== placement.image) this.#leave(image, texture)?.unload();
      image = placement.image;
      const shared = this.#sources.get(image) ?? { source: new LiveSource(), textures: new Set() };
      this.#sources.set(image, shared);
      shared.textures.add(texture);
      texture.adopt(placement, shared.source.adopt(picture));
    });
    return [texture, () => {
      texture.destroy();
      this.#leave(image, texture)?.destroy();
      release();
    }];
  }

  async #texturesOf(keys: string[]): Promise<[Texture[], Release]> {
    const results = await Promise.allSettled(keys.map((key) => this.#textureOf(key)));
    const loaded = results.flatMap((result) => (result.status === 'fulfilled' ? [result.value] : []));
    const releaseAll = (): void => loaded.forEach(([, release]) => release());
    const failure = results.find((result) => result.status === 'rejected');
    if (!failure) return [loaded.map(([texture]) => texture), releaseAll];
    releaseAll();
    throw failure.reason;
  }
}
