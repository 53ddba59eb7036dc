// Merges a submodel or a garment into a live instance. Nodes pair by unique id, as in `smelt merge`: the part's copies
// of the instance's own nodes are left behind, its other nodes move in, and its skins are bound to the instance's bones.
// Geometry and materials are never copied, so every instance that wears a part shares them on the GPU.
import { AnimationClip, type Bone, type Mesh, type Object3D, Skeleton, type SkinnedMesh } from 'three';
import { AssetError } from './error.js';

interface NodeData {
  name?: string;
  gltfExtensions?: { ASOBO_unique_id?: { id?: string } };
}

/** What a part has added to an instance. */
export interface Graft {
  roots: Object3D[];
  /** From each node that was left behind to its twin. */
  twins: Map<Object3D, Object3D>;
  /** The same by name, without the meshes. */
  names: Map<string, string>;
}

const declaredIdOf = (object: Object3D): string | undefined => (object.userData as NodeData).gltfExtensions?.ASOBO_unique_id?.id;
const idOf = (object: Object3D): string | undefined => declaredIdOf(object) ?? (object.userData as NodeData).name;

/** `part` is a copy that holds each scene as a child, and is taken apart. */
export function graft(level: Object3D, part: Object3D, path: string): Graft {
  const known = new Map<string, Object3D>();
  for (const root of level.children) {
    root.traverse((object) => {
      const id = idOf(object);
      if (id !== undefined && !known.has(id)) known.set(id, object);
    });
  }
  const skinned = part.getObjectsByProperty('isSkinnedMesh', true) as SkinnedMesh[];
  const twins = new Map<Object3D, Object3D>();
  const moves: [Object3D, Object3D][] = [];
  const place = (object: Object3D, parent: Object3D): void => {
    const id = idOf(object);
    const twin = id === undefined ? undefined : known.get(id);
    if (twin) twins.set(object, twin);
    if (twin && (object as Mesh).isMesh) {
      object.position.set(0, 0, 0);
      object.quaternion.identity();
      object.scale.set(1, 1, 1);
      object.userData = {};
      moves.push([object, twin]);
    } else if (!twin && object.parent !== parent) {
      moves.push([object, parent]);
    }
    for (const child of object.children) place(child, twin ?? object);
  };
  for (const scene of part.children) {
    const id = declaredIdOf(scene);
    const parent = id === undefined ? level : known.get(id);
    if (!parent) throw new AssetError('model.no-parent', path, `hangs from the node "${id}", which the model does not have`);
    for (const root of scene.children) place(root, parent);
  }
  if (skinned.some(({ skeleton }) => !skeleton.bones.some((bone) => twins.has(bone))) && part.children.every((scene) => !declaredIdOf(scene))
      && level.getObjectByProperty('isSkinnedMesh', true)) {
    throw new AssetError('model.no-common-bones', path, 'is skinned to bones that the model does not have');
  }
  for (const object of twins.keys()) object.removeFromParent();
  for (const [object, parent] of moves) parent.add(object);
  for (const mesh of skinned) {
    const { bones, boneInverses } = mesh.skeleton;
    mesh.bind(new Skeleton(bones.map((bone) => (twins.get(bone) ?? bone) as Bone), boneInverses), mesh.bindMatrix);
  }
  return {
    roots: moves.map(([object]) => object),
    twins,
    names: new Map([...twins].filter(([object]) => !(object as Mesh).isMesh).map(([object, twin]) => [object.name, twin.name])),
  };
}

/** Clips of one name become one, in which the first track for each property wins. The others stay the objects that they are. */
export function mergeClips(own: AnimationClip[], added: AnimationClip[], names = new Map<string, string>()): AnimationClip[] {
  const merged = [...own];
  for (const clip of added) {
    const index = merged.findIndex(({ name }) => name === clip.name);
    const first = merged[index]?.tracks ?? [];
    const tracks = clip.tracks.map((track) => {
      const node = track.name.slice(0, track.name.lastIndexOf('.'));
      const twin = names.get(node) ?? node;
      return twin === node ? track : Object.assign(track.clone(), { name: twin + track.name.slice(node.length) });
    }).filter((track) => !first.some(({ name }) => name === track.name));
    if (!tracks.length) continue;
    const joined = new AnimationClip(clip.name, -1, [...first, ...tracks]);
    merged[index < 0 ? merged.length : index] = Object.assign(joined, { userData: { ...clip.userData, ...merged[index]?.userData } });
  }
  return merged;
}
