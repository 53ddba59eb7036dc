// Where a model is, which way it faces, and how a camera gets all of it in view.
import * as THREE from 'three';

const MARGIN = 1.08;

/** Of its surfaces as they are posed now, or for a file of clips alone, of its nodes. */
export function boundsOf(root: THREE.Object3D): THREE.Box3 {
  root.updateWorldMatrix(true, false);
  root.updateMatrixWorld(true);
  const box = new THREE.Box3();
  root.traverseVisible((object) => {
    const { isMesh, isPoints, isLine, isBatchedMesh } = object as unknown as Record<string, boolean>;
    if ((isMesh || isPoints || isLine) && !isBatchedMesh) box.expandByObject(object, true);
  });
  if (box.isEmpty()) root.traverse((node) => box.expandByPoint(node.getWorldPosition(new THREE.Vector3())));
  return box;
}

/** glTF models face +Z, but those of VRM 0 face the other way. */
export async function facesBackwards(url: string, signal: AbortSignal): Promise<boolean> {
  const glb = await (await fetch(url, { signal })).arrayBuffer();
  const json = new TextDecoder().decode(new Uint8Array(glb, 20, new DataView(glb).getUint32(12, true)));
  return (JSON.parse(json) as { extensions?: { VRM?: object } }).extensions?.VRM !== undefined;
}

/** How far from the box's centre, along `from`, a camera must stand to see every corner. */
export function distanceToFit(box: THREE.Box3, from: THREE.Vector3, fov: number, aspect: number): number {
  const toView = new THREE.Matrix4().lookAt(from, new THREE.Vector3(), THREE.Object3D.DEFAULT_UP).transpose();
  const half = box.getSize(new THREE.Vector3()).multiplyScalar(0.5);
  const slope = Math.tan(THREE.MathUtils.degToRad(fov / 2)) / MARGIN;
  return Math.max(...Array.from({ length: 8 }, (_, i) => {
    const { x, y, z } = new THREE.Vector3(i & 1 ? 1 : -1, i & 2 ? 1 : -1, i & 4 ? 1 : -1).multiply(half).applyMatrix4(toView);
    return z + Math.max(Math.abs(x) / aspect, Math.abs(y)) / slope;
  })) || 1;
}

/** Lines from each joint to its parent. Without a skin, glTF does not say which nodes are bones, so all count. */
export class SkeletonLines extends THREE.LineSegments<THREE.BufferGeometry, THREE.LineBasicMaterial> {
  readonly joints: THREE.Object3D[];
  readonly #ends: THREE.Object3D[];

  constructor(root: THREE.Object3D, hasSurface: boolean) {
    super(new THREE.BufferGeometry(), new THREE.LineBasicMaterial({ color: 0xf2741f, depthTest: false, transparent: true, toneMapped: false }));
    const bones = root.getObjectsByProperty('isBone', true);
    this.joints = bones.length || hasSurface ? bones : root.getObjectsByProperty('isObject3D', true).slice(1);
    const all = new Set(this.joints);
    this.#ends = this.joints.flatMap((joint) => (joint.parent && all.has(joint.parent) ? [joint.parent, joint] : []));
    this.frustumCulled = false;
  }

  follow(): void {
    this.geometry.setFromPoints(this.#ends.map((joint) => joint.getWorldPosition(new THREE.Vector3())));
  }

  override dispose(): void {
    this.geometry.dispose();
    this.material.dispose();
  }
}
