// An instance's own copy of a model's nodes. It has one tree and one skeleton, in which a level of detail changes only
// the geometry, and a new version changes only what the game has left alone.
import {
  Bone, type BufferGeometry, Group, type InstancedMesh, type LOD, Mesh, Object3D, Skeleton, SkinnedMesh, type SpotLight,
} from 'three';
import { byName } from './names.js';
import { mergeFields } from './three-changes.js';
import { hideFromRays } from './three-level.js';
import type { SimplerLevel } from './three-template.js';

const CARRIED = [
  'position', 'quaternion', 'scale', 'visible', 'castShadow', 'receiveShadow', 'frustumCulled', 'renderOrder', 'matrixAutoUpdate',
  'geometry', 'material', 'onBeforeRender', 'onAfterRender', 'customDepthMaterial', 'color', 'intensity', 'distance', 'angle', 'penumbra',
];
// Other kinds hold more than those fields, so a new object takes their place.
const REUSED = new Set<unknown>([Object3D, Group, Bone, Mesh, SkinnedMesh]);

interface Node {
  object: Object3D;
  /** What it is a copy of. */
  source: Object3D;
}

/** From each node of a tree to that of its copy. */
export function pairUp(source: Object3D, copy: Object3D, pairs = new Map<Object3D, Object3D>()): Map<Object3D, Object3D> {
  pairs.set(source, copy);
  source.children.forEach((child, i) => copy.children[i] && pairUp(child, copy.children[i], pairs));
  return pairs;
}

function keysOf(root: Object3D): Map<string, Object3D> {
  const paths = new Map<Object3D | null, string>();
  root.traverse((object) => paths.set(object, object === root ? '' : object.name || `${paths.get(object.parent)}/`));
  return byName(paths.keys() as Iterable<Object3D>, (object) => paths.get(object) ?? '');
}

function carryOver(target: Object3D, { object: held, source: was }: Node, now: Object3D): void {
  mergeFields(target, CARRIED.filter((key) => key in now || key in held), { held, was, now });
  mergeFields(target.layers, ['mask'], { held: held.layers, was: was.layers, now: now.layers });
  mergeFields(target.userData, Object.keys({ ...held.userData, ...now.userData }), { held: held.userData, was: was.userData, now: now.userData });
  if (!(now as Mesh).isMesh) return;
  const [before, loaded, after] = [held, was, now] as [Mesh, Mesh, Mesh];
  const weights = after.morphTargetInfluences?.slice();
  for (const [name, index] of Object.entries(before.morphTargetDictionary ?? {})) {
    const [weight = 0, place] = [before.morphTargetInfluences?.[index], after.morphTargetDictionary?.[name]];
    if (weights && place !== undefined && weight !== loaded.morphTargetInfluences?.[index]) weights[place] = weight;
  }
  Object.assign(target, { morphTargetInfluences: weights, morphTargetDictionary: after.morphTargetDictionary && { ...after.morphTargetDictionary } });
}

export class Tree {
  root!: Object3D;
  /** For a part: from each node that it has left behind to the wearer's. */
  standIns = new Map<Object3D, Object3D>();
  #nodes = new Map<string, Node>();
  #copies = new Map<Object3D, Object3D>();
  #level?: SimplerLevel;
  #extras: Mesh[] = [];

  /** Becomes a copy of `scene`, with the objects that it has where their names allow. */
  adopt(scene: Object3D): this {
    this.dispose();
    const [before, copiesBefore] = [this.#nodes, this.#copies];
    [this.#nodes, this.#copies] = [new Map(), new Map()];
    const successors = new Map<Object3D | null, Object3D>();
    const moved = new Map<Object3D, Object3D | null>();
    for (const [key, source] of keysOf(scene)) {
      const old = before.get(key);
      const object = old?.object.constructor === source.constructor && REUSED.has(source.constructor) ? old.object : source.clone(false);
      this.#nodes.set(key, { object, source });
      this.#copies.set(source, object);
      if (!old) continue;
      successors.set(old.object, object);
      if (old.object.type === object.type) carryOver(object, old, source);
      if (old.object.parent !== copiesBefore.get(old.source.parent as Object3D)) moved.set(object, old.object.parent);
    }
    this.root = this.#copyOf(scene);

    const own = new Set(copiesBefore.values());
    const heirOf = (object: Object3D | null): Object3D | null => (object && own.has(object) ? successors.get(object) ?? heirOf(object.parent) ?? this.root : object);
    const places = [...this.#copies].slice(1).map(([source, object]) => [object, moved.has(object) ? heirOf(moved.get(object) ?? null) : this.#copyOf(source.parent as Object3D)] as const);
    for (const object of own) for (const child of object.children) if (!own.has(child)) places.push([child, heirOf(object)]);
    for (const object of own) for (const child of object.children.splice(0)) child.parent = null;
    for (const object of own) if (successors.get(object) !== object) object.removeFromParent();
    for (const [object, parent] of places) parent?.add(object);
    this.#link();
    return this;
  }

  /** The tree that `pairs` leads to from this one, which must show its first level. */
  translate(pairs: Map<Object3D, Object3D>): Tree {
    const tree = new Tree();
    const twinOf = (object: Object3D): Object3D => pairs.get(object) ?? pairs.set(object, object.clone(false)).get(object) as Object3D;
    for (const [key, { object, source }] of this.#nodes) {
      tree.#nodes.set(key, { object: twinOf(object), source });
      tree.#copies.set(source, twinOf(object));
    }
    tree.root = twinOf(this.root);
    tree.standIns = new Map([...this.standIns].map(([left, twin]) => [twinOf(left), twinOf(twin)]));
    tree.#link();
    return tree;
  }

  /** Draws that level's geometry, or the first's. A mesh that the game has given a geometry keeps it. */
  show(level?: SimplerLevel): void {
    if (level === this.#level) return;
    const geometryIn = (each: SimplerLevel | undefined, source: Mesh): BufferGeometry => (each ? each.geometries.get(source) ?? each.nothing : source.geometry);
    for (const [source, mesh] of this.#copies as Map<Mesh, SkinnedMesh>) {
      if (!mesh.isMesh || mesh.geometry !== geometryIn(this.#level, source)) continue;
      if (mesh.isSkinnedMesh && mesh.geometry === this.#level?.nothing) Object.assign(mesh, { boundingBox: null, boundingSphere: null });
      mesh.geometry = geometryIn(level, source);
    }
    for (const extra of this.#extras.splice(0)) (extra.removeFromParent() as Partial<SkinnedMesh>).skeleton?.dispose();
    this.#level = level;
    for (const { mesh, anchor, matrix } of level?.extras ?? []) {
      if (!this.#copies.has(anchor)) continue;
      const [extra, parent] = [mesh.clone(false), this.#placeOf(anchor)];
      const { castShadow, receiveShadow, layers, morphTargetInfluences } = (parent.getObjectByProperty('isMesh', true) ?? parent) as Mesh;
      Object.assign(extra, { name: '', userData: {}, castShadow, receiveShadow, layers });
      if (extra.morphTargetInfluences?.length === morphTargetInfluences?.length) extra.morphTargetInfluences = morphTargetInfluences;
      matrix.decompose(extra.position, extra.quaternion, extra.scale);
      const { skeleton, bindMatrix } = mesh as Partial<SkinnedMesh>;
      const bones = skeleton?.bones.map((bone) => this.#placeOf(level?.twins.get(bone) ?? bone) as Bone);
      if (bones) (extra as SkinnedMesh).bind(new Skeleton(bones, skeleton?.boneInverses), bindMatrix);
      parent.add(extra);
      extra.updateMatrixWorld(true);
      this.#extras.push(extra);
    }
  }

  /** Frees what it does not share with other instances. */
  dispose(): void {
    this.show();
    for (const object of this.#copies.values()) {
      (object as Partial<SkinnedMesh>).skeleton?.dispose();
      if ((object as InstancedMesh).isInstancedMesh) (object as InstancedMesh).dispose();
    }
  }

  #copyOf(source: Object3D): Object3D {
    return this.#copies.get(source) ?? source;
  }

  #placeOf(source: Object3D): Object3D {
    const copy = this.#copyOf(source);
    return this.standIns.get(copy) ?? copy;
  }

  /** Points each object at the copies of those that its source refers to. */
  #link(): void {
    const skeletons = new Map<Skeleton, Skeleton>();
    for (const [source, object] of this.#copies) {
      hideFromRays(object);
      const { skeleton, bindMatrix, levels, target } = source as Partial<SkinnedMesh> & Partial<Pick<LOD, 'levels'> & Pick<SpotLight, 'target'>>;
      if (target) (object as SpotLight).target = this.#copyOf(target);
      if (levels) (object as LOD).levels.splice(0, Infinity, ...levels.map((level) => ({ ...level, object: this.#copyOf(level.object) })));
      if (!skeleton) continue;
      const own = skeletons.get(skeleton) ?? new Skeleton(skeleton.bones.map((bone) => this.#placeOf(bone) as Bone), skeleton.boneInverses);
      skeletons.set(skeleton, own);
      Object.assign(object as SkinnedMesh, { boundingBox: null, boundingSphere: null }).bind(own, bindMatrix);
    }
  }
}
