// Runs in the page: draws a model with stock three.js and nothing of smelt's.
import * as THREE from 'three';
import { MeshoptDecoder } from 'three/addons/libs/meshopt_decoder.module.js';
import { DRACOLoader } from 'three/addons/loaders/DRACOLoader.js';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { KTX2Loader } from 'three/addons/loaders/KTX2Loader.js';

const LIBS = '/modules/three/examples/jsm/libs';
const renderer = new THREE.WebGLRenderer({ alpha: true, antialias: true, preserveDrawingBuffer: true });
const loader = new GLTFLoader()
  .setMeshoptDecoder(MeshoptDecoder)
  .setDRACOLoader(new DRACOLoader().setDecoderPath(`${LIBS}/draco/gltf/`))
  .setKTX2Loader(new KTX2Loader().setTranscoderPath(`${LIBS}/basis/`).detectSupport(renderer));

function forEachTexture(root, visit) {
  root.traverse(({ material }) => {
    for (const [key, value] of Object.entries(material ?? {})) if (value?.isTexture) visit(material, key);
  });
}

/**
 * Returns a picture as a data URL, and the `bounds` that the camera framed; pass those on to frame another model
 * alike. `clip` and `time` pose it, and `bare` takes its textures off.
 */
export async function drawModel(url, { bounds, size = 384, from = [0.45, 0.35, 1], clip, time = 0, bare = false } = {}) {
  const gltf = await loader.loadAsync(url);
  if (clip !== undefined) {
    const mixer = new THREE.AnimationMixer(gltf.scene);
    mixer.clipAction(gltf.animations[clip]).play();
    mixer.update(time);
  }
  gltf.scene.traverse((object) => (object.frustumCulled = false));
  gltf.scene.updateMatrixWorld(true);
  let textures = 0;
  forEachTexture(gltf.scene, (material, key) => {
    textures++;
    if (bare) material[key] = null;
  });

  const box = new THREE.Box3().setFromObject(gltf.scene, true);
  bounds ??= [box.min.toArray(), box.max.toArray()];
  const sphere = new THREE.Box3().setFromArray(bounds.flat()).getBoundingSphere(new THREE.Sphere());
  const camera = new THREE.PerspectiveCamera(30, 1, sphere.radius, 6 * sphere.radius);
  camera.position.set(...from).setLength(3.4 * sphere.radius).add(sphere.center);
  camera.lookAt(sphere.center);
  const sun = new THREE.DirectionalLight(0xffffff, 2);
  sun.position.set(-0.4, 1, 0.8);
  renderer.setSize(size, size);
  renderer.render(new THREE.Scene().add(gltf.scene, sun, new THREE.HemisphereLight(0xffffff, 0x555566, 1.4)), camera);

  const picture = renderer.domElement.toDataURL();
  forEachTexture(gltf.scene, (material, key) => material[key].dispose());
  gltf.scene.traverse((object) => object.geometry?.dispose());
  return { picture, bounds, textures, clips: gltf.animations.length, boxNow: [box.min.toArray(), box.max.toArray()] };
}
