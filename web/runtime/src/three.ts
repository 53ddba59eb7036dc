import {
  type AnimationClip, type DataTexture, Group, LoadingManager, type Loader, type Object3D, type Scene, ShaderChunk, Texture, TextureLoader,
} from 'three';
import { MeshoptDecoder } from 'three/addons/libs/meshopt_decoder.module.js';
import { type GLTF, GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { KTX2Loader } from 'three/addons/loaders/KTX2Loader.js';
import type { Assets } from './assets.js';
import { AssetError, loadError } from './error.js';
import { Holdings, LiveCache } from './live-cache.js';
import type { ClipName, Reference } from './references.js';
import { ClipFiles } from './three-clips.js';
import { attachDetails, loadColliderSources } from './three-level.js';
import { Model, Part } from './three-model.js';
import { Sky, type SkyTextures, loadSkyTextures } from './three-sky.js';
import { Template } from './three-template.js';
import { LiveTexture, applySettings, turnOver } from './three-texture.js';
import type { GpuSupport } from './variants.js';

export type { Collider, ColliderShape, Motion } from './three-level.js';
export type { Model, ModelEventMap, Part } from './three-model.js';
export type { Sky } from './three-sky.js';

export interface TextureOptions {
  /** Put the image's top at V = 1, as three.js's own planes and boxes expect. glTF meshes have it at V = 0. */
  flipY?: boolean;
}

type Renderer = Parameters<KTX2Loader['detectSupport']>[0];
type Release = () => void;
type Held = Texture | Model | Part | Sky;

// GLTFLoader resolves an image's URI against this, which leaves the path that the manifest knows it by.
const SHIPPED = 'https://shipped.invalid';

const scenesOf = ({ scene, scenes }: GLTF): Object3D => new Group().add(scene, ...scenes);

/** Loads textures and models for one renderer. Each load is a hold on shared data, until it is released. */
export class ThreeAssets {
  readonly #assets: Assets;
  readonly #ktx2: KTX2Loader;
  readonly #gpu: GpuSupport;
  readonly #images: LiveCache<Texture>;
  readonly #templates: LiveCache<Template>;
  readonly #skies: LiveCache<SkyTextures>;
  readonly #listeners = new Set<(guid: string) => void>();
  readonly #holdings = new Holdings<Held>();
  readonly #clipFiles: ClipFiles;
  readonly #partsOf = new WeakMap<Model, Set<Part>>();

  /** A WebGPURenderer must have been initialised. */
  constructor(assets: Assets, renderer: Renderer) {
    this.#assets = assets;
    const manager = new LoadingManager().setURLModifier((url) => (url.startsWith('/basis/') ? assets.fileUrl(url) : url));
    this.#ktx2 = new KTX2Loader(manager).setTranscoderPath('/basis/').detectSupport(renderer);
    const { astcSupported, bptcSupported, dxtSupported } = this.#ktx2.workerConfig;
    // WebGPU has all BC formats or none, and its materials do not work out a normal's blue.
    const extensions = 'extensions' in renderer ? renderer.extensions : undefined;
    this.#gpu = {
      astc: astcSupported,
      bc: bptcSupported && dxtSupported && (extensions?.has('EXT_texture_compression_rgtc') ?? true),
      twoChannelNormals: !!extensions && ShaderChunk.normal_fragment_maps.includes('USE_PACKED_NORMALMAP'),
    };
    const replaced = (guid: string): void => this.#listeners.forEach((listener) => listener(guid));
    this.#images = new LiveCache(assets, {
      versionOf: (guid) => this.#versionOf(guid, 'texture'),
      load: (guid) => this.#loadImage(guid),
      free: (image) => image.dispose(),
      replaced,
    });
    this.#templates = new LiveCache(assets, {
      versionOf: (guid) => this.#versionOf(guid, 'modelCache'),
      load: (guid) => this.#loadTemplate(guid),
      inherit: (template, earlier) => template.materials.inherit(earlier.materials),
      free: (template) => template.dispose(),
      replaced,
    });
    this.#clipFiles = new ClipFiles(assets, (file) => this.#loadClipFile(file));
    this.#skies = new LiveCache(assets, {
      versionOf: (guid) => assets.find(guid)?.hash,
      load: (guid) => loadSkyTextures(assets, guid, (url) => this.#ktx2.loadAsync(url)),
      free: ({ background, lighting }) => [background, lighting].forEach((texture) => texture.dispose()),
      replaced,
    });
  }

  /** A texture with the wrap, colour space, filter and mips of its settings. Its image is shared with other loads. */
  async loadTexture<Path extends string>(reference: Reference<Path, 'texture'>, { flipY = false }: TextureOptions = {}): Promise<Texture> {
    const [texture, release] = await this.#viewOf(this.#assets.resolve(reference, 'texture').guid);
    if (flipY) {
      texture.repeat.y = -1;
      texture.offset.y = 1;
    }
    return this.#holdings.add(texture, release);
  }

  /** A new instance, which shares geometry, materials and textures with the others. */
  async loadModel<Path extends string>(reference: Reference<Path, 'model'>): Promise<Model> {
    const { guid, name } = this.#assets.resolve(reference, 'model');
    const model = Object.assign(new Model(), { name, guid });
    const parts = new Set<Part>();
    this.#partsOf.set(model, parts);
    const release = await this.#templates.acquire(guid, (template) => model.adopt(template));
    return this.#holdings.add(model, () => {
      for (const part of parts) this.release(part);
      model.unload();
      release();
    });
  }

  /** Merges a submodel into the instance, or dresses it in a garment, while it plays on. Release the part to take it off. */
  async attach<Path extends string>(model: Model, reference: Reference<Path, 'model'>): Promise<Part> {
    const { guid } = this.#assets.resolve(reference, 'model');
    const part = new Part();
    let latest: Template | undefined;
    const release = await this.#templates.acquire(guid, (template) => {
      latest = template;
      if (part.template) model.wear(part, template);
    });
    try {
      model.wear(part, latest);
    } catch (error) {
      release();
      throw error;
    }
    const parts = this.#partsOf.get(model);
    parts?.add(part);
    return this.#holdings.add(part, () => {
      parts?.delete(part);
      model.wear(part);
      release();
    });
  }

  /** An instance of one level of a model XML: its base, with each of its submodels attached. */
  async loadAssembly<Path extends string>(reference: Reference<Path, 'assembly'>, { level = 0 }: { level?: number } = {}): Promise<Model> {
    const { assembly, path } = this.#assets.resolve(reference, 'assembly');
    const [base, ...submodels] = assembly?.levels[level]?.models ?? [];
    if (!base) throw new AssetError('model.no-level', path, `has no level ${level}`);
    const model = await this.loadModel(base);
    try {
      for (const submodel of submodels) await this.attach(model, submodel);
    } catch (error) {
      this.release(model);
      throw error;
    }
    return model;
  }

  /**
   * Downloads clips that ship apart from the model, and binds them to the instance: those that `names` lists, or all.
   * With `from`, takes them from another model on the same skeleton. Each file is loaded once for all instances.
   */
  async loadClips<Name extends string, Path extends string>(model: Model, { names, from }: { names?: ClipName<Name>[]; from?: Reference<Path, 'model'> } = {}): Promise<void> {
    const { guid } = this.#assets.resolve(from ?? model.guid, 'model');
    model.bindClips(await this.#clipFiles.load({ guid, names, withEmbedded: from !== undefined }));
  }

  /** Makes a sky the background and the lighting of `scene`, if one is given. */
  async loadSky<Path extends string>(reference: Reference<Path, 'environment'>, scene?: Scene): Promise<Sky> {
    const sky = new Sky(scene);
    const release = await this.#skies.acquire(this.#assets.resolve(reference, 'environment').guid, (textures) => sky.adopt(textures));
    return this.#holdings.add(sky, () => {
      sky.leaveScene();
      release();
    });
  }

  /** Calls `listener` once a texture, a model or a sky has been swapped. Returns a function that ends that. */
  onReload(listener: (guid: string) => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  /** Gives back what a load returned, or a clone of a model. Shared data is freed with its last holder. */
  release(held: Held): void {
    this.#holdings.release(held);
    if (held instanceof Model) held.unload();
  }

  /** Releases everything, and ends the transcoder's workers. */
  dispose(): void {
    this.#holdings.close();
    this.#images.close();
    this.#templates.close();
    this.#skies.close();
    this.#clipFiles.close();
    this.#ktx2.dispose();
  }

  #versionOf(guid: string, details: 'texture' | 'modelCache'): string | undefined {
    const entry = this.#assets.find(guid);
    return entry && JSON.stringify([entry.hash, entry[details], entry.uses?.map((file) => this.#assets.ownerOf(file)?.guid)]);
  }

  async #loadImage(guid: string): Promise<Texture> {
    const { texture: settings, path } = this.#assets.resolve(guid, 'texture');
    const url = this.#assets.textureUrl(guid, '3d', this.#gpu);
    const isExr = /\.exr\?/i.test(url);
    // Few games have lightmaps, so that loader is fetched only for one.
    const loader = isExr ? new (await import('three/addons/loaders/EXRLoader.js')).EXRLoader() : /\.ktx2\?/i.test(url) ? this.#ktx2 : new TextureLoader();
    const image = await loader.loadAsync(url);
    if (isExr) turnOver(image as DataTexture);
    if (settings) applySettings(image, settings);
    return Object.assign(image, { name: path });
  }

  async #viewOf(guid: string): Promise<[LiveTexture, Release]> {
    const view = new LiveTexture();
    const release = await this.#images.acquire(guid, (image) => view.adopt(image));
    view.name = this.#assets.find(guid)?.path ?? '';
    return [view, () => {
      view.disposeWithClones();
      release();
    }];
  }

  // GLTFLoader draws a model without an image that fails, so failures are gathered here instead.
  async #loadLevel(file: string, copies: Record<string, string>, textures: Release[]): Promise<GLTF> {
    const failures: unknown[] = [];
    const shared = {
      load: (url: string, onLoad: (texture: Texture) => void): void => {
        const named = decodeURIComponent(new URL(url).pathname);
        // Models in other folders point at copies of their own, so the original is the one to download.
        const image = copies[named] ?? named;
        this.#viewOf(this.#assets.ownerOf(image)?.guid ?? image).then(([view, release]) => {
          textures.push(release);
          onLoad(view);
        }, (error) => {
          failures.push(error);
          onLoad(new Texture());
        });
      },
    };
    // The props of a level are in files of their own.
    const manager = new LoadingManager().addHandler(/^(?!data:)/, shared as Loader)
      .setURLModifier((url) => (url.startsWith(SHIPPED) ? this.#assets.fileUrl(decodeURIComponent(new URL(url).pathname)) : url));
    const loader = new GLTFLoader(manager)
      .setMeshoptDecoder(MeshoptDecoder)
      .setKTX2Loader(shared as unknown as KTX2Loader);
    const response = await fetch(this.#assets.fileUrl(file));
    if (!response.ok) throw new AssetError('asset.load', file, `could not be loaded: status ${response.status}`);
    const folder = file.split('/').slice(0, -1).map(encodeURIComponent).join('/');
    const gltf = await loader.parseAsync(await response.arrayBuffer(), `${SHIPPED}${folder}/`);
    if (failures.length) throw failures[0];
    return gltf;
  }

  async #loadClipFile(file: string): Promise<AnimationClip[]> {
    const textures: Release[] = [];
    try {
      return (await this.#loadLevel(file, this.#assets.ownerOf(file)?.copies ?? {}, textures)).animations;
    } finally {
      for (const release of textures) release();
    }
  }

  async #loadTemplate(guid: string): Promise<Template> {
    const { path, hash, modelCache: { lodPaths = [], lodDistances: distances = [] } = {}, level, copies = {} } = this.#assets.resolve(guid, 'model');
    const textures: Release[] = [];
    const release = (): void => textures.splice(0).forEach((each) => each());
    const results = await Promise.allSettled([lodPaths[0] ?? path, ...level?.detailPaths ?? []].map((file) => this.#loadLevel(file, copies, textures)));
    const [first, ...details] = results.map((result) => {
      if (result.status === 'fulfilled') return result.value;
      release();
      throw result.reason;
    }) as [GLTF, ...GLTF[]];
    const colliders = await loadColliderSources(first);
    if (level) attachDetails(first.scene, details.map(({ scene }) => scene));
    // A track knows a node without a name by its UUID, which a clone does not keep.
    const targets = new Set(first.animations.flatMap((clip) => clip.tracks.map((track) => track.name.split('.')[0])));
    first.scene.traverse((node) => (node.name ||= targets.has(node.uuid) ? node.uuid : ''));
    const fetchLevel = (index: number): Promise<Object3D | undefined> => this.#loadLevel(lodPaths[index] ?? path, copies, textures).then(scenesOf, (cause) => {
      // After a later save, the new version fetches its own.
      if (this.#assets.find(guid)?.hash === hash) this.#assets.report(loadError(path, cause));
      return undefined;
    });
    return new Template({
      path, scene: first.scene, scenes: scenesOf(first), distances, clips: first.animations, colliders, isLevel: level !== undefined, fetchLevel, release,
    });
  }
}
