// Sail round the island and pick up the crates. Under `vite dev`, save any file of ../lighthouse/art and watch it change.
import { AudioAssets, bindFont, openAssets } from 'smelt-runtime';
import { ThreeAssets } from 'smelt-runtime/three';
import * as THREE from 'three';
import options from 'virtual:smelt';

const CRATES = 8;
const HAZE = 0xb9d6ec;

const renderer = new THREE.WebGLRenderer({ antialias: true });
const camera = new THREE.PerspectiveCamera(50, 1, 0.5, 2000);
const scene = new THREE.Scene();
const status = document.querySelector('p')!;
const compass = document.querySelector('img')!;

const assets = await openAssets(options);
const loader = new ThreeAssets(assets, renderer);
const speakers = new AudioContext();
const sounds = new AudioAssets(assets, speakers);
const [island, boat, planks, bell, surf] = await Promise.all([
  loader.loadModel('/models/island.glb'),
  loader.loadModel('/models/boat.glb'),
  loader.loadTexture('/textures/planks.png', { flipY: true }),
  sounds.loadSound('/audio/bell.wav'),
  sounds.loadSound('/audio/surf.wav'),
  loader.loadSky('/skies/noon.hdr', scene),
  bindFont(assets, '/fonts/sign.ttf', 'Sign'),
]);
assets.bindImage(compass, '/ui/compass.png');

const shore = new THREE.Box3().setFromObject(island).getSize(new THREE.Vector3()).x / 2;
const sea = new THREE.Mesh(new THREE.CircleGeometry(1000).rotateX(-Math.PI / 2), new THREE.MeshStandardMaterial({ color: 0x2b7fa8, roughness: 0.6 }));
// Just under the island's own ring of surf.
sea.position.y = -0.15;
scene.fog = new THREE.Fog(HAZE, 60, 500);
scene.add(island, boat, sea);

// A browser keeps a page silent until the player has done something.
surf.play({ volume: 0.4 });
for (const type of ['keydown', 'pointerdown']) addEventListener(type, () => void speakers.resume());

const crate = new THREE.Mesh(new THREE.BoxGeometry(1.4, 1.4, 1.4), new THREE.MeshStandardMaterial({ map: planks }));
const crates = Array.from({ length: CRATES }, (_, i) => {
  const each = crate.clone();
  each.position.setFromCylindricalCoords(shore + 3 + 3 * (i % 3), (2 * Math.PI * (i + 0.3)) / CRATES, 0.3);
  scene.add(each);
  return each;
});
boat.position.set(0, 0, shore + 14);
boat.rotation.set(0, Math.PI - 0.35, 0, 'YXZ');

const held = new Set<string>();
let pointer: number | undefined;
addEventListener('keydown', (event) => held.add(event.code));
addEventListener('keyup', (event) => held.delete(event.code));
for (const type of ['pointerdown', 'pointermove', 'pointerup'] as const) {
  addEventListener(type, (event) => (pointer = event.buttons ? 1 - (2 * event.clientX) / innerWidth : undefined));
}
const axis = (more: string[], less: string[]): number => Number(more.some((key) => held.has(key))) - Number(less.some((key) => held.has(key)));

let speed = 0;

function sail(seconds: number, now: number): void {
  const throttle = pointer === undefined ? axis(['ArrowUp', 'KeyW'], ['ArrowDown', 'KeyS']) : 1;
  speed += (12 * throttle - speed) * seconds;
  boat.rotation.y += 1.4 * seconds * (pointer ?? axis(['ArrowLeft', 'KeyA'], ['ArrowRight', 'KeyD']));
  boat.rotation.z = 0.04 * Math.sin(now / 700);
  boat.translateZ(speed * seconds).position.clampLength(0.85 * shore, 400);
  camera.position.setFromCylindricalCoords(12, boat.rotation.y + Math.PI, 5).add(boat.position);
  camera.lookAt(boat.position.x, 3, boat.position.z);
  compass.style.rotate = `${boat.rotation.y + Math.PI}rad`;
}

function collect(now: number): void {
  for (const [i, each] of crates.entries()) {
    each.rotation.set(0.1 * Math.sin(now / 900 + i), i, 0);
    if (!each.visible || each.position.distanceTo(boat.position) > 2.5) continue;
    each.visible = false;
    bell.play();
  }
  const left = crates.filter((each) => each.visible).length;
  const text = left ? `${left} crates to go. Steer with the arrow keys, or hold the pointer.` : 'All the crates are aboard.';
  if (status.textContent !== text) status.textContent = text;
}

function fit(): void {
  renderer.setSize(innerWidth, innerHeight);
  camera.aspect = innerWidth / innerHeight;
  camera.updateProjectionMatrix();
}

fit();
addEventListener('resize', fit);
document.body.append(renderer.domElement);
let last = performance.now();
renderer.setAnimationLoop((now) => {
  sail(THREE.MathUtils.clamp((now - last) / 1000, 0, 0.1), now);
  collect(now);
  last = now;
  renderer.render(scene, camera);
});
