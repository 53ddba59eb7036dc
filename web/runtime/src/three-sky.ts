import { Color, type CubeTexture, type Scene, ShaderChunk, SphericalHarmonics3, type Texture, Vector3 } from 'three';
import type { Assets } from './assets.js';
import { AssetError } from './error.js';
import type { SkyFigures } from './manifest.js';

/** One version of a sky, which all its loads share. */
export interface SkyTextures {
  background: Texture;
  lighting: Texture;
  figures: SkyFigures;
}

export async function loadSkyTextures(assets: Assets, guid: string, load: (url: string) => Promise<Texture>): Promise<SkyTextures> {
  const { path, environment: figures } = assets.resolve(guid, 'environment');
  const files = figures?.variants.uastc;
  if (!figures || !files) throw new AssetError('asset.type', path, 'ships in no format that three.js loads as a sky. Set its format to uastc or both.');
  const [lighting, background = lighting] = await Promise.all([load(assets.fileUrl(files.ibl)), files.sky === files.ibl ? undefined : load(assets.fileUrl(files.sky))]);
  // An older three.js keeps its lighting in another layout than a cube's mips, and so filters the first level again.
  if (ShaderChunk.envmap_physical_pars_fragment.includes('ENVMAP_MAX_LOD')) {
    Object.assign(lighting, { isPMREMTexture: true, mipmaps: ((lighting as CubeTexture).image[0] as { mipmaps: unknown }).mipmaps });
  }
  return { background, lighting, figures };
}

/** A sky, which keeps the scene that it was loaded into current. */
export class Sky {
  background!: Texture;
  lighting!: Texture;
  /** For a DirectionalLight, which then adds to the sun that the lighting already holds. */
  readonly sun = { direction: new Vector3(), color: new Color(), intensity: 0 };
  /** For a LightProbe, in place of the lighting. */
  readonly harmonics = new SphericalHarmonics3();
  readonly #scene?: Scene;

  /** @internal Use `loadSky`. */
  constructor(scene?: Scene) {
    this.#scene = scene;
  }

  /** @internal A background or an environment that the game has set since stays. */
  adopt({ background, lighting, figures: { sun, harmonics } }: SkyTextures): void {
    const scene = this.#scene;
    if (scene && (!this.background || scene.background === this.background)) scene.background = background;
    if (scene && (!this.lighting || scene.environment === this.lighting)) scene.environment = lighting;
    Object.assign(this, { background, lighting });
    this.sun.direction.fromArray(sun.direction);
    this.sun.intensity = Math.max(...sun.irradiance);
    this.sun.color.fromArray(sun.irradiance).multiplyScalar(1 / (this.sun.intensity || 1));
    this.harmonics.fromArray(harmonics.flat());
  }

  /** @internal */
  leaveScene(): void {
    if (this.#scene?.background === this.background) this.#scene.background = null;
    if (this.#scene?.environment === this.lighting) this.#scene.environment = null;
  }
}
