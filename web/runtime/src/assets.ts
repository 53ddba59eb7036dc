import { AssetError, checkedFetch, loadError } from './error.js';
import { type BakeError, EventStream, type LiveListeners, type ServerEvents } from './events.js';
import type { Entry, Manifest } from './manifest.js';
import { nearPath } from './near-path.js';
import type { Reference } from './references.js';
import { type GpuSupport, type Usage, isForBrowsers, selectVariant } from './variants.js';

export interface AssetsOptions {
  /** The folder that holds assets.manifest.json, relative to the page. By default the page's own. */
  baseUrl?: string | URL;
  /** Follow the events of `smelt serve`. */
  live?: boolean;
  /** For a server that was started with one. */
  token?: string;
  /** Told of what no promise rejects with: a failed bake or reload, or an image that the DOM cannot show. */
  onError?: (error: AssetError) => void;
}

type Update = Pick<ServerEvents['invalidate-assets'], 'entries' | 'removed'>;

const MANIFEST = '/assets.manifest.json';
const MANIFEST_VERSION = 2;
const ERRORS_WAIT_MS = 500;

const pathOf = (reference: string): string => `/${reference.normalize('NFC').replace(/^\.?\//, '')}`;
const errorOf = ({ code, path, text, advice }: BakeError): AssetError => new AssetError(code, path, advice ? `${text}. ${advice}` : text);

/** The manifest. A reference to an asset is its GUID or its path. */
export class Assets {
  readonly baseUrl: URL;
  /** @internal */
  readonly report: (error: AssetError) => void;
  readonly #token?: string;
  readonly #stream?: EventStream;
  readonly #byPath = new Map<string, Entry>();
  readonly #byGuid = new Map<string, Entry>();
  readonly #byFile = new Map<string, Entry>();
  readonly #listeners = new Set<(changed: Entry[]) => void>();
  readonly #notForDom = new Set<string>();
  readonly #used = new Set<string>();
  #findings: ServerEvents['errors'] = { errors: [] };
  #reported = new Set<string>();
  #manifestTag: string | null = null;
  #updating = Promise.resolve();

  /** @internal Use `openAssets`. */
  constructor({ baseUrl = './', live, token, onError = (error) => console.error(error) }: AssetsOptions) {
    this.baseUrl = new URL(baseUrl, globalThis.document?.baseURI ?? globalThis.location?.href);
    if (!this.baseUrl.pathname.endsWith('/')) this.baseUrl.pathname += '/';
    this.report = onError;
    this.#token = token;
    this.#stream = live ? new EventStream(new URL(this.fileUrl('/api/events'))) : undefined;
    this.listen({
      // Whatever happened while the stream was closed is in the manifest.
      connection: ({ open }) => open && this.refresh().catch(this.report),
      'invalidate-assets': (update) => this.#inTurn(() => this.#apply(update)),
      errors: (findings) => {
        this.#findings = findings;
        this.#reportNew();
      },
    });
  }

  entries(): IterableIterator<Entry> {
    return this.#byPath.values();
  }

  find(reference: string): Entry | undefined {
    return this.#byGuid.get(reference.toLowerCase()) ?? this.#byPath.get(pathOf(reference));
  }

  /** Like `find`, but throws if there is no such asset, or if it is not of that `type`. */
  resolve(reference: string, type?: string): Entry {
    const entry = this.find(reference);
    if (!entry) throw new AssetError('asset.missing', reference, this.#whyMissing(pathOf(reference)));
    if (type && entry.type !== type) throw new AssetError('asset.type', entry.path, `has the type ${entry.type}, not ${type}`);
    if (this.#used.size < this.#used.add(entry.path).size && this.#findings.missing?.some(({ path }) => path === entry.path)) this.#reportNew();
    return entry;
  }

  /** @internal The entry that lists a shipped file. */
  ownerOf(file: string): Entry | undefined {
    return this.#byFile.get(file);
  }

  /** The URL of a file that ships, which changes whenever the file does. */
  fileUrl(file: string): string {
    const url = new URL(`.${file.split('/').map(encodeURIComponent).join('/')}`, this.baseUrl);
    const hash = this.#byFile.get(file)?.hash;
    if (hash) url.searchParams.set('v', hash);
    if (this.#token) url.searchParams.set('token', this.#token);
    return url.href;
  }

  /** The URL of an asset's first file: a copied file itself, or a model's first level. */
  url<Path extends string>(reference: Reference<Path>): string {
    const { path, files: [file] = [], packedIn } = this.resolve(reference);
    if (packedIn) throw new AssetError('asset.type', path, `ships only inside ${packedIn.join(' and ')}. Set its type to "ui", or "shipMembers" in its atlas.`);
    if (!file) throw new AssetError('asset.type', path, 'has no file of its own');
    return this.fileUrl(file);
  }

  /** @internal */
  fetch(reference: string): Promise<Response> {
    return checkedFetch(this.url(reference));
  }

  /** The URL of the variant that suits a renderer. */
  textureUrl<Path extends string>(reference: Reference<Path, 'texture'>, usage: Usage, gpu?: GpuSupport): string {
    const { files = [], texture, textureCache } = this.resolve(reference, 'texture');
    // A copy that glTF does not allow has a PNG beside it, for the models that use it.
    const variant = texture?.format === 'copy' ? textureCache?.variants.find(isForBrowsers) : texture && selectVariant(texture, usage, gpu);
    const file = variant && files[textureCache?.variants.indexOf(variant) ?? -1];
    return file ? this.fileUrl(file) : this.url<string>(reference);
  }

  /** A URL for `<img>` or CSS. A texture that ships only for the GPU has none, and is reported once. */
  imageUrl<Path extends string>(reference: Reference<Path, 'texture'>): string | undefined {
    const { guid, path, files = [], textureCache } = this.resolve(reference, 'texture');
    const file = files[textureCache?.variants.findIndex(isForBrowsers) ?? -1] ?? files.find((each) => !/\.(ktx2?|dds|basis|tga|tiff?|psd)$/i.test(each));
    if (file) return this.fileUrl(file);
    if (!this.#notForDom.has(guid)) {
      this.#notForDom.add(guid);
      this.report(new AssetError('texture.not-for-dom', path, files.length
        ? 'ships only for the GPU, so a page cannot show it. Set its type to "2d" or "ui", which adds a WebP.'
        : 'ships only inside an atlas, so a page cannot show it. Set its type to "ui".'));
    }
    return undefined;
  }

  /** Shows an image in an element, and each new version once it is decoded. Returns a function that ends that. */
  bindImage<Path extends string>(element: HTMLImageElement, reference: Reference<Path, 'texture'>): () => void {
    const { guid } = this.resolve(reference, 'texture');
    let wanted = this.imageUrl(guid);
    if (wanted) element.src = wanted;
    const stop = this.onChange(() => {
      const url = this.find(guid) && this.imageUrl(guid);
      if (!url || url === wanted) return;
      const next = Object.assign(new Image(), { src: (wanted = url), crossOrigin: element.crossOrigin });
      next.decode().then(
        () => wanted === url && (element.src = url),
        (cause) => wanted === url && this.report(loadError(reference, cause)),
      );
    });
    return () => {
      wanted = undefined;
      stop();
    };
  }

  /** Calls `listener` with the entries that are new, changed or gone. Returns a function that ends that. */
  onChange(listener: (changed: Entry[]) => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  /** @internal Shares the event stream, if there is one. */
  listen(listeners: LiveListeners): void {
    this.#stream?.listeners.add(listeners);
  }

  /** Fetches the manifest again, and reloads what has changed. */
  refresh(): Promise<void> {
    return this.#inTurn(async () => {
      try {
        await this.#fetchManifest();
      } catch (cause) {
        throw loadError(MANIFEST, cause);
      }
    });
  }

  /** Stops following the server. */
  close(): void {
    this.#stream?.close();
  }

  // Updates that arrive while the manifest is on its way must be applied after it.
  #inTurn(work: () => void | Promise<void>): Promise<void> {
    const done = this.#updating.then(work);
    this.#updating = done.catch(() => {});
    return done;
  }

  async #fetchManifest(): Promise<void> {
    const response = await fetch(this.fileUrl(MANIFEST), { cache: 'no-cache' });
    // A dev server answers any unknown path with its page.
    if (!response.ok || response.headers.get('content-type')?.startsWith('text/html')) {
      throw new AssetError('manifest.missing', MANIFEST, `is not at ${this.baseUrl} (status ${response.status}). Check baseUrl.`);
    }
    const tag = response.headers.get('etag');
    if (tag && tag === this.#manifestTag) return response.body?.cancel();
    const { version, assets } = (await response.json()) as Manifest;
    if (version > MANIFEST_VERSION) throw new AssetError('manifest.version', MANIFEST, `has version ${version}. Update smelt-runtime.`);
    const paths = new Set(assets.map(({ path }) => path));
    this.#apply({
      entries: assets.filter((entry) => !this.#byPath.has(entry.path) || JSON.stringify(entry) !== JSON.stringify(this.#byPath.get(entry.path))),
      removed: [...this.#byPath.keys()].filter((path) => !paths.has(path)),
    });
    this.#manifestTag = tag;
  }

  #apply({ entries, removed }: Update): void {
    if (!entries.length && !removed.length) return;
    this.#manifestTag = null;
    const gone = removed.flatMap((path) => this.#byPath.get(path) ?? []);
    for (const old of [...gone, ...entries.flatMap(({ path }) => this.#byPath.get(path) ?? [])]) {
      this.#byPath.delete(old.path);
      if (this.#byGuid.get(old.guid.toLowerCase()) === old) this.#byGuid.delete(old.guid.toLowerCase());
      for (const file of old.files ?? []) this.#byFile.delete(file);
    }
    for (const entry of entries) {
      this.#byPath.set(entry.path, entry);
      this.#byGuid.set(entry.guid.toLowerCase(), entry);
      for (const file of entry.files ?? []) this.#byFile.set(file, entry);
    }
    for (const listener of this.#listeners) listener([...entries, ...gone]);
  }

  #whyMissing(wanted: string): string {
    const failure = this.#findings.errors.find(({ path }) => path === wanted);
    if (failure) return `is not in the manifest, because its bake failed: ${failure.text}`;
    const near = nearPath(wanted, this.#byPath.keys());
    return `is not in the manifest${near ? `. Did you mean "${near}"?` : ''}`;
  }

  // A pack may lack hundreds of files, so those are told only of the assets that the game has asked for.
  #reportNew(): void {
    const { errors, missing = [] } = this.#findings;
    const all = [...errors, ...missing.filter(({ path }) => this.#used.has(path))].map(errorOf);
    const before = this.#reported;
    this.#reported = new Set(all.map(({ message }) => message));
    for (const error of all) if (!before.has(error.message)) this.report(error);
  }
}

/** Fetches the manifest. */
export async function openAssets(options: AssetsOptions = {}): Promise<Assets> {
  const assets = new Assets(options);
  // The server's first word says which bakes have failed, which the game's first loads may need.
  const told = options.live && new Promise((resolve) => {
    assets.listen({ errors: resolve });
    setTimeout(resolve, ERRORS_WAIT_MS);
  });
  try {
    await assets.refresh();
    await told;
  } catch (error) {
    assets.close();
    throw error;
  }
  return assets;
}
