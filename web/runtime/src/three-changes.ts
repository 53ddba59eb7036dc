// Tells what a game has changed on an object from what its file gave it, so that a reload replaces only the second.
import type { Material, Mesh, Object3D } from 'three';
import { byName } from './names.js';

/** Vectors, colours and the like, which are changed in place and which other objects may refer to. */
interface Compound {
  equals(other: unknown): boolean;
  copy(other: unknown): unknown;
}

type Fields = Record<string, unknown>;

const isCompound = (value: unknown): value is Compound => typeof (value as Partial<Compound> | null)?.equals === 'function';
const isPlain = (value: unknown): boolean => Array.isArray(value) || (value as object | null)?.constructor === Object;

function isSame(a: unknown, b: unknown): boolean {
  if (a === b || !a || !b) return a === b;
  if (isCompound(a)) return a.equals(b);
  if (!isPlain(a) || !isPlain(b)) return false;
  return Object.keys({ ...a, ...b }).every((key) => isSame((a as Fields)[key], (b as Fields)[key]));
}

export interface Versions<Value> {
  /** What the game holds. */
  held: Value;
  /** What that was when it was loaded. */
  was: Value;
  now: Value;
}

/** Gives `target` the game's value of each key that it has changed, and else the new one. */
export function mergeFields(target: object, keys: string[], versions: Versions<object>): void {
  const { held, was, now } = versions as Versions<Fields>;
  const fields = target as Fields;
  for (const key of keys) {
    const value = isSame(held[key], was[key]) ? now[key] : held[key];
    const present = fields[key];
    if (isSame(present, value)) continue;
    if (isCompound(present) && value) present.copy(value);
    else fields[key] = value;
  }
}

export const meshesBelow = (root: Object3D): Mesh[] => root.getObjectsByProperty('isMesh', true) as Mesh[];

/** The materials of one version of a model, and what each was when it was loaded. */
export class Materials {
  readonly #root: Object3D;
  readonly #byName: Map<string, { material: Material; loaded: Material }>;

  constructor(root: Object3D) {
    this.#root = root;
    const all = [...new Set(meshesBelow(root).flatMap(({ material }) => material))];
    this.#byName = byName(all.map((material) => ({ material, loaded: material.clone() })), ({ material }) => `${material.type} ${material.name}`);
  }

  /** Takes over the objects of an earlier version, which the game may hold and have changed. */
  inherit(earlier: Materials): void {
    const successors = new Map<unknown, Material>();
    for (const [name, slot] of this.#byName) {
      const old = earlier.#byName.get(name);
      if (!old) continue;
      const keys = Object.keys(slot.material).filter((key) => !['uuid', 'version', '_listeners'].includes(key));
      mergeFields(old.material, keys, { held: old.material, was: old.loaded, now: slot.material });
      old.material.needsUpdate = true;
      successors.set(slot.material, old.material);
      slot.material = old.material;
      // Whoever frees the earlier version must find its textures, and not this one's.
      old.material = old.loaded;
    }
    for (const mesh of meshesBelow(this.#root)) mesh.material = successors.get(mesh.material) ?? mesh.material;
  }

  /** Frees the textures that the file gave them, and not those that the game has. */
  dispose(): void {
    for (const { material, loaded } of this.#byName.values()) {
      for (const value of Object.values(loaded) as ({ isTexture?: boolean; dispose(): void } | null)[]) if (value?.isTexture) value.dispose();
      material.dispose();
    }
  }
}
