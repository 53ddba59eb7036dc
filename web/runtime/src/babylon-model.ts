import type { AnimationGroup } from '@babylonjs/core/Animations/animationGroup.js';
import type { AssetContainer } from '@babylonjs/core/assetContainer.js';
import { Mesh } from '@babylonjs/core/Meshes/mesh.js';
import { TransformNode } from '@babylonjs/core/Meshes/transformNode.js';
import { Observable } from '@babylonjs/core/Misc/observable.js';
import type { Node } from '@babylonjs/core/node.js';
import { Tree, nodesOf } from './babylon-tree.js';
import { noClipError } from './error.js';
import { byName } from './names.js';
import type { ClipName } from './references.js';

/** One version of a model, whose geometry and materials all its instances share. */
export interface Template {
  path: string;
  first: AssetContainer;
  distances: number[];
  /** Fetches a further level, once. Gives nothing if that fails. */
  level(index: number): Promise<AssetContainer | undefined>;
}

/** Meshes with the same key can draw each other's geometry. */
function meshesOf(nodes: Iterable<Node>): Map<string, Mesh> {
  const meshes = [...nodes].filter((node) => node instanceof Mesh && node.geometry) as Mesh[];
  return byName(meshes, (mesh) => [mesh.name.replace(/_primitive\d+$/, ''), mesh.material?.name, mesh.getVerticesDataKinds().sort()].join());
}

/** The further level's mesh draws where, and with what, the first level's does. */
function standIn(mesh: Mesh, simpler: Mesh): Mesh {
  const level = new Mesh(`${mesh.name} (simpler)`, mesh.getScene());
  simpler.geometry?.applyToMesh(level);
  const { skeleton, numBoneInfluencers, sideOrientation, hasVertexAlpha } = mesh;
  Object.assign(level, { skeleton, numBoneInfluencers, sideOrientation, hasVertexAlpha, isPickable: false, morphTargetManager: simpler.morphTargetManager?.clone() ?? null });
  mesh.onLODLevelSelection = (_, { material, receiveShadows, visibility, renderingGroupId, morphTargetManager }, selected) => {
    if (!selected || selected === mesh) return;
    Object.assign(selected, { material, receiveShadows, visibility, renderingGroupId });
    for (let i = 0; i < (selected.morphTargetManager?.numTargets ?? 0); i++) {
      Object.assign(selected.morphTargetManager?.getTarget(i) ?? {}, { influence: morphTargetManager?.getTarget(i).influence ?? 0 });
    }
  };
  return level;
}

/** An instance of a model, with its own skeleton. */
export class Model extends TransformNode {
  animationGroups: AnimationGroup[] = [];
  /** Tells that it has taken on a new version. */
  readonly onReloadObservable = new Observable<Model>();
  #template?: Template;
  readonly #tree = new Tree(this);
  #meshes = new Map<string, Mesh>();
  /** A level in which a mesh is left out has no stand-in. */
  #standIns: [mesh: Mesh, standIn: Mesh | null][] = [];
  #levelsAsked = 1;

  /** Plays the clip of that name, which goes on through a reload. */
  play<Name extends string>(name: ClipName<Name>, loop = true): AnimationGroup {
    const group = this.animationGroups.find((each) => each.name === name);
    if (group) return group.play(loop);
    throw noClipError(this.#template?.path ?? '', name, this.animationGroups.map((each) => each.name));
  }

  findNode(name: string): Node | undefined {
    return this.#tree.find(name);
  }

  /** @internal Fetches the levels that the camera's distance calls for. */
  watchCamera(): void {
    const [template, camera] = [this.#template, this.getScene().activeCamera];
    const distance = template?.distances[this.#levelsAsked];
    if (!camera || distance === undefined || camera.globalPosition.subtract(this.getAbsolutePosition()).length() < distance) return;
    void template?.level(this.#levelsAsked++).then((level) => level && template === this.#template && this.#addLevel(level, distance));
    this.watchCamera();
  }

  /** @internal */
  adopt(template: Template): void {
    const [before, isReload] = [this.animationGroups, this.#template !== undefined];
    this.#dropLevels();
    const animated = new Set(before.flatMap((group) => group.targetedAnimations.map(({ target }) => target as unknown)));
    this.animationGroups = this.#tree.adopt(template.first, animated).map((fresh) => this.#renew(before, fresh));
    for (const group of before) group.dispose();
    [this.#template, this.#meshes] = [template, meshesOf(this.#tree.nodes)];
    if (isReload) this.onReloadObservable.notifyObservers(this);
  }

  /** @internal */
  unload(): void {
    this.#template = undefined;
    for (const group of this.animationGroups.splice(0)) group.dispose();
    this.#dropLevels();
    this.#tree.dispose();
    if (!this.isDisposed()) this.dispose();
  }

  /** The group that the game holds takes over the new one's tracks, and leaves `held`. */
  #renew(held: AnimationGroup[], fresh: AnimationGroup): AnimationGroup {
    const index = held.findIndex(({ name }) => name === fresh.name);
    const [group] = index < 0 ? [] : held.splice(index, 1);
    if (!group) return fresh;
    const { isStarted, isPlaying, loopAnimation, speedRatio } = group;
    const frame = group.getCurrentFrame();
    group.stop(true).targetedAnimations.length = 0;
    for (const { animation, target } of fresh.targetedAnimations) group.addTargetedAnimation(animation, target);
    Object.assign(group, { from: fresh.from, to: fresh.to });
    fresh.dispose();
    if (isStarted) group.start(loopAnimation, speedRatio).goToFrame(frame);
    if (isStarted && !isPlaying) group.pause();
    return group;
  }

  #addLevel(level: AssetContainer, distance: number): void {
    const simpler = meshesOf(nodesOf(level.rootNodes).values());
    // A level that an artist made of other parts cannot stand in mesh by mesh, so the finer one stays.
    if ([...simpler.keys()].some((key) => !this.#meshes.has(key))) return;
    for (const [key, mesh] of this.#meshes) {
      const twin = simpler.get(key);
      const added = twin ? standIn(mesh, twin) : null;
      mesh.addLODLevel(distance, added);
      this.#standIns.push([mesh, added]);
    }
  }

  #dropLevels(): void {
    for (const [mesh, added] of this.#standIns.splice(0)) {
      mesh.removeLODLevel(added);
      added?.morphTargetManager?.dispose();
      added?.dispose();
    }
    this.#levelsAsked = 1;
  }
}
