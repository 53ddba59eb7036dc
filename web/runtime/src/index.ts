export { type Assets, type AssetsOptions, openAssets } from './assets.js';
export { AudioAssets, type PlayOptions, type Sound, type Voice } from './audio.js';
export { bindFont, bindJson } from './bindings.js';
export { AssetError } from './error.js';
export type * from './manifest.js';
export type { ClipName, Reference } from './references.js';
export { type GpuSupport, type Usage, selectVariant } from './variants.js';
