// What a level has beyond a model: detail that switches by object, and colliders.
import { Box3, type BufferGeometry, type Camera, LOD, Matrix4, type Mesh, Object3D, Quaternion, Vector3 } from 'three';
import type { GLTF } from 'three/addons/loaders/GLTFLoader.js';

const eye = new Vector3();
const toLocal = new Matrix4();

/** Measures from the camera to the box of its meshes and not to its origin, so nothing switches near the camera. */
class Detail extends LOD {
  box = new Box3();

  override update(camera: Camera): void {
    eye.setFromMatrixPosition(camera.matrixWorld).applyMatrix4(toLocal.copy(this.matrixWorld).invert());
    const { zoom = 1, isOrthographicCamera = false } = camera as { zoom?: number; isOrthographicCamera?: boolean };
    // Nothing looks smaller with distance in a parallel view.
    const distance = isOrthographicCamera ? 0 : this.box.distanceToPoint(eye) / zoom;
    const shown = this.levels.filter((level) => level.distance <= distance).length - 1;
    this.levels.forEach(({ object }, i) => (object.visible = i === shown));
  }

  override raycast(): void {
    // The raycaster visits the children anyway.
  }

  override copy(source: this, recursive = true): this {
    this.box.copy(source.box);
    return recursive ? super.copy(source) : Object3D.prototype.copy.call(this, source, false) as this;
  }
}

interface DetailExtras {
  id: number;
  distances?: number[];
}

/** The outermost objects with such extras, since the loader repeats them on a node's primitives. */
function findDetails(object: Object3D, found = new Map<number, Object3D>()): Map<number, Object3D> {
  const detail = object.userData.detail as DetailExtras | undefined;
  if (typeof detail?.id === 'number') found.set(detail.id, object);
  else for (const child of object.children) findDetails(child, found);
  return found;
}

/** Moves the simpler meshes of `details` into `scene`, each beside the one that it stands for. */
export function attachDetails(scene: Object3D, details: Object3D[]): void {
  const simpler = details.map((each) => findDetails(each));
  for (const [id, object] of findDetails(scene)) {
    const { distances = [] } = object.userData.detail as DetailExtras;
    const detail = new Detail();
    object.parent?.add(detail);
    detail.box.setFromObject(object.removeFromParent());
    detail.addLevel(object);
    for (const [i, distance] of distances.entries()) {
      const level = simpler[i]?.get(id) ?? new Object3D();
      // A ray must meet the surface once, whichever level shows.
      level.traverse((part) => (part.userData.isSimplerLevel = true));
      detail.addLevel(Object.assign(level, { visible: false }), distance);
    }
  }
}

/** Keeps rays off the simpler levels of a copy of such a scene. */
export function hideFromRays(object: Object3D): void {
  if (object.userData.isSimplerLevel) object.raycast = () => {};
}

/** In metres, with the node's scale applied. A capsule or a cylinder lies along Y, and its height is without the caps. */
export type ColliderShape =
  | { type: 'box'; halfExtents: Vector3 }
  | { type: 'sphere'; radius: number }
  | { type: 'capsule' | 'cylinder'; radius: number; halfHeight: number }
  | { type: 'mesh' | 'hull'; vertices: Float32Array; indices: Uint32Array };

export interface Motion {
  mass?: number;
  isKinematic?: boolean;
  gravityFactor?: number;
}

export interface Collider {
  shape: ColliderShape;
  /** In the world. */
  position: Vector3;
  rotation: Quaternion;
  /** It only reports overlaps. */
  isTrigger: boolean;
  /** The nearest object with a name, whose `userData` holds its tag and its layer. */
  object: Object3D;
  /** The rigid body that it is part of. Without one it is static. */
  body?: { object: Object3D; motion: Motion };
}

interface Geometry {
  shape?: number;
  node?: number;
  convexHull?: boolean;
}

interface Physics {
  collider?: { geometry?: Geometry };
  trigger?: { geometry?: Geometry };
  motion?: Motion;
}

interface Rounded {
  height?: number;
  radiusTop?: number;
  radiusBottom?: number;
}

interface ImplicitShape {
  type: string;
  box?: { size?: number[] };
  sphere?: { radius?: number };
  capsule?: Rounded;
  cylinder?: Rounded;
}

/** What the colliders of a file refer to. */
export interface ColliderSources {
  shapes: ImplicitShape[];
  meshes: Map<number, BufferGeometry[]>;
}

const physicsOf = (object: Object3D): Physics | undefined =>
  (object.userData.gltfExtensions as { KHR_physics_rigid_bodies?: Physics } | undefined)?.KHR_physics_rigid_bodies;

export async function loadColliderSources({ parser, scene }: GLTF): Promise<ColliderSources> {
  const nodes = new Set<number>();
  scene.traverse((object) => {
    const physics = physicsOf(object);
    const node = (physics?.collider ?? physics?.trigger)?.geometry?.node;
    if (node !== undefined) nodes.add(node);
  });
  const meshes = new Map<number, BufferGeometry[]>();
  for (const node of nodes) {
    const holder = (await parser.getDependency('node', node)) as Object3D;
    meshes.set(node, (holder.getObjectsByProperty('isMesh', true) as Mesh[]).map((mesh) => mesh.geometry));
  }
  const { extensions } = parser.json as { extensions?: { KHR_implicit_shapes?: { shapes: ImplicitShape[] } } };
  return { shapes: extensions?.KHR_implicit_shapes?.shapes ?? [], meshes };
}

function meshShape(geometries: BufferGeometry[], matrix: Matrix4, isHull: boolean): ColliderShape {
  const vertices: number[] = [];
  const indices: number[] = [];
  const corners = matrix.determinant() < 0 ? [0, 2, 1] : [0, 1, 2];
  const point = new Vector3();
  for (const geometry of geometries) {
    const position = geometry.getAttribute('position');
    const { index } = geometry;
    const first = vertices.length / 3;
    for (let i = 0; i < position.count; i++) vertices.push(...point.fromBufferAttribute(position, i).applyMatrix4(matrix));
    for (let face = 0; face + 2 < (index ?? position).count; face += 3) {
      for (const corner of corners) indices.push(first + (index?.getX(face + corner) ?? face + corner));
    }
  }
  return { type: isHull ? 'hull' : 'mesh', vertices: new Float32Array(vertices), indices: new Uint32Array(indices) };
}

function implicitShape(shape: ImplicitShape | undefined, scale: Vector3): ColliderShape | undefined {
  const size = new Vector3(...scale.toArray().map(Math.abs));
  if (shape?.type === 'box') return { type: 'box', halfExtents: size.multiply(new Vector3(...(shape.box?.size ?? [1, 1, 1]))).divideScalar(2) };
  if (shape?.type === 'sphere') return { type: 'sphere', radius: (shape.sphere?.radius ?? 0.5) * Math.max(...size) };
  if (shape?.type !== 'capsule' && shape?.type !== 'cylinder') return undefined;
  const { height = 0.5, radiusTop = 0.25, radiusBottom = 0.25 } = shape[shape.type] ?? {};
  return { type: shape.type, radius: Math.max(radiusTop, radiusBottom) * Math.max(size.x, size.z), halfHeight: height * size.y / 2 };
}

function nearest(start: Object3D, wanted: (object: Object3D) => unknown): Object3D | undefined {
  let object: Object3D | null = start;
  while (object && !wanted(object)) object = object.parent;
  return object ?? undefined;
}

export function collidersBelow(root: Object3D, { shapes, meshes }: ColliderSources): Collider[] {
  const colliders: Collider[] = [];
  root.updateWorldMatrix(true, true);
  root.traverse((node) => {
    const physics = physicsOf(node);
    const geometry = (physics?.collider ?? physics?.trigger)?.geometry;
    if (!geometry || node.matrixWorld.determinant() === 0) return;
    const [position, rotation, scale] = [new Vector3(), new Quaternion(), new Vector3()];
    node.matrixWorld.decompose(position, rotation, scale);
    // Physics engines place a shape by a turn and a move, so the rest of the matrix goes into the vertices.
    const rest = new Matrix4().compose(position, rotation.normalize(), new Vector3(1, 1, 1)).invert().multiply(node.matrixWorld);
    const parts = meshes.get(geometry.node ?? -1);
    const shape = parts ? meshShape(parts, rest, geometry.convexHull ?? false) : implicitShape(shapes[geometry.shape ?? -1], scale);
    const owner = nearest(node, (each) => physicsOf(each)?.motion);
    const body = owner && { object: owner, motion: physicsOf(owner)?.motion ?? {} };
    if (shape) colliders.push({ shape, position, rotation, isTrigger: !physics?.collider, object: nearest(node, (each) => each.name) ?? node, body });
  });
  return colliders;
}
