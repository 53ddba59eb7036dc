import type { AnimationGroup } from '@babylonjs/core/Animations/animationGroup.js';
import type { AssetContainer, InstantiatedEntries } from '@babylonjs/core/assetContainer.js';
import { Mesh } from '@babylonjs/core/Meshes/mesh.js';
import { TransformNode } from '@babylonjs/core/Meshes/transformNode.js';
import { Observable } from '@babylonjs/core/Misc/observable.js';
import type { Node } from '@babylonjs/core/node.js';
import { AssetError } from './error.js';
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

const nodesOf = (roots: Node[]): Map<string, Node> => byName(roots.flatMap((root) => [root, ...root.getDescendants()]), ({ name }) => name);

/** Meshes with the same key can draw each other's geometry. */
function meshesOf(nodes: Iterable<Node>): Map<string, Mesh> {
  const meshes = [...nodes].filter((node) => node instanceof Mesh && node.geometry) as Mesh[];
  return byName(meshes, (mesh) => [mesh.name.replace(/_primitive\d+$/, ''), mesh.material?.name, mesh.getVerticesDataKinds().sort()].join());
}

/** What a game may change on a node, as values that `===` can compare. */
function stateOf(node: Node): Record<string, unknown> {
  const { isVisible, visibility, material, receiveShadows, isPickable, layerMask, renderingGroupId } = node as Mesh;
  const { position, scaling, rotationQuaternion } = node as Partial<TransformNode>;
  const text = (value?: { asArray(): number[] } | null): string => JSON.stringify(value?.asArray());
  return {
    isEnabled: node.isEnabled(false), isVisible, visibility, material, receiveShadows, isPickable, layerMask, renderingGroupId,
    position: text(position), scaling: text(scaling), rotationQuaternion: text(rotationQuaternion),
  };
}

function carryOver(old: Node, loaded: Record<string, unknown>, node: Node): void {
  for (const [key, value] of Object.entries(stateOf(old))) {
    if (value === loaded[key]) continue;
    if (key === 'isEnabled') node.setEnabled(value as boolean);
    else Object.assign(node, { [key]: Reflect.get(old, key) });
  }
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
  /** Tells that its nodes have been replaced by those of a new version. */
  readonly onReloadObservable = new Observable<Model>();
  #template?: Template;
  #entries?: InstantiatedEntries;
  #nodes = new Map<string, { node: Node; loaded: Record<string, unknown> }>();
  #meshes = new Map<string, Mesh>();
  #standIns: Mesh[] = [];
  #levelsAsked = 1;

  /** Plays the clip of that name, which goes on through a reload. */
  play<Name extends string>(name: ClipName<Name>, loop = true): AnimationGroup {
    const group = this.animationGroups.find((each) => each.name === name);
    if (group) return group.play(loop);
    const names = this.animationGroups.map((each) => each.name).join(', ') || 'none';
    throw new AssetError('model.no-clip', this.#template?.path ?? '', `has no clip "${name}". It has: ${names}`);
  }

  /** The node of that name, in the present version. */
  findNode(name: string): Node | undefined {
    return this.#nodes.get(`${name}#0`)?.node;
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
    const entries = template.first.instantiateModelsToScene((name) => name, false, { doNotInstantiate: true });
    const nodes = new Map([...nodesOf(entries.rootNodes)].map(([key, node]) => [key, { node, loaded: stateOf(node) }]));
    this.#meshes = meshesOf([...nodes.values()].map(({ node }) => node));
    for (const root of entries.rootNodes) root.parent = this;
    const own = new Set([...this.#nodes.values()].map(({ node }) => node));
    const animated = new Set(this.animationGroups.flatMap((group) => group.targetedAnimations.map(({ target }) => target as unknown)));
    for (const [key, { node: old, loaded }] of this.#nodes) {
      const heir = nodes.get(key)?.node;
      for (const child of old.getChildren((each) => !own.has(each))) child.parent = heir ?? this;
      const { position, scaling, rotationQuaternion } = stateOf(old);
      if (heir) carryOver(old, animated.has(old) ? { ...loaded, position, scaling, rotationQuaternion } : loaded, heir);
    }
    const before = this.animationGroups;
    this.animationGroups = entries.animationGroups.splice(0).map((fresh) => this.#renew(before, fresh));
    for (const group of before) group.dispose();
    const isReload = this.#entries !== undefined;
    this.#dropNodes();
    [this.#template, this.#entries, this.#nodes, this.#levelsAsked] = [template, entries, nodes, 1];
    if (isReload) this.onReloadObservable.notifyObservers(this);
  }

  /** @internal */
  unload(): void {
    this.#template = undefined;
    for (const group of this.animationGroups.splice(0)) group.dispose();
    this.#dropNodes();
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
      if (added) this.#standIns.push(added);
    }
  }

  #dropNodes(): void {
    for (const mesh of this.#standIns.splice(0)) mesh.dispose();
    for (const { node } of this.#nodes.values()) (node as Mesh).morphTargetManager?.dispose();
    this.#entries?.dispose();
  }
}
