import { type AnimationClip, Group, LoadingManager, type Loader, type Mesh, type Object3D, ShaderChunk, Texture, TextureLoader } from 'three';
import { MeshoptDecoder } from 'three/addons/libs/meshopt_decoder.module.js';
import { type GLTF, GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { KTX2Loader } from 'three/addons/loaders/KTX2Loader.js';
import type { Assets } from './assets.js';
import { AssetError } from './error.js';
import { Holdings, LiveCache } from './live-cache.js';
import { attachDetails, loadColliderSources } from './three-level.js';
import { Model, Part, type Template } from './three-model.js';
import { LiveTexture, applySettings } from './three-texture.js';
import type { GpuSupport } from './variants.js';

export type { Collider, ColliderShape, Motion } from './three-level.js';
export type { Model, ModelEventMap, Part } from './three-model.js';

export interface TextureOptions {
  /** Put the image's top at V = 1, as three.js's own planes and boxes expect. glTF meshes have it at V = 0. */
  flipY?: boolean;
}

type Renderer = Parameters<KTX2Loader['detectSupport']>[0];
type Release = () => void;
type LoadedTemplate = Template & { textures: Release[] };

// GLTFLoader resolves an image's URI against this, which leaves the path that the manifest knows it by.
const SHIPPED = 'https://shipped.invalid';

function disposeScene(scene: Object3D): void {
  scene.traverse((object) => {
    const { geometry, material = [] } = object as Partial<Mesh>;
    geometry?.dispose();
    for (const each of [material].flat()) {
      for (const value of Object.values(each)) if (value instanceof Texture) value.dispose();
      each.dispose();
    }
  });
}

/** Loads textures and models for one renderer. Each load is a hold on shared data, until it is released. */
export class ThreeAssets {
  readonly #assets: Assets;
  readonly #ktx2: KTX2Loader;
  readonly #gpu: GpuSupport;
  readonly #images: LiveCache<Texture>;
  readonly #templates: LiveCache<LoadedTemplate>;
  readonly #listeners = new Set<(guid: string) => void>();
  readonly #holdings = new Holdings<Texture | Model | Part>();
  readonly #clipFiles = new Map<string, Promise<AnimationClip[]>>();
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
      free: ({ levels, textures }) => {
        for (const { scenes } of levels) disposeScene(scenes);
        for (const release of textures) release();
      },
      replaced,
    });
  }

  /** A texture with the wrap, colour space, filter and mips of its settings. Its image is shared with other loads. */
  async loadTexture(reference: string, { flipY = false }: TextureOptions = {}): Promise<Texture> {
    const [texture, release] = await this.#viewOf(this.#assets.resolve(reference, 'texture').guid);
    if (flipY) {
      texture.repeat.y = -1;
      texture.offset.y = 1;
    }
    return this.#holdings.add(texture, release);
  }

  /** A new instance, which shares geometry, materials and textures with the others. */
  async loadModel(reference: string): Promise<Model> {
    const { guid, name } = this.#assets.resolve(reference, 'model');
    const model = Object.assign(new Model(), { name, guid });
    const parts = new Set<Part>();
    this.#partsOf.set(model, parts);
    const release = await this.#templates.acquire(guid, (template) => model.adopt(template));
    return this.#holdings.add(model, () => {
      for (const part of parts) this.release(part);
      model.removeFromParent().dropLevels();
      release();
    });
  }

  /** Merges a submodel into the instance, or dresses it in a garment, while it plays on. Release the part to take it off. */
  async attach(model: Model, reference: string): Promise<Part> {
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
  async loadAssembly(reference: string, { level = 0 }: { level?: number } = {}): Promise<Model> {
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
  async loadClips(model: Model, { names, from }: { names?: string[]; from?: string } = {}): Promise<void> {
    const { path, rig = {}, modelCache } = this.#assets.resolve(from ?? model.guid, 'model');
    const files = [...rig.clipFiles ?? []];
    if (from && rig.clips && modelCache?.lodPaths[0]) files.push({ path: modelCache.lodPaths[0], clips: rig.clips });
    const missing = names?.find((name) => !rig.clips?.includes(name) && !files.some(({ clips }) => clips.includes(name)));
    if (missing !== undefined) throw new AssetError('model.no-clip', path, `has no clip "${missing}"`);
    const wanted = files.filter(({ clips }) => !names || clips.some((name) => names.includes(name)));
    const loaded = await Promise.all(wanted.map((file) => this.#loadClipFile(file.path)));
    wanted.forEach((file, i) => model.bindClips(`${path} ${file.clips.join()}`, loaded[i] ?? []));
  }

  /** Calls `listener` once a texture or a model has been swapped. Returns a function that ends that. */
  onReload(listener: (guid: string) => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  /** Gives back what a load returned. Shared data is freed with its last holder. */
  release(held: Texture | Model | Part): void {
    this.#holdings.release(held);
  }

  /** Releases everything, and ends the transcoder's workers. */
  dispose(): void {
    this.#holdings.close();
    this.#images.close();
    this.#templates.close();
    this.#clipFiles.clear();
    this.#ktx2.dispose();
  }

  #versionOf(guid: string, details: 'texture' | 'modelCache'): string | undefined {
    const entry = this.#assets.find(guid);
    return entry && JSON.stringify([entry.hash, entry[details], entry.uses?.map((file) => this.#assets.ownerOf(file)?.guid)]);
  }

  async #loadImage(guid: string): Promise<Texture> {
    const { texture: settings, path } = this.#assets.resolve(guid, 'texture');
    const url = this.#assets.textureUrl(guid, '3d', this.#gpu);
    const image = await (/\.ktx2\?/i.test(url) ? this.#ktx2 : new TextureLoader()).loadAsync(url);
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

  #loadClipFile(file: string): Promise<AnimationClip[]> {
    const url = this.#assets.fileUrl(file);
    const load = async (): Promise<AnimationClip[]> => {
      const textures: Release[] = [];
      try {
        return (await this.#loadLevel(file, this.#assets.ownerOf(file)?.copies ?? {}, textures)).animations;
      } catch (error) {
        this.#clipFiles.delete(url);
        throw error;
      } finally {
        for (const release of textures) release();
      }
    };
    const clips = this.#clipFiles.get(url) ?? load();
    this.#clipFiles.set(url, clips);
    return clips;
  }

  async #loadTemplate(guid: string): Promise<LoadedTemplate> {
    const { path, modelCache, level, copies = {} } = this.#assets.resolve(guid, 'model');
    const textures: Release[] = [];
    const files = [...modelCache?.lodPaths ?? [], ...level?.detailPaths ?? []];
    const results = await Promise.allSettled(files.map((file) => this.#loadLevel(file, copies, textures)));
    const levels = results.map((result) => {
      if (result.status === 'fulfilled') return result.value;
      for (const release of textures) release();
      throw result.reason;
    });
    const details = levels.splice(modelCache?.lodPaths.length ?? 0).map(({ scene }) => scene);
    const colliders = levels[0] ? await loadColliderSources(levels[0]) : { shapes: [], meshes: new Map() };
    if (level && levels[0]) attachDetails(levels[0].scene, details);
    const clips = levels[0]?.animations ?? [];
    // A track knows a node without a name by its UUID, which a clone does not keep.
    const targets = new Set(clips.flatMap((clip) => clip.tracks.map((track) => track.name.split('.')[0])));
    const nodesOf = ({ scene }: GLTF): Object3D[] => scene.getObjectsByProperty('isObject3D', true);
    const [first = [], ...others] = levels.map(nodesOf);
    first.forEach((node, i) => {
      if (node.name || !targets.has(node.uuid)) return;
      for (const twin of [node, ...others.map((nodes) => nodes[i])]) if (twin && !twin.name) twin.name = node.uuid;
    });
    const withScenes = ({ scene, scenes }: GLTF, i: number): Template['levels'][number] => (
      { scene, scenes: new Group().add(scene, ...scenes), distance: modelCache?.lodDistances[i] ?? 0 });
    return { path, clips, colliders, isLevel: level !== undefined, textures, levels: levels.map(withScenes) };
  }
}
