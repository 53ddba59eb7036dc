import {
  type AnimationAction, type AnimationClip, AnimationMixer, type Camera, type InstancedMesh, LOD, type Mesh, type Object3D,
  type Object3DEventMap, type SkinnedMesh,
} from 'three';
import { clone } from 'three/addons/utils/SkeletonUtils.js';
import { AssetError } from './error.js';
import { SharedDraw } from './three-batches.js';
import { type Graft, graft, mergeClips } from './three-graft.js';
import { type Collider, type ColliderSources, collidersBelow, hideFromRays } from './three-level.js';

/** One version of a model, whose geometry and materials all its instances share. */
export interface Template {
  path: string;
  /** `scenes` holds the shown scene and all the others. */
  levels: { scene: Object3D; scenes: Object3D; distance: number }[];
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

function isSameClip(a: AnimationClip, b: AnimationClip): boolean {
  return a.name === b.name && a.tracks.length === b.tracks.length && a.tracks.every((track, i) => track === b.tracks[i]);
}

/** A submodel or a garment on one instance. */
export class Part {
  /** @internal */
  template?: Template;
  /** @internal */
  grafts: Graft[] = [];

  /** The nodes that it has added to the first level. */
  get objects(): Object3D[] {
    return this.grafts[0]?.roots ?? [];
  }
}

export interface ModelEventMap extends Object3DEventMap {
  /** The levels were replaced by a new version. */
  reload: object;
}

/** An instance of a model. Whatever moves a node of its first level moves that of every level. */
export class Model extends LOD<ModelEventMap> {
  /** Update it each frame. */
  readonly mixer = new AnimationMixer(this);
  /** @internal */
  guid = '';
  #path = '';
  #ownClips: AnimationClip[] = [];
  readonly #boundClips = new Map<string, AnimationClip[]>();
  readonly #parts = new Set<Part>();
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
    const resume = this.#notePlaying();
    const isReload = this.levels.length > 0;
    const shown = Math.min(this.levels.findIndex(({ object }) => object.visible), levels.length - 1);
    this.dropLevels();
    this.#path = path;
    this.#colliders = colliders;
    this.#ownClips = clips;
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
    for (const part of this.#parts) this.#graft(part);
    resume();
    if (isReload) this.dispatchEvent({ type: 'reload' });
  }

  /** @internal Binds clips from another file by the names of their nodes, in place of those that had that key. */
  bindClips(key: string, clips: AnimationClip[]): void {
    if (this.#boundClips.get(key) === clips) return;
    const resume = this.#notePlaying();
    this.#boundClips.set(key, clips);
    resume();
  }

  /** @internal Puts on the part, or its new version. Without a template, takes it off. */
  wear(part: Part, template?: Template): void {
    const resume = this.#notePlaying();
    this.#ungraft(part);
    this.#parts.delete(part);
    try {
      // Another part may have hung from a node of this one.
      for (const other of this.#parts) {
        if (other.objects.every((object) => this.getObjectById(object.id))) continue;
        this.#ungraft(other);
        this.#graft(other);
      }
      if (!template) return;
      part.template = template;
      this.#graft(part);
      this.#parts.add(part);
    } catch (error) {
      this.#ungraft(part);
      throw error;
    } finally {
      resume();
    }
  }

  #graft(part: Part): void {
    const { levels = [], path = '' } = part.template ?? {};
    for (const [index, { object }] of this.levels.entries()) {
      const source = levels[Math.min(index, levels.length - 1)];
      if (!source) return;
      const added = graft(object, source.scenes, path);
      part.grafts.push(added);
      for (const [i, root] of added.roots.entries()) {
        const leader = part.objects[i];
        if (index > 0 && leader?.name === root.name) follow(leader, root);
      }
    }
  }

  #ungraft(part: Part): void {
    for (const { roots, skeletons } of part.grafts.splice(0)) {
      for (const root of roots) root.removeFromParent();
      for (const skeleton of skeletons) skeleton.dispose();
    }
  }

  /** Returns a function to call after a change, which gathers the clips anew, and plays on those that were playing. */
  #notePlaying(): () => void {
    const before = this.animations;
    const playing = before.flatMap((clip) => this.mixer.existingAction(clip) ?? []).filter((action) => action.isScheduled());
    const states = playing.map((action) => {
      const { time, timeScale, weight, paused, enabled, loop, repetitions, clampWhenFinished } = action;
      return { name: action.getClip().name, state: { time, timeScale, weight, paused, enabled, loop, repetitions, clampWhenFinished } };
    });
    return () => {
      let clips = this.#ownClips;
      for (const bound of this.#boundClips.values()) clips = mergeClips(clips, bound);
      for (const { template, grafts } of this.#parts) clips = mergeClips(clips, template?.clips ?? [], grafts[0]?.names);
      // A clip that is as it was stays the same object, so that its action, and a fade that is under way, go on.
      this.animations = clips.map((clip) => before.find((old) => isSameClip(old, clip)) ?? clip);
      for (const old of before) if (!this.animations.includes(old)) this.mixer.uncacheClip(old);
      for (const { name, state } of states) if (clips.some((clip) => clip.name === name)) Object.assign(this.play(name), state);
      this.mixer.update(0);
    };
  }

  /** @internal */
  dropLevels(): void {
    this.mixer.stopAllAction().uncacheRoot(this);
    for (const part of this.#parts) this.#ungraft(part);
    for (const { object } of this.levels.splice(0)) this.remove(object);
    for (const each of [...this.#owned.splice(0), ...this.#sharedDraws.splice(0)]) each.dispose();
  }
}
