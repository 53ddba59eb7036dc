// An instance's own copy of a model's nodes. A new version moves into the nodes that the game holds, where their names allow.
import type { AnimationGroup } from '@babylonjs/core/Animations/animationGroup.js';
import type { AssetContainer } from '@babylonjs/core/assetContainer.js';
import type { Skeleton } from '@babylonjs/core/Bones/skeleton.js';
import { Mesh } from '@babylonjs/core/Meshes/mesh.js';
import { TransformNode } from '@babylonjs/core/Meshes/transformNode.js';
import type { Node } from '@babylonjs/core/node.js';
import { MESH_FIELDS, POSE, type State, changedFields, copyFields, influencesOf, stateOf } from './babylon-changes.js';
import { byName } from './names.js';

interface Held {
  node: Node;
  loaded: State;
  loadedParent: Node | null;
  loadedInfluences: Map<string, number>;
}

export const nodesOf = (roots: Node[]): Map<string, Node> => byName(roots.flatMap((root) => [root, ...root.getDescendants()]), ({ name }) => name);

const morphsOf = (node: Node): ReturnType<typeof influencesOf> => influencesOf(node instanceof Mesh ? node.morphTargetManager : null);
const bonesOf = (skeletons: Skeleton[]): Map<string, Node> => byName(skeletons.flatMap(({ bones }) => bones), ({ name }) => name);

/** Lights, cameras and meshes with thin instances hold more than is handed over, so a new node takes their place. */
function canBecome(old: Node, fresh: Node): boolean {
  if (old.isDisposed() || old.constructor !== fresh.constructor || !(old instanceof TransformNode)) return false;
  return !(old instanceof Mesh && fresh instanceof Mesh) || (!old.hasThinInstances && !fresh.hasThinInstances && !old.geometry === !fresh.geometry);
}

function handOverMesh(fresh: Mesh, old: Mesh): void {
  const [morphs, earlierMorphs] = [fresh.morphTargetManager, old.morphTargetManager];
  // Babylon.js checks a mesh's morphs against its geometry whenever either is set.
  old.morphTargetManager = fresh.morphTargetManager = null;
  earlierMorphs?.dispose();
  // It would keep the old range of indices wherever that fits the new geometry.
  old.releaseSubMeshes();
  fresh.geometry?.applyToMesh(old);
  Object.assign(old, { skeleton: fresh.skeleton, morphTargetManager: morphs }).setBoundingInfo(fresh.getBoundingInfo());
}

/** The node that stands for `fresh` from now on. It has what the game changed, unless a clip did. */
function successorOf(fresh: Node, { node: old, loaded, loadedInfluences }: Held, animated: Set<unknown>): Node {
  const changed = changedFields(old, loaded).filter((key) => !animated.has(old) || !POSE.includes(key));
  const morphs = morphsOf(fresh);
  for (const [name, target] of morphsOf(old)) {
    if (target.influence !== loadedInfluences.get(name) && !animated.has(target)) Object.assign(morphs.get(name) ?? {}, { influence: target.influence });
  }
  if (!canBecome(old, fresh)) {
    copyFields(old, fresh, changed);
    fresh.setEnabled(old.isEnabled(false));
    return fresh;
  }
  if (old instanceof Mesh) handOverMesh(fresh as Mesh, old);
  copyFields(fresh, old, [...loaded.keys()].filter((key) => !changed.includes(key)));
  return old;
}

export class Tree {
  readonly #owner: Node;
  #held = new Map<string, Held>();
  #skeletons: Skeleton[] = [];

  constructor(owner: Node) {
    this.#owner = owner;
  }

  get nodes(): Node[] {
    return [...this.#held.values()].map(({ node }) => node);
  }

  find(name: string): Node | undefined {
    return this.#held.get(`${name}#0`)?.node;
  }

  /** Becomes a copy of `container`, and returns new groups for its clips. `animated` is what the present ones move. */
  adopt(container: AssetContainer, animated: Set<unknown>): AnimationGroup[] {
    const { rootNodes, skeletons, animationGroups } = container.instantiateModelsToScene((name) => name, false, { doNotInstantiate: true });
    const [before, own, fresh] = [this.#held, new Set(this.nodes), nodesOf(rootNodes)];
    const successors = new Map<unknown, Node>([[null, this.#owner]]);
    this.#held = new Map();
    for (const [key, node] of fresh) {
      const old = before.get(key);
      const loaded = stateOf(node, node instanceof Mesh ? [...POSE, ...MESH_FIELDS] : POSE);
      const loadedInfluences = new Map([...morphsOf(node)].map(([name, { influence }]) => [name, influence]));
      const successor = old ? successorOf(node, old, animated) : node;
      successors.set(node, successor).set(old?.node, successor);
      this.#held.set(key, { node: successor, loaded, loadedParent: successors.get(node.parent) ?? null, loadedInfluences });
    }

    const heirOf = (node: Node | null): Node | null => (node && own.has(node) ? successors.get(node) ?? heirOf(node.parent) : node);
    const places = [...this.#held].map(([key, { node, loadedParent }]): [Node, Node | null] => {
      const old = before.get(key);
      return [node, old && old.node.parent !== old.loadedParent && !old.node.isDisposed() ? heirOf(old.node.parent) : loadedParent];
    });
    for (const node of own) for (const child of node.getChildren((each) => !own.has(each))) places.push([child, heirOf(node)]);
    const bones = bonesOf(skeletons);
    for (const [key, bone] of bonesOf(this.#skeletons)) {
      for (const child of bone.getChildren((each) => each instanceof TransformNode)) places.push([child, bones.get(key) ?? this.#owner]);
    }
    for (const [node, parent] of places) if (node.parent !== parent) node.parent = parent;

    for (const bone of skeletons.flatMap((skeleton) => skeleton.bones)) {
      const linked = bone.getTransformNode();
      if (linked) bone.linkTransformNode(successors.get(linked) as TransformNode);
    }
    for (const track of animationGroups.flatMap((group) => group.targetedAnimations)) track.target = successors.get(track.target) ?? track.target;
    this.#free([...own, ...fresh.values()].filter((node) => successors.get(node) !== node));
    this.#skeletons = skeletons;
    return animationGroups;
  }

  dispose(): void {
    this.#free(this.nodes);
    this.#held.clear();
  }

  #free(nodes: Node[]): void {
    for (const node of nodes) {
      if (node instanceof Mesh) node.morphTargetManager?.dispose();
      if (!node.isDisposed()) node.dispose();
    }
    for (const skeleton of this.#skeletons.splice(0)) skeleton.dispose();
  }
}
