import {
  type AnimationAction, type AnimationClip, AnimationMixer, type Camera, type InstancedMesh, LOD, type Mesh, type Object3D,
  type Object3DEventMap, type SkinnedMesh,
} from 'three';
import { clone } from 'three/addons/utils/SkeletonUtils.js';
import { AssetError } from './error.js';
import { SharedDraw } from './three-batches.js';
import { type Collider, type ColliderSources, collidersBelow, hideFromRays } from './three-level.js';

/** One version of a model, whose geometry and materials all its instances share. */
export interface Template {
  path: string;
  levels: { scene: Object3D; distance: number }[];
  clips: AnimationClip[];
  colliders: ColliderSources;
  isLevel: boolean;
}

/** Makes a level move with the first, which alone has clips, by sharing its very transforms and morph weights. */
function follow(leader: Object3D, follower: Object3D): void {
  for (const key of ['position', 'rotation', 'quaternion', 'scale'] as const) Object.defineProperty(follower, key, { value: leader[key] });
  const weights = (leader as Mesh).morphTargetInfluences;
  if (weights && (follower as Mesh).morphTargetInfluences) (follower as Mesh).morphTargetInfluences = weights;
  follower.children.forEach((child, i) => {
    const twin = leader.children[i]?.name === child.name ? leader.children[i] : leader.children.find(({ name }) => name === child.name);
    if (twin) follow(twin, child);
  });
}

export interface ModelEventMap extends Object3DEventMap {
  /** The levels were replaced by a new version. */
  reload: object;
}

/** An instance of a model. Whatever moves a node of its first level moves that of every level. */
export class Model extends LOD<ModelEventMap> {
  /** Update it each frame. */
  readonly mixer = new AnimationMixer(this);
  #path = '';
  #colliders: ColliderSources = { shapes: [], meshes: new Map() };
  #sharedDraws: SharedDraw[] = [];
  #owned: { dispose(): void }[] = [];

  /** Plays the clip of that name, which goes on through a reload. */
  play(name: string): AnimationAction {
    const clip = this.animations.find((each) => each.name === name);
    if (clip) return this.mixer.clipAction(clip).play();
    const names = this.animations.map((each) => each.name).join(', ') || 'none';
    throw new AssetError('model.no-clip', this.#path, `has no clip "${name}". It has: ${names}`);
  }

  override update(camera: Camera): void {
    super.update(camera);
    for (const each of this.#sharedDraws) each.update();
  }

  /** Its colliders and triggers where they now are, as physics engines take them. */
  colliders(): Collider[] {
    return this.levels[0] ? collidersBelow(this.levels[0].object, this.#colliders) : [];
  }

  /** @internal */
  adopt({ path, levels, clips, colliders, isLevel }: Template): void {
    const playing = this.animations.flatMap((clip) => this.mixer.existingAction(clip) ?? []).filter((action) => action.isScheduled());
    const states = playing.map((action) => {
      const { time, timeScale, weight, paused, enabled, loop, repetitions, clampWhenFinished } = action;
      return { name: action.getClip().name, state: { time, timeScale, weight, paused, enabled, loop, repetitions, clampWhenFinished } };
    });
    const isReload = this.levels.length > 0;
    const shown = Math.min(this.levels.findIndex(({ object }) => object.visible), levels.length - 1);
    this.dropLevels();
    this.#path = path;
    this.#colliders = colliders;
    this.animations = clips;
    for (const [index, { scene, distance }] of levels.entries()) {
      const level = clone(scene);
      level.visible = index === Math.max(shown, 0);
      level.traverse((object) => {
        hideFromRays(object);
        if ((object as SkinnedMesh).isSkinnedMesh) this.#owned.push((object as SkinnedMesh).skeleton);
        if ((object as InstancedMesh).isInstancedMesh) this.#owned.push(object as InstancedMesh);
      });
      if (this.levels[0]) follow(this.levels[0].object, level);
      if (isLevel) this.#sharedDraws = SharedDraw.below(level);
      this.addLevel(level, distance);
    }
    for (const { name, state } of states) if (clips.some((clip) => clip.name === name)) Object.assign(this.play(name), state);
    this.mixer.update(0);
    if (isReload) this.dispatchEvent({ type: 'reload' });
  }

  /** @internal */
  dropLevels(): void {
    this.mixer.stopAllAction().uncacheRoot(this);
    for (const { object } of this.levels.splice(0)) this.remove(object);
    for (const each of [...this.#owned.splice(0), ...this.#sharedDraws.splice(0)]) each.dispose();
  }
}
