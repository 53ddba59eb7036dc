// Calls the C API of the WebAssembly program that has no threads. It blocks its thread, which should be a worker.
import type { BytesResult, Control, Report } from './report.js';

type Pointer = number;

interface Wasm {
  HEAPU8: Uint8Array;
  addFunction(callback: (...args: Pointer[]) => number | void, signature: string): Pointer;
  removeFunction(callback: Pointer): void;
  _malloc(size: number): Pointer;
  _free(memory: Pointer): void;
  _smelt_job_new(command: Pointer, options: Pointer): Pointer;
  _smelt_job_free(job: Pointer): void;
  _smelt_job_set_progress(job: Pointer, progress: Pointer, user: Pointer): void;
  _smelt_job_set_files(job: Pointer, paths: Pointer, count: number, read: Pointer, write: Pointer, user: Pointer): number;
  _smelt_job_run(job: Pointer): number;
  _smelt_job_cancel(job: Pointer): void;
  _smelt_job_report(job: Pointer): Pointer;
}

let started: Promise<Wasm> | undefined;

// @ts-expect-error The module is linked, and added to the package, only for a release.
const start = async (): Promise<Wasm> => (await import('../wasm/smelt-browser.mjs') as { default: () => Promise<Wasm> }).default();

export async function runOnBytes(command: string, options: object, { onProgress, signal }: Control, inputs: Record<string, Uint8Array>): Promise<BytesResult> {
  const wasm = await (started ??= start());
  signal?.throwIfAborted();
  const cleanUps: (() => void)[] = [];
  const store = (bytes: Uint8Array): Pointer => {
    const memory = wasm._malloc(bytes.length + 1) >>> 0;
    if (!memory) throw new RangeError('smelt has run out of memory');
    cleanUps.push(() => wasm._free(memory));
    wasm.HEAPU8.set(bytes, memory);
    wasm.HEAPU8[memory + bytes.length] = 0;
    return memory;
  };
  const storeText = (text: string): Pointer => store(new TextEncoder().encode(text));
  const textAt = (text: Pointer): string => new TextDecoder().decode(wasm.HEAPU8.subarray(text, wasm.HEAPU8.indexOf(0, text)));

  const job = wasm._smelt_job_new(storeText(command), storeText(JSON.stringify(options)));
  // An exception must not unwind the C API, so it cancels the job and is thrown afterwards.
  const errors: unknown[] = [];
  const callback = (signature: string, body: (...args: Pointer[]) => void): Pointer => {
    const added = wasm.addFunction((_user, ...args) => {
      try {
        body(...args.map((arg) => arg >>> 0));
        signal?.throwIfAborted();
      } catch (error) {
        errors.push(error);
        wasm._smelt_job_cancel(job);
      }
      return errors.length;
    }, signature);
    cleanUps.push(() => wasm.removeFunction(added));
    return added;
  };

  const files: [string, Uint8Array][] = [];
  try {
    const paths = Uint32Array.from(Object.keys(inputs), storeText);
    const read = callback('iiiii', (path, bytes, size) => {
      const content = inputs[textAt(path)]!;
      const memory = store(content);
      const words = new DataView(wasm.HEAPU8.buffer);
      words.setUint32(bytes, memory, true);
      words.setUint32(size, content.length, true);
    });
    const write = callback('iiiii', (path, bytes, size) => files.push([textAt(path), wasm.HEAPU8.slice(bytes, bytes + size)]));
    wasm._smelt_job_set_files(job, store(new Uint8Array(paths.buffer)), paths.length, read, write, 0);
    wasm._smelt_job_set_progress(job, callback('viiii', (done, total, label) => onProgress?.({ done, total, label: textAt(label) })), 0);
    wasm._smelt_job_run(job);
    if (errors.length > 0) throw errors[0];
    return { report: JSON.parse(textAt(wasm._smelt_job_report(job) >>> 0)) as Report, files: Object.fromEntries(files) };
  } finally {
    wasm._smelt_job_free(job);
    for (const cleanUp of cleanUps) cleanUp();
  }
}
