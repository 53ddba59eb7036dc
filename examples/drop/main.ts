import * as THREE from 'three';
import { OrbitControls } from 'three/addons/controls/OrbitControls.js';
import { RoomEnvironment } from 'three/addons/environments/RoomEnvironment.js';
import { MeshoptDecoder } from 'three/addons/libs/meshopt_decoder.module.js';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { KTX2Loader } from 'three/addons/loaders/KTX2Loader.js';
import type { Answer } from './worker.js';

const canvas = document.querySelector('canvas')!;
const picker = document.querySelector('input')!;
const status = document.querySelector('#status')!;
const link = document.querySelector('a')!;

const renderer = new THREE.WebGLRenderer({ canvas, antialias: true, alpha: true });
const scene = new THREE.Scene();
scene.environment = new THREE.PMREMGenerator(renderer).fromScene(new RoomEnvironment()).texture;
const camera = new THREE.PerspectiveCamera(35);
const controls = new OrbitControls(camera, canvas);
const loader = new GLTFLoader().setMeshoptDecoder(MeshoptDecoder).setKTX2Loader(new KTX2Loader().detectSupport(renderer));
let mixer: THREE.AnimationMixer | undefined;

async function show(url: string): Promise<void> {
  const { scene: model, animations } = await loader.loadAsync(url);
  scene.clear().add(model);
  mixer = new THREE.AnimationMixer(model);
  if (animations[0]) mixer.clipAction(animations[0]).play();
  const { center, radius } = new THREE.Box3().setFromObject(model, true).getBoundingSphere(new THREE.Sphere());
  controls.target.copy(center);
  camera.position.set(1, 0.6, 2).setLength(3.6 * radius).add(center);
  camera.near = radius / 100;
  camera.far = radius * 100;
}

const worker = new Worker(new URL('./worker.ts', import.meta.url), { type: 'module' });
const kilobytes = (bytes: number): string => `${Math.ceil(bytes / 1000)} kB`;
let sourceBytes = 0;

function take(files: File[]): void {
  sourceBytes = files.reduce((sum, file) => sum + file.size, 0);
  status.textContent = 'Optimising…';
  link.hidden = true;
  worker.postMessage(files);
}

worker.onmessage = async ({ data: { name, glb, messages } }: MessageEvent<Answer>) => {
  const lines = messages.map(({ text }) => text);
  if (glb) {
    URL.revokeObjectURL(link.href);
    link.href = URL.createObjectURL(new Blob([glb.slice()], { type: 'model/gltf-binary' }));
    await show(link.href);
    Object.assign(link, { download: name, textContent: `Download ${name}`, hidden: false });
    lines.unshift(`From ${kilobytes(sourceBytes)} to ${kilobytes(glb.length)}`);
  }
  status.textContent = lines.join('\n');
};

picker.onchange = () => take([...picker.files ?? []]);
document.ondragover = (event) => event.preventDefault();
document.ondrop = (event) => {
  event.preventDefault();
  take([...event.dataTransfer?.files ?? []]);
};

let lastTime = 0;
renderer.setAnimationLoop((time) => {
  mixer?.update((time - lastTime) / 1000);
  lastTime = time;
  if (canvas.width !== canvas.clientWidth || canvas.height !== canvas.clientHeight) renderer.setSize(canvas.clientWidth, canvas.clientHeight, false);
  camera.aspect = canvas.clientWidth / canvas.clientHeight;
  camera.updateProjectionMatrix();
  controls.update();
  renderer.render(scene, camera);
});
