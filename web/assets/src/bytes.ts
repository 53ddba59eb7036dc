// The commands that also take and return bytes, in Node and in browsers.
import { runOnBytes } from '#run-on-bytes';
import type { Commands } from './options.js';
import { type BytesResult, type Control, SmeltError } from './report.js';

export type * from './options.js';
export * from './report.js';

/** By relative path. They are all that the command can read, so give a model's textures and buffers too. */
export type Files = Record<string, ArrayBuffer | ArrayBufferView>;

const asBytes = (content: Files[string]): Uint8Array =>
  (ArrayBuffer.isView(content) ? new Uint8Array(content.buffer, content.byteOffset, content.byteLength) : new Uint8Array(content));

const command = <Name extends keyof Commands>(name: Name) =>
  async (files: Files, options: Commands[Name], control: Control = {}): Promise<BytesResult> => {
    const inputs = Object.fromEntries(Object.entries(files).map(([path, content]) => [path, asBytes(content)]));
    const result = await runOnBytes(name, options, control, inputs);
    if (!result.report.ok) throw new SmeltError(result.report, result.files);
    return result;
  };

export const convert = command('convert');
export const texture = command('texture');
export const lod = command('lod');
export const probe = command('probe');
export const doctor = command('doctor');
export const retarget = command('retarget');
