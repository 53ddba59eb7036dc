// One version of a model, whose geometry and materials all its instances share.
import {
  type AnimationClip, BufferAttribute, BufferGeometry, Matrix4, type Mesh, type MeshStandardMaterial, type Object3D, type SkinnedMesh,
} from 'three';
import { byName } from './names.js';
import { Materials, meshesBelow } from './three-changes.js';
import type { ColliderSources } from './three-level.js';

/** The nodes that two files of one model can be matched by: its scenes, and those with a name. */
function landmarksOf(scenes: Object3D): Map<string, Object3D> {
  const named = scenes.getObjectsByProperty('isObject3D', true).filter(({ parent, userData }) => parent === scenes || userData.name !== undefined);
  return byName(named, ({ userData }) => String(userData.name ?? ''));
}

interface Placed {
  mesh: Mesh;
  /** The nearest landmark that both files have, as it is in the first. */
  anchor: Object3D;
  matrix: Matrix4;
}

/** Meshes with the same key can draw each other's geometry. */
function placedMeshes(scenes: Object3D, anchors: Map<Object3D, Object3D>): Map<string, Placed> {
  const placed = meshesBelow(scenes).flatMap((mesh) => {
    const matrix = new Matrix4();
    for (let object: Object3D | null = mesh; object; object = object.parent) {
      const anchor = anchors.get(object);
      if (anchor) return { mesh, anchor, matrix };
      matrix.premultiply(new Matrix4().compose(object.position, object.quaternion, object.scale));
    }
    return [];
  });
  return byName(placed, ({ mesh, anchor, matrix }) => {
    const { name, map } = mesh.material as MeshStandardMaterial;
    const { skeleton, geometry } = mesh as Partial<SkinnedMesh> & Mesh;
    return JSON.stringify([anchor.id, matrix.elements, name, map?.offset, map?.repeat, Object.keys(geometry.attributes).sort(),
      mesh.morphTargetInfluences?.length, skeleton?.bones.length, skeleton?.boneInverses[0]?.elements]);
  });
}

/** A level beyond the first, as what it changes about the first. */
export class SimplerLevel {
  /** By the first level's mesh. One that this level lacks draws `nothing`. */
  readonly geometries = new Map<Object3D, BufferGeometry>();
  readonly nothing = new BufferGeometry().setAttribute('position', new BufferAttribute(new Float32Array(), 3));
  /** Meshes that the first level has no place for, as a level that an artist made may have. */
  readonly extras: Placed[] = [];
  /** From its nodes to those of the first level. */
  readonly twins = new Map<Object3D, Object3D>();
  readonly #scenes: Object3D;
  readonly #materials: Materials;

  constructor(scenes: Object3D, first: Object3D) {
    this.#scenes = scenes;
    this.#materials = new Materials(scenes);
    const landmarks = landmarksOf(first);
    for (const [key, node] of landmarksOf(scenes)) {
      const twin = landmarks.get(key);
      if (twin) this.twins.set(node, twin);
    }
    const places = placedMeshes(first, new Map([...this.twins.values()].map((node) => [node, node])));
    for (const [key, placed] of placedMeshes(scenes, this.twins)) {
      const twin = places.get(key)?.mesh;
      if (twin) this.geometries.set(twin, placed.mesh.geometry);
      else this.extras.push(placed);
    }
  }

  dispose(): void {
    for (const { geometry } of [...meshesBelow(this.#scenes), { geometry: this.nothing }]) geometry.dispose();
    this.#materials.dispose();
  }
}

export interface TemplateParts {
  path: string;
  /** The scene that shows. */
  scene: Object3D;
  /** Holds that scene and all the others. */
  scenes: Object3D;
  distances: number[];
  clips: AnimationClip[];
  colliders: ColliderSources;
  isLevel: boolean;
  /** Gives the scenes of a further level, or nothing if that fails. */
  fetchLevel(index: number): Promise<Object3D | undefined>;
  /** Lets go of the images. */
  release(): void;
}

export class Template {
  readonly materials: Materials;
  readonly #levels: (SimplerLevel | undefined)[] = [];
  readonly #loads = new Map<number, Promise<void>>();
  #isFreed = false;

  constructor(readonly parts: TemplateParts) {
    this.materials = new Materials(parts.scenes);
  }

  /** Each level is fetched once. */
  loadLevel(index: number): Promise<void> {
    const load = this.#loads.get(index) ?? this.parts.fetchLevel(index).then((scenes) => {
      if (scenes) this.#levels[index] = new SimplerLevel(scenes, this.parts.scenes);
      if (this.#isFreed) this.dispose();
    });
    this.#loads.set(index, load);
    return load;
  }

  /** Asks for a level, and gives the nearest finer one that is there. The first is `undefined`. */
  levelFor(wanted: number): SimplerLevel | undefined {
    let index = Math.min(wanted, this.parts.distances.length - 1);
    if (index > 0 && !this.#isFreed) void this.loadLevel(index);
    while (index > 0 && !this.#levels[index]) index--;
    return this.#levels[index];
  }

  dispose(): void {
    this.#isFreed = true;
    this.parts.scenes.traverse((object) => (object as Partial<Mesh>).geometry?.dispose());
    this.materials.dispose();
    for (const level of this.#levels) level?.dispose();
    this.parts.release();
  }
}
