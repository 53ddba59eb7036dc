// Assets that need no renderer: fonts for the page, and data.
import type { Assets } from './assets.js';
import { type Kind, LiveCache } from './live-cache.js';
import type { Entry } from './manifest.js';
import type { Reference } from './references.js';

async function bind<Value>(assets: Assets, { guid }: Entry, kind: Pick<Kind<Value>, 'load' | 'free'>, user: (value: Value) => void): Promise<() => void> {
  const cache = new LiveCache(assets, { ...kind, versionOf: () => assets.find(guid)?.hash });
  try {
    const release = await cache.acquire(guid, user);
    return () => {
      release();
      cache.close();
    };
  } catch (error) {
    cache.close();
    throw error;
  }
}

/** Adds a font to the page as `family`, and each new version in its place. Resolves with a function that removes it. */
export async function bindFont<Path extends string>(assets: Assets, reference: Reference<Path, 'font'>, family: string, descriptors?: FontFaceDescriptors): Promise<() => void> {
  return bind(assets, assets.resolve(reference, 'font'), {
    load: async (guid) => new FontFace(family, await (await assets.fetch(guid)).arrayBuffer(), descriptors).load(),
    free: (face) => document.fonts.delete(face),
  }, (face) => document.fonts.add(face));
}

/** Calls `listener` with an asset's first file as JSON, and with each new version. Resolves with a function that ends that. */
export async function bindJson<Data>(assets: Assets, reference: string, listener: (data: Data) => void): Promise<() => void> {
  return bind(assets, assets.resolve(reference), { load: async (guid) => (await assets.fetch(guid)).json() as Promise<Data>, free: () => {} }, listener);
}
