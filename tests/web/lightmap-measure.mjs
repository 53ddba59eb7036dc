// Measures lightmap UVs without any code of smelt's. A triangle is `{ p, uv }`, with three corners in each.
import fs from 'node:fs';
import { Matrix4, Quaternion, Vector3 } from 'three';

/** The primitives of an uncompressed GLB in world space, each as `{ positions, uvs, indices }`. */
export function readPrimitives(file) {
  const bytes = fs.readFileSync(file);
  const json = JSON.parse(bytes.subarray(20, 20 + bytes.readUInt32LE(12)));
  const read = (index) => {
    if (index === undefined) return undefined;
    const { bufferView, byteOffset = 0, componentType, count, type } = json.accessors[index];
    const Values = { 5123: Uint16Array, 5125: Uint32Array, 5126: Float32Array }[componentType];
    const start = bytes.byteOffset + 28 + bytes.readUInt32LE(12) + json.bufferViews[bufferView].byteOffset + byteOffset;
    return new Values(bytes.buffer.slice(start, start + count * Number(type.at(3).replace('L', 1)) * Values.BYTES_PER_ELEMENT));
  };
  const visit = (index, parent) => {
    const { translation = [0, 0, 0], rotation = [0, 0, 0, 1], scale = [1, 1, 1], mesh, children = [] } = json.nodes[index];
    const world = new Matrix4().compose(new Vector3(...translation), new Quaternion(...rotation), new Vector3(...scale)).premultiply(parent);
    const own = (json.meshes[mesh]?.primitives ?? []).map(({ attributes, indices }) => {
      const positions = read(attributes.POSITION);
      for (let at = 0; at < positions.length; at += 3) new Vector3().fromArray(positions, at).applyMatrix4(world).toArray(positions, at);
      return { positions, uvs: read(attributes.TEXCOORD_1), indices: read(indices) };
    });
    return own.concat(...children.map((child) => visit(child, world)));
  };
  return json.scenes[json.scene ?? 0].nodes.flatMap((root) => visit(root, new Matrix4()));
}

export function trianglesOf({ positions, uvs, indices }) {
  return Array.from({ length: indices.length / 3 }, (_, face) => {
    const corners = [...indices.subarray(3 * face, 3 * face + 3)];
    return { p: corners.map((i) => new Vector3().fromArray(positions, 3 * i)), uv: corners.map((i) => [uvs[2 * i], uvs[2 * i + 1]]) };
  });
}

const twiceArea = (a, b, c) => (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0]);

function countOverlaps(triangles, size) {
  const hits = new Uint8Array(size * size);
  for (const { uv } of triangles) {
    const [a, b, c] = uv.map((corner) => corner.map((value) => value * size));
    const range = (k) => [Math.max(0, Math.floor(Math.min(a[k], b[k], c[k]))), Math.min(size, Math.max(a[k], b[k], c[k]))];
    const [[left, right], [top, bottom], sign] = [range(0), range(1), Math.sign(twiceArea(a, b, c))];
    for (let y = top; y < bottom; y++) {
      for (let x = left; x < right; x++) {
        const centre = [x + 0.5, y + 0.5];
        hits[y * size + x] += sign * twiceArea(a, b, centre) > 0 && sign * twiceArea(b, c, centre) > 0 && sign * twiceArea(c, a, centre) > 0;
      }
    }
  }
  return hits.reduce((count, hit) => count + (hit > 1), 0);
}

/**
 * `coverage` is the share of the atlas under triangles; `stretch` the root mean square from UVs to the surface, 1 at
 * best; `collapsed` the triangles with area but none in UVs; `overlaps` the texels of `size` squared covered twice.
 * `aspect` is the atlas's height over its width.
 */
export function measureLightmap(triangles, { size = 2048, aspect = 1 } = {}) {
  let [area, coverage, sum, collapsed] = [0, 0, 0, 0];
  for (const { p, uv } of triangles) {
    const [first, second] = [p[1].clone().sub(p[0]), p[2].clone().sub(p[0])];
    const [own, flat] = [first.clone().cross(second).length() / 2, twiceArea(...uv) * aspect];
    // A sliver under a ten-thousandth as wide as it is long is a line to a float.
    collapsed += !flat && own > 1e-4 * Math.max(first.lengthSq(), second.lengthSq());
    if (!flat) continue;
    const along = (k, scale) => first.clone().multiplyScalar(uv[2][k] - uv[0][k]).addScaledVector(second, uv[0][k] - uv[1][k]).lengthSq() * scale ** 2;
    sum += own * (along(0, 1) + along(1, aspect)) / (2 * flat ** 2);
    area += own;
    coverage += Math.abs(flat) / 2;
  }
  const outside = triangles.some(({ uv }) => uv.flat().some((value) => !(value >= 0 && value <= 1)));
  return { coverage: coverage / aspect, stretch: Math.sqrt(sum * coverage) / area, collapsed, outside, overlaps: countOverlaps(triangles, size) };
}
