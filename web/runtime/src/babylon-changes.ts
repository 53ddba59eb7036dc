// Tells what a game has changed on a node or a material from what its file gave it, so that a reload replaces only the second.
import type { Material } from '@babylonjs/core/Materials/material.js';
import type { MorphTargetManager } from '@babylonjs/core/Morph/morphTargetManager.js';
import { byName } from './names.js';

export const POSE = ['position', 'rotationQuaternion', 'scaling'];
export const MESH_FIELDS = ['isVisible', 'visibility', 'material', 'sideOrientation', 'hasVertexAlpha', 'numBoneInfluencers'];
const MATERIAL_FIELDS = [
  'alpha', 'alphaCutOff', 'transparencyMode', 'backFaceCulling', 'wireframe', 'unlit', 'albedoColor', 'emissiveColor', 'emissiveIntensity',
  'metallic', 'roughness', 'environmentIntensity', 'albedoTexture', 'emissiveTexture', 'bumpTexture', 'reflectionTexture', 'lightmapTexture',
];

/** The values of some fields, in a form that `===` can compare. */
export type State = Map<string, unknown>;

/** Vectors and colours are changed in place. */
const comparable = (value: unknown): unknown => (value as { asArray?(): number[] } | null)?.asArray?.().join() ?? value;

export const stateOf = (object: object, keys: string[]): State => new Map(keys.map((key) => [key, comparable(Reflect.get(object, key))]));

/** Those that no longer have the value that they were loaded with. */
export const changedFields = (object: object, loaded: State): string[] => [...loaded.keys()].filter((key) => comparable(Reflect.get(object, key)) !== loaded.get(key));

export function copyFields(source: object, target: object, keys: string[]): void {
  for (const key of keys) if (key in target) Reflect.set(target, key, Reflect.get(source, key));
}

export function influencesOf(manager: MorphTargetManager | null): Map<string, { influence: number }> {
  return byName(Array.from({ length: manager?.numTargets ?? 0 }, (_, i) => (manager as MorphTargetManager).getTarget(i)), ({ name }) => name);
}

/** The materials of one version of a model, and what each was when it was loaded. */
export class Materials {
  readonly #byName: Map<string, { material: Material; loaded: State }>;

  constructor(materials: Material[]) {
    this.#byName = byName(materials.map((material) => ({ material, loaded: stateOf(material, MATERIAL_FIELDS) })), ({ material }) => material.name);
  }

  inherit(earlier: Materials): void {
    for (const [name, { material }] of this.#byName) {
      const old = earlier.#byName.get(name);
      if (old) copyFields(old.material, material, changedFields(old.material, old.loaded));
    }
  }
}
