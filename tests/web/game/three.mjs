// A game for the tests to steer: a row of cells, whose middles it reads back after every frame.
import * as runtime from 'smelt-runtime';
import { ThreeAssets } from 'smelt-runtime/three';
import * as THREE from 'three';
import options from 'virtual:smelt';

const [CELLS, SIDE] = [4, 16];
const renderer = new THREE.WebGLRenderer();
renderer.setSize(CELLS * SIDE, SIDE);
const camera = new THREE.OrthographicCamera(-1, 2 * CELLS - 1, 1, -1, -5, 5);
const scene = new THREE.Scene();
const errors = [];
const assets = await runtime.openAssets({ ...options, onError: (error) => errors.push(error) });
const loader = new ThreeAssets(assets, renderer);

const game = {
  THREE, runtime, assets, loader, renderer, camera, scene, errors, colors: [], frames: 0, blankFrames: 0, expected: new Set(),
  put(cell, object) {
    scene.add(object);
    object.position.x = 2 * cell;
    game.expected.add(cell);
    return object;
  },
  putTexture: (cell, map) => game.put(cell, new THREE.Mesh(new THREE.PlaneGeometry(2, 2), new THREE.MeshBasicMaterial({ map }))),
  colorAt(x, y) {
    const gl = renderer.getContext();
    const pixel = new Uint8Array(4);
    gl.readPixels(x * SIDE, y * SIDE, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, pixel);
    return [...pixel.subarray(0, 3)];
  },
  draw() {
    renderer.render(scene, camera);
    game.colors = Array.from({ length: CELLS }, (_, cell) => game.colorAt(cell + 0.5, 0.5));
    game.frames++;
    if ([...game.expected].some((cell) => Math.max(...game.colors[cell]) < 8)) game.blankFrames++;
    return game.colors;
  },
};
renderer.setAnimationLoop(game.draw);
document.body.append(renderer.domElement);
globalThis.game = game;
