// The row of cells of three.mjs, in Babylon.js.
import { FreeCamera } from '@babylonjs/core/Cameras/freeCamera.js';
import { Engine } from '@babylonjs/core/Engines/engine.js';
import { StandardMaterial } from '@babylonjs/core/Materials/standardMaterial.js';
import { Vector3 } from '@babylonjs/core/Maths/math.vector.js';
import { CreatePlane } from '@babylonjs/core/Meshes/Builders/planeBuilder.js';
import { Scene } from '@babylonjs/core/scene.js';
import { openAssets } from 'smelt-runtime';
import { BabylonAssets } from 'smelt-runtime/babylon';
import options from 'virtual:smelt';

const [CELLS, SIDE] = [4, 16];
const canvas = document.body.appendChild(Object.assign(document.createElement('canvas'), { width: CELLS * SIDE, height: SIDE }));
const engine = new Engine(canvas, false);
const scene = Object.assign(new Scene(engine), { useRightHandedSystem: true });
scene.clearColor.set(0, 0, 0, 1);
const camera = new FreeCamera('camera', new Vector3(0, 0, 5), scene);
Object.assign(camera, { mode: FreeCamera.ORTHOGRAPHIC_CAMERA, orthoLeft: -1, orthoRight: 2 * CELLS - 1, orthoTop: 1, orthoBottom: -1 }).setTarget(Vector3.Zero());
const errors = [];
const assets = await openAssets({ ...options, onError: (error) => errors.push(error) });

const game = {
  engine, scene, camera, assets, errors, loader: new BabylonAssets(assets, scene),
  put(cell, node) {
    node.position.x = 2 * cell;
    return node;
  },
  putTexture(cell, emissiveTexture) {
    const material = Object.assign(new StandardMaterial('flat', scene), { emissiveTexture, disableLighting: true, backFaceCulling: false });
    return game.put(cell, Object.assign(CreatePlane('plane', { size: 2 }, scene), { material }));
  },
  draw() {
    scene.render();
    const gl = canvas.getContext('webgl2');
    return Array.from({ length: CELLS }, (_, cell) => {
      const pixel = new Uint8Array(4);
      gl.readPixels((cell + 0.5) * SIDE, SIDE / 2, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, pixel);
      return [...pixel.subarray(0, 3)];
    });
  },
};
globalThis.game = game;
