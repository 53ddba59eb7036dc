// Babylon.js fetches its meshopt and KTX2 decoders from a CDN. These come from the game's own site.
import { MeshoptCompression } from '@babylonjs/core/Meshes/Compression/meshoptCompression.js';
import { KhronosTextureContainer2 } from '@babylonjs/core/Misc/khronosTextureContainer2.js';
import { AutoReleaseWorkerPool } from '@babylonjs/core/Misc/workerPool.js';

interface Ktx2File {
  isUASTC(): boolean;
  getHasAlpha(): boolean;
  getLevels(): number;
  getWidth(): number;
  getHeight(): number;
  getDFDTransferFunc(): number;
  startTranscoding(): boolean;
  getImageTranscodedSizeInBytes(level: number, layer: number, face: number, format: number): number;
  transcodeImage(into: Uint8Array, level: number, layer: number, face: number, format: number, forAlpha: number, red: number, green: number): number;
  close(): void;
  delete(): void;
}

interface WorkerScope {
  importScripts(url: string): void;
  BASIS(options: object): Promise<{ initializeBasis(): void; KTX2File: new (bytes: Uint8Array) => Ktx2File }>;
  onmessage(event: { data: { action: string; data: Uint8Array; caps: Record<string, boolean> } }): void;
  postMessage(message: object, transfer?: ArrayBuffer[]): void;
}

/** The whole of a worker, which gets this function as text. It answers as Babylon.js's own workers do. */
function transcoder(scope: WorkerScope, folder: string): void {
  const ready = (async () => {
    scope.importScripts(`${folder}basis_transcoder.js`);
    const basis = await scope.BASIS({ locateFile: () => `${folder}basis_transcoder.wasm` });
    basis.initializeBasis();
    return basis;
  })();
  scope.onmessage = async ({ data: { action, data, caps } }) => {
    if (action !== 'decode') return;
    let file: Ktx2File | undefined;
    try {
      file = new (await ready).KTX2File(data);
      const [width, height, hasAlpha] = [file.getWidth(), file.getHeight(), Boolean(file.getHasAlpha())];
      // The GPU's feature, the transcoder's format and WebGL's, from the least loss on.
      const etc: [string, number, number] = hasAlpha ? ['etc2', 1, 0x9278] : ['etc2', 0, 0x9274];
      const choices: [string, number, number][] = [file.isUASTC() ? ['astc', 10, 0x93b0] : etc, ['bptc', 6, 0x8e8c], etc];
      const [, format, transcodedFormat] = choices.find(([name]) => caps[name] && width % 4 + height % 4 === 0) ?? ['', 13, 0x8058];
      if (!file.startTranscoding()) throw new Error('it is not a Basis Universal texture');
      const mipmaps = [];
      for (let level = 0; level < file.getLevels(); level++) {
        const bytes = new Uint8Array(file.getImageTranscodedSizeInBytes(level, 0, 0, format));
        if (!file.transcodeImage(bytes, level, 0, 0, format, 0, -1, -1)) throw new Error(`mip ${level} is damaged`);
        mipmaps.push({ data: bytes, width: Math.max(width >> level, 1), height: Math.max(height >> level, 1) });
      }
      const decodedData = { width, height, hasAlpha, transcodedFormat, mipmaps, isInGammaSpace: file.getDFDTransferFunc() === 2, transcoderName: 'Basis' };
      scope.postMessage({ action: 'decoded', success: true, decodedData }, mipmaps.map(({ data: bytes }) => bytes.buffer));
    } catch (error) {
      scope.postMessage({ action: 'decoded', success: false, msg: String(error) });
    } finally {
      file?.close();
      file?.delete();
    }
  };
}

/**
 * Points Babylon.js at the decoders in `folder`, a URL that ends in a slash. What the game has set up already stays.
 * `BabylonAssets` calls it; call it yourself for Babylon.js's own loaders.
 */
export function useLocalDecoders(folder: string): void {
  const base = new URL(folder, globalThis.location.href).href;
  const { decoder } = MeshoptCompression.Configuration;
  if (new URL(decoder.url, base).hostname.endsWith('.babylonjs.com')) decoder.url = `${base}meshopt_decoder.js`;
  if (KhronosTextureContainer2.WorkerPool) return;
  const script = URL.createObjectURL(new Blob([`(${transcoder})(self, ${JSON.stringify(base)})`], { type: 'text/javascript' }));
  KhronosTextureContainer2.WorkerPool = new AutoReleaseWorkerPool(Math.max(KhronosTextureContainer2.DefaultNumWorkers, 1), async () => new Worker(script));
}
