// Runs in the page: draws levels, through the runtime or with stock three.js, and drops balls on their colliders.
import * as THREE from 'three';
import { MeshoptDecoder } from 'three/addons/libs/meshopt_decoder.module.js';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { KTX2Loader } from 'three/addons/loaders/KTX2Loader.js';
import RAPIER from '/modules/@dimforge/rapier3d-compat/dist/rapier.mjs';
import { openAssets } from '/modules/smelt-runtime/dist/index.js';
import { ThreeAssets } from '/modules/smelt-runtime/dist/three.js';

const renderer = new THREE.WebGLRenderer({ alpha: true, preserveDrawingBuffer: true });
const loader = new GLTFLoader().setMeshoptDecoder(MeshoptDecoder)
  .setKTX2Loader(new KTX2Loader().setTranscoderPath('/modules/three/examples/jsm/libs/basis/').detectSupport(renderer));
let level;

/** A GLB's URL, or the URL of an output folder and the path of a level in it. Returns its box. */
export async function open(url, path) {
  level = path ? await new ThreeAssets(await openAssets({ baseUrl: url }), renderer).loadModel(path) : (await loader.loadAsync(url)).scene;
  for (const light of level.getObjectsByProperty('isLight', true)) light.visible = false;
  const { min, max } = new THREE.Box3().setFromObject(level);
  return [min.toArray(), max.toArray()];
}

export function draw(from, at, size = 384) {
  const camera = new THREE.PerspectiveCamera(60, 1);
  camera.position.set(...from);
  camera.lookAt(...at);
  const distance = camera.position.distanceTo(new THREE.Vector3(...at));
  Object.assign(camera, { near: distance / 20, far: distance * 50 }).updateProjectionMatrix();
  const sun = new THREE.DirectionalLight(0xffffff, 2);
  sun.position.set(-0.4, 1, 0.8);
  renderer.setSize(size, size);
  renderer.render(new THREE.Scene().add(level, sun, new THREE.HemisphereLight(0xffffff, 0x555566, 1.4)), camera);
  return { picture: renderer.domElement.toDataURL(), calls: renderer.info.render.calls, triangles: renderer.info.render.triangles };
}

export const move = (name, position) => void level.getObjectByName(name).position.set(...position);

export const recolour = (name) => void (level.getObjectByName(name).material = new THREE.MeshBasicMaterial());
export const hide = (name) => void (level.getObjectByName(name).visible = false);

export const listColliders = () => level.colliders().map(({ shape, object, isTrigger, body }) =>
  ({ type: shape.type, name: object.name, tag: object.userData.tag, isTrigger, mass: body?.motion.mass }));

const describe = (shape) => ({
  box: () => RAPIER.ColliderDesc.cuboid(...shape.halfExtents),
  sphere: () => RAPIER.ColliderDesc.ball(shape.radius),
  capsule: () => RAPIER.ColliderDesc.capsule(shape.halfHeight, shape.radius),
  mesh: () => RAPIER.ColliderDesc.trimesh(shape.vertices, shape.indices),
  hull: () => RAPIER.ColliderDesc.convexHull(shape.vertices),
})[shape.type]();

/** For balls that can only fall: the height at which the bottom of each comes to rest, and that of the drawn surface. */
export async function dropBalls(starts, radius = 0.05) {
  await RAPIER.init();
  const world = new RAPIER.World({ x: 0, y: -9.81, z: 0 });
  for (const { shape, position, rotation, isTrigger } of level.colliders()) {
    world.createCollider(describe(shape).setTranslation(...position).setRotation(rotation).setSensor(isTrigger));
  }
  const balls = starts.map((start) => {
    const body = world.createRigidBody(RAPIER.RigidBodyDesc.dynamic().setTranslation(...start).enabledTranslations(false, true, false).setCcdEnabled(true));
    world.createCollider(RAPIER.ColliderDesc.ball(radius), body);
    return body;
  });
  for (let step = 0; step < 600; step++) world.step();
  return balls.map((ball, i) => ({
    rests: ball.translation().y - radius,
    drawn: new THREE.Raycaster(new THREE.Vector3(...starts[i]), new THREE.Vector3(0, -1, 0)).intersectObject(level)[0]?.point.y,
  }));
}
