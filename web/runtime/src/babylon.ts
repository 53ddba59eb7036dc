import '@babylonjs/core/Animations/animatable.js';
import '@babylonjs/loaders/glTF/2.0/index.js';
import type { AssetContainer } from '@babylonjs/core/assetContainer.js';
import { LoadAssetContainerAsync } from '@babylonjs/core/Loading/sceneLoader.js';
import { Texture } from '@babylonjs/core/Materials/Textures/texture.js';
import type { Scene } from '@babylonjs/core/scene.js';
import { GLTFLoaderAnimationStartMode } from '@babylonjs/loaders/glTF/glTFFileLoader.js';
import type { Assets } from './assets.js';
import { Materials } from './babylon-changes.js';
import { useLocalDecoders } from './babylon-decoders.js';
import { Model, type Template } from './babylon-model.js';
import { checkedFetch, loadError } from './error.js';
import { Holdings, LiveCache } from './live-cache.js';
import type { Reference } from './references.js';

export { useLocalDecoders };
export type { Model };

type LoadedTemplate = Template & { materials: Materials; dispose(): void };

const WRAPS = { repeat: Texture.WRAP_ADDRESSMODE, clamp: Texture.CLAMP_ADDRESSMODE, mirror: Texture.MIRROR_ADDRESSMODE };

/** Loads textures and models for one scene. Each load is a hold on shared data, until it is released. */
export class BabylonAssets {
  readonly #assets: Assets;
  readonly #scene: Scene;
  readonly #images: LiveCache<Texture>;
  readonly #templates: LiveCache<LoadedTemplate>;
  readonly #models = new Set<Model>();
  readonly #listeners = new Set<(guid: string) => void>();
  readonly #holdings = new Holdings<Texture | Model>();
  readonly #watchCamera = (): void => this.#models.forEach((model) => model.watchCamera());

  constructor(assets: Assets, scene: Scene) {
    this.#assets = assets;
    this.#scene = scene;
    useLocalDecoders(new URL('babylon/', assets.baseUrl).href);
    const replaced = (guid: string): void => this.#listeners.forEach((listener) => listener(guid));
    this.#images = new LiveCache(assets, {
      versionOf: (guid) => assets.find(guid) && JSON.stringify([assets.find(guid)?.hash, assets.find(guid)?.texture]),
      load: (guid) => this.#loadImage(guid),
      free: (image) => image.dispose(),
      replaced,
    });
    this.#templates = new LiveCache(assets, {
      // A model's materials own their textures here, so a new image makes a new version of the model.
      versionOf: (guid) => assets.find(guid) && JSON.stringify([assets.find(guid)?.hash, assets.find(guid)?.modelCache, this.#imagesOf(guid)]),
      load: (guid) => this.#loadTemplate(guid),
      inherit: (template, earlier) => template.materials.inherit(earlier.materials),
      free: (template) => template.dispose(),
      replaced,
    });
    scene.onBeforeRenderObservable.add(this.#watchCamera);
  }

  /** A texture with the wrap, colour space, filter and mips of its settings. Its top is at V = 0, as in glTF. */
  async loadTexture<Path extends string>(reference: Reference<Path, 'texture'>): Promise<Texture> {
    const { guid, path } = this.#assets.resolve(reference, 'texture');
    const texture = Object.assign(new Texture(null, this.#scene), { name: path });
    const release = await this.#images.acquire(guid, (image) => {
      const { wrapU, wrapV, gammaSpace } = image;
      texture.releaseInternalTexture();
      texture._texture = image.getInternalTexture();
      texture._texture?.incrementReferences();
      Object.assign(texture, { wrapU, wrapV, gammaSpace });
    });
    return this.#holdings.add(texture, () => {
      texture.dispose();
      release();
    });
  }

  /** A new instance in the scene, which shares geometry, materials and textures with the others. */
  async loadModel<Path extends string>(reference: Reference<Path, 'model'>): Promise<Model> {
    const { guid, name } = this.#assets.resolve(reference, 'model');
    const model = new Model(name, this.#scene);
    const release = await this.#templates.acquire(guid, (template) => model.adopt(template)).catch((error) => {
      model.dispose();
      throw error;
    });
    this.#models.add(model);
    model.onDisposeObservable.addOnce(() => queueMicrotask(() => this.release(model)));
    return this.#holdings.add(model, () => {
      this.#models.delete(model);
      model.unload();
      release();
    });
  }

  /** Calls `listener` once a texture or a model has been swapped. Returns a function that ends that. */
  onReload(listener: (guid: string) => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  /** Gives back what a load returned. Shared data is freed with its last holder. */
  release(held: Texture | Model): void {
    this.#holdings.release(held);
  }

  /** Releases everything. */
  dispose(): void {
    this.#scene.onBeforeRenderObservable.removeCallback(this.#watchCamera);
    this.#holdings.close();
    this.#images.close();
    this.#templates.close();
  }

  #imagesOf(guid: string): string {
    return this.#assets.find(guid)?.uses?.map((file) => this.#assets.ownerOf(file)?.hash).join('') ?? '';
  }

  #loadImage(guid: string): Promise<Texture> {
    const { mipmaps = true, filter, wrapS = 'repeat', wrapT = 'repeat', colorspace } = this.#assets.resolve(guid).texture ?? {};
    const samplingMode = filter === 'nearest' ? Texture.NEAREST_NEAREST_MIPLINEAR : Texture.TRILINEAR_SAMPLINGMODE;
    return new Promise((resolve, reject) => {
      const image: Texture = new Texture(this.#assets.textureUrl(guid, '3d'), this.#scene, {
        noMipmap: !mipmaps, invertY: false, samplingMode,
        onLoad: () => resolve(Object.assign(image, { wrapU: WRAPS[wrapS], wrapV: WRAPS[wrapT], gammaSpace: colorspace !== 'linear' })),
        onError: (message) => {
          image.dispose();
          reject(new Error(message));
        },
      });
    });
  }

  async #loadLevel(guid: string, file: string): Promise<AssetContainer> {
    const { copies = {} } = this.#assets.resolve(guid);
    const bytes = new Uint8Array(await (await checkedFetch(this.#assets.fileUrl(file))).arrayBuffer());
    // Babylon.js knows a texture by its URI after this, so it must change when an image does.
    const rootUrl = `${this.#imagesOf(guid)}${file.slice(0, file.lastIndexOf('/'))}/`;
    const preprocessUrlAsync = async (url: string): Promise<string> => {
      const named = decodeURIComponent(new URL(url.slice(rootUrl.length), `file://${file.split('/').map(encodeURIComponent).join('/')}`).pathname);
      return this.#assets.fileUrl(copies[named] ?? named);
    };
    const gltf = { preprocessUrlAsync, animationStartMode: GLTFLoaderAnimationStartMode.NONE, createInstances: false };
    return LoadAssetContainerAsync(bytes, this.#scene, { rootUrl, pluginExtension: '.glb', pluginOptions: { gltf } });
  }

  async #loadTemplate(guid: string): Promise<LoadedTemplate> {
    const { path, hash, modelCache: { lodPaths = [], lodDistances: distances = [] } = {} } = this.#assets.resolve(guid, 'model');
    const first = await this.#loadLevel(guid, lodPaths[0] ?? path);
    const levels: Promise<AssetContainer | undefined>[] = [];
    const level = (index: number): Promise<AssetContainer | undefined> => (levels[index] ??= this.#loadLevel(guid, lodPaths[index] ?? path).catch((cause) => {
      if (this.#assets.find(guid)?.hash === hash) this.#assets.report(loadError(path, cause));
      return undefined;
    }));
    const dispose = (): void => {
      first.dispose();
      levels.forEach((loading) => void loading.then((container) => container?.dispose()));
    };
    return { path, first, distances, level, materials: new Materials(first.materials), dispose };
  }
}
