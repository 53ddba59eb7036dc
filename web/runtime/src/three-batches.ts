// Draws the small separate meshes of a level in one call for each material, while each stays an ordinary Mesh that the
// game may move, hide, recolour or pick.
import { BatchedMesh, type BufferGeometry, type LOD, type Material, Matrix4, Mesh, type Object3D, Sphere } from 'three';

// A batch holds a copy of each geometry, and a larger mesh gains little from sharing a call.
const MOST_VERTICES = 4096;
// A renderer culls an object by a sphere of its own, if it has one. Rays go by the geometry's, and so still meet it.
const NOWHERE = new Sphere(undefined, -Infinity);

interface Member {
  mesh: Mesh & { boundingSphere?: Sphere };
  geometry: BufferGeometry;
  id: number;
  matrix: Matrix4;
}

const toBatch = new Matrix4();
const placed = new Matrix4();

function findCandidates(object: Object3D, groups: Map<string, Mesh[]>): void {
  if ((object as LOD).isLOD) return;
  for (const child of object.children) findCandidates(child, groups);
  if (object.constructor !== Mesh) return;
  const { geometry, material, morphTargetInfluences } = object as Mesh<BufferGeometry, Material>;
  if (material.transparent || morphTargetInfluences || !geometry.index || geometry.getAttribute('position').count > MOST_VERTICES) return;
  const layout = Object.entries(geometry.attributes).map(([name, { itemSize, normalized, array }]) => [name, itemSize, normalized, array.constructor.name]);
  const key = JSON.stringify([material.uuid, layout.sort()]);
  const group = groups.get(key) ?? [];
  group.push(object as Mesh);
  groups.set(key, group);
}

function isShownBelow(object: Object3D | null, root: Object3D | null): boolean {
  while (object?.visible && object !== root) object = object.parent;
  return object === root;
}

export class SharedDraw {
  readonly #batch: BatchedMesh;
  readonly #members: Member[];

  /** Adds a batch to `level` for each material that several of its meshes have. */
  static below(level: Object3D): SharedDraw[] {
    const groups = new Map<string, Mesh[]>();
    findCandidates(level, groups);
    return [...groups.values()].filter((meshes) => meshes.length > 1).map((meshes) => new SharedDraw(level, meshes));
  }

  private constructor(level: Object3D, meshes: Mesh[]) {
    const geometries = [...new Set(meshes.map(({ geometry }) => geometry))];
    const total = (count: (geometry: BufferGeometry) => number): number => geometries.reduce((sum, each) => sum + count(each), 0);
    const batch = new BatchedMesh(meshes.length, total((each) => each.getAttribute('position').count), total((each) => each.index?.count ?? 0),
      meshes[0]?.material as Material);
    const ids = new Map(geometries.map((geometry) => [geometry, batch.addGeometry(geometry)]));
    this.#members = meshes.map((mesh) => ({ mesh, geometry: mesh.geometry, id: batch.addInstance(ids.get(mesh.geometry) ?? 0), matrix: new Matrix4() }));
    // It culls each member itself, and the members stand for it in rays and boxes.
    const { castShadow = false, receiveShadow = false } = meshes[0] ?? {};
    this.#batch = Object.assign(batch, { castShadow, receiveShadow, frustumCulled: false, raycast: (): void => {} });
    batch.computeBoundingBox();
    batch.boundingBox?.makeEmpty();
    level.add(batch);
  }

  /** Follows the members. One that the game has made unlike the batch draws itself again. */
  update(): void {
    const batch = this.#batch;
    toBatch.copy(batch.matrixWorld).invert();
    for (const { mesh, geometry, id, matrix } of this.#members) {
      placed.multiplyMatrices(toBatch, mesh.matrixWorld);
      const isAlike = mesh.material === batch.material && mesh.geometry === geometry && mesh.layers.mask === batch.layers.mask &&
        mesh.castShadow === batch.castShadow && mesh.receiveShadow === batch.receiveShadow && mesh.renderOrder === batch.renderOrder;
      const isBatched = isAlike && mesh.frustumCulled && placed.determinant() > 0 && isShownBelow(mesh, batch.parent);
      mesh.boundingSphere = isBatched ? NOWHERE : undefined;
      batch.setVisibleAt(id, isBatched);
      if (isBatched && !placed.equals(matrix)) batch.setMatrixAt(id, matrix.copy(placed));
    }
  }

  dispose(): void {
    for (const { mesh } of this.#members) mesh.boundingSphere = undefined;
    this.#batch.removeFromParent().dispose();
  }
}
