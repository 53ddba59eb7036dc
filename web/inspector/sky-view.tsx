import type { JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import * as THREE from 'three';
import { OrbitControls } from 'three/addons/controls/OrbitControls.js';
import type { Entry, SkyFigures } from '../runtime/src/index.js';
import { ThreeAssets } from '../runtime/src/three.js';
import { Facts } from './controls.js';
import { bytes, sides } from './format.js';
import { useLoaded, useSize } from './hooks.js';
import { assets } from './store.js';

const ROUGHNESSES = [0, 0.25, 0.5, 0.75, 1];
// A sky whose brightest spot gives less of its light has no sun to speak of.
const LEAST_SUN = 0.05;

/** The sky, around a row of metal spheres that turns with the camera. */
class SkyStage {
  readonly renderer = Object.assign(new THREE.WebGLRenderer({ antialias: true }), { toneMapping: THREE.NeutralToneMapping });
  readonly loader = new ThreeAssets(assets, this.renderer);
  readonly #camera = new THREE.PerspectiveCamera(60);
  readonly scene = new THREE.Scene().add(this.#camera);

  constructor() {
    const ball = new THREE.SphereGeometry(0.42, 48, 24);
    for (const [i, roughness] of ROUGHNESSES.entries()) this.#camera.add(new THREE.Mesh(ball, new THREE.MeshStandardMaterial({ metalness: 1, roughness })).translateX(i - 2).translateY(-1.7).translateZ(-5.5));
    this.#camera.position.x = -1;
    Object.assign(new OrbitControls(this.#camera, this.renderer.domElement), { enableZoom: false, enablePan: false, rotateSpeed: -0.3 }).addEventListener('change', () => this.draw());
    this.loader.onReload(() => this.draw());
  }

  resize(width: number, height: number): void {
    if (!width || !height) return;
    this.renderer.setDrawingBufferSize(width, height, Math.min(devicePixelRatio, 2));
    Object.assign(this.#camera, { aspect: width / height }).updateProjectionMatrix();
    this.draw();
  }

  draw(): void {
    this.renderer.render(this.scene, this.#camera);
  }
}

let stage: SkyStage | undefined;

export function SkyView({ entry, figures: { size, iblSize, variants, sun } }: { entry: Entry; figures: SkyFigures }): JSX.Element {
  const holder = useRef<HTMLDivElement>(null);
  const { width, height } = useSize(holder);
  const { error, loading } = useLoaded(async (signal) => {
    const { renderer, loader, scene } = (stage ??= new SkyStage());
    holder.current?.prepend(renderer.domElement);
    const sky = await loader.loadSky(entry.guid, scene);
    if (signal.aborted) return loader.release(sky);
    signal.addEventListener('abort', () => loader.release(sky));
    stage.resize(holder.current?.clientWidth ?? 0, holder.current?.clientHeight ?? 0);
  }, [entry.hash]);
  useLayoutEffect(() => stage?.resize(width, height), [width, height]);
  return (
    <>
      <div class="stage" aria-busy={loading}>
        <div ref={holder} class="viewport" role="img" aria-label="The sky, and spheres from smooth to rough" />
        {error && <p class="empty">{error}</p>}
      </div>
      <Facts items={[
        ['Sky', sides(size, size)],
        ['Lighting', sides(iblSize, iblSize)],
        ['Sun', sun.share < LEAST_SUN ? 'weak or none' : `${Math.round(THREE.MathUtils.radToDeg(Math.asin(sun.direction[1])))}° high, ${Math.round(100 * sun.share)}% of the light`],
      ]} />
      <table aria-label="Variants">
        <thead><tr><th>Variant</th><th>Download</th><th>On the GPU</th></tr></thead>
        <tbody>{Object.entries(variants).map(([name, each]) => <tr><th scope="row">{name === 'uastc' ? 'UASTC HDR' : 'BC6H'}</th><td>{bytes(each.bytes)}</td><td>{bytes(each.gpuBytes)}</td></tr>)}</tbody>
      </table>
    </>
  );
}
