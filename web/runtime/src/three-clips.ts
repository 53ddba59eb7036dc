// Clips that ship apart from their model. A file is named by its content, so a save leads to other files.
import type { AnimationClip } from 'three';
import type { Assets } from './assets.js';
import { noClipError } from './error.js';
import { LiveCache } from './live-cache.js';

export interface ClipRequest {
  /** The model that lists the files. */
  guid: string;
  /** All, if there are none. */
  names?: string[];
  /** Also take the clips that are inside that model. */
  withEmbedded: boolean;
}

/** What a request stands for at present. Models watch it, so that nothing here keeps a model alive. */
export interface LiveClips {
  clips: AnimationClip[];
}

export class ClipFiles {
  readonly #assets: Assets;
  readonly #loadFile: (file: string) => Promise<AnimationClip[]>;
  readonly #cache: LiveCache<AnimationClip[]>;
  readonly #requests = new Map<string, Promise<LiveClips>>();
  readonly #files = new Map<string, { url: string; clips: Promise<AnimationClip[]> }>();

  constructor(assets: Assets, loadFile: (file: string) => Promise<AnimationClip[]>) {
    this.#assets = assets;
    this.#loadFile = loadFile;
    const filesOf = (key: string): string[] | undefined => this.#filesOf(JSON.parse(key) as ClipRequest);
    this.#cache = new LiveCache(assets, {
      versionOf: (key) => filesOf(key)?.map((file) => assets.fileUrl(file)).join(),
      load: async (key) => (await Promise.all((filesOf(key) ?? []).map((file) => this.#clipsOf(file)))).flat(),
      free: () => this.#forgetOldFiles(),
    });
  }

  load(request: ClipRequest): Promise<LiveClips> {
    const { path, rig: { clips = [], clipFiles = [] } = {} } = this.#assets.resolve(request.guid, 'model');
    const known = [...new Set([...clips, ...clipFiles.flatMap((file) => file.clips)])];
    const missing = request.names?.find((name) => !known.includes(name));
    if (missing !== undefined) throw noClipError(path, missing, known);
    const key = JSON.stringify(request);
    const live: LiveClips = { clips: [] };
    const loading = this.#requests.get(key) ?? this.#cache.acquire(key, (latest) => (live.clips = latest)).then(() => live, (error) => {
      this.#requests.delete(key);
      throw error;
    });
    this.#requests.set(key, loading);
    return loading;
  }

  close(): void {
    this.#cache.close();
  }

  #filesOf({ guid, names, withEmbedded }: ClipRequest): string[] | undefined {
    const entry = this.#assets.find(guid);
    if (!entry) return undefined;
    const [{ clips = [], clipFiles = [] } = {}, own] = [entry.rig, entry.modelCache?.lodPaths[0]];
    const files = withEmbedded && own ? [...clipFiles, { path: own, clips }] : clipFiles;
    return files.filter((file) => file.clips.some((name) => !names || names.includes(name))).map(({ path }) => path);
  }

  #clipsOf(file: string): Promise<AnimationClip[]> {
    const [url, held] = [this.#assets.fileUrl(file), this.#files.get(file)];
    if (held?.url === url) return held.clips;
    const clips = this.#loadFile(file);
    this.#files.set(file, { url, clips });
    clips.catch(() => this.#files.delete(file));
    return clips;
  }

  #forgetOldFiles(): void {
    for (const file of this.#files.keys()) if (!this.#assets.ownerOf(file)) this.#files.delete(file);
  }
}
