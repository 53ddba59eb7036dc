// The three.js half of the model view. It loads models as a game does, through the runtime package.
import * as THREE from 'three';
import { OrbitControls } from 'three/addons/controls/OrbitControls.js';
import { RoomEnvironment } from 'three/addons/environments/RoomEnvironment.js';
import { type GLTF, GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { KTX2Loader } from 'three/addons/loaders/KTX2Loader.js';
import { type Model, ThreeAssets } from '../runtime/src/three.js';
import { Materials, meshesBelow } from '../runtime/src/three-changes.js';
import { fetchSourceModel } from './api.js';
import { SkeletonLines, boundsOf, distanceToFit, facesBackwards } from './model-framing.js';
import { assets } from './store.js';

export interface Look {
  level: number | 'auto';
  wireframe: boolean;
  skeleton: boolean;
  clip: string;
  playing: boolean;
}

/** What the last frame showed. */
export interface Reading {
  level: number;
  distance: number;
  time: number;
  duration: number;
  size: number[];
  bones: number;
}

const FROM = new THREE.Vector3(0.6, 0.45, 1).normalize();
const KEY_TURN = Math.PI / 18;
// A save that moves the bounds by less than this share of their size leaves the camera where the artist put it.
const SAME_BOUNDS = 0.2;

function disposeScene(scene: THREE.Object3D): void {
  for (const { geometry } of meshesBelow(scene)) geometry.dispose();
  new Materials(scene).dispose();
}

export class ModelStage {
  readonly #renderer = new THREE.WebGLRenderer({ antialias: true });
  readonly #loader = new ThreeAssets(assets, this.#renderer);
  readonly #sourceLoader = new GLTFLoader().setKTX2Loader(new KTX2Loader().setTranscoderPath('basis/').detectSupport(this.#renderer));
  readonly #scene = new THREE.Scene();
  readonly #camera = new THREE.PerspectiveCamera(35);
  readonly #controls = new OrbitControls(this.#camera, this.#renderer.domElement);
  // Wires would be lost on a texture, so they are drawn over clay.
  readonly #clay = new THREE.MeshLambertMaterial({ color: 0x4a4e58, side: THREE.DoubleSide, polygonOffset: true, polygonOffsetFactor: 1 });
  readonly #wires = new THREE.MeshBasicMaterial({ color: 0xffa564, wireframe: true });
  readonly canvas = this.#renderer.domElement;
  onFrame: (reading: Reading) => void = () => {};
  #bounds = new THREE.Box3();
  #from = FROM;
  #model?: Model;
  #source?: GLTF & { mixer: THREE.AnimationMixer };
  #floor?: THREE.GridHelper;
  #skeleton?: SkeletonLines;
  #look: Look = { level: 0, wireframe: false, skeleton: false, clip: '', playing: true };
  #isAtHome = true;
  #frameIsDue = false;
  #lastTime?: number;

  constructor() {
    const generator = new THREE.PMREMGenerator(this.#renderer);
    this.#scene.environment = generator.fromScene(new RoomEnvironment(), 0.04, 0.1, 100, { size: 64 }).texture;
    this.#scene.environmentIntensity = 0.6;
    generator.dispose();
    const sun = new THREE.DirectionalLight(0xffffff, 1.4);
    sun.position.set(-1, 1.5, 1);
    this.#scene.add(this.#camera.add(sun, sun.target));
    Object.assign(this.#renderer, { toneMapping: THREE.NeutralToneMapping, autoClear: false });
    this.#controls.addEventListener('change', () => this.redraw());
    this.#controls.addEventListener('start', () => (this.#isAtHome = false));
    this.canvas.tabIndex = 0;
    this.canvas.setAttribute('role', 'application');
    this.canvas.setAttribute('aria-label', 'Model. Arrow keys orbit, plus and minus zoom.');
    this.canvas.addEventListener('keydown', (event) => this.#steer(event));
    this.#loader.onReload(() => this.redraw());
    matchMedia('(prefers-color-scheme: dark)').addEventListener('change', () => this.redraw());
    new MutationObserver(() => this.redraw()).observe(document.documentElement, { attributes: true });
  }

  /** Shows the model until `signal` aborts. */
  async show(guid: string, signal: AbortSignal): Promise<void> {
    const isTurned = await facesBackwards(assets.url(guid), signal);
    const model = await this.#loader.loadModel(guid);
    if (signal.aborted) return this.#loader.release(model);
    signal.addEventListener('abort', () => {
      this.#model = undefined;
      this.#loader.release(model);
      this.#renderer.clear();
    });
    this.#from = isTurned ? FROM.clone().multiply({ x: -1, y: 1, z: -1 }) : FROM;
    this.#bounds = new THREE.Box3();
    this.#scene.add((this.#model = model));
    model.addEventListener('reload', () => this.#survey(model));
    this.#survey(model);
  }

  /** Shows the source to the left of it until `signal` aborts. */
  async compare(path: string, signal: AbortSignal): Promise<void> {
    const gltf = await this.#sourceLoader.parseAsync(await fetchSourceModel(path, signal), '');
    if (signal.aborted) return disposeScene(gltf.scene);
    signal.addEventListener('abort', () => {
      this.#source = undefined;
      disposeScene(gltf.scene.removeFromParent());
      this.#fitIfAtHome();
    });
    gltf.scene.traverse((object) => (object.frustumCulled = false));
    this.#scene.add(gltf.scene);
    this.#source = { ...gltf, mixer: new THREE.AnimationMixer(gltf.scene) };
    this.#fitIfAtHome();
  }

  setLook(look: Look): void {
    if (look.clip !== this.#look.clip) for (const each of [this.#model, this.#source]) each?.mixer.stopAllAction();
    this.#look = look;
    this.redraw();
  }

  seek(time: number): void {
    const action = this.#action();
    if (action) action.time = time;
    this.redraw();
  }

  resize(width: number, height: number): void {
    if (!width || !height) return;
    this.#renderer.setDrawingBufferSize(width, height, Math.min(devicePixelRatio, 2));
    this.#fitIfAtHome();
  }

  resetCamera(): void {
    this.#isAtHome = true;
    this.#fitIfAtHome();
  }

  redraw(): void {
    if (this.#frameIsDue) return;
    this.#frameIsDue = true;
    requestAnimationFrame((now) => {
      this.#frameIsDue = false;
      if (this.#model) this.#draw(this.#model, now);
    });
  }

  #fitIfAtHome(): void {
    this.#camera.aspect = this.canvas.width / (this.#source ? 2 : 1) / this.canvas.height;
    if (this.#isAtHome && !this.#bounds.isEmpty()) {
      const centre = this.#bounds.getCenter(this.#controls.target);
      this.#camera.position.copy(centre).addScaledVector(this.#from, distanceToFit(this.#bounds, this.#from, this.#camera.fov, this.#camera.aspect));
      this.#controls.update();
    }
    this.redraw();
  }

  #survey(model: Model): void {
    // The bounds are those of the first level at rest, whatever was showing.
    model.mixer.stopAllAction();
    model.levels.forEach(({ object }, i) => (object.visible = i === 0));
    model.updateMatrixWorld();
    void model.loadLevels().then(() => this.redraw());
    const first = model.children[0] ?? model;
    const [before, box] = [this.#bounds, (this.#bounds = boundsOf(first))];
    const reach = box.min.distanceTo(box.max) || 1;
    // Bounds at rest say nothing of where a clip takes a skin.
    model.traverse((object) => (object.frustumCulled &&= !(object as THREE.SkinnedMesh).isSkinnedMesh));

    for (const helper of [this.#floor, this.#skeleton]) helper?.removeFromParent().dispose();
    const step = 10 ** Math.floor(Math.log10(reach / 3));
    const cells = 2 * Math.ceil((0.65 * reach) / step);
    // Its colour is solid, since glass shows only what is opaque behind it.
    this.#floor = new THREE.GridHelper(cells * step, cells, 0xffffff, 0xffffff);
    box.getCenter(this.#floor.position).y = box.min.y - reach / 1000;
    this.#scene.add(this.#floor, (this.#skeleton = new SkeletonLines(first, first.getObjectByProperty('isMesh', true) !== undefined)));
    if (!(before.min.distanceTo(box.min) + before.max.distanceTo(box.max) < SAME_BOUNDS * reach)) this.#isAtHome = true;
    this.#fitIfAtHome();
  }

  #steer(event: KeyboardEvent): void {
    const moves: Record<string, [number, number, number]> = {
      ArrowLeft: [KEY_TURN, 0, 1], ArrowRight: [-KEY_TURN, 0, 1], ArrowUp: [0, KEY_TURN, 1], ArrowDown: [0, -KEY_TURN, 1], '+': [0, 0, 0.8], '=': [0, 0, 0.8], '-': [0, 0, 1.25],
    };
    const move = moves[event.key];
    if (!move || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    this.#isAtHome = false;
    const { radius, phi, theta } = new THREE.Spherical().setFromVector3(this.#camera.position.clone().sub(this.#controls.target));
    this.#camera.position.setFromSpherical(new THREE.Spherical(radius * move[2], phi + move[1], theta + move[0]).makeSafe()).add(this.#controls.target);
    this.#controls.update();
  }

  #action(): THREE.AnimationAction | undefined {
    return this.#model?.animations.some(({ name }) => name === this.#look.clip) ? this.#model.play(this.#look.clip) : undefined;
  }

  /** Draws one of the models, in the part of the canvas that `side` counts from the left. */
  #drawSide(shown: THREE.Object3D, side: number, sides: number): void {
    const { wireframe, skeleton } = this.#look;
    const { x: width, y: height } = this.#renderer.getSize(new THREE.Vector2());
    for (const each of [this.#model, this.#source?.scene]) if (each) each.visible = each === shown;
    this.#renderer.setViewport((side * width) / sides, 0, width / sides, height);
    for (const material of wireframe ? [this.#clay, this.#wires, null] : [null]) {
      if (wireframe && !material) shown.visible = false;
      if (this.#floor) this.#floor.visible = !material;
      if (this.#skeleton) this.#skeleton.visible = !material && skeleton && shown === this.#model;
      this.#scene.overrideMaterial = material;
      this.#renderer.render(this.#scene, this.#camera);
    }
  }

  #draw(model: Model, now: number): void {
    const { level, playing, clip } = this.#look;
    const action = this.#action();
    const moving = action !== undefined && playing;
    model.mixer.update(moving ? (now - (this.#lastTime ?? now)) / 1000 : 0);
    this.#lastTime = moving ? now : undefined;
    if (moving) this.redraw();
    const sourceClip = this.#source?.animations.find(({ name }) => name === clip);
    if (sourceClip) Object.assign(this.#source?.mixer.clipAction(sourceClip).play() ?? {}, { time: action?.time });
    this.#source?.mixer.update(0);
    if (this.#look.skeleton) this.#skeleton?.follow();

    model.autoUpdate = level === 'auto';
    if (level !== 'auto') model.levels.forEach(({ object }, i) => (object.visible = i === Math.min(level, model.levels.length - 1)));
    const reach = this.#bounds.min.distanceTo(this.#bounds.max) || 1;
    const away = this.#camera.position.distanceTo(this.#bounds.getCenter(new THREE.Vector3()));
    Object.assign(this.#camera, { near: Math.max(away, reach / 20) / 100, far: away + 10 * reach }).updateProjectionMatrix();
    // A clear canvas would leave glass nothing to show, so the page's colour is drawn.
    const backdrop = new THREE.Color(getComputedStyle(this.canvas).backgroundColor || 'gray');
    this.#floor?.material.color.copy(backdrop).lerp(new THREE.Color(0x888888), 0.35);
    this.#renderer.setClearColor(backdrop);
    this.#renderer.clear();
    [...this.#source ? [this.#source.scene] : [], model].forEach((shown, side, all) => this.#drawSide(shown, side, all.length));
    this.onFrame({
      level: model.levels.findIndex(({ object }) => object.visible),
      distance: this.#camera.position.length(),
      time: action?.time ?? 0,
      duration: action?.getClip().duration ?? 0,
      size: this.#bounds.getSize(new THREE.Vector3()).toArray(),
      bones: this.#skeleton?.joints.length ?? 0,
    });
  }
}
